// A finite feature map φ with φ(x)·φ(x′) ≈ k(x, x′), exact on the points that were added to it.
//
// With D those points and K = k(D, D) = L Lᵀ, φ(x) = W u(x), where u(x) = k(D, x) and W = L⁻¹. A function with prior
// k is then w·φ(x) with w standard normal, apart from a residual of variance k(x, x) − φ(x)·φ(x).
//
// A linear kernel needs no points: u(x) is x itself, and the rows of W are the directions in weight space that D
// spans. Jitter aside, no more points can join than there are inputs, and zeros in x cost nothing.
#pragma once

#include <vector>

#include "gp/kernel.hpp"
#include "gp/linalg.hpp"
#include "support/random.hpp"

namespace gpdial::gp {

// Every call must be given the kernel that the dictionary was made for.
class Dictionary {
 public:
  // Pivoting is O(candidates × limit²), and gains little from more candidates per dictionary point.
  static constexpr std::size_t candidates_per_point = 8;

  Dictionary(const Kernel& kernel, int columns) : columns_(columns), linear_(kernel.is("linear")) {}

  // Picks up to `limit` of the candidates (one to a column) by randomly pivoted Cholesky: each with probability
  // proportional to its residual. Stops early when no residual passes `threshold`.
  static Dictionary pivoted(const Kernel& kernel, const MatrixView& candidates, int limit, double threshold,
                            Random& random);

  int size() const { return size_; }

  // φ of one point. `features` holds padded(size()) numbers.
  void project(const Kernel& kernel, const Queries& point, double* features) const;
  // φ of many points, one to a column.
  void project(const Kernel& kernel, const MatrixView& points, Eigen::Ref<Matrix> features) const;

  // Adds a point, whose φ is given, if its residual passes the threshold. Returns its new feature, or else 0.
  double try_add(const Kernel& kernel, const Queries& point, const double* features, double threshold);

  // Sets α so that w·φ(x) = α·u(x), which is cheaper to evaluate.
  void expand(const double* weights, std::vector<double>& coefficients) const;
  // out[q] += α·u(query q)
  void add_values(const Kernel& kernel, const std::vector<double>& coefficients, const Queries& queries,
                  double* out) const;

  void save(Writer& out) const;
  void load(Reader& in);

 private:
  void add(const Kernel& kernel, const Queries& point, const double* features, double divisor);
  int raw_size() const { return linear_ ? static_cast<int>(active_.size()) : size_; }

  int columns_;
  bool linear_;
  int size_ = 0;
  Matrix points_;            // One to a row, with spare rows.
  std::vector<int> active_;  // If linear: the inputs that W's columns stand for. It is 0 for all others.
  Matrix whitener_;          // W, with spare rows and columns.
};

}  // namespace gpdial::gp
