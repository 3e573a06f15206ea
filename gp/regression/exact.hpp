// GP regression in the function-space view, with prior mean 0 (Rasmussen and Williams, algorithm 2.1).
//
// With C = k(X, X) + σ²I = L Lᵀ and V = L⁻¹ k(X, X*), the function at X* has mean k(X*, X) C⁻¹ y and covariance
// k(X*, X*) − VᵀV.
#pragma once

#include "gp/covariance.hpp"
#include "gp/regression/regression.hpp"

namespace gpdial::gp {

// The factor then takes 7.2 GB.
inline constexpr int max_exact_points = 30'000;

class ExactRegression final : public Regression {
 public:
  ExactRegression(Kernel kernel, double noise_variance, const MatrixView& points, const VectorView& targets,
                  double max_jitter = default_max_jitter);

  int size() const override { return factor_.size(); }
  double jitter() const override { return factor_.jitter(); }
  double log_marginal_likelihood() const override { return log_likelihood_; }

  const Matrix& points() const { return factor_.points(); }
  const Vector& targets() const { return targets_; }

 private:
  Moments compute_moments(const MatrixView& points, MomentKind kind) const override;
  void observe(const MatrixView& points, const VectorView& targets) override;
  Moments compute_left_out(const MatrixView& points, const VectorView& targets) const override;

  CovarianceFactor factorise(const MatrixView& points) const;
  void solve();

  Kernel kernel_;
  double max_jitter_;
  Vector targets_;
  CovarianceFactor factor_;
  Vector alpha_;  // C⁻¹ y
  double log_likelihood_ = 0;
};

// Throws past max_exact_points.
void check_exact_size(Eigen::Index points);

}  // namespace gpdial::gp
