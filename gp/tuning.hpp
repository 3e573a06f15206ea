// Learns a kernel's parameters and the noise by maximising the marginal likelihood.
#pragma once

#include <cstdint>
#include <optional>

#include "gp/likelihood.hpp"

namespace gpdial::gp {

struct TuningOptions {
  double noise_variance = 0.1;        // The initial noise variance. If 0, it is fixed.
  std::optional<Range> noise_bounds;  // Of that variance. Equal ends fix it.
  double reach = 1e5;                 // A parameter without bounds stays within this factor of its start.
  int restarts = 0;                   // Further searches: one from short length scales, the rest from random points
  double restart_spread = 10;         // that are log-uniform within this factor of the start, and within the bounds.
  std::uint64_t seed = 0;
  int max_evaluations = 200;  // In each search.
  double tolerance = 1e-7;    // A search ends at a step that gains less log likelihood than this for each point.
  bool near = false;          // The start is near a maximum: use Newton's method, which needs fewer evaluations.
  double max_jitter = default_max_jitter;
  double min_jitter = 0;
};

struct Tuning {
  Kernel kernel;
  double noise_variance = 0;
  double log_likelihood = 0;
  double jitter = 0;  // See Evidence.
  int evaluations = 0;
  int failed_starts = 0;   // Searches that were skipped because their start could not be evaluated.
  bool converged = false;  // Whether the search that won met the tolerance.
};

// Returns the best parameters evaluated, which are never worse than those of `kernel`. `points` has one point per
// column. The prior mean is 0, so centre `targets`. Throws if `options` is invalid or every start fails.
Tuning tune(const Kernel& kernel, const MatrixView& points, const VectorView& targets,
            const TuningOptions& options = {});

}  // namespace gpdial::gp
