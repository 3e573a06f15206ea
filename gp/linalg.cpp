#include "gp/linalg.hpp"

#include <cblas.h>

#include <algorithm>

#include "gp/simd.hpp"
#include "support/binary.hpp"

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names.
extern "C" void dpotrf_(const char* triangle, const blasint* size, double* a, const blasint* stride, blasint* info);
extern "C" void dpotri_(const char* triangle, const blasint* size, double* a, const blasint* stride, blasint* info);
extern "C" void dtrtri_(const char* triangle, const char* unit, const blasint* size, double* a, const blasint* stride,
                        blasint* info);
extern "C" void dpstrf_(const char* triangle, const blasint* size, double* a, const blasint* stride, blasint* pivots,
                        blasint* rank, const double* tolerance, double* work, blasint* info,
                        std::size_t triangle_length);
// NOLINTEND(readability-identifier-naming)

namespace gpdial::gp {
namespace {

// One BLAS thread makes the summation order independent of the machine, and lets callers run in parallel.
void use_one_thread() {
  [[maybe_unused]] static const bool is_set = [] {
    openblas_set_num_threads(1);
    return true;
  }();
}

CBLAS_TRANSPOSE to_cblas(Op op) { return op == Op::plain ? CblasNoTrans : CblasTrans; }

template <class View>
blasint get_stride(const View& matrix) {
  return static_cast<blasint>(std::max<Eigen::Index>({1, matrix.outerStride(), matrix.rows()}));
}

// Runs a LAPACK routine on a lower triangle, and tells whether it worked.
template <class Routine, class Dense>
bool run_on_lower(const Routine& routine, Dense& a) {
  use_one_thread();
  const auto size = static_cast<blasint>(a.rows());
  const blasint step = get_stride(a);
  blasint info = 0;
  routine("L", &size, a.data(), &step, &info);
  return info == 0;
}

}  // namespace

int set_linear_algebra_threads(int threads) {
  const int before = openblas_get_num_threads();
  use_one_thread();
  openblas_set_num_threads(threads);
  return before;
}

void multiply(double scale, const MatrixView& a, Op op_a, const MatrixView& b, Op op_b, double keep,
              Eigen::Ref<Matrix> c) {
  use_one_thread();
  cblas_dgemm(CblasColMajor, to_cblas(op_a), to_cblas(op_b), c.rows(), c.cols(),
              op_a == Op::plain ? a.cols() : a.rows(), scale, a.data(), get_stride(a), b.data(), get_stride(b), keep,
              c.data(), get_stride(c));
}

void add_product(double scale, const MatrixView& a, Op op, const VectorView& x, Eigen::Ref<Vector> y) {
  use_one_thread();
  cblas_dgemv(CblasColMajor, to_cblas(op), a.rows(), a.cols(), scale, a.data(), get_stride(a), x.data(), 1, 1, y.data(),
              1);
}

void add_square(double scale, const MatrixView& a, Op op, Eigen::Ref<Matrix> c) {
  use_one_thread();
  cblas_dsyrk(CblasColMajor, CblasLower, to_cblas(op), c.rows(), op == Op::plain ? a.cols() : a.rows(), scale, a.data(),
              get_stride(a), 1, c.data(), get_stride(c));
}

bool cholesky(Eigen::Ref<Matrix> a) { return run_on_lower(dpotrf_, a) && a.diagonal().allFinite(); }

void invert_from_cholesky(Eigen::Ref<Matrix> lower) { run_on_lower(dpotri_, lower); }

void invert_lower(Eigen::Ref<Matrix> lower) {
  run_on_lower([](const char* triangle, auto... rest) { dtrtri_(triangle, "N", rest...); }, lower);
}

Matrix square_root(Matrix a) {
  std::vector<blasint> pivots(a.rows());
  Vector work(2 * a.rows());
  blasint rank = 0;
  const double default_tolerance = -1;
  run_on_lower(
      [&](const char* triangle, const blasint* size, double* values, const blasint* step, blasint* info) {
        dpstrf_(triangle, size, values, step, pivots.data(), &rank, &default_tolerance, work.data(), info, 1);
      },
      a);
  Matrix root = Matrix::Zero(a.rows(), rank);
  for (Eigen::Index column = 0; column < rank; ++column) {
    for (Eigen::Index row = column; row < a.rows(); ++row) root(pivots[row] - 1, column) = a(row, column);
  }
  return root;
}

void solve_lower(const MatrixView& lower, Op op, Eigen::Ref<Matrix> b) {
  use_one_thread();
  if (b.cols() == 1) {
    cblas_dtrsv(CblasColMajor, CblasLower, to_cblas(op), CblasNonUnit, b.rows(), lower.data(), get_stride(lower),
                b.data(), 1);
  } else {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, to_cblas(op), CblasNonUnit, b.rows(), b.cols(), 1, lower.data(),
                get_stride(lower), b.data(), get_stride(b));
  }
}

void multiply_lower(const MatrixView& lower, Eigen::Ref<Matrix> b) {
  use_one_thread();
  cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, b.rows(), b.cols(), 1, lower.data(),
              get_stride(lower), b.data(), get_stride(b));
}

bool is_finite(const MatrixView& matrix) { return matrix.allFinite(); }

Matrix select_columns(const MatrixView& matrix, std::span<const int> indices) {
  Matrix selected(matrix.rows(), indices.size());
  for (Eigen::Index i = 0; i < selected.cols(); ++i)
    std::copy_n(matrix.col(indices[i]).data(), matrix.rows(), selected.col(i).data());
  return selected;
}

Vector select_entries(const VectorView& vector, std::span<const int> indices) {
  Vector selected(indices.size());
  for (Eigen::Index i = 0; i < selected.size(); ++i) selected[i] = vector[indices[i]];
  return selected;
}

Vector squared_norms(const MatrixView& matrix) {
  Vector norms(matrix.cols());
  for (Eigen::Index i = 0; i < matrix.cols(); ++i)
    norms[i] = simd::dot(matrix.col(i).data(), matrix.col(i).data(), static_cast<int>(matrix.rows()));
  return norms;
}

std::string describe_machine() {
  return std::string(simd::instruction_set()) + ", OpenBLAS core " + openblas_get_corename();
}

Matrix padded_rows(const MatrixView& points) {
  Matrix rows = Matrix::Zero(padded(static_cast<int>(points.cols())), points.rows());
  rows.topRows(points.cols()) = points.transpose();
  return rows;
}

void reserve(Matrix& matrix, int rows, int columns) {
  if (matrix.rows() >= rows && matrix.cols() >= columns) return;
  const auto get_capacity = [](Eigen::Index current, int required) {
    return static_cast<int>(current >= required ? current : std::max<Eigen::Index>(required, current + current / 8));
  };
  matrix.conservativeResizeLike(
      Matrix::Zero(padded(get_capacity(matrix.rows(), rows)), get_capacity(matrix.cols(), columns)));
}

void write_matrix(Writer& out, const MatrixView& matrix) {
  for (Eigen::Index column = 0; column < matrix.cols(); ++column) out.raw(matrix.col(column).data(), matrix.rows());
}

Matrix read_matrix(Reader& in, int rows, int columns) {
  in.expect(static_cast<std::size_t>(rows) * columns, sizeof(double));
  Matrix matrix(rows, columns);
  in.raw(matrix.data(), matrix.size());
  in.require(is_finite(matrix));
  return matrix;
}

}  // namespace gpdial::gp
