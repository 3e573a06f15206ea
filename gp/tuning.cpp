#include "gp/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "gp/hyperparameters.hpp"
#include "gp/maximise.hpp"
#include "support/error.hpp"
#include "support/random.hpp"

namespace gpdial::gp {
namespace {

void validate(const TuningOptions& options) {
  const double noise = options.noise_variance;
  if (!(noise >= 0 && std::isfinite(noise))) fail("the noise variance is {}: it must be 0 or more", noise);
  if (const auto& bounds = options.noise_bounds; bounds && !(bounds->low <= noise && noise <= bounds->high)) {
    fail("the noise variance is {}, outside its bounds: it must be from {} to {}", noise, bounds->low, bounds->high);
  }
  const auto require_minimum = [](std::string_view name, double value, double minimum) {
    if (!(value >= minimum)) fail("TuningOptions::{} must be at least {}, got {}", name, minimum, value);
  };
  require_minimum("reach", options.reach, 1);
  require_minimum("restart_spread", options.restart_spread, 1);
  require_minimum("max_evaluations", options.max_evaluations, 1);
  require_minimum("restarts", options.restarts, 0);
  require_minimum("tolerance", options.tolerance, 0);
  require_minimum("max_jitter", options.max_jitter, 0);
}

// A parameter that is free to move. The search sees x = log(value / start), so that x = 0 is exactly the start.
struct Axis {
  Hyperparameter parameter;
  std::size_t index;  // In Evidence::gradient.
  double start;
  Range range;

  // Rounding must not leave the range, or the kernel's printed spec would be refused.
  void move_to(double x) const { parameter.set(std::clamp(start * std::exp(x), range.low, range.high)); }
};

std::vector<Axis> find_free_axes(Tuning& state, const TuningOptions& options) {
  std::vector<Hyperparameter> all = hyperparameters(state.kernel);
  all.push_back({"noise", {&state.noise_variance, 1}, scale_limits, options.noise_bounds, state.noise_variance == 0});
  std::vector<Axis> axes;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Hyperparameter& parameter = all[index];
    const double start = parameter.value();
    const Range requested = parameter.bounds.value_or(Range{start / options.reach, start * options.reach});
    const Range range{std::min(start, std::max(requested.low, parameter.limits.low)),
                      std::max(start, std::min(requested.high, parameter.limits.high))};
    if (!parameter.fixed && range.low < range.high) axes.push_back({parameter, index, start, range});
  }
  return axes;
}

std::vector<double> sample_start(const OptimiserOptions& search, double spread, Random random) {
  std::vector<double> start(search.low.size());
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] = random.uniform(std::max(search.low[i], -std::log(spread)), std::min(search.high[i], std::log(spread)));
  }
  return start;
}

// The median distance from a point to its fourth nearest neighbour, in the leaf's length scales.
double compute_spacing(const Kernel& leaf, const MatrixView& points) {
  constexpr Eigen::Index probes = 50;
  constexpr std::ptrdiff_t neighbour = 3;
  std::vector<double> found;
  for (Eigen::Index probe = 0; probe < points.cols(); probe += 1 + points.cols() / probes) {
    std::vector<double> squares(points.cols());
    for (std::size_t i = 0; i < leaf.columns.size(); ++i) {
      const auto values = points.row(leaf.columns[i]);
      for (Eigen::Index j = 0; j < points.cols(); ++j)
        squares[j] += leaf.weight(i) * std::pow(values[j] - values[probe], 2);
    }
    std::erase(squares, 0.0);
    if (std::ssize(squares) <= neighbour) continue;
    std::ranges::nth_element(squares, squares.begin() + neighbour);
    found.push_back(std::sqrt(squares[neighbour]));
  }
  std::ranges::sort(found);
  return found.empty() ? 1 : found[found.size() / 2];
}

// A common local maximum has a long length scale and explains fine detail as noise. This start divides each length
// scale by `factor`, and caps it at the spacing of the points. `axes` must be at their initial values.
std::vector<double> make_short_start(const Kernel& kernel, const std::vector<Axis>& axes, const MatrixView& points,
                                     double factor) {
  std::vector<double> start(axes.size());
  for (const Kernel* leaf : kernel.leaves()) {
    const double ratio =
        std::min(1 / factor, leaf->type->measure == Measure::distance ? compute_spacing(*leaf, points) : 1);
    for (const double& length : leaf->lengthscales) {
      const auto axis = std::ranges::find(
          axes, &length, [](const Axis& other) -> const double* { return other.parameter.storage.data(); });
      if (axis != axes.end()) start[axis - axes.begin()] = std::log(std::max(ratio, axis->range.low / axis->start));
    }
  }
  return start;
}

}  // namespace

Tuning tune(const Kernel& kernel, const MatrixView& points, const VectorView& targets, const TuningOptions& options) {
  validate(options);
  Likelihood likelihood(points, targets, options.max_jitter, options.min_jitter);
  Tuning state{kernel, options.noise_variance};
  const std::vector<Axis> axes = find_free_axes(state, options);
  OptimiserOptions search{.max_evaluations = options.max_evaluations, .tolerance = options.tolerance};
  for (const Axis& axis : axes) {
    search.low.push_back(std::log(axis.range.low / axis.start));
    search.high.push_back(std::log(axis.range.high / axis.start));
  }
  const auto move_to = [&](std::span<const double> x) {
    for (std::size_t i = 0; i < axes.size(); ++i) axes[i].move_to(x[i]);
  };
  // Dividing the log likelihood by the point count keeps the first step near 1 in log space.
  const auto count = static_cast<double>(targets.size());
  std::vector<double> latest;
  std::map<std::vector<double>, Evidence> evidence_by_point;
  const Objective objective = [&](std::span<const double> x, std::span<double> gradient) -> std::optional<double> {
    move_to(x);
    const std::optional<Evidence> evidence = likelihood.value_and_gradient(state.kernel, state.noise_variance);
    if (!evidence) return std::nullopt;
    latest.assign(x.begin(), x.end());
    evidence_by_point[latest] = {evidence->log_likelihood, evidence->jitter};
    for (std::size_t i = 0; i < axes.size(); ++i) gradient[i] = evidence->gradient[axes[i].index] / count;
    return evidence->log_likelihood / count;
  };
  // Finite differences suffice for choosing a step. With a smaller difference_step, rounding error would dominate.
  const Curvature curvature = [&]() -> Matrix {
    constexpr double difference_step = 1e-2;
    const Vector base_product = likelihood.times_alpha(state.kernel, state.noise_variance);
    Matrix slopes(targets.size(), axes.size());
    for (int i = 0; i < slopes.cols(); ++i) {
      const double step = latest[i] + difference_step > search.high[i] ? -difference_step : difference_step;
      axes[i].move_to(latest[i] + step);
      slopes.col(i) = (likelihood.times_alpha(state.kernel, state.noise_variance) - base_product) / step;
      axes[i].move_to(latest[i]);
    }
    return likelihood.information(slopes) / count;
  };

  std::vector<double> shortened;
  if (options.restarts > 0) shortened = make_short_start(state.kernel, axes, points, 2 * options.restart_spread);
  OptimiserResult best;
  for (int attempt = 0; attempt <= options.restarts; ++attempt) {
    const double spread = attempt == 0 ? 1 : options.restart_spread;
    const auto start = attempt == 1 ? shortened : sample_start(search, spread, Random(options.seed).fork(attempt));
    OptimiserResult result = options.near || attempt > 0 ? maximise_by_newton(objective, curvature, start, search)
                                                         : maximise(objective, start, search);
    state.evaluations += result.evaluations;
    if (!result.value) ++state.failed_starts;
    if (result.value > best.value) best = std::move(result);
  }
  if (!best.value) {
    fail("the kernel's matrix is singular or overflows at every start: raise the noise, or scale the inputs");
  }
  move_to(best.x);
  const Evidence& evidence = evidence_by_point.at(best.x);
  state.log_likelihood = evidence.log_likelihood;
  state.jitter = evidence.jitter;
  state.converged = best.converged;
  return state;
}

}  // namespace gpdial::gp
