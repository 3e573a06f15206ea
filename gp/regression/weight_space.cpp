#include "gp/regression/weight_space.hpp"

#include <numbers>

#include "support/binary.hpp"

namespace gpdial::gp {

// By Bochner's theorem a stationary kernel is the mean of cos(ω·(x − x′)) over its spectrum. That of rbf is a normal
// distribution, and that of Matérn ν is Student's t with 2ν degrees of freedom.
FeatureMap random_fourier_features(const Kernel& leaf, int inputs, int size, Random random) {
  const int freedom = leaf.is("matern12") ? 1 : (leaf.is("matern32") ? 3 : (leaf.is("matern52") ? 5 : 0));
  if (freedom == 0 && !leaf.is("rbf")) fail("random Fourier features need one rbf or Matérn kernel");
  if (size < 2 || size % 2 != 0) fail("random Fourier features come in pairs, so there cannot be {}", size);
  if (std::ranges::max(leaf.columns) >= inputs) fail("the kernel reads more than {} inputs", inputs);
  Matrix frequencies = Matrix::Zero(size / 2, inputs);
  Vector normals(freedom);
  for (auto frequency : frequencies.rowwise()) {
    random.fill_normal({normals.data(), static_cast<std::size_t>(freedom)});
    const double stretch = freedom == 0 ? 1 : freedom / normals.squaredNorm();
    for (std::size_t i = 0; i < leaf.columns.size(); ++i) {
      frequency[leaf.columns[i]] = random.normal() * std::sqrt(stretch * leaf.weight(i));
    }
  }
  const double scale = std::sqrt(2 * leaf.variance / size);
  return {inputs, size, [frequencies, scale](const MatrixView& points) {
            Matrix angles(frequencies.rows(), points.cols());
            multiply(1, frequencies, Op::plain, points, Op::plain, 0, angles);
            Matrix features(2 * angles.rows(), angles.cols());
            features << scale * angles.array().cos(), scale * angles.array().sin();
            return features;
          }};
}

WeightSpaceRegression::WeightSpaceRegression(FeatureMap map, double noise_variance, double prior_variance)
    : Regression(map.inputs, noise_variance), map_(std::move(map)), prior_variance_(prior_variance) {
  if (!(noise_variance > 0 && prior_variance > 0))
    fail("the variances of the noise and of the weights must be above 0");
  if (map_.size < 0 || map_.size > max_joint_points)
    fail("a map may have up to {} features, not {}", max_joint_points, map_.size);
  solve({Matrix::Zero(map_.size, map_.size), Vector::Zero(map_.size)});
}

Matrix WeightSpaceRegression::features(const MatrixView& points) const {
  Matrix values = map_.features(points);
  if (values.rows() != map_.size || values.cols() != points.cols()) {
    fail("the feature map gave a {} by {} matrix, not {} by {}", values.rows(), values.cols(), map_.size,
         points.cols());
  }
  return values;
}

void WeightSpaceRegression::solve(Sums sums) {
  Matrix lower = sums.gram / noise_variance();
  lower.diagonal().array() += 1 / prior_variance_;
  if (!cholesky(lower)) fail("the fit is numerically singular, or a feature is not finite: raise the noise");
  sums_ = std::move(sums);
  lower_ = std::move(lower);
  weights_ = sums_.correlation / noise_variance();
  solve_lower(lower_, Op::plain, weights_);
  solve_lower(lower_, Op::transposed, weights_);
}

void WeightSpaceRegression::observe(const MatrixView& points, const VectorView& targets) {
  Sums sums = sums_;
  for_each_chunk(points.cols(), [&](Eigen::Index first, Eigen::Index count) {
    const Matrix chunk_features = features(points.middleCols(first, count));
    add_square(1, chunk_features, Op::plain, sums.gram);
    add_product(1, chunk_features, Op::plain, targets.segment(first, count), sums.correlation);
  });
  sums.squares += targets.squaredNorm();
  sums.count += static_cast<int>(targets.size());
  solve(std::move(sums));
}

Regression::Moments WeightSpaceRegression::compute_feature_moments(Matrix features, MomentKind kind) const {
  Moments result{Vector::Zero(features.cols())};
  if (kind != MomentKind::prior) add_product(1, features, Op::transposed, weights_, result.mean);
  if (kind == MomentKind::mean) return result;
  if (kind != MomentKind::prior) solve_lower(lower_, Op::plain, features);
  if (kind == MomentKind::variance) {
    result.covariance = squared_norms(features);
  } else {
    result.covariance.setZero(features.cols(), features.cols());
    add_square(kind == MomentKind::prior ? prior_variance_ : 1, features, Op::transposed, result.covariance);
  }
  return result;
}

// A point's leverage is h = variance / σ². Without it, its residual and its variance are both 1 / (1 − h) as large.
void WeightSpaceRegression::leave_out(Moments& result, const VectorView& targets) const {
  const Eigen::ArrayXd leverage_complement = (1 - result.covariance.array() / noise_variance()).max(1e-15);
  result.mean = targets.array() - (targets - result.mean).array() / leverage_complement;
  result.covariance.array() /= leverage_complement;
}

Regression::Moments WeightSpaceRegression::compute_left_out(const MatrixView& points, const VectorView& targets) const {
  const Prediction fitted = predict(points);
  Moments result{fitted.mean, fitted.deviation.cwiseAbs2()};
  leave_out(result, targets);
  return result;
}

Gaussian WeightSpaceRegression::weights() const {
  Matrix covariance = lower_;
  invert_from_cholesky(covariance);
  return {weights_, std::move(covariance)};
}

// By the matrix determinant lemma and Woodbury's identity on v ΦᵀΦ + σ²I.
double WeightSpaceRegression::log_marginal_likelihood() const {
  return -0.5 * (sums_.squares - sums_.correlation.dot(weights_)) / noise_variance() -
         lower_.diagonal().array().log().sum() - 0.5 * map_.size * std::log(prior_variance_) -
         0.5 * size() * std::log(2 * std::numbers::pi * noise_variance());
}

void WeightSpaceRegression::save(Writer& out) const {
  write_matrix(out, sums_.gram);
  write_matrix(out, sums_.correlation);
  out.put(sums_.squares);
  out.put(sums_.count);
}

void WeightSpaceRegression::load(Reader& in) {
  solve({read_matrix(in, map_.size, map_.size), read_matrix(in, map_.size, 1), in.get_finite(0.0), in.get(0, 1 << 30)});
}

}  // namespace gpdial::gp
