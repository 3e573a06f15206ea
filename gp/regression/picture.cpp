#include "gp/regression/table_model.hpp"

#include <numeric>

#include "support/plot.hpp"

namespace gpdial::gp {

constexpr int curve_points = 600;
constexpr int plotted_draws = 3;
constexpr int max_plotted_draws = 50;
constexpr double year_days = 365.2425;

Matrix make_line_points(const TableModel& fit, Range range, int count) {
  Matrix points = fit.points.rowwise().mean().replicate(1, count);
  points.row(0).setLinSpaced(range.low, range.high);
  return points;
}

std::string plot_fit(const TableModel& fit, Range range, Random random) {
  range = {std::min(range.low, fit.range.low), std::max(range.high, fit.range.high)};
  const double margin = range.low == range.high ? std::max(1.0, 1e-6 * std::abs(range.low)) : 0;
  const Matrix points = make_line_points(fit, {range.low - margin, range.high + margin}, curve_points);
  const Gaussian joint = fit.model.posterior(points);
  return plot_draws(fit.columns, points, joint, joint.sample(plotted_draws, random), &fit);
}

std::string plot_draws(const TableColumns& columns, const MatrixView& points, const Gaussian& joint,
                       const MatrixView& draws, const TableModel* data) {
  const NumberColumn& input = columns.inputs.front();
  Plot plot{input.name + (columns.inputs.size() > 1 ? ", with the other inputs at their means" : ""),
            columns.target.name};
  // Ticks fall on round numbers, so long stretches of dates are drawn in years.
  const double span = points.row(0).maxCoeff() - points.row(0).minCoeff();
  const bool in_years = input.dates && span > 4 * year_days;
  const auto to_axis = [&](double x) { return in_years ? 1970 + x / year_days : x; };
  if (input.dates && !in_years) {
    plot.x_text = [span](double days) {
      const std::string text = format_date(days);
      if (span < 0.01) return text.size() > 11 ? text.substr(11, span < 1e-4 ? 12 : 8) : text;
      return span < 7 ? text.substr(5, 11) : text.substr(0, 10);
    };
  }

  std::vector<int> order(points.cols());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int point) { return points(0, point); });
  const Band band = Prediction{joint.mean(), joint.covariance().diagonal().cwiseMax(0).cwiseSqrt()}.interval();
  Series mean{"mean, with 95% of the function"};
  for (const int i : order) mean.add(to_axis(points(0, i)), joint.mean()[i], band.low[i], band.high[i]);
  if (data != nullptr) {
    Series dots{"data", 5, Series::Style::points, {}, {data->targets.begin(), data->targets.end()}};
    for (const double x : data->points.row(0)) dots.x.push_back(to_axis(x));
    plot.series.push_back(std::move(dots));
  }
  for (int draw = 0; draw < std::min<int>(max_plotted_draws, draws.cols()); ++draw) {
    const Vector values = select_entries(draws.col(draw), order);
    plot.series.push_back({draw == 0 ? "draws" : "", 1, Series::Style::faint, mean.x, {values.begin(), values.end()}});
  }
  plot.series.push_back(std::move(mean));
  return plot.to_svg();
}

}  // namespace gpdial::gp
