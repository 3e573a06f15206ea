#include "gp/regression/sparse.hpp"

#include "gp/likelihood.hpp"
#include "support/binary.hpp"

namespace gpdial::gp {
namespace {

constexpr double min_relative_noise = 1e-9;  // A fraction of the prior variance. Weight space needs positive noise.

std::shared_ptr<const Dictionary> select_inducing_points(const Kernel& kernel, double noise_variance,
                                                         const MatrixView& points, const VectorView& targets, int limit,
                                                         Random random) {
  check_observations(points, targets);
  if (limit < 1 || limit > max_inducing_points) {
    fail("there may be from 1 to {} inducing points, not {}", max_inducing_points, limit);
  }
  if (!is_finite(variances(kernel, points))) fail("the kernel overflows: scale the inputs");
  // If every residual is this small, together they lower the bound on the likelihood by less than 0.005.
  const double threshold = 0.01 * noise_variance / static_cast<double>(points.cols());
  const Matrix candidates =
      select_columns(points, random.sample(points.cols(), Dictionary::candidates_per_point * limit));
  return std::make_shared<Dictionary>(Dictionary::pivoted(kernel, candidates, limit, threshold, random));
}

std::shared_ptr<const Dictionary> read_dictionary(const Kernel& kernel, int inputs, Reader& in) {
  auto dictionary = std::make_shared<Dictionary>(kernel, inputs);
  dictionary->load(in);
  return dictionary;
}

}  // namespace

SparseRegression::SparseRegression(const Kernel& kernel, double noise_variance, const MatrixView& points,
                                   const VectorView& targets, int limit, Random random)
    : Regression(static_cast<int>(points.rows()), noise_variance),
      kernel_(kernel),
      dictionary_(select_inducing_points(kernel, noise_variance, points, targets, limit, random)),
      inner_(make_feature_map(), std::max(noise_variance, min_relative_noise * variances(kernel, points).mean())) {
  add(points, targets);
}

SparseRegression::SparseRegression(const Kernel& kernel, double noise_variance, int inputs, Reader& in)
    : Regression(inputs, noise_variance),
      kernel_(kernel),
      dictionary_(read_dictionary(kernel, inputs, in)),
      inner_(make_feature_map(), in.get_finite(noise_variance)),
      prior_sum_(in.get_finite(0.0)) {
  inner_.load(in);
}

void SparseRegression::save(Writer& out) const {
  dictionary_->save(out);
  out.put(inner_.noise_variance());
  out.put(prior_sum_);
  inner_.save(out);
}

FeatureMap SparseRegression::make_feature_map() const {
  return {inputs(), dictionary_->size(), [dictionary = dictionary_, kernel = kernel_](const MatrixView& points) {
            Matrix features(dictionary->size(), points.cols());
            dictionary->project(kernel, points, features);
            return features;
          }};
}

Vector SparseRegression::compute_residuals(const MatrixView& points, const Matrix& features) const {
  return (variances(kernel_, points) - squared_norms(features)).cwiseMax(0);
}

Regression::Moments SparseRegression::compute_moments(const MatrixView& points, MomentKind kind) const {
  if (kind == MomentKind::prior) return {Vector::Zero(points.cols()), covariance(kernel_, points, points)};
  const Matrix features = inner_.features(points);
  Moments result = inner_.compute_feature_moments(features, kind);
  if (kind == MomentKind::variance) result.covariance += compute_residuals(points, features);
  if (kind == MomentKind::covariance) {
    result.covariance += covariance(kernel_, points, points);
    add_square(-1, features, Op::transposed, result.covariance);
  }
  return result;
}

void SparseRegression::observe(const MatrixView& points, const VectorView& targets) {
  inner_.add(points, targets);
  prior_sum_ += variances(kernel_, points).sum();
}

Regression::Moments SparseRegression::compute_left_out(const MatrixView& points, const VectorView& targets) const {
  Moments all{Vector(size()), Matrix(size(), 1)};
  for_each_chunk(size(), [&](Eigen::Index first, Eigen::Index count) {
    const Matrix features = inner_.features(points.middleCols(first, count));
    Moments result = inner_.compute_feature_moments(features, MomentKind::variance);
    inner_.leave_out(result, targets.segment(first, count));
    all.mean.segment(first, count) = result.mean;
    all.covariance.middleRows(first, count) =
        result.covariance + compute_residuals(points.middleCols(first, count), features);
  });
  return all;
}

double SparseRegression::log_marginal_likelihood() const {
  const double residual = std::max(0.0, prior_sum_ - inner_.sums_.gram.trace());
  return inner_.log_marginal_likelihood() - 0.5 * residual / inner_.noise_variance();
}

}  // namespace gpdial::gp
