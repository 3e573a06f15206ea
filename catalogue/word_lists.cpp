#include "catalogue/word_lists.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif
// The suffix continues the initialiser, and ends a last line that has no line break.
constexpr unsigned char word_list_bytes[] = {
#embed "words/cells.txt" suffix(, '\n', )
#embed "words/headings.txt" suffix(, '\n', )
#embed "words/money.txt" suffix(, '\n', )
#embed "words/roles.txt" suffix(, '\n', )
#embed "words/shops.txt" suffix(, '\n', )
#embed "words/stock.txt"
};

std::unordered_map<std::string_view, WordList> parse_word_lists(std::string_view text) {
  std::unordered_map<std::string_view, WordList> lists;
  std::string_view list_name;
  for (std::string_view line : split(text, "\n")) {
    line = trim(line);
    if (line.starts_with('[') && line.ends_with(']')) {
      list_name = line.substr(1, line.size() - 2);
    } else if (line.starts_with('"')) {
      lists[list_name].push_back(line.substr(1, line.size() - 2));
    } else if (!line.empty() && !line.starts_with("# ")) {
      lists[list_name].append_range(split(line, ", "));
    }
  }
  return lists;
}

}  // namespace

const WordList& get_words(std::string_view list_name) {
  static const auto lists = parse_word_lists({reinterpret_cast<const char*>(word_list_bytes), sizeof word_list_bytes});
  const auto found = lists.find(list_name);
  if (found == lists.end()) fail("catalogue/words/ has no list [{}]", list_name);
  return found->second;
}

bool is_in_list(std::string_view word, std::string_view list_name) {
  return std::ranges::contains(get_words(list_name), word);
}

}  // namespace gpdial::catalogue
