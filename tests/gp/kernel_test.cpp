#include "gp/kernel.hpp"

#include <cmath>
#include <functional>

#include "gp/structure.hpp"
#include "tests/catch.hpp"
#include "tests/gp/fixtures.hpp"

namespace gpdial::gp {
namespace {

using Point = const double*;
using Lengths = std::vector<double>;

double dot(Point x, Point y, const Lengths& lengths) {
  double sum = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) sum += x[i] * y[i] / (lengths[i] * lengths[i]);
  return sum;
}

double distance(Point x, Point y, const Lengths& lengths) {
  double sum = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) sum += std::pow((x[i] - y[i]) / lengths[i], 2);
  return std::sqrt(sum);
}

// Compares blocks and diagonals, with each number of leading columns shared among the queries.
void check_formula(const std::string& spec, const std::function<double(Point, Point)>& formula, int count = 13) {
  const Kernel kernel = make_kernel(spec);
  const Matrix points = test_points(count, 1);
  const Matrix rows = padded_rows(points);
  for (const int shared : {0, 1, 3, 7}) {
    CAPTURE(spec, count, shared);
    Matrix query_points = test_points(9, 2);
    query_points.col(0) = points.col(0);
    for (int q = 1; q < 9; ++q) query_points.col(q).head(shared) = query_points.col(0).head(shared);
    const Matrix unshared = query_points.bottomRows(7 - shared);
    const Queries queries{{query_points.data(), static_cast<std::size_t>(shared)}, unshared.data(), 7 - shared, 9};
    Matrix block(padded(count), 9);
    Vector diagonal(padded(9));
    kernel.evaluate(queries, as_columns(rows, count), block.data());
    kernel.diagonal(queries, diagonal.data());
    int mismatch_count = 0;
    const auto compare = [&](double actual, double expected) {
      mismatch_count += std::abs(actual - expected) <= 1e-12 * (1 + std::abs(expected)) ? 0 : 1;
    };
    for (int q = 0; q < 9; ++q) {
      compare(diagonal[q], formula(&query_points(0, q), &query_points(0, q)));
      for (int i = 0; i < count; ++i) compare(block(i, q), formula(&query_points(0, q), &points(0, i)));
    }
    CHECK(mismatch_count == 0);
  }
}

TEST_CASE("each kernel equals its formula, with one length scale, one for each group, or one for each input") {
  const std::pair<std::string, Lengths> scales[] = {{"1.5", Lengths(5, 1.5)},
                                                    {"1.5, ard: true", Lengths(5, 1.5)},
                                                    {"[0.5, 3]", {0.5, 0.5, 3, 3, 3}},
                                                    {"[0.5, 1, 2, 3, 4]", {0.5, 1, 2, 3, 4}}};
  for (const auto& scale : scales) {
    const Lengths& lengths = scale.second;
    const std::string options = "over: [a, b], variance: 2.5, lengthscale: " + scale.first + "}";
    const auto stationary = [&](const std::string& name, double factor, double (*shape)(double)) {
      check_formula(name + ": {" + options,
                    [&](Point x, Point y) { return 2.5 * shape(std::sqrt(factor) * distance(x, y, lengths)); });
    };
    stationary("rbf", 1, [](double r) { return std::exp(-r * r / 2); });
    stationary("matern12", 1, [](double r) { return std::exp(-r); });
    stationary("matern32", 3, [](double r) { return (1 + r) * std::exp(-r); });
    stationary("matern52", 5, [](double r) { return (1 + r + r * r / 3) * std::exp(-r); });
    stationary("rational_quadratic", 1, [](double r) { return 1 / (1 + r * r / 2); });
    check_formula("periodic: {period: 0.7, " + options, [&](Point x, Point y) {
      double sum = 0;
      for (int i = 0; i < 5; ++i) sum += std::pow(std::sin(std::numbers::pi * (x[i] - y[i]) / 0.7) / lengths[i], 2);
      return 2.5 * std::exp(-2 * sum);
    });
    check_formula("linear: {" + options, [&](Point x, Point y) { return 2.5 * dot(x, y, lengths); });
    check_formula("polynomial: {degree: 3, offset: 0.5, " + options,
                  [&](Point x, Point y) { return 2.5 * std::pow(0.5 + dot(x, y, lengths), 3); });
  }
  check_formula("random_walk: {over: a, variance: 3}", [](Point x, Point y) {
    const auto common = [](double u, double v) { return u * v > 0 ? std::min(std::abs(u), std::abs(v)) : 0; };
    return 3 * (common(x[0], y[0]) + common(x[1], y[1]));
  });
  check_formula("constant: {variance: 3}", [](Point, Point) { return 3; });
  check_formula("delta: {over: [c, d], variance: 3}",
                [](Point x, Point y) { return x[5] == y[5] && x[6] == y[6] ? 3 : 0; });
}

TEST_CASE("a leaf reads every input by default, and length scales follow the order of `over`") {
  check_formula("linear", [](Point x, Point y) { return dot(x, y, Lengths(7, 1)); });
  check_formula("linear: {over: [B, a], lengthscale: [2, 3]}",
                [](Point x, Point y) { return dot(x, y, {3, 3, 2, 2, 2}); });
}

TEST_CASE("nested sums and products equal their formula on blocks of any size") {
  check_formula(
      "product: [{sum: [constant, {product: [{delta: {over: c}}, {linear: {over: a}}]}]},"
      "          {sum: [{matern12: {over: a}}, {product: [{linear: {over: b}}, {sum: [constant, constant]}]}]}]",
      [](Point x, Point y) {
        return (1 + (x[5] == y[5] ? dot(x, y, {1, 1}) : 0)) *
               (std::exp(-distance(x, y, {1, 1})) + 2 * dot(x + 2, y + 2, {1, 1, 1}));
      },
      GENERATE(1, 8, 17, 63, 125, 600));
}

TEST_CASE("distances stay exact far from the origin, and distant points are uncorrelated") {
  Matrix points = Matrix::Constant(7, 3, 1e9);
  points(0, 1) += 1;
  points(0, 2) = -1e9;
  const Matrix values = covariance(make_kernel("rbf"), points, points);
  CHECK_THAT(values(0, 1), WithinRel(std::exp(-0.5), 1e-12));
  CHECK_THAT(values(0, 2), WithinAbs(0, 1e-100));
}

TEST_CASE("a kernel's decay is exact to the last few bits over its whole range") {
  Inputs inputs;
  inputs.add("x", 1);
  const Matrix points = Vector::LinSpaced(4097, 0, 256).transpose();
  const Matrix values = covariance(make_kernel("matern12", inputs), points, Matrix::Zero(1, 1));
  double worst = 0;
  for (int i = 0; i < points.cols(); ++i) worst = std::max(worst, std::abs(values(i, 0) / std::exp(-points(0, i)) - 1));
  CHECK(worst < 7e-16);
  CHECK(values(0, 0) == 1);
}

TEST_CASE("a printed spec parses back to the same kernel") {
  const Kernel kernel = make_kernel(
      GENERATE("constant", "rbf: {ard: true, lengthscale: 0.1}", "matern52: {over: [b, a], lengthscale: [0.3, 7]}",
               "sum: [{polynomial: {degree: 3, offset: 0.123456789012345}}, "
               "{product: [{delta: {over: c, variance: 1e-7}}, {linear: {over: a, lengthscale: [1, 2]}}]}]"));
  const Kernel again = make_kernel(format_spec(kernel));
  const Matrix points = test_points(10, 3);
  CHECK(max_abs_difference(covariance(again, points, points), covariance(kernel, points, points)) == 0);
  CHECK(format_spec(again) == format_spec(kernel));
}

TEST_CASE("tied length scales, bounds and fixed values print back, and a default moves into its bounds") {
  const std::string spec =
      "{rbf: {over: [a, b], variance: 2, lengthscale: [3, 3], bounds: {lengthscale: [0.5, 4]}, fixed: [variance]}}";
  CHECK(format_spec(make_kernel(spec)) == spec);
  CHECK(format_spec(make_kernel("rbf: {over: [a, b], lengthscale: [1, 2], ard: true}")) ==
        "{rbf: {over: [a, b], variance: 1, lengthscale: [1, 1, 2, 2, 2]}}");
  CHECK(make_kernel("constant: {bounds: {variance: [5, 9]}}").variance == 5);
}

TEST_CASE("an invalid spec is refused with its location and cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"matern33", "Did you mean \"matern32\"?"},
      {"rbf: {lenghtscale: 2}", "Did you mean \"lengthscale\"?"},
      {"rbf: {over: [e]}", "unknown feature group \"e\""},
      {"rbf: {over: [a, A]}", "twice"},
      {"rbf: {over: []}", "is empty"},
      {"rbf: {lengthscale: 0}", "out of range"},
      {"rbf: {lengthscale: []}", "lists 0 numbers"},
      {"rbf: {over: [a, b], lengthscale: [1, 2, 3]}", "lists 3 numbers"},
      {"rbf: {variance: -1}", "out of range"},
      {"rbf: {variance: .nan}", "must be a number"},
      {"rbf: 2", "key: value"},
      {"delta: {lengthscale: 2}", "unknown key"},
      {"polynomial: {degree: 1.5}", "whole number"},
      {"rbf: {fixed: [lenghtscale]}", "Did you mean \"lengthscale\"?"},
      {"polynomial: {bounds: {degree: [1, 3]}}", "unknown key \"degree\""},
      {"polynomial: {bounds: {offset: [0, 3]}}", "out of range"},
      {"rbf: {bounds: {variance: [3, 2]}}", "low first"},
      {"rbf: {over: a, lengthscale: [1, 5], bounds: {lengthscale: [1, 2]}}", "is 5, outside its bounds"},
      {"sum: []", "needs a list"},
      {"product", "needs a list"},
      {"{rbf: {}, linear: {}}", "one name"},
      {"[rbf]", "one name"},
  };
  for (const auto& [spec, cause] : cases) {
    CAPTURE(spec);
    CHECK_THROWS_WITH(make_kernel(spec), mentions("spec:1: ") && mentions(cause));
  }
  std::string many = "sum: [rbf";
  for (int i = 1; i < max_kernel_leaves; ++i) many += ", rbf";
  CHECK_NOTHROW(make_kernel(many + "]"));
  CHECK_THROWS_WITH(make_kernel(many + ", rbf]"), mentions("at most 64 leaves"));
}

TEST_CASE("a kernel that multiplies out to too many blocks or terms is refused") {
  Inputs inputs;
  std::string factors;
  for (int i = 0; i < 30; ++i) {
    inputs.add(std::to_string(i), 1, 2);
    factors += fmt::format("{{sum: [constant, {{delta: {{over: {}}}}}]}}, ", i);
  }
  CHECK_THROWS_WITH(Structure(make_kernel("delta", inputs), inputs), mentions("separate blocks"));
  CHECK_THROWS_WITH(Structure(make_kernel("product: [" + factors + "]", inputs), inputs), mentions("too many terms"));
}

}  // namespace
}  // namespace gpdial::gp
