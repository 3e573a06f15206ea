// Regression on inducing points (Titsias, 2009): weight-space regression in a dictionary's features, with the prior's
// residual outside them, k(x, x′) − φ(x)·φ(x′), added back to every covariance.
#pragma once

#include <memory>

#include "gp/dictionary.hpp"
#include "gp/regression/weight_space.hpp"

namespace gpdial::gp {

inline constexpr int max_inducing_points = 5000;

class SparseRegression final : public Regression {
 public:
  // Picks up to `limit` inducing points among the data, and fewer if those leave nothing unexplained. Points that
  // are added later use the same ones.
  SparseRegression(const Kernel& kernel, double noise_variance, const MatrixView& points, const VectorView& targets,
                   int limit, Random random);
  SparseRegression(const Kernel& kernel, double noise_variance, int inputs, Reader& in);

  int inducing_points() const { return dictionary_->size(); }
  int size() const override { return inner_.size(); }
  double jitter() const override { return inner_.noise_variance() - noise_variance(); }
  // A lower bound on the exact one, which it reaches as the residual at the data vanishes.
  double log_marginal_likelihood() const override;

  void save(Writer& out) const;

 private:
  Moments compute_moments(const MatrixView& points, MomentKind kind) const override;
  void observe(const MatrixView& points, const VectorView& targets) override;
  Moments compute_left_out(const MatrixView& points, const VectorView& targets) const override;

  FeatureMap make_feature_map() const;
  Vector compute_residuals(const MatrixView& points, const Matrix& features) const;

  Kernel kernel_;
  std::shared_ptr<const Dictionary> dictionary_;
  WeightSpaceRegression inner_;
  double prior_sum_ = 0;  // Of k(x, x) over the data.
};

}  // namespace gpdial::gp
