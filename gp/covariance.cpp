#include "gp/covariance.hpp"

#include <algorithm>
#include <cmath>

namespace gpdial::gp {
namespace {

constexpr double initial_jitter = 1e-10;

void check_width(const Kernel& kernel, const MatrixView& points) {
  for (const Kernel* leaf : kernel.leaves()) {
    for (const int column : leaf->columns) {
      if (column >= points.rows()) fail("the kernel reads input {}, but points have {}", column + 1, points.rows());
    }
  }
}

// A squared pivot far below its entry in C is rounding error, even if it is positive.
bool try_stable_cholesky(Eigen::Ref<Matrix> matrix, const Eigen::ArrayXd& diagonal) {
  return cholesky(matrix) && (matrix.diagonal().array().square() > 1e-13 * diagonal).all();
}

}  // namespace

Matrix covariance(const Kernel& kernel, const MatrixView& left, const MatrixView& right) {
  check_width(kernel, left);
  check_width(kernel, right);
  const int count = static_cast<int>(left.cols());
  const Matrix rows = padded_rows(left);
  Matrix values(padded(count), right.cols());
  kernel.evaluate(as_queries(right), as_columns(rows, count), values.data());
  return values.topRows(count);
}

Vector variances(const Kernel& kernel, const MatrixView& points) {
  check_width(kernel, points);
  Vector values(padded(static_cast<int>(points.cols())));
  kernel.diagonal(as_queries(points), values.data());
  return values.head(points.cols());
}

CovarianceFactor::CovarianceFactor(const MatrixView& points, double max_jitter, double min_jitter)
    : points_(points),
      rows_(padded_rows(points)),
      max_jitter_(max_jitter),
      min_jitter_(min_jitter),
      lower_(size(), size()) {}

void CovarianceFactor::for_each_tile(const std::function<void(const Tile&)>& visit) const {
  const Queries all = as_queries(points_);
  for (int top = 0; top < size(); top += Tile::rows) {
    const int bottom = std::min(size(), top + Tile::rows);
    for (int column = 0; column < bottom; column += Tile::columns) {
      const int row = std::max(top, column);
      visit({row,
             column,
             {rows_.data() + row, static_cast<std::size_t>(rows_.rows()), bottom - row},
             all.slice(column, std::min(Tile::columns, bottom - column))});
    }
  }
}

bool CovarianceFactor::factorise(const Kernel& kernel, double noise_variance) {
  check_width(kernel, points_);
  Vector buffer(Tile::capacity);
  for (jitter_fraction_ = std::min(min_jitter_, max_jitter_);
       jitter_fraction_ <= std::min(1.0, max_jitter_) * (1 + 1e-9);
       jitter_fraction_ = std::max(initial_jitter, 10 * jitter_fraction_)) {
    for_each_tile([&](const Tile& tile) {
      kernel.evaluate(tile.queries, tile.points, buffer.data());
      lower_.block(tile.row, tile.column, tile.points.count, tile.queries.count) =
          tile.map_buffer(buffer).topRows(tile.points.count);
    });
    const Eigen::ArrayXd diagonal = lower().diagonal().array() + noise_variance;
    jitter_ = jitter_fraction_ * diagonal.mean();
    if (!std::isfinite(jitter_)) break;
    lower().diagonal() = diagonal + jitter_;
    if (try_stable_cholesky(lower(), diagonal)) return true;
  }
  return false;
}

// The new rows are (Bᵀ, M), where B = L⁻¹ k(old, new) and M Mᵀ = C(new, new) − BᵀB.
bool CovarianceFactor::extend(const Kernel& kernel, double noise_variance, const MatrixView& points) {
  const int old = size();
  const int added = static_cast<int>(points.cols());
  Matrix cross_covariance = covariance(kernel, points_, points);
  solve_lower(lower(), Op::plain, cross_covariance);
  Matrix corner = covariance(kernel, points, points);
  corner.diagonal().array() += noise_variance + jitter_;
  const Eigen::ArrayXd diagonal = corner.diagonal();
  add_square(-1, cross_covariance, Op::transposed, corner);
  if (!try_stable_cholesky(corner, diagonal)) return false;
  reserve(lower_, old + added, old + added);
  lower_.block(old, 0, added, old) = cross_covariance.transpose();
  lower_.block(old, old, added, added) = corner;
  points_.conservativeResize(Eigen::NoChange, old + added);
  points_.rightCols(added) = points;
  rows_ = padded_rows(points_);
  return true;
}

}  // namespace gpdial::gp
