// The multivariate normal distribution.
#pragma once

#include <vector>

#include "gp/linalg.hpp"
#include "support/random.hpp"

namespace gpdial::gp {

class Gaussian {
 public:
  // The covariance is symmetric and may be singular. Only its lower triangle is read.
  Gaussian(Vector mean, Matrix covariance);

  int size() const { return static_cast<int>(mean_.size()); }
  const Vector& mean() const { return mean_; }
  const Matrix& covariance() const { return covariance_; }

  // The distribution of these variables, in this order.
  Gaussian marginal(const std::vector<int>& indices) const;
  // That of the other variables y, in their order, once x is known:
  // the mean is μy + Σyx Σxx⁻¹ (x − μx), and the covariance Σyy − Σyx Σxx⁻¹ Σxy. Throws if Σxx is singular.
  Gaussian conditional(const std::vector<int>& known, const VectorView& values) const;
  // One draw to a column.
  Matrix sample(int count, Random& random) const;
  // Throws if the covariance is singular.
  double log_density(const VectorView& values) const;

 private:
  // L, where Σ = L Lᵀ, and L⁻¹ (values − μ).
  std::pair<Matrix, Vector> whiten(const VectorView& values) const;

  Vector mean_;
  Matrix covariance_;
};

// log N(x; μ, L Lᵀ), given L and L⁻¹ (x − μ).
double log_density(const MatrixView& lower, const VectorView& whitened);

}  // namespace gpdial::gp
