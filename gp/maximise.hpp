// Box-constrained maximisation by L-BFGS, or by a trust-region Newton method for expensive objectives.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gp/linalg.hpp"

namespace gpdial::gp {

// Returns the value at x and fills the gradient, or returns nothing where it cannot be evaluated.
using Objective = std::function<std::optional<double>(std::span<const double> x, std::span<double> gradient)>;

struct OptimiserOptions {
  std::vector<double> low;
  std::vector<double> high;
  int max_evaluations;
  double tolerance;  // Stops when one step, or 12 consecutive evaluations, gain less than this.
};

struct OptimiserResult {
  std::vector<double> x;  // The best point that was evaluated, however the search ended. Empty if the start failed.
  std::optional<double> value;
  int evaluations = 0;
  bool converged = false;  // False if evaluations ran out or a line search failed.
};

// Maximises from `start`, which must be within the bounds. The first step is the gradient, so scale `objective`.
OptimiserResult maximise(const Objective& objective, std::vector<double> start, const OptimiserOptions& options);

// Returns a positive semi-definite approximation of the negative Hessian at the last evaluated point.
using Curvature = std::function<Matrix()>;

// Converges when the predicted gain of a step is below the tolerance. Falls back to L-BFGS after two failed steps or 25
// evaluations.
OptimiserResult maximise_by_newton(const Objective& objective, const Curvature& curvature, std::vector<double> start,
                                   const OptimiserOptions& options);

}  // namespace gpdial::gp
