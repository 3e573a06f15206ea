// Finds a catalogue's private, stock and draft columns, and completes a domain file so that they are hidden by default.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalogue/loading/price_columns.hpp"
#include "catalogue/stock.hpp"
#include "support/yaml.hpp"

namespace gpdial::catalogue {

struct PrivateColumns {
  PriceColumns prices;
  std::map<int, std::string> reasons;  // Why each is hidden, by column index.
};

// Hides a shop's internal columns, notes, and money other than the price. `profiles` are those of `source`. `listed`
// columns are never hidden, and nor is `chosen_price`, which may be null.
PrivateColumns find_private_columns(const ShopExport& source, const std::vector<ColumnProfile>& profiles,
                                    const ProfileList& listed, const ColumnProfile* chosen_price);

// Prefers an in-stock status to a count, and ignores a count that marks every row as sold out. Skips the `excluded`
// column indices.
Stock find_stock(const Table& table, const std::vector<int>& excluded);

// The indices of the columns that tell published rows from drafts, whether or not any row is a draft.
std::vector<int> find_draft_columns(const Table& table, const std::vector<int>& excluded);

// Adds the columns of `table` that mark drafts to `published`. Returns, for each row, whether it is a draft.
std::vector<bool> resolve_drafts(Yaml& spec, const Table& table);

// Replaces `stock: auto` with the stock column of `table`, if it has one.
void resolve_stock(Yaml& spec, const Table& table);

// Unless `spec` has `details`, lists the columns of `source` that are not private there, and connects the price to its
// sale or former price.
void resolve_details(Yaml& spec, const ShopExport& source);

// `table` without the rows for which `drafts` is true. Throws if none is left.
Table remove_drafts(Table table, const std::vector<bool>& drafts);

}  // namespace gpdial::catalogue
