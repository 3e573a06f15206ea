#include "gp/maximise.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>

namespace gpdial::gp {
namespace {

// Ends line searches that keep failing because rounding error dominates the gradient.
constexpr int max_stalled_evaluations = 12;

struct LbfgsState {
  const Objective& objective;
  const OptimiserOptions& options;
  nlopt_opt optimiser = nullptr;
  OptimiserResult best;
  double start_value = 0;
  int last_improvement = 0;  // The last evaluation that beat the best by more than the tolerance.
  bool stopped = false;
  std::exception_ptr error;

  std::optional<double> evaluate(std::span<const double> x, std::span<double> gradient) {
    const std::optional<double> value = objective(x, gradient);
    if (++best.evaluations == 1) start_value = value.value_or(0);
    if (value && (!best.value || *value > *best.value + options.tolerance)) last_improvement = best.evaluations;
    if (value > best.value) {
      best.value = value;
      best.x.assign(x.begin(), x.end());
    }
    return value;
  }

  // NLopt checks for a stop only between line searches, so calls may follow one. Exceptions must not propagate into it.
  static double callback(unsigned size, const double* x, double* gradient, void* data) {
    LbfgsState& state = *static_cast<LbfgsState*>(data);
    state.stopped |= state.best.evaluations >=
                     std::min(state.options.max_evaluations, state.last_improvement + max_stalled_evaluations);
    try {
      if (!state.stopped) {
        if (const std::optional<double> value = state.evaluate({x, size}, {gradient, size})) return *value;
      }
    } catch (...) {
      state.error = std::current_exception();
    }
    state.stopped |= state.error || !state.best.value;
    if (state.stopped) nlopt_force_stop(state.optimiser);
    // A finite value below start_value makes the line search backtrack. Infinity would break its interpolation.
    std::fill_n(gradient, size, 0);
    return state.start_value - std::abs(state.start_value) - 1;
  }
};

constexpr double initial_radius = 1.5;
constexpr double max_radius = 4;
constexpr double min_predicted_gain = 1e-6;  // The Hessian approximation is too coarse to predict smaller gains.
constexpr int max_newton_evaluations = 25;
// A step fails if it is short and loses more than both its predicted gain and min_failed_step_loss.
constexpr int max_failed_steps = 2;
constexpr double min_failed_step_loss = 1e-3;

// Maximises g·d − ½ dᵀ H d for `low` ≤ d ≤ `high` by coordinate ascent.
Vector solve_subproblem(const Vector& gradient, const Matrix& curvature, const Vector& low, const Vector& high) {
  constexpr int max_sweeps = 2000;
  Vector step = Vector::Zero(gradient.size());
  Vector slope = gradient;
  double max_change = 1;
  for (int sweep = 0; sweep < max_sweeps && max_change > 1e-7; ++sweep) {
    max_change = 0;
    for (Eigen::Index i = 0; i < step.size(); ++i) {
      const double change = std::clamp(step[i] + slope[i] / (curvature(i, i) + 1e-12), low[i], high[i]) - step[i];
      step[i] += change;
      slope -= change * curvature.col(i);
      max_change = std::max(max_change, std::abs(change));
    }
  }
  return step;
}

}  // namespace

OptimiserResult maximise(const Objective& objective, std::vector<double> start, const OptimiserOptions& options) {
  constexpr unsigned history_size = 20;
  LbfgsState state{objective, options};
  if (start.empty()) {
    state.best.converged = state.evaluate({}, {}).has_value();
    return state.best;
  }
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(nlopt_create(NLOPT_LD_LBFGS, start.size()),
                                                                         nlopt_destroy);
  if (!optimiser) throw std::bad_alloc();
  state.optimiser = optimiser.get();
  nlopt_set_max_objective(state.optimiser, LbfgsState::callback, &state);
  nlopt_set_lower_bounds(state.optimiser, options.low.data());
  nlopt_set_upper_bounds(state.optimiser, options.high.data());
  nlopt_set_ftol_abs(state.optimiser, options.tolerance);
  nlopt_set_vector_storage(state.optimiser, history_size);
  double last = 0;
  const nlopt_result result = nlopt_optimize(state.optimiser, start.data(), &last);
  if (state.error) std::rethrow_exception(state.error);
  state.best.converged =
      (result > 0 && !state.stopped) || state.best.evaluations >= state.last_improvement + max_stalled_evaluations;
  return state.best;
}

OptimiserResult maximise_by_newton(const Objective& objective, const Curvature& curvature, std::vector<double> start,
                                   const OptimiserOptions& options) {
  const auto size = std::ssize(start);
  const auto low = Vector::Map(options.low.data(), size);
  const auto high = Vector::Map(options.high.data(), size);
  OptimiserResult best;
  const auto evaluate = [&](const Vector& x, Vector& gradient) {
    ++best.evaluations;
    return objective({x.data(), start.size()}, {gradient.data(), start.size()});
  };
  Vector x = Vector::Map(start.data(), size);
  Vector gradient(size);
  best.value = evaluate(x, gradient);
  if (!best.value) return best;
  Matrix hessian = curvature();
  double radius = initial_radius;
  int failed_step_count = 0;
  while (failed_step_count < max_failed_steps && is_finite(hessian)) {
    const Vector step = solve_subproblem(gradient, hessian, (low - x).cwiseMax(-radius), (high - x).cwiseMin(radius));
    const double predicted_gain = step.dot(gradient - 0.5 * hessian * step);
    best.converged = predicted_gain <= std::max(options.tolerance, min_predicted_gain);
    if (best.converged || best.evaluations >= std::min(max_newton_evaluations, options.max_evaluations)) break;
    Vector next_gradient(size);
    const Vector next = (x + step).cwiseMax(low).cwiseMin(high);  // Rounding may have passed a bound.
    const std::optional<double> value = evaluate(next, next_gradient);
    const double gain_ratio = value ? (*value - *best.value) / predicted_gain : -1;
    const double length = step.lpNorm<Eigen::Infinity>();
    failed_step_count +=
        length < 1 && (!value || *value < *best.value - std::max(predicted_gain, min_failed_step_loss)) ? 1 : 0;
    if (gain_ratio < 0.25) radius = length / 3;
    if (gain_ratio > 0.7) radius = std::clamp(2 * length, radius, max_radius);
    if (gain_ratio <= 0) continue;
    x = next;
    gradient = next_gradient;
    best.value = value;
    hessian = curvature();
  }
  best.x.assign(x.begin(), x.end());
  if (best.converged || best.evaluations >= options.max_evaluations) return best;
  OptimiserOptions fallback_options = options;
  fallback_options.max_evaluations -= best.evaluations;
  OptimiserResult fallback =
      maximise(objective, failed_step_count < max_failed_steps ? best.x : start, fallback_options);
  best.evaluations = fallback.evaluations += best.evaluations;
  return fallback.value >= best.value ? fallback : best;
}

}  // namespace gpdial::gp
