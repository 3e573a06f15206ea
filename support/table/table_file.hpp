// The readers behind read_table and read_any_table, for callers that choose or report the encoding.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/table/table.hpp"

namespace gpdial {

struct TableFile {
  Table table;
  std::string encoding;  // As in DecodedText.
};

// As read_any_table. `encoding` is passed to decode_text.
TableFile read_table_file(const std::filesystem::path& path, const std::string& list_name, const std::string& encoding);

// As read_table, from UTF-8 `text`. `source` is for messages.
Table parse_delimited(std::string_view text, const std::string& source);

// The inverse of escape_formula. WooCommerce escapes its cells in the same way.
std::string_view remove_formula_escape(std::string_view cell);

}  // namespace gpdial
