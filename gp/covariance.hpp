// A kernel's matrices over sets of points, which are held one to a column.
#pragma once

#include <functional>

#include "gp/kernel.hpp"
#include "gp/linalg.hpp"

namespace gpdial::gp {

inline constexpr double default_max_jitter = 1e-6;

// k(left, right), with a row for each point of `left`.
Matrix covariance(const Kernel& kernel, const MatrixView& left, const MatrixView& right);
// k(x, x) for each point.
Vector variances(const Kernel& kernel, const MatrixView& points);

// A block of a square matrix whose rows are `points` and whose columns are `queries`. It has row ≥ column.
struct Tile {
  // Small enough for a tile's points and the buffers of a few leaves to stay in the cache.
  static constexpr int rows = 128;
  static constexpr int columns = 16;
  static constexpr int capacity = rows * columns;

  int row;
  int column;
  Columns points;
  Queries queries;

  Eigen::Map<Matrix> map_buffer(Vector& buffer) const { return {buffer.data(), padded(points.count), queries.count}; }
};

// L, where L Lᵀ = C = k(points, points) + (noise + jitter) I. It holds one square matrix, and sets its lower triangle.
class CovarianceFactor {
 public:
  // If C is numerically singular, jitter rises by factors of 10 from 1e-10 to `max_jitter`. It is at least
  // `min_jitter`. All three are fractions of the mean diagonal of C.
  CovarianceFactor(const MatrixView& points, double max_jitter, double min_jitter = 0);

  // Returns false if C is singular even with `max_jitter`.
  [[nodiscard]] bool factorise(const Kernel& kernel, double noise_variance);
  // Adds rows to L, for the kernel and the noise that it was made with. False, with nothing changed, if the new
  // points need more jitter.
  [[nodiscard]] bool extend(const Kernel& kernel, double noise_variance, const MatrixView& points);

  int size() const { return static_cast<int>(points_.cols()); }
  const Matrix& points() const { return points_; }
  Columns columns() const { return as_columns(rows_, size()); }
  MatrixView lower() const { return lower_.topLeftCorner(size(), size()); }
  Eigen::Ref<Matrix> lower() { return lower_.topLeftCorner(size(), size()); }
  double jitter() const { return jitter_; }
  double jitter_fraction() const { return jitter_fraction_; }

  // The tiles cover the lower triangle, and a little of the upper.
  void for_each_tile(const std::function<void(const Tile&)>& visit) const;

 private:
  Matrix points_;
  Matrix rows_;
  double max_jitter_;
  double min_jitter_;
  Matrix lower_;  // With spare rows and columns, once it has been extended.
  double jitter_ = 0;
  double jitter_fraction_ = 0;
};

}  // namespace gpdial::gp
