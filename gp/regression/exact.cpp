#include "gp/regression/exact.hpp"

#include "gp/likelihood.hpp"

namespace gpdial::gp {

void check_exact_size(Eigen::Index points) {
  if (points > max_exact_points) {
    fail("an exact fit takes at most {} points, not {}: use the sparse method", max_exact_points, points);
  }
}

ExactRegression::ExactRegression(Kernel kernel, double noise_variance, const MatrixView& points,
                                 const VectorView& targets, double max_jitter)
    : Regression(static_cast<int>(points.rows()), noise_variance),
      kernel_(std::move(kernel)),
      max_jitter_(max_jitter),
      targets_(check_observations(points, targets)),
      factor_(factorise(points)) {
  solve();
}

CovarianceFactor ExactRegression::factorise(const MatrixView& points) const {
  check_exact_size(points.cols());
  CovarianceFactor factor(points, max_jitter_);
  if (!factor.factorise(kernel_, noise_variance())) {
    fail("the kernel's matrix is singular or overflows: raise the noise, or scale the inputs");
  }
  return factor;
}

void ExactRegression::solve() {
  alpha_ = targets_;
  solve_lower(factor_.lower(), Op::plain, alpha_);
  log_likelihood_ = log_density(factor_.lower(), alpha_);
  solve_lower(factor_.lower(), Op::transposed, alpha_);
}

Regression::Moments ExactRegression::compute_moments(const MatrixView& points, MomentKind kind) const {
  Moments result{Vector::Zero(points.cols())};
  if (kind == MomentKind::prior || kind == MomentKind::covariance)
    result.covariance = covariance(kernel_, points, points);
  if (kind == MomentKind::prior) return result;
  Matrix buffer(padded(size()), points.cols());
  kernel_.evaluate(as_queries(points), factor_.columns(), buffer.data());
  auto cross_covariance = buffer.topRows(size());
  add_product(1, cross_covariance, Op::transposed, alpha_, result.mean);
  if (kind == MomentKind::mean) return result;
  solve_lower(factor_.lower(), Op::plain, cross_covariance);
  if (kind == MomentKind::variance) result.covariance = variances(kernel_, points) - squared_norms(cross_covariance);
  if (kind == MomentKind::covariance) add_square(-1, cross_covariance, Op::transposed, result.covariance);
  return result;
}

void ExactRegression::observe(const MatrixView& points, const VectorView& targets) {
  check_exact_size(size() + points.cols());
  if (!factor_.extend(kernel_, noise_variance(), points)) {
    Matrix all_points = factor_.points();
    all_points.conservativeResize(Eigen::NoChange, size() + points.cols());
    all_points.rightCols(points.cols()) = points;
    factor_ = factorise(all_points);
  }
  targets_.conservativeResize(size());
  targets_.tail(targets.size()) = targets;
  solve();
}

// With c the diagonal of C⁻¹, an observation that is left out has mean y − α / c and variance 1 / c (equation 5.12).
Regression::Moments ExactRegression::compute_left_out(const MatrixView& /*points*/,
                                                      const VectorView& /*targets*/) const {
  Matrix inverse = factor_.lower().triangularView<Eigen::Lower>();
  invert_lower(inverse);
  const Eigen::ArrayXd precision = squared_norms(inverse);
  return {targets_.array() - alpha_.array() / precision, precision.inverse() - (noise_variance() + jitter())};
}

}  // namespace gpdial::gp
