// The word lists in catalogue/words/, which are embedded at compile time.
//
// In those files, a line "[name]" starts a list, and a line that starts with "# " is a comment. A line in double quotes
// is one verbatim entry. Any other line holds entries separated by ", ". Entries are compared with folded text.
#pragma once

#include <string_view>
#include <vector>

namespace gpdial::catalogue {

using WordList = std::vector<std::string_view>;

// The entries in file order, valid until the program exits. Throws if no list is called `list_name`.
const WordList& get_words(std::string_view list_name);

bool is_in_list(std::string_view word, std::string_view list_name);

}  // namespace gpdial::catalogue
