#include "gp/gaussian.hpp"

#include <algorithm>
#include <numbers>

#include "support/error.hpp"

namespace gpdial::gp {

Gaussian::Gaussian(Vector mean, Matrix covariance) : mean_(std::move(mean)), covariance_(std::move(covariance)) {
  if (covariance_.rows() != size() || covariance_.cols() != size()) {
    fail("the mean has {} entries, but the covariance is {} by {}", size(), covariance_.rows(), covariance_.cols());
  }
  covariance_.triangularView<Eigen::StrictlyUpper>() = covariance_.transpose();
  if (!is_finite(mean_) || !is_finite(covariance_)) fail("a Gaussian's mean and covariance must be finite");
}

Gaussian Gaussian::marginal(const std::vector<int>& indices) const {
  for (const int index : indices) {
    if (index < 0 || index >= size()) fail("there is no variable {}: they go from 0 to {}", index, size() - 1);
  }
  return {select_entries(mean_, indices), select_columns(select_columns(covariance_, indices).transpose(), indices)};
}

std::pair<Matrix, Vector> Gaussian::whiten(const VectorView& values) const {
  if (values.size() != size()) fail("there are {} values for {} variables", values.size(), size());
  std::pair<Matrix, Vector> result(covariance_, values - mean_);
  if (!cholesky(result.first)) fail("the covariance is singular: leave out the variables that the others determine");
  solve_lower(result.first, Op::plain, result.second);
  return result;
}

Gaussian Gaussian::conditional(const std::vector<int>& known, const VectorView& values) const {
  const auto [lower, whitened] = marginal(known).whiten(values);
  std::vector<int> others;
  for (int index = 0; index < size(); ++index) {
    if (!std::ranges::contains(known, index)) others.push_back(index);
  }
  Gaussian rest = marginal(others);
  Matrix cross_covariance = select_columns(select_columns(covariance_, known).transpose(), others);
  solve_lower(lower, Op::plain, cross_covariance);
  add_product(1, cross_covariance, Op::transposed, whitened, rest.mean_);
  add_square(-1, cross_covariance, Op::transposed, rest.covariance_);
  return {std::move(rest.mean_), std::move(rest.covariance_)};
}

Matrix Gaussian::sample(int count, Random& random) const {
  if (count < 0) fail("cannot make {} draws", count);
  const Matrix root = square_root(covariance_);
  Matrix normals(root.cols(), count);
  random.fill_normal({normals.data(), static_cast<std::size_t>(normals.size())});
  Matrix draws = mean_.replicate(1, count);
  multiply(1, root, Op::plain, normals, Op::plain, 1, draws);
  return draws;
}

double Gaussian::log_density(const VectorView& values) const {
  const auto [lower, whitened] = whiten(values);
  return gp::log_density(lower, whitened);
}

double log_density(const MatrixView& lower, const VectorView& whitened) {
  return -0.5 * whitened.squaredNorm() - lower.diagonal().array().log().sum() -
         0.5 * static_cast<double>(whitened.size()) * std::log(2 * std::numbers::pi);
}

}  // namespace gpdial::gp
