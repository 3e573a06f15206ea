// Small seeded problems, and dense GP regression to judge the solvers by.
#pragma once

#include <Eigen/Cholesky>

#include <numbers>

#include "gp/covariance.hpp"
#include "support/random.hpp"
#include "support/yaml.hpp"

namespace gpdial::gp {

// Columns 0–1 are `a`, 2–4 are `b`, 5 is `c` with three levels and 6 is `d` with two. Unless `keyed`, the solvers are
// not told that the last two are categories.
inline Inputs test_inputs(bool keyed = true) {
  Inputs inputs;
  inputs.add("a", 2);
  inputs.add("b", 3);
  inputs.add("c", 1, keyed ? 3 : 0);
  inputs.add("d", 1, keyed ? 2 : 0);
  return inputs;
}

inline Kernel make_kernel(std::string_view spec, const Inputs& inputs = test_inputs()) {
  return parse_kernel(parse_yaml(spec, "spec"), inputs);
}

inline std::string format_spec(const Kernel& kernel) { return to_text(to_yaml(kernel), YamlStyle::one_line); }

// One to a column. A quarter of the continuous inputs are 0, which linear kernels skip.
inline Matrix test_points(int count, std::uint64_t seed) {
  Random random(seed);
  Matrix points(7, count);
  for (int i = 0; i < count; ++i) {
    for (int column = 0; column < 5; ++column)
      points(column, i) = random.sample_bernoulli(0.25) ? 0 : random.uniform(-2, 2);
    points(5, i) = random.sample_index(3);
    points(6, i) = random.sample_index(2);
  }
  return points;
}

inline Vector test_targets(const Matrix& points) {
  Random random(99);
  Vector targets(points.cols());
  for (int i = 0; i < points.cols(); ++i) {
    targets[i] = std::sin(2 * points(0, i)) + 0.5 * points(2, i) * points(5, i) + 0.2 * random.normal();
  }
  return targets;
}

inline double max_abs_difference(const Matrix& a, const Matrix& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

// Rasmussen and Williams, equations 2.23, 2.24 and 2.30.
struct DenseRegression {
  DenseRegression(const Kernel& kernel, const Matrix& points, const Vector& targets, double noise,
                  const Matrix& query_points) {
    Matrix noisy = covariance(kernel, points, points);
    noisy.diagonal().array() += noise;
    const Eigen::LLT<Matrix> factor(noisy);
    const Matrix inverse = factor.solve(Matrix::Identity(noisy.rows(), noisy.cols()));
    const Matrix cross = covariance(kernel, points, query_points);
    const Matrix gain = cross.transpose() * inverse;
    mean = gain * targets;
    joint = covariance(kernel, query_points, query_points) - gain * cross;
    log_likelihood = -0.5 * targets.dot(inverse * targets) - factor.matrixLLT().diagonal().array().log().sum() -
                     0.5 * targets.size() * std::log(2 * std::numbers::pi);
  }

  Vector mean;
  Matrix joint;
  double log_likelihood;
};

}  // namespace gpdial::gp
