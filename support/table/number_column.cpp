#include "support/table/number_column.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/error.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

// The sample size for inferring a column's type.
constexpr int sample_row_count = 200;

std::string get_quantity_unit(const Quantity& quantity) {
  if (quantity.clock) return "min";
  return quantity.before.empty() && quantity.after.empty() ? "" : make_unit_key(quantity.before, quantity.after);
}

// Also takes an exponent after either decimal mark, as in 1,5E-03.
std::optional<Quantity> parse_cell(std::string_view text, char mark = '.') {
  if (text.find_first_of("eE") != std::string_view::npos) {
    std::string plain(text);
    std::ranges::replace(plain, ',', '.');
    const std::size_t point = plain.find('.');
    if (const std::optional<double> number = parse_number(plain))
      return Quantity{.number = *number, .decimal = point == std::string::npos ? '\0' : text[point]};
  }
  return parse_quantity(text, mark);
}

bool is_missing(std::string_view cell) {
  constexpr std::string_view marks = "||na|n/a|#n/a|n.a.|nan|null|none|nil|missing|-|--|.|?|";
  return marks.contains('|' + fold(cell) + '|');
}

// Whether all cells are like 11.2023. Measures such as 1.1998 and 1.2003, or 1.2000 and 2.2000, only look so.
bool holds_dotted_months(const Table& table, int column) {
  bool padded = false;
  bool varied = false;
  bool round = true;
  std::string_view first;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::string_view cell = table.cell(row, column);
    if (is_missing(cell)) continue;
    if (!parse_number(cell) || !parse_date(cell)) return false;
    const std::size_t point = cell.find('.');
    if (const std::string_view year = cell.substr(point + 1); year < "1800" || year > "2100") return false;
    if (first.empty()) first = cell.substr(0, point);
    padded |= cell.starts_with('0');
    varied |= cell.substr(0, point) != first;
    round &= cell.ends_with("00");
  }
  return padded || (varied && !round);
}

// The decimal mark of the first unambiguous cell among the first `rows`, or 0.
char find_unambiguous_mark(const Table& table, int column, int rows) {
  for (int row = 0; row < std::min(rows, table.row_count()); ++row) {
    const std::optional<Quantity> quantity = parse_cell(table.cell(row, column));
    if (quantity && quantity->decimal != 0) return holds_dotted_months(table, column) ? '\0' : quantity->decimal;
  }
  return 0;
}

// Infers the decimal mark of a column whose marks are all ambiguous, as in 1.500. Returns 0 if it has no marks.
std::optional<char> infer_ambiguous_mark(const Table& table, int column) {
  std::vector<std::string_view> cells;
  bool has_ambiguous_mark = false;
  bool plain = true;
  bool padded = false;
  double max_integer = 0;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::string_view cell = cells.emplace_back(table.cell(row, column));
    const std::optional<Quantity> quantity = parse_cell(cell);
    if (!quantity) continue;
    plain &= parse_number(cell).has_value();
    has_ambiguous_mark |= quantity->ambiguous_mark != 0;
    padded |= quantity->ambiguous_mark != 0 && cell.ends_with('0');
    if (quantity->ambiguous_mark == 0) max_integer = std::max(max_integer, std::abs(quantity->number));
  }
  if (!has_ambiguous_mark) return 0;
  if (!plain) return detect_decimal_mark(cells);
  // 1.500 is usually a zero-padded decimal, but beside an integer such as 950 it is 1500. Beside 50 it is ambiguous.
  if (max_integer >= 100 && max_integer < 1000) return ',';
  // In a semicolon-separated file, a point is usually a thousands separator.
  if (table.separator() == ';' && max_integer == 0) return std::nullopt;
  return padded && max_integer >= 20 && max_integer < 100 ? std::nullopt : std::optional('.');
}

// Infers the decimal mark from the column, else from the other columns, else from `known`, else by heuristics.
char infer_decimal_mark(const Table& table, int column, char known) {
  char mark = find_unambiguous_mark(table, column, table.row_count());
  for (int other = 0; mark == 0 && other < std::ssize(table.columns()); ++other)
    mark = find_unambiguous_mark(table, other, sample_row_count);
  if (mark != 0 || known != 0) return mark != 0 ? mark : known;
  if (const std::optional<char> likely = infer_ambiguous_mark(table, column)) return *likely;
  fail(
      "{}: in column \"{}\", it is unclear whether numbers like 1,299 or 1.299 have decimals or thousands: save them "
      "without a mark for thousands, or with one decimal more",
      table.source(), table.columns()[column]);
}

// The alternative parse of a date with a two-digit year: 23/01/02 with the year first, or Jan-20 as a day.
std::optional<double> parse_alternative_date(std::string_view cell) {
  if (!is_digit(cell.front())) {
    const std::size_t gap = cell.find_first_of(" -");
    return parse_date(fmt::format("{} {} 2000", cell.substr(0, gap), cell.substr(gap + 1)));
  }
  return cell.size() >= 8 && is_digit(cell[1]) && is_digit(cell[3]) ? parse_date(fmt::format("20{}", cell))
                                                                    : std::nullopt;
}

// Throws for two-digit years if the century is ambiguous, or if the alternative parse puts consecutive rows closer
// together.
void check_short_years(const Table& table, int column, const std::vector<double>& days) {
  constexpr double year_2040 = 25'567;
  const auto refuse = [&](int row, std::string_view ambiguity) {
    fail("{}:{}: in column \"{}\", \"{}\" {}: write years with four digits, as in 2015-04-03", table.source(),
         table.line(row), table.columns()[column], table.cell(row, column), ambiguity);
  };
  double total_gap = 0;
  double alternative_total_gap = 0;
  std::optional<double> last;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::string_view cell = table.cell(row, column);
    const std::string_view date = cell.substr(0, cell.find(':'));
    const bool is_short = std::ranges::search_n(date, 4, true, {}, is_digit).empty();
    if (is_short && days[row] >= year_2040) refuse(row, "could be in either of two centuries");
    const std::optional<double> other = is_short && (row == 0 || last) ? parse_alternative_date(cell) : std::nullopt;
    if (other && last) {
      total_gap += std::abs(days[row] - days[row - 1]);
      // Days without a year are never far apart, so they must be much closer.
      alternative_total_gap += std::abs(*other - *last) * (is_digit(cell.front()) ? 1 : 30);
    }
    last = other;
  }
  // Such as 13/01/01, 14/01/01 and so on, which may be the first or the last days of years.
  const auto is_turn_of_year = [&](int row) {
    const std::string_view cell = table.cell(row, column);
    return cell.size() == 8 && cell.substr(2) == table.cell(0, column).substr(2) &&
           (cell.substr(3) == fmt::format("01{}01", cell[2]) || cell.substr(3) == fmt::format("12{}31", cell[2]));
  };
  bool yearly = last && table.row_count() > 1;
  for (int row = 0; yearly && row < table.row_count(); ++row) yearly = is_turn_of_year(row);
  if (yearly || (last && alternative_total_gap < total_gap)) refuse(0, "does not show which number is the year");
}

[[noreturn]] void fail_cell(const NumberColumn& kind, const Table& table, int row, int column) {
  const std::string_view cell = table.cell(row, column);
  const std::string location =
      fmt::format("{}:{}: in column \"{}\",", table.source(), table.line(row), table.columns()[column]);
  if (cell.empty()) fail("{} the cell is empty: fill it in, or remove the row", location);
  if (kind.dates && kind.order == DateOrder::unknown && parse_date(cell, DateOrder::day_first)) {
    fail("{} \"{}\" could have the day or the month first: write dates as 2015-04-03", location, cell);
  }
  fail("{} \"{}\" is not {}: correct it, or remove the row", location, cell.substr(0, 60),
       kind.dates ? "a date like the others" : (kind.unit.empty() ? "a finite number" : "a number in " + kind.unit));
}

}  // namespace

DateOrder detect_date_order(const Table& table, int column) {
  for (int row = 0; row < table.row_count(); ++row) {
    const bool day_first = parse_date(table.cell(row, column), DateOrder::day_first).has_value();
    if (day_first != parse_date(table.cell(row, column), DateOrder::month_first).has_value()) {
      return day_first ? DateOrder::day_first : DateOrder::month_first;
    }
  }
  return DateOrder::unknown;
}

int get_column_index(const Table& table, std::string_view name) {
  if (const std::optional<int> column = table.find_column(name)) return *column;
  fail("{} has no column \"{}\".{}", table.source(), name, suggest(name, table.columns()));
}

std::optional<NumberColumn> NumberColumn::from_cells(const Table& table, int column) {
  int dates = 0;
  int numbers = 0;
  int words = 0;
  std::map<std::string, int> units;
  for (int row = 0; row < table.row_count(); row += 1 + table.row_count() / sample_row_count) {
    const std::string_view cell = table.cell(row, column);
    if (!parse_number(cell) && (parse_date(cell, DateOrder::day_first) || parse_date(cell, DateOrder::month_first))) {
      ++dates;
    } else if (const std::optional<Quantity> quantity = parse_cell(cell)) {
      ++numbers;
      ++units[get_quantity_unit(*quantity)];
    } else if (!is_missing(cell)) {
      ++words;
    }
  }
  if (std::max(dates, numbers) < std::max(1, words)) return std::nullopt;
  if (dates > numbers || holds_dotted_months(table, column))
    return NumberColumn{table.columns()[column], true, detect_date_order(table, column)};
  return NumberColumn{
      .name = table.columns()[column],
      .unit = std::ranges::max_element(units, {}, [](const auto& entry) { return entry.second; })->first,
      .decimal = infer_decimal_mark(table, column, 0)};
}

std::optional<double> NumberColumn::parse(std::string_view text, char mark) const {
  if (dates) return parse_date(text, order);
  if (const std::optional<double> plain = mark != ',' ? parse_number(text) : std::nullopt) return plain;
  const std::optional<Quantity> quantity = parse_cell(text, mark == ',' ? ',' : '.');
  const std::optional<double> factor = quantity ? get_unit_factor(get_quantity_unit(*quantity), unit) : std::nullopt;
  return factor ? std::optional(convert_unit(quantity->number, *factor)) : std::nullopt;
}

std::vector<double> NumberColumn::read(const Table& table) const {
  const int column = get_column_index(table, name);
  NumberColumn format = *this;
  const DateOrder detected = dates ? detect_date_order(table, column) : DateOrder::unknown;
  if (detected != DateOrder::unknown) format.order = detected;
  const char mark = dates ? '.' : infer_decimal_mark(table, column, decimal);
  std::vector<double> values(table.row_count());
  for (int row = 0; row < table.row_count(); ++row) {
    const std::optional<double> value = format.parse(table.cell(row, column), mark);
    if (!value) fail_cell(format, table, row, column);
    values[row] = *value;
  }
  if (dates) check_short_years(table, column, values);
  return values;
}

std::string NumberColumn::text(double value) const {
  if (dates) return format_date(value);
  // 15 digits hide rounding errors, but a large number such as a timestamp needs all of its digits.
  return std::abs(value) < 1e9 ? fmt::format("{:.15g}", value) : fmt::format("{}", value);
}

}  // namespace gpdial
