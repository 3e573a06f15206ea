// A table of text cells, and the reader of delimited files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpdial {

inline constexpr std::size_t max_table_bytes = 1 << 30;
inline constexpr int max_table_columns = 1'000;
inline constexpr int max_table_rows = 10'000'000;

class Table {
 public:
  Table() = default;
  // `source` names the table in messages. This and add_row throw past the limits above.
  Table(std::string source, std::vector<std::string> columns, char separator = 0);

  // Takes one cell for each column. `line` is where the row starts in its source.
  void add_row(std::span<const std::string_view> cells, int line);

  const std::string& source() const { return source_; }
  const std::vector<std::string>& columns() const { return columns_; }
  // The source file's cell separator, or 0.
  char separator() const { return separator_; }
  int row_count() const { return static_cast<int>(lines_.size()); }
  int line(int row) const { return lines_[row]; }
  std::string_view cell(int row, int column) const {
    const std::size_t index = static_cast<std::size_t>(row) * columns_.size() + column;
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  // The column with this name, or else with the same folded name.
  std::optional<int> find_column(std::string_view name) const;

 private:
  std::string source_;
  std::vector<std::string> columns_;
  char separator_ = 0;
  std::string text_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<int> lines_;
};

// Reads CSV, TSV and their kin as people save them. Cells are trimmed, and a line break in a cell is "\n".
// Left out are titles above the header, empty rows, repeats of the header, nameless empty columns and a nameless
// first column of row numbers. A nameless first column that holds anything else is called "column 1".
// The result has at least one row and distinct column names; a file that cannot be read so is an error.
Table read_table(const std::filesystem::path& path);

// The same, or by the file's ending JSON or JSON lines. Objects become rows, nested keys are joined by spaces, and
// lists of plain values by commas. `list_name` picks among the lists of an object.
Table read_any_table(const std::filesystem::path& path, const std::string& list_name = "");

// Prefixes an apostrophe if a spreadsheet would evaluate `text` as a formula.
std::string escape_formula(std::string_view text);
// Appends a cell, in quotes if read_table or a spreadsheet would need them.
void append_csv_cell(std::string& csv, std::string_view cell);

}  // namespace gpdial
