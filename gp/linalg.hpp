// Dense matrices, and the products and factorisations that are large enough to go to OpenBLAS.
#pragma once

#include <Eigen/Core>
#include <span>
#include <string>

#include "gp/inputs.hpp"

namespace gpdial {
class Reader;
class Writer;
}  // namespace gpdial

namespace gpdial::gp {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;

// Sets the process-wide BLAS thread count and returns the previous one. No other function here may be running. With
// more than the default of 1, the last digits of results depend on `threads`.
int set_linear_algebra_threads(int threads);

enum class Op { plain, transposed };

// c = scale × op(a) op(b) + keep × c
void multiply(double scale, const MatrixView& a, Op op_a, const MatrixView& b, Op op_b, double keep,
              Eigen::Ref<Matrix> c);
// y += scale × op(a) x
void add_product(double scale, const MatrixView& a, Op op, const VectorView& x, Eigen::Ref<Vector> y);
// c += scale × op(a) op(a)ᵀ, in c's lower triangle alone.
void add_square(double scale, const MatrixView& a, Op op, Eigen::Ref<Matrix> c);
// Replaces a's lower triangle by L, where a = L Lᵀ. Returns false, with `a` overwritten, unless it is positive
// definite.
[[nodiscard]] bool cholesky(Eigen::Ref<Matrix> a);
// Replaces the L that `cholesky` left by the lower triangle of (L Lᵀ)⁻¹.
void invert_from_cholesky(Eigen::Ref<Matrix> lower);
// Replaces a lower triangle by its inverse.
void invert_lower(Eigen::Ref<Matrix> lower);
// An F with F Fᵀ = a to working precision, and as many columns as its rank. `a` need only be semi-definite.
Matrix square_root(Matrix a);
// b = op(L)⁻¹ b, and b = L b, with L the lower triangle of `lower`.
void solve_lower(const MatrixView& lower, Op op, Eigen::Ref<Matrix> b);
void multiply_lower(const MatrixView& lower, Eigen::Ref<Matrix> b);

// These three are not inline, so that Eigen's expressions for them are compiled only once.
bool is_finite(const MatrixView& matrix);
Matrix select_columns(const MatrixView& matrix, std::span<const int> indices);
Vector select_entries(const VectorView& vector, std::span<const int> indices);

// The squared norm of each column.
Vector squared_norms(const MatrixView& matrix);

// Points held one to a column.
inline Queries as_queries(const MatrixView& points) {
  return {{}, points.data(), static_cast<int>(points.outerStride()), static_cast<int>(points.cols())};
}
// The first `count` rows of a matrix that has at least padded(count).
inline Columns as_columns(const Matrix& rows, int count) {
  return {rows.data(), static_cast<std::size_t>(rows.rows()), count};
}

// Transposes and pads `points`, one per column, into the layout that as_columns takes.
Matrix padded_rows(const MatrixView& points);

// Makes the matrix at least this large, keeping its entries and filling with 0. Its rows are a multiple of 8.
void reserve(Matrix& matrix, int rows, int columns);

void write_matrix(Writer& out, const MatrixView& matrix);
// Refuses numbers that are not finite.
Matrix read_matrix(Reader& in, int rows, int columns);

// The code paths that were picked for this processor, such as "AVX2, OpenBLAS core Zen". Timings depend on them.
std::string describe_machine();

}  // namespace gpdial::gp
