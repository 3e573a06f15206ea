#include "catalogue/import/plan.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string_view>

#include "catalogue/loading/headings.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// "K-100" and "TX-20" both as "a-9".
std::string get_shape(std::string_view text) {
  std::string shape;
  for (const unsigned char letter : text) {
    const char kind = std::isdigit(letter) != 0 ? '9' : std::isalpha(letter) != 0 ? 'a' : static_cast<char>(letter);
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

// 0 if the heading is unlike its column's cells, 1 if it is like them, and 2 if it is a number among numbers.
int score_resemblance(const Table& table, const ColumnProfile& column) {
  if (const std::optional<Quantity> quantity = parse_quantity(column.heading); quantity && !column.numbers.empty()) {
    // A year or a size may head a column of figures.
    const auto [min, max] = std::ranges::minmax(column.numbers);
    const bool is_year = quantity->number >= 1900 && quantity->number <= 2100 && !column.has_unit;
    if (!is_year && quantity->number >= min / 3 && quantity->number <= max * 3) return 2;
  }
  const std::string shape = get_shape(column.heading);
  const int row_count = std::min(table.row_count(), 200);
  int same_shape_count = 0;
  for (int row = 0; row < row_count; ++row) {
    if (table.cell(row, column.column) == column.heading) return 1;
    same_shape_count += get_shape(table.cell(row, column.column)) == shape ? 1 : 0;
  }
  return shape.contains('9') && 2 * same_shape_count > row_count ? 1 : 0;
}

}  // namespace

void check_header(const Table& table, const std::vector<ColumnProfile>& profiles) {
  if (table.separator() == 0) return;
  int score = 0;
  std::vector<std::string> headings;
  for (const ColumnProfile& column : profiles) {
    const int resemblance = score_resemblance(table, column);
    score += resemblance;
    if (resemblance > 0) headings.push_back(column.heading);
  }
  const auto is_known = [](const std::string& heading) {
    return is_price_heading(heading) || fold(heading) == "name" || fold(heading) == "title";
  };
  if (score < 2 || 3 * score < std::ssize(profiles) || std::ranges::any_of(table.columns(), is_known)) return;
  fail(
      "{}: the first row looks like an item, not a header: \"{}\" resembles the cells below it. Add a header row of "
      "column names.",
      table.source(), join(headings, "\", \""));
}

void check_currency(const Table& table, const ColumnProfile& price, const std::string& encoding) {
  if (!price.numbers.empty()) return;
  std::string first_unit;
  std::string_view first_cell;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::string_view cell = table.cell(row, price.column);
    const std::optional<Quantity> quantity = parse_quantity(cell);
    const std::size_t digit_index = cell.find_first_of("0123456789");
    if (!quantity && !encoding.empty() && digit_index <= 3 && !is_ascii(cell.substr(0, digit_index))) {
      fail(
          "{}:{}: decoded as {}, the price in the column \"{}\" reads \"{}\". Name the file's encoding, such as "
          "--encoding windows-1252.",
          table.source(), table.line(row), encoding, price.heading, cell);
    }
    const std::string unit = quantity ? make_unit_key(quantity->before, quantity->after) : "";
    if (!is_currency_unit(unit)) continue;
    if (first_unit.empty()) {
      first_unit = unit;
      first_cell = cell;
    } else if (!get_unit_factor(unit, first_unit)) {
      fail("{}:{}: the column \"{}\" mixes currencies: \"{}\" and \"{}\". Write all prices in one currency.",
           table.source(), table.line(row), price.heading, first_cell, cell);
    }
  }
}

}  // namespace gpdial::catalogue
