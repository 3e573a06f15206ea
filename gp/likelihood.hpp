// The exact log marginal likelihood of a data set under a GP with mean 0, and its gradient.
//
// With C = K + σ²I = L Lᵀ and α = C⁻¹ y (Rasmussen and Williams, equations 2.30 and 5.9):
//
//   log p(y) = −½ yᵀα − Σ log Lᵢᵢ − (n/2) log 2π,      ∂ log p(y)/∂θ = ½ Σ (ααᵀ − C⁻¹)ᵢⱼ ∂Cᵢⱼ/∂θ.
#pragma once

#include <optional>
#include <vector>

#include "gp/covariance.hpp"

namespace gpdial::gp {

struct Evidence {
  double log_likelihood = 0;
  double jitter = 0;  // The variance that had to be added to the noise. The other members count it in.
  // By the logarithm of each of the kernel's `hyperparameters`, fixed or not, and last by that of the noise variance.
  std::vector<double> gradient;
};

// Holds one n × n matrix, in which C, L and C⁻¹ replace each other. Use one object on one thread at a time.
class Likelihood {
 public:
  // The points are one to a column. Throws unless there are some, all finite, each with a target.
  Likelihood(const MatrixView& points, const VectorView& targets, double max_jitter = default_max_jitter,
             double min_jitter = 0);

  // Returns nullopt if C is singular even with `max_jitter`, or if a result is not finite.
  std::optional<Evidence> value(const Kernel& kernel, double noise_variance);
  std::optional<Evidence> value_and_gradient(const Kernel& kernel, double noise_variance);

  // Call both after value_and_gradient. times_alpha returns C α, with C from the arguments and α from that call.
  // `information` takes the derivatives of C α, one per column, and returns the average information ½ αᵀ ∂ᵢC C⁻¹ ∂ⱼC α
  // (Gilmour, Thompson and Cullis, 1995), which approximates the negative Hessian near a maximum in O(n²) per
  // parameter.
  Vector times_alpha(const Kernel& kernel, double noise_variance) const;
  Matrix information(const MatrixView& slopes) const;

 private:
  CovarianceFactor factor_;
  Vector targets_;
  Vector whitened_;  // L⁻¹ y
  Vector alpha_;
};

// Throws unless each point has a target, and all are finite. Returns `targets`.
VectorView check_observations(const MatrixView& points, const VectorView& targets);

}  // namespace gpdial::gp
