// Decides which rows of a catalogue are available, from its stock and publication columns.
#pragma once

#include <string>
#include <vector>

#include "support/table/table.hpp"

namespace gpdial::catalogue {

struct Stock {
  int column = -1;                    // If −1, no row is sold out.
  std::vector<std::string> sold_out;  // If not empty, these cell texts replace means_sold_out.
  std::vector<int> published;         // Columns that may each mark a row as a draft.
  int name = -1;                      // The column that names the rows.

  // For each row, whether it is a draft.
  std::vector<bool> find_drafts(const Table& catalogue) const;
  // The published rows that are not sold out, in ascending order. Unknown stock counts as available.
  std::vector<int> find_available_rows(const Table& catalogue) const;
};

// A count of 0 or less, a no, or words such as "out of stock".
bool means_sold_out(std::string_view cell);
// Whether a heading such as "Hidden" makes a yes the mark of a draft.
bool is_draft_flag(std::string_view heading);
// A word such as "draft" or "unpublished", which no other kind of status has.
bool means_draft(std::string_view cell);
// A no, 0 or less, 2, or a word such as "draft".
bool means_unpublished(std::string_view cell);

}  // namespace gpdial::catalogue
