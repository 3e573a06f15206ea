#include "gp/regression/season.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string_view>

#include "gp/regression/model.hpp"

namespace gpdial::gp {
namespace {

constexpr std::size_t max_bin_count = 300;
constexpr std::size_t min_bin_count = 8;
constexpr double max_weeks_per_bin = 4;
// The period is fixed, so the term has two free parameters. Chance exceeds this gain in under 1% of series.
constexpr double min_log_likelihood_gain = 5;

struct Bin {
  double day_sum = 0;
  double target_sum = 0;
  int row_count = 0;
};

// The latest bins that hold a row. Their width is a whole number of weeks, so that a weekly cycle averages out.
std::map<double, Bin> compute_bins(const Vector& days, const Vector& targets) {
  const double first_day = days.minCoeff();
  const double week_count = (days.maxCoeff() - first_day) / 7;
  const double width = 7 * std::clamp(std::ceil(week_count / max_bin_count), 1.0, max_weeks_per_bin);
  std::map<double, Bin> bins;
  for (Eigen::Index row = 0; row < days.size(); ++row) {
    Bin& bin = bins[std::floor((days[row] - first_day) / width)];
    bin.day_sum += days[row];
    bin.target_sum += targets[row];
    ++bin.row_count;
  }
  while (bins.size() > max_bin_count) bins.erase(bins.begin());
  return bins;
}

}  // namespace

bool has_yearly_season(const Vector& days, const Vector& targets) {
  const std::map<double, Bin> bins = compute_bins(days, targets);
  if (bins.size() < min_bin_count) return false;
  Matrix mean_days(1, bins.size());
  Vector mean_targets(bins.size());
  for (const auto [index, bin] : bins | std::views::values | std::views::enumerate) {
    mean_days(0, index) = bin.day_sum / bin.row_count;
    mean_targets[index] = bin.target_sum / bin.row_count;
  }
  const auto compute_log_likelihood = [&](std::string_view spec) {
    const FitOptions options{.kernel = parse_yaml(spec, "the kernel of the season test"), .restarts = 1};
    return Model::fit(mean_days, mean_targets, options).log_marginal_likelihood();
  };
  const double seasonal = compute_log_likelihood(
      fmt::format("sum: [matern12, linear, {{periodic: {{period: {}, fixed: [period]}}}}]", days_per_year));
  return seasonal > compute_log_likelihood("sum: [matern12, linear]") + min_log_likelihood_gain;
}

}  // namespace gpdial::gp
