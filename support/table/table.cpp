#include "support/table/table.hpp"

#include <csv.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/table/table_file.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

// Whether `text` starts like a formula after any apostrophes. Counting those makes the escape reversible.
bool starts_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of('\'');
  return start != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[start]);
}

}  // namespace

Table::Table(std::string source, std::vector<std::string> columns, char separator)
    : source_(std::move(source)), columns_(std::move(columns)), separator_(separator) {
  if (columns_.size() > max_table_columns) {
    fail("{}: the table has more than {} columns. Keep only those that you need.", source_, max_table_columns);
  }
  for (std::string& heading : columns_) {
    if (has_controls(heading)) heading = std::string(trim(neutralise_controls(heading)));
  }
}

void Table::add_row(std::span<const std::string_view> cells, int line) {
  if (cells.size() != columns_.size()) {
    fail("{}:{}: the row has {} cells for {} columns. Give it one for each column.", source_, line, cells.size(),
         columns_.size());
  }
  if (row_count() == max_table_rows) {
    fail("{}:{}: the table has more than {} rows. Keep only those that you need.", source_, line, max_table_rows);
  }
  std::size_t bytes = text_.size();
  for (const std::string_view text : cells) bytes += text.size();
  if (bytes > std::numeric_limits<std::uint32_t>::max()) {
    fail("{}:{}: the table holds too much text. Keep only the rows and columns that you need.", source_, line);
  }
  for (const std::string_view text : cells) {
    text_ += has_controls(text) ? trim(neutralise_controls(text)) : text;
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
  }
  lines_.push_back(line);
}

std::optional<int> Table::find_column(std::string_view name) const {
  auto found = std::ranges::find(columns_, name);
  if (found == columns_.end()) found = std::ranges::find(columns_, fold(name), fold);
  if (found == columns_.end()) return std::nullopt;
  return static_cast<int>(found - columns_.begin());
}

std::string escape_formula(std::string_view text) {
  return (starts_formula(text) && !parse_number(text) ? "'" : "") + std::string(text);
}

std::string_view remove_formula_escape(std::string_view cell) {
  return cell.starts_with('\'') && starts_formula(cell) ? trim(cell.substr(1)) : cell;
}

void append_csv_cell(std::string& csv, std::string_view cell) {
  if (cell.find_first_of(",;|\t\"\r\n#") == std::string_view::npos) {
    csv += cell;
    return;
  }
  const std::size_t start = csv.size();
  csv.resize(start + 2 * cell.size() + 2);
  csv.resize(start + csv_write(csv.data() + start, csv.size() - start, cell.data(), cell.size()));
}

}  // namespace gpdial
