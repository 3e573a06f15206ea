// Bayesian linear regression: f(x) = w·φ(x), with w ~ N(0, v I) beforehand. It is the GP whose kernel is v φ(x)·φ(x′).
//
// With Φ the features of the data, one to a column, and A = I / v + Φ Φᵀ / σ², the weights have mean A⁻¹ Φ y / σ² and
// covariance A⁻¹. Only sums over the data are kept, so memory does not grow with them.
#pragma once

#include <functional>

#include "gp/kernel.hpp"
#include "gp/regression/regression.hpp"

namespace gpdial::gp {

struct FeatureMap {
  int inputs;
  int size;
  std::function<Matrix(const MatrixView& points)> features;  // `size` rows, and a column for each point.
};

// Sines and cosines of `size` / 2 random frequencies, whose products tend to an rbf or Matérn leaf as `size` grows.
FeatureMap random_fourier_features(const Kernel& leaf, int inputs, int size, Random random);

class WeightSpaceRegression final : public Regression {
 public:
  // Before any data: give them to `add`. The noise must be above 0.
  WeightSpaceRegression(FeatureMap map, double noise_variance, double prior_variance = 1);

  Gaussian weights() const;
  // The MAP estimate, which is also the mean, and the solution of ridge regression with penalty σ² / v.
  const Vector& most_probable_weights() const { return weights_; }

  int size() const override { return sums_.count; }
  double jitter() const override { return 0; }
  double log_marginal_likelihood() const override;

  // The sums alone. The rest is for the caller to store.
  void save(Writer& out) const;
  void load(Reader& in);

 private:
  friend class SparseRegression;

  struct Sums {
    Matrix gram;         // Φ Φᵀ, in the lower triangle
    Vector correlation;  // Φ y
    double squares = 0;  // yᵀy
    int count = 0;
  };

  Moments compute_moments(const MatrixView& points, MomentKind kind) const override {
    return compute_feature_moments(features(points), kind);
  }
  void observe(const MatrixView& points, const VectorView& targets) override;
  Moments compute_left_out(const MatrixView& points, const VectorView& targets) const override;

  Matrix features(const MatrixView& points) const;
  Moments compute_feature_moments(Matrix features, MomentKind kind) const;
  // Converts the marginals of fitted points to their leave-one-out marginals.
  void leave_out(Moments& result, const VectorView& targets) const;
  void solve(Sums sums);

  FeatureMap map_;
  double prior_variance_;
  Sums sums_;
  Matrix lower_;  // L Lᵀ = A
  Vector weights_;
};

}  // namespace gpdial::gp
