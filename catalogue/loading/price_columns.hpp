// Decides which of a catalogue's money columns is the price that customers pay.
#pragma once

#include <utility>
#include <vector>

#include "catalogue/loading/column_profile.hpp"

namespace gpdial::catalogue {

// The pointers are into the profiles given to find_prices. Each is null if there is no such column.
struct PriceColumns {
  const ColumnProfile* price = nullptr;
  const ColumnProfile* sale = nullptr;       // Replaces `price` where it is filled. May be entirely empty.
  const ColumnProfile* sale_from = nullptr;  // These two may be one column, of periods.
  const ColumnProfile* sale_to = nullptr;
  const ColumnProfile* former = nullptr;  // What `price` was reduced from.
  ProfileList bands;                      // Price levels, such as 1 to 4 or "cheap".
  ProfileList ambiguous;                  // The candidates, if the price is ambiguous. `price` is then null.

  // The keys in the price's entry under `slots`, each with its column or null.
  std::vector<std::pair<const char*, const ColumnProfile*>> list_settings() const {
    return {{"sale", sale}, {"sale_from", sale_from}, {"sale_to", sale_to}, {"former", former}};
  }
};

// `listed` are the columns that the domain file names, which take precedence. `chosen`, if not null, is the price.
PriceColumns find_prices(const ProfileList& columns, const ProfileList& listed, const ColumnProfile* chosen);

}  // namespace gpdial::catalogue
