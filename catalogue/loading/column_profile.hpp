// The inferred type and the statistics of a column.
#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>
#include <vector>

#include "catalogue/loading/headings.hpp"
#include "catalogue/shops/shop_export.hpp"
#include "support/table/table.hpp"

namespace gpdial::catalogue {

struct ColumnProfile {
  enum class Kind { empty, category, number, list, identifier, link, prose };

  // If any cell contains `known_separator`, the cells are lists with that separator.
  ColumnProfile(const Table& table, int column, std::string_view known_separator = "");

  int column;
  std::string heading;
  Kind kind = Kind::category;
  double filled_fraction = 0;    // Of the rows: those that have a value.
  int distinct_count = 0;        // Of values, or of members in a list column.
  double unique_fraction = 0;    // Distinct cells divided by filled cells.
  double impurity = 0;           // Gini impurity: the probability that two rows differ.
  double mean_length = 0;        // Of a value, in bytes.
  double word_fraction = 0;      // Of the filled cells: those with three letters or more.
  double currency_fraction = 0;  // Those that are a number with a currency.
  double digit_fraction = 0;     // Those that contain a digit.
  double cents_fraction = 0;     // Those that end in exactly two decimals.
  double sentence_fraction = 0;  // Those that read as a sentence.
  bool has_unit = false;
  std::string unit;                      // Of a number column, as unit_key gives it.
  bool has_ambiguous_decimal = false;    // No cell shows whether 1,299 has decimals.
  char shown_decimal = 0;                // The decimal mark, if a cell such as 2,5 shows it.
  char ambiguous_mark = 0;               // The mark of a cell like 1,299 or 1.299.
  std::vector<std::string> non_numbers;  // The few non-numeric texts in a number column.
  std::string separator;                 // Of a list.
  std::vector<std::string> blanks;       // The texts in it that mean "unknown".
  std::vector<int> sample;               // For evenly spaced rows: an id for each distinct cell, or −1.
  std::vector<double> numbers;           // For the same rows, if it is a number column.

  // Whether every sampled number is 0, or an integer from `min` to `max`.
  bool has_whole_numbers(double min, double max) const {
    return std::ranges::all_of(numbers,
                               [&](double x) { return x == 0 || (x >= min && x <= max && x == std::floor(x)); });
  }
  bool has_binary_numbers() const { return has_whole_numbers(1, 1); }
  bool has_word(const auto& words) const { return has_heading_word(heading, words); }
};

using ColumnKind = ColumnProfile::Kind;
using ProfileList = std::vector<const ColumnProfile*>;

// Whether any cell of `column` passes `test`.
bool has_cell(const Table& table, int column, const auto& test) {
  return std::ranges::any_of(std::views::iota(0, table.row_count()),
                             [&](int row) { return test(table.cell(row, column)); });
}

// One profile for each column of the table.
std::vector<ColumnProfile> profile_columns(const ShopExport& source);

// Spearman's correlation of two samples of equal size.
double compute_rank_correlation(const std::vector<double>& first, const std::vector<double>& second);

// How well `a` predicts `b`, from 0 to 1.
double compute_dependence(const ColumnProfile& a, const ColumnProfile& b);

}  // namespace gpdial::catalogue
