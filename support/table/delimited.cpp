// read_table: libcsv splits the text into records, and a sample of them gives the separator and the header.
#include <csv.h>

#include <algorithm>
#include <map>
#include <new>
#include <set>
#include <tuple>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/table/table_file.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

constexpr std::string_view separators = ",;\t|";
constexpr std::size_t sample_bytes = 1'000'000;
constexpr std::size_t sample_records = 200;

std::string format_separator(char separator) { return separator == '\t' ? "tab" : fmt::format("\"{}\"", separator); }

// Removes the first line from `text`, with its LF, CRLF or CR, and returns it without them.
std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

struct Input {
  std::string_view source;
  std::string_view text;
  int first_line = 1;
};

struct Record {
  std::vector<std::string> cells;  // Trimmed; up to the last that is not empty.
  int width = 0;                   // Counts the empty cells at the end too.
  int filled_count = 0;
  int line = 0;

  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : std::string_view(); }
};

// Yields the records that are not empty.
class RecordReader {
 public:
  // A lenient reader accepts any quoting and any width, so that a wrong separator can be tried.
  enum class Mode { strict, lenient };

  RecordReader(const Input& input, char separator, Mode mode)
      : source_(input.source), rest_(input.text), line_(input.first_line - 1), strict_(mode == Mode::strict) {
    csv_init(&parser_, get_options(strict_));
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, chunk_bytes);
  }
  ~RecordReader() { csv_free(&parser_); }
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  // Null at the end. The record lasts until the next call.
  const Record* next() {
    while (!rest_.empty()) {
      record_.cells.clear();
      record_.width = record_.filled_count = 0;
      record_.line = cell_line_ = line_ + 1;
      for (ended_ = false; !ended_ && !rest_.empty();) {
        ++line_;
        feed(take_line(rest_));
        feed("\n");
      }
      if (!ended_ && strict_) {
        fail("{}:{}: a quote opens a cell and is never closed. Close it or remove it.", source_, cell_line_);
      }
      if (!ended_) csv_fini(&parser_, on_cell, on_end, this);
      if (record_.filled_count > 0) return &record_;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t chunk_bytes = 1 << 16;

  static unsigned char get_options(bool strict) { return CSV_REPALL_NL | (strict ? CSV_STRICT : 0); }

  static void on_cell(void* data, std::size_t size, void* self) {
    auto& reader = *static_cast<RecordReader*>(self);
    Record& record = reader.record_;
    reader.cell_line_ = reader.line_;
    ++record.width;
    const std::string_view text = remove_formula_escape(trim({static_cast<const char*>(data), size}));
    if (text.empty()) return;
    ++record.filled_count;
    reader.too_wide_ |= record.width > max_table_columns;
    if (record.width > max_table_columns) return;
    record.cells.resize(record.width - 1);
    record.cells.emplace_back(text);
  }

  static void on_end(int /*terminator*/, void* self) { static_cast<RecordReader*>(self)->ended_ = true; }

  std::size_t parse(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_end, this);
  }

  void feed(std::string_view text) {
    while (!text.empty()) {
      const std::string_view chunk = text.substr(0, chunk_bytes);
      const std::size_t consumed_size = parse(chunk);
      text.remove_prefix(consumed_size);
      if (too_wide_ && strict_) {
        fail("{}:{}: the row has more than {} columns. Keep only those that you need.", source_, record_.line,
             max_table_columns);
      }
      if (consumed_size < chunk.size()) text.remove_prefix(consume_stray_quote(text));
    }
  }

  // Strict libcsv stops at every misplaced quote. In an unquoted cell (13.3") it is plain text. In a quoted cell,
  // reading on would swallow the cells and rows that follow.
  std::size_t consume_stray_quote(std::string_view text) {
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0 && cell_line_ < line_) {
      fail("{}:{}: a quote opens a cell and is not closed before the next quote, on line {}. Close it or remove it.",
           source_, cell_line_, line_);
    }
    if (parser_.quoted != 0) {
      fail(
          "{}:{}: cell {} goes on after its closing quote. Put the whole cell in quotes, and write each quote inside "
          "it twice (\"\").",
          source_, line_, record_.width + 1);
    }
    csv_set_opts(&parser_, get_options(false));
    const std::size_t consumed_size = parse(text.substr(0, 1));
    csv_set_opts(&parser_, get_options(true));
    return consumed_size;
  }

  csv_parser parser_{};
  std::string_view source_;
  std::string_view rest_;
  Record record_;
  int line_;
  int cell_line_ = 0;  // Where the cell being read starts.
  bool strict_;
  bool ended_ = false;
  bool too_wide_ = false;
};

// The result of parsing the first records with one separator.
struct Layout {
  char separator = ',';
  int width = 1;              // The most frequent cell count above 1, if there is one.
  int matching_count = 0;     // The number of records with `width` cells.
  std::vector<Record> table;  // The header and the first rows.

  auto score() const { return std::pair(matching_count, width); }
  bool is_plausible() const {
    return matching_count >= 2 && table.size() >= 2 && table[0].width == width && table[1].width == width;
  }
};

// Counts the title rows above the header: single cells, or short rows marked by "#" or followed by an empty row. Any
// other short row is the header, so a header with missing names is an error and is never skipped.
std::size_t count_titles(const std::vector<Record>& records, int width) {
  int max_filled_count = 0;
  for (const Record& record : records) {
    if (record.width == width) max_filled_count = std::max(max_filled_count, record.filled_count);
  }
  if (max_filled_count < 2) return 0;
  std::size_t titles = 0;
  for (std::size_t i = 0; i + 1 < records.size(); ++i) {
    const Record& record = records[i];
    const bool beside_index = max_filled_count == 2 && record.cells.size() == 2;
    const bool is_single_cell = record.filled_count == 1 && !beside_index;
    const bool comment = record.cell(0).starts_with("# ") && record.width != width;
    const bool is_short =
        record.filled_count * 2 <= max_filled_count || (record.filled_count == 2 && record.width < width);
    if (!is_single_cell && !comment && (!is_short || beside_index)) break;
    if (((is_single_cell || comment) && titles == i) || records[i + 1].line > record.line + 1) titles = i + 1;
  }
  return titles;
}

Layout try_separator(Input input, char separator) {
  input.text = input.text.substr(0, sample_bytes);
  RecordReader reader(input, separator, RecordReader::Mode::lenient);
  Layout layout{.separator = separator};
  std::map<int, int> widths;
  for (const Record* record = reader.next(); record && layout.table.size() < sample_records; record = reader.next()) {
    layout.table.push_back(*record);
    if (record->width > 1) ++widths[record->width];
  }
  for (const auto& [width, count] : widths) {
    if (count >= layout.matching_count) std::tie(layout.width, layout.matching_count) = std::pair(width, count);
  }
  layout.table.erase(layout.table.begin(), layout.table.begin() + count_titles(layout.table, layout.width));
  return layout;
}

// Chooses the separator that gives the most records of equal width. Throws if the choice is ambiguous.
Layout find_layout(const Input& input) {
  std::vector<Layout> layouts;
  for (const char separator : separators) layouts.push_back(try_separator(input, separator));
  const Layout& best = *std::ranges::max_element(layouts, {}, &Layout::score);
  for (const Layout& alternative : layouts) {
    if (&alternative == &best || !alternative.is_plausible() || best.table.empty()) continue;
    const bool earlier =
        alternative.table[0].line < best.table[0].line && alternative.matching_count * 2 > best.matching_count;
    if (earlier || alternative.score() == best.score()) {
      fail("{}:{}: the separator could be {} or {}. Say which in a new first line, such as sep={}", input.source,
           alternative.table[0].line, format_separator(best.separator), format_separator(alternative.separator),
           alternative.separator);
    }
  }
  return best;
}

// Removes Excel's first line, `sep=;`, and returns its separator.
std::optional<char> take_declared_separator(Input& input) {
  std::string_view rest = input.text;
  std::string_view line = take_line(rest);
  if (line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() < 5 || fold(line.substr(0, 4)) != "sep=") return std::nullopt;
  const char separator = line[4];
  if (line.find_first_not_of(std::string{separator, ' '}, 4) != std::string_view::npos) return std::nullopt;
  input.text = rest;
  ++input.first_line;
  return separator;
}

bool is_row_number(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// A row of units follows the header, and fills only columns of numbers, with text. `table` starts at the header.
void check_no_units_row(std::string_view source, std::span<const Record> table) {
  if (table.size() < 4) return;
  const Record& first = table[1];
  for (std::size_t column = 0; column < first.cells.size(); ++column) {
    const auto numeric = [&](const Record& record) { return parse_number(record.cell(column)).has_value(); };
    const auto is_text = [&](const Record& record) { return !record.cell(column).empty() && !numeric(record); };
    const std::span<const Record> rest = table.subspan(2);
    if (numeric(first) ||
        (is_text(first) && (std::ranges::any_of(rest, is_text) || std::ranges::none_of(rest, numeric))))
      return;
  }
  fail(
      "{}:{}: the row holds units or notes where the others hold numbers. Move them into the header, or delete the "
      "row.",
      source, first.line);
}

// A row of totals is the last, and its only words are its label.
void check_no_totals_row(const Table& table) {
  const int last = table.row_count() - 1;
  std::string words;
  for (int column = 0; column < std::ssize(table.columns()); ++column) {
    const std::string_view text = table.cell(last, column);
    if (text.find_first_of("0123456789") == std::string_view::npos) words += fold(text);
  }
  if (words.ends_with(':')) words.pop_back();
  if (last < 2 || (words != "total" && words != "totals" && words != "grand total" && words != "sum")) return;
  fail("{}:{}: the last row looks like a row of totals. Delete it, or move it up if it is an item.", table.source(),
       table.line(last));
}

void check_header(const std::string& source, const Record& header) {
  const auto is_name = [](const std::string& cell) { return !cell.empty() && !parse_number(cell); };
  if (std::ranges::none_of(header.cells, is_name))
    fail("{}:{}: the first row holds numbers, not column names. Add a header above it.", source, header.line);
  std::set<std::string_view> seen;
  for (const std::string& name : header.cells) {
    if (name.empty() || seen.insert(name).second) continue;
    fail("{}:{}: two columns are named \"{}\". Rename one, or add a header if this row is not one.", source,
         header.line, name);
  }
}

// Trailing empty cells are accepted only if the header or most rows have them. In a single row they indicate an
// unquoted separator that has shifted the cells.
void check_width(const std::string& source, const Record& record, const Record& header, const Layout& layout) {
  const int named = static_cast<int>(header.cells.size());
  if (record.width == header.width || record.width == named) return;
  const bool has_usual_width = record.width == layout.width && layout.matching_count * 2 > std::ssize(layout.table);
  if (has_usual_width && record.width > named && std::ssize(record.cells) <= named) return;
  const std::string separator = format_separator(layout.separator);
  fail("{}:{}: the row has {} cell{}, but the header on line {} has {}. {}", source, record.line, record.width,
       record.width == 1 ? "" : "s", header.line, named,
       record.width < named
           ? fmt::format("Add the missing cells, with a {} for each, or delete the row.", separator)
           : fmt::format("Name every column in the header, and put quotes around a cell that holds a {}.", separator));
}

// Turns the records below `header` into rows, and throws for one that does not fit it.
Table read_rows(const std::string& source, RecordReader& reader, const Record& header, const Layout& layout) {
  std::vector<std::string> names = header.cells;
  const auto numbered = [](const Record& record) { return is_row_number(record.cell(0)); };
  if (names[0].empty() && !std::ranges::all_of(layout.table, numbered)) names[0] = "column 1";
  std::vector<std::string> named_columns = names;
  std::erase(named_columns, "");
  Table table(source, std::move(named_columns), layout.separator);
  std::vector<std::string_view> cells;
  while (const Record* record = reader.next()) {
    if (record->filled_count > 1 && record->cells == header.cells) continue;
    check_width(source, *record, header, layout);
    cells.clear();
    for (std::size_t column = 0; column < std::max(names.size(), record->cells.size()); ++column) {
      const std::string_view text = record->cell(column);
      if (column < names.size() && !names[column].empty()) {
        cells.push_back(text);
      } else if (!text.empty() && (column > 0 || !is_row_number(text))) {
        fail(
            "{}:{}: column {} holds a value, but the header on line {} gives it no name. Name or delete the column, "
            "and keep the header to one row.",
            source, record->line, column + 1, header.line);
      }
    }
    table.add_row(cells, record->line);
  }
  return table;
}

}  // namespace

Table read_table(const std::filesystem::path& path) {
  return parse_delimited(decode(read_file(path, max_table_bytes), path.string()), path.string());
}

Table parse_delimited(std::string_view text, const std::string& source) {
  Input input{source, text};
  const std::optional<char> declared = take_declared_separator(input);
  const Layout layout = declared ? try_separator(input, *declared) : find_layout(input);

  RecordReader reader(input, layout.separator, RecordReader::Mode::strict);
  const Record* record = reader.next();
  while (record && !layout.table.empty() && record->line < layout.table[0].line) record = reader.next();
  if (!record) fail("{}:1: the file is empty. It needs a header of column names, then one row for each item.", source);
  if (layout.table.empty()) fail("{}:{}: the header is too far down. Delete the rows above it.", source, record->line);

  const Record header = *record;
  check_header(source, header);
  Table table = read_rows(source, reader, header, layout);
  check_no_units_row(source, layout.table);
  if (table.row_count() == 0)
    fail("{}:{}: the header has no rows below it. Add one row for each item.", source, header.line);
  check_no_totals_row(table);
  return table;
}

}  // namespace gpdial
