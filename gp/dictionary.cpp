#include "gp/dictionary.hpp"

#include <algorithm>
#include <cmath>

#include "gp/simd.hpp"
#include "support/binary.hpp"

namespace gpdial::gp {
namespace {

double* get_scratch_buffer(std::size_t size) {
  thread_local std::vector<double> buffer;
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

constexpr double relative_jitter = 1e-10;  // A fraction of the prior variance.

// Whether `residual` exceeds both `threshold` and the residual that jitter and rounding leave for a duplicate.
bool is_new(double residual, double prior, double threshold) {
  return residual > threshold && residual > 10 * relative_jitter * prior;
}

// L's new diagonal entry. A run of nearly dependent points would make W grow until its rounding errors swamped the
// features of every later point, so those points get jitter. Others stay exact.
double compute_pivot(double residual, double prior) {
  return std::sqrt(residual < 0.01 * prior ? residual + relative_jitter * prior : residual);
}

}  // namespace

Dictionary Dictionary::pivoted(const Kernel& kernel, const MatrixView& candidates, int limit, double threshold,
                               Random& random) {
  Dictionary dictionary(kernel, static_cast<int>(candidates.rows()));
  const Queries queries = as_queries(candidates);
  const int count = queries.count;
  limit = std::min(limit, count);
  const Matrix rows = padded_rows(candidates);
  Vector prior(padded(count));
  kernel.diagonal(queries, prior.data());
  Vector residuals = prior.head(count);
  Matrix factor(padded(count), limit);  // Row i is φ of candidate i.
  for (int size = 0; size < limit; ++size) {
    for (int i = 0; i < count; ++i) {
      if (!is_new(residuals[i], prior[i], threshold)) residuals[i] = 0;
    }
    const int pivot = random.sample_weighted({residuals.data(), static_cast<std::size_t>(count)});
    const double residual = residuals[pivot];
    if (residual == 0) break;
    const Vector features = factor.row(pivot).head(size);
    const double divisor = compute_pivot(residual, prior[pivot]);
    dictionary.add(kernel, queries.slice(pivot), features.data(), divisor);
    kernel.evaluate(queries.slice(pivot), as_columns(rows, count), factor.col(size).data());
    auto column = factor.col(size).head(count);
    add_product(-1, factor.topLeftCorner(count, size), Op::plain, features, column);
    column /= divisor;
    residuals -= column.cwiseAbs2();
    residuals[pivot] = 0;
  }
  return dictionary;
}

void Dictionary::project(const Kernel& kernel, const Queries& point, double* features) const {
  thread_local std::vector<simd::Term> buffer;
  const int raw = raw_size();
  if (std::ssize(buffer) < raw) buffer.resize(raw);
  simd::Term* const terms = buffer.data();
  std::size_t count = 0;
  if (linear_) {
    const int* const active = active_.data();
    const Queries query = point;  // A local copy, so the compiler knows that stores to `terms` do not alias it.
    for (int i = 0; i < raw; ++i) {
      const double value = query.at(0, active[i]);
      terms[count].column = i;
      terms[count].value = value;
      count += std::abs(value) > 0 ? 1 : 0;
    }
  } else {
    kernel.evaluate(point, as_columns(points_, size_), features);
    for (int i = 0; i < raw; ++i) terms[count++] = {i, features[i]};
  }
  simd::combine({terms, count}, as_columns(whitener_, size_), nullptr, features);
}

void Dictionary::project(const Kernel& kernel, const MatrixView& points, Eigen::Ref<Matrix> features) const {
  const auto whitener = whitener_.topLeftCorner(size_, raw_size());
  if (linear_) {
    Matrix raw(raw_size(), points.cols());
    for (int i = 0; i < raw_size(); ++i) raw.row(i) = points.row(active_[i]);
    return multiply(1, whitener, Op::plain, raw, Op::plain, 0, features);
  }
  Eigen::Map<Matrix> raw(get_scratch_buffer(padded(size_) * points.cols()), padded(size_), points.cols());
  kernel.evaluate(as_queries(points), as_columns(points_, size_), raw.data());
  features = raw.topRows(size_);
  multiply_lower(whitener, features);
}

double Dictionary::try_add(const Kernel& kernel, const Queries& point, const double* features, double threshold) {
  double prior[padded(1)];
  kernel.diagonal(point, prior);
  const double residual = prior[0] - simd::dot(features, features, size_);
  if (!is_new(residual, prior[0], threshold)) return 0;
  const double divisor = compute_pivot(residual, prior[0]);
  add(kernel, point, features, divisor);
  return residual / divisor;
}

void Dictionary::add(const Kernel& kernel, const Queries& point, const double* features, double divisor) {
  // The new feature is (k(point, ·) − φ(point)·φ(·)) / divisor. `coefficients` expresses k(point, ·) in terms of u.
  std::vector<double> coefficients(raw_size());
  if (linear_) {
    for (std::size_t i = 0; i < kernel.columns.size(); ++i) {
      const double value = point.at(0, kernel.columns[i]);
      if (value == 0) continue;
      const std::size_t index = std::ranges::find(active_, kernel.columns[i]) - active_.begin();
      if (index == active_.size()) active_.push_back(kernel.columns[i]);
      coefficients.resize(active_.size());
      coefficients[index] = kernel.variance * kernel.weight(i) * value;
    }
  } else {
    reserve(points_, size_ + 1, columns_);
    for (int column = 0; column < columns_; ++column) points_(size_, column) = point.at(0, column);
    coefficients.push_back(1);
  }
  reserve(whitener_, size_ + 1, static_cast<int>(coefficients.size()));
  const double scale = 1 / divisor;
  for (int i = 0; i < std::ssize(coefficients); ++i) {
    whitener_(size_, i) = scale * (coefficients[i] - simd::dot(whitener_.col(i).data(), features, size_));
  }
  ++size_;
}

void Dictionary::expand(const double* weights, std::vector<double>& coefficients) const {
  coefficients.resize(linear_ && size_ > 0 ? columns_ : size_);
  double* raw = get_scratch_buffer(raw_size());
  Eigen::Map<Vector> sums(raw, raw_size());
  sums.setZero();
  add_product(1, whitener_.topLeftCorner(size_, raw_size()), Op::transposed, Eigen::Map<const Vector>(weights, size_),
              sums);
  for (int i = 0; i < raw_size(); ++i) coefficients[linear_ ? active_[i] : i] = raw[i];
}

void Dictionary::add_values(const Kernel& kernel, const std::vector<double>& coefficients, const Queries& queries,
                            double* out) const {
  if (coefficients.empty()) return;
  const double* alpha = coefficients.data();
  if (linear_) {
    const int shared = queries.shared_column_count();
    const double common = simd::dot(alpha, queries.shared.data(), shared);
    for (int q = 0; q < queries.count; ++q)
      out[q] += common + simd::dot(alpha + shared, queries.get_unshared(q), columns_ - shared);
    return;
  }
  constexpr int batch = 64;
  const std::size_t stride = padded(size_);
  double* raw = get_scratch_buffer(stride * batch);
  for (int first = 0; first < queries.count; first += batch) {
    const int count = std::min(batch, queries.count - first);
    kernel.evaluate(queries.slice(first, count), as_columns(points_, size_), raw);
    for (int q = 0; q < count; ++q) out[first + q] += simd::dot(alpha, raw + q * stride, size_);
  }
}

void Dictionary::save(Writer& out) const {
  out.put(size_);
  out.list(active_);
  if (!linear_ && size_ > 0) write_matrix(out, points_.topRows(size_));
  write_matrix(out, whitener_.topLeftCorner(size_, raw_size()));
}

void Dictionary::load(Reader& in) {
  size_ = in.get(0, 1 << 20);
  active_ = in.list<int>();
  in.require(active_.empty() == (!linear_ || size_ == 0));
  for (const int column : active_) in.require(column >= 0 && column < columns_);
  if (!linear_) {
    points_ = read_matrix(in, size_, columns_);
    reserve(points_, padded(size_), columns_);
  }
  whitener_ = read_matrix(in, size_, raw_size());
  reserve(whitener_, padded(size_), raw_size());
}

}  // namespace gpdial::gp
