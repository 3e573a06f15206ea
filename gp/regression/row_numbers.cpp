#include "gp/regression/table_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <string>
#include <utility>

#include "support/text.hpp"

namespace gpdial::gp {

constexpr std::size_t min_row_count = 3;
// In fewer rows, a measurement can be distinct and nearly consecutive by chance.
constexpr std::size_t min_irregular_row_count = 20;
constexpr double min_unit_step_fraction = 0.75;
// Of the integers between the extremes. Dates written as 202401 have mostly unit steps too, but a lower density.
constexpr double min_density = 0.5;
constexpr double min_year = 1700;
constexpr double max_year = 2100;

bool is_identifier_heading(std::string_view heading) {
  const std::string folded = fold(heading);
  const std::string last_word = folded.substr(folded.find_last_of(" _-.") + 1);
  const bool has_camel_case_suffix =
      heading.size() > 2 && (heading.ends_with("Id") || heading.ends_with("ID")) && heading.end()[-3] >= 'a';
  return last_word == "id" || has_camel_case_suffix || folded.empty() ||
         std::ranges::contains(split("index idx row # no no. nr nr.", " "), folded) || folded.starts_with("unnamed");
}

bool is_row_number_column(std::string_view heading, std::vector<double> values) {
  if (values.size() < min_row_count) return false;
  if (!std::ranges::all_of(values, [](double value) { return value == std::floor(value); })) return false;
  const bool is_monotonic = std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
  std::ranges::sort(values);
  if (std::ranges::adjacent_find(values) != values.end()) return false;
  if (is_identifier_heading(heading)) return true;
  if (values.front() >= min_year && values.back() <= max_year) return false;

  const auto row_count = static_cast<double>(values.size());
  const double density = row_count / (values.back() - values.front() + 1);
  if (values.size() < min_irregular_row_count) return is_monotonic && density == 1;
  const auto unit_step_count = std::ranges::count(values | std::views::pairwise_transform(std::minus()), -1.0);
  return density >= min_density && static_cast<double>(unit_step_count) >= min_unit_step_fraction * (row_count - 1);
}

bool depends_on(const std::vector<double>& target, const std::vector<double>& input) {
  std::vector<std::pair<double, double>> rows(std::from_range, std::views::zip(input, target));
  std::ranges::sort(rows);
  const auto row_count = static_cast<double>(rows.size());
  const double mean = std::ranges::fold_left(target, 0.0, std::plus()) / row_count;
  double square_sum = 0;
  double trend_sum = 0;
  double lag_sum = 0;
  for (std::size_t rank = 0; rank < rows.size(); ++rank) {
    const double deviation = rows[rank].second - mean;
    square_sum += deviation * deviation;
    trend_sum += deviation * static_cast<double>(rank);
    if (rank > 0) lag_sum += deviation * (rows[rank - 1].second - mean);
  }
  // Under independence, both correlations have a standard error of about 1 / sqrt(row_count).
  const double trend = trend_sum / std::sqrt(square_sum * row_count * (row_count * row_count - 1) / 12);
  return square_sum > 0 && std::max(std::abs(trend), lag_sum / square_sum) * std::sqrt(row_count) > 2;
}

}  // namespace gpdial::gp
