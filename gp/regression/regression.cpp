#include "gp/regression/regression.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "gp/likelihood.hpp"

namespace gpdial::gp {
namespace {

Band compute_band(const Vector& mean, const Vector& deviation, double level) {
  if (!(level > 0 && level < 1)) fail("an interval's level is {}: it must lie between 0 and 1, as 0.95 does", level);
  const double z_score = std::numbers::sqrt2 * boost::math::erf_inv(level);
  return {mean - z_score * deviation, mean + z_score * deviation};
}

Eigen::ArrayXd compute_errors(const Vector& mean, const VectorView& targets) {
  if (targets.size() != mean.size()) fail("there are {} predictions but {} targets", mean.size(), targets.size());
  return targets - mean;
}

}  // namespace

Band Prediction::interval(double level) const { return compute_band(mean, deviation, level); }

Band Prediction::observation_interval(double level) const { return compute_band(mean, observation_deviation, level); }

double Prediction::error(const VectorView& targets) const {
  return std::sqrt(compute_errors(mean, targets).square().mean());
}

double Prediction::log_density(const VectorView& targets) const {
  const auto deviations = observation_deviation.array();
  return -(0.5 * (compute_errors(mean, targets) / deviations).square() + deviations.log()).mean() -
         0.5 * std::log(2 * std::numbers::pi);
}

Regression::Regression(int inputs, double noise_variance) : inputs_(inputs), noise_variance_(noise_variance) {
  if (!(noise_variance >= 0 && std::isfinite(noise_variance))) {
    fail("the noise variance is {}: it must be 0 or more", noise_variance);
  }
}

void Regression::check_points(const MatrixView& points) const {
  if (points.rows() != inputs_) fail("the points have {} inputs, but the fit has {}", points.rows(), inputs_);
  if (!is_finite(points)) fail("the points must all be finite numbers");
}

Regression::Moments Regression::compute_marginals(const MatrixView& points, MomentKind kind) const {
  check_points(points);
  Moments all{Vector(points.cols()), Matrix(points.cols(), kind == MomentKind::variance ? 1 : 0)};
  for_each_chunk(points.cols(), [&](Eigen::Index first, Eigen::Index count) {
    const Moments result = compute_moments(points.middleCols(first, count), kind);
    all.mean.segment(first, count) = result.mean;
    if (kind == MomentKind::variance) all.covariance.middleRows(first, count) = result.covariance;
  });
  if (!is_finite(all.mean) || !is_finite(all.covariance))
    fail("the prediction overflows: a point is too far from the data");
  return all;
}

Prediction Regression::to_prediction(Moments result) const {
  const Eigen::ArrayXd variance = result.covariance.col(0).cwiseMax(0);
  return {std::move(result.mean), variance.sqrt(), (variance + (noise_variance() + jitter())).sqrt()};
}

Gaussian Regression::compute_joint(const MatrixView& points, MomentKind kind) const {
  check_points(points);
  if (points.cols() > max_joint_points) {
    fail("a joint distribution or a draw may cover at most {} points, not {}", max_joint_points, points.cols());
  }
  Moments result = compute_moments(points, kind);
  return {std::move(result.mean), std::move(result.covariance)};
}

void Regression::add(const MatrixView& points, const VectorView& targets) {
  check_observations(points, targets);
  check_points(points);
  observe(points, targets);
}

Prediction Regression::leave_one_out(const MatrixView& points, const VectorView& targets) const {
  check_observations(points, targets);
  check_points(points);
  if (targets.size() != size())
    fail("leaving one out needs all {} points that were fitted, not {}", size(), targets.size());
  return to_prediction(compute_left_out(points, targets));
}

}  // namespace gpdial::gp
