#include <Eigen/LU>
#include <nlohmann/json.hpp>

#include "gp/regression/exact.hpp"
#include "gp/regression/sparse.hpp"
#include "support/files.hpp"
#include "tests/catch.hpp"
#include "tests/gp/fixtures.hpp"
#include "tests/testing.hpp"

namespace gpdial::gp {
namespace {

constexpr const char* smooth = "sum: [{matern52: {lengthscale: 3, variance: 2}}, {linear: {over: a}}]";

Matrix drop_column(const Matrix& matrix, int column) {
  Matrix rest(matrix.rows(), matrix.cols() - 1);
  rest << matrix.leftCols(column), matrix.rightCols(rest.cols() - column);
  return rest;
}

void check_same(const Regression& a, const Regression& b, double tolerance) {
  const Matrix query_points = test_points(9, 2);
  CHECK(max_abs_difference(a.mean(query_points), b.mean(query_points)) < tolerance);
  CHECK(max_abs_difference(a.predict(query_points).observation_deviation,
                           b.predict(query_points).observation_deviation) < tolerance);
  CHECK(max_abs_difference(a.posterior(query_points).covariance(), b.posterior(query_points).covariance()) < tolerance);
  CHECK(max_abs_difference(a.prior(query_points).covariance(), b.prior(query_points).covariance()) < tolerance);
}

TEST_CASE("a Gaussian conditions, marginalises and scores as its closed forms say") {
  const Matrix covariance{{4, 2, 0.6}, {2, 3, 0.4}, {0.6, 0.4, 1}};
  const Gaussian joint(Vector{{1, 2, 3}}, covariance);
  const Gaussian rest = joint.conditional({0}, Vector{{3.0}});
  CHECK(max_abs_difference(rest.mean(), Vector{{3, 3.3}}) < 1e-14);
  CHECK(max_abs_difference(rest.covariance(), Matrix{{2, 0.1}, {0.1, 0.91}}) < 1e-14);
  const Gaussian last = joint.conditional({2, 0}, Vector{{0.0, 3.0}});
  CHECK_THAT(last.covariance()(0, 0), WithinRel(1 / covariance.inverse()(1, 1), 1e-13));
  CHECK_THAT(last.mean()[0], WithinRel(3 + 0.1 / 0.91 * -3.3, 1e-13));
  CHECK(joint.marginal({2, 0}).covariance() == Matrix{{1, 0.6}, {0.6, 4}});
  CHECK(joint.conditional({}, Vector()).covariance() == covariance);
  CHECK_THAT(joint.marginal({0}).log_density(Vector{{3.0}}),
             WithinRel(-0.5 - std::log(8 * std::numbers::pi) / 2, 1e-14));
  CHECK_THROWS_WITH(joint.marginal({3}), mentions("no variable 3"));
  CHECK_THROWS_WITH(joint.conditional({0}, Vector(2)), mentions("2 values for 1"));
  CHECK_THROWS_WITH(Gaussian(Vector::Zero(2), covariance), mentions("3 by 3"));
}

TEST_CASE("draws have the Gaussian's mean and covariance, even a singular one") {
  const Matrix covariance{{1, 2, 0}, {2, 4, 0}, {0, 0, 9}};
  Random random(1);
  const Matrix draws = Gaussian(Vector{{1, 2, 3}}, covariance).sample(20'000, random).colwise() - Vector{{1, 2, 3}};
  CHECK(draws.rowwise().mean().cwiseAbs().maxCoeff() < 0.07);
  CHECK(max_abs_difference(draws * draws.transpose() / 20'000, covariance) < 0.3);
  CHECK(max_abs_difference(draws.row(1), 2 * draws.row(0)) < 1e-12);
  CHECK(Gaussian(Vector::Ones(2), Matrix::Zero(2, 2)).sample(1, random) == Vector::Ones(2));
}

TEST_CASE("exact regression equals the dense formula, and tells the function's deviation from an observation's") {
  const Matrix points = test_points(GENERATE(1, 37, 300), 1);
  const Matrix query_points = test_points(9, 2);
  const ExactRegression fit(make_kernel(smooth), 0.1, points, test_targets(points));
  const DenseRegression dense(make_kernel(smooth), points, test_targets(points), 0.1, query_points);
  const Prediction prediction = fit.predict(query_points);
  CHECK(max_abs_difference(prediction.mean, dense.mean) < 1e-9);
  CHECK(max_abs_difference(fit.posterior(query_points).covariance(), dense.joint) < 1e-9);
  CHECK(max_abs_difference(prediction.deviation.cwiseAbs2(), dense.joint.diagonal()) < 1e-9);
  CHECK(max_abs_difference(prediction.observation_deviation.cwiseAbs2(), dense.joint.diagonal().array() + 0.1) < 1e-9);
  CHECK(max_abs_difference(prediction.interval().high, prediction.mean + 1.959963984540054 * prediction.deviation) <
        1e-12);
  CHECK(max_abs_difference(fit.predict(query_points.replicate(1, 120)).deviation.tail(9), prediction.deviation) <
        1e-12);
  CHECK_THAT(fit.log_marginal_likelihood(), WithinAbs(dense.log_likelihood, 1e-8));
  CHECK_THROWS_WITH(fit.predict(query_points.topRows(6)), mentions("6 inputs"));
  CHECK_THROWS_WITH(prediction.interval(95), mentions("between 0 and 1"));
}

TEST_CASE("exact regression equals scikit-learn's in every reference case", "[.shared-data]") {
  const auto path = testing::get_shared_path("reference/regression.json");
  const auto reference = nlohmann::json::parse(read_file(path, 1 << 20));
  const std::map<std::string, std::string> specs = {
      {"rbf", "rbf: {variance: 1.5, lengthscale: [0.7, 1.9]}"},
      {"matern12", "matern12: {variance: 1.5, lengthscale: 0.9}"},
      {"matern32", "matern32: {variance: 1.5, lengthscale: [0.7, 1.9]}"},
      {"matern52", "matern52: {variance: 1.5, lengthscale: 0.9}"},
      {"rational_quadratic", "rational_quadratic: {variance: 1.5, lengthscale: 0.9, alpha: 0.6}"},
      {"linear", "sum: [{constant: {variance: 0.25}}, linear]"},
      {"polynomial", "polynomial: {degree: 2, offset: 1}"},
      {"periodic", "periodic: {over: u, variance: 1.5, lengthscale: 0.9, period: 3}"},
      {"sum_of_product",
       "sum: [{product: [{polynomial: {degree: 1, offset: 0.25}}, {rbf: {lengthscale: 2}}]},"
       "      {constant: {variance: 0.3}}]"}};
  Inputs inputs;
  for (const char* name : {"u", "v"}) inputs.add(name, 1);
  const auto vector = [](const std::vector<double>& list) -> Vector {
    return Vector::Map(list.data(), std::ssize(list));
  };
  const auto points = [&](const nlohmann::json& rows) {
    Matrix all(2, rows.size());
    for (int i = 0; i < all.cols(); ++i) all.col(i) = vector(rows[i]);
    return all;
  };
  REQUIRE(reference["cases"].size() == specs.size());
  for (const auto& one : reference["cases"]) {
    CAPTURE(one["name"].get<std::string>());
    const ExactRegression fit(make_kernel(specs.at(one["name"]), inputs), reference["noise_variance"],
                              points(reference["x"]), vector(reference["y"]));
    const Prediction prediction = fit.predict(points(reference["x_test"]));
    CHECK_THAT(fit.log_marginal_likelihood(), WithinAbs(one["log_marginal_likelihood"].get<double>(), 1e-8));
    CHECK(max_abs_difference(prediction.mean, vector(one["mean"])) < 1e-8);
    CHECK(max_abs_difference(prediction.deviation, vector(one["deviation"])) < 1e-8);
  }
}

TEST_CASE("adding points equals fitting them all at once, with duplicates and with no noise") {
  const double noise = GENERATE(0.1, 0.0);
  Matrix points = test_points(40, 1);
  points.col(12) = points.col(3);
  points.col(31) = points.col(30);
  const Vector targets = points.row(0).array().sin();
  const Kernel kernel = make_kernel("matern52: {lengthscale: 3}");
  ExactRegression growing(kernel, noise, points.leftCols(1), targets.head(1));
  for (int i = 1; i < 20; ++i) growing.add(points.col(i), targets.segment(i, 1));
  growing.add(points.rightCols(20), targets.tail(20));
  const ExactRegression whole(kernel, noise, points, targets);
  check_same(growing, whole, 1e-9);
  CHECK_THAT(growing.log_marginal_likelihood(), WithinAbs(whole.log_marginal_likelihood(), noise > 0 ? 1e-9 : 1e-4));
  CHECK((growing.jitter() > 0) == (noise == 0));
  if (noise == 0) CHECK(max_abs_difference(growing.mean(points), targets) < 1e-7);
  CHECK_THROWS_WITH(growing.add(points.col(0), Vector{{std::nan("")}}), mentions("finite"));
  CHECK(growing.size() == 40);
}

TEST_CASE("leaving one out equals refitting") {
  Matrix points = test_points(25, 1);
  points.col(7) = points.col(3);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel(smooth);
  const Prediction left_out = ExactRegression(kernel, 0.1, points, targets).leave_one_out(points, targets);
  for (int i = 0; i < 25; ++i) {
    const Prediction refitted =
        ExactRegression(kernel, 0.1, drop_column(points, i), drop_column(targets.transpose(), i).transpose())
            .predict(points.col(i));
    CHECK_THAT(left_out.mean[i], WithinAbs(refitted.mean[0], 1e-10));
    CHECK_THAT(left_out.deviation[i], WithinAbs(refitted.deviation[0], 1e-10));
  }
}

TEST_CASE("weight space equals function space for the same kernel, and ridge regression for the weights") {
  const Matrix points = test_points(60, 1);
  const Vector targets = test_targets(points);
  // (1 + a·a′)², written out.
  const FeatureMap squares{7, 6, [](const MatrixView& x) {
                             const Eigen::ArrayXXd u = x.row(0);
                             const Eigen::ArrayXXd v = x.row(1);
                             const double root = std::sqrt(2.0);
                             Matrix features(6, x.cols());
                             features << Matrix::Ones(1, x.cols()), root * u, root * v, u * u, v * v, root * u * v;
                             return features;
                           }};
  WeightSpaceRegression weights(squares, 0.1, 1.5);
  weights.add(points.leftCols(20), targets.head(20));
  weights.add(points.rightCols(40), targets.tail(40));
  const ExactRegression function(make_kernel("polynomial: {over: a, variance: 1.5}"), 0.1, points, targets);
  check_same(weights, function, 1e-9);
  CHECK_THAT(weights.log_marginal_likelihood(), WithinAbs(function.log_marginal_likelihood(), 1e-8));
  const Prediction left_out = weights.leave_one_out(points, targets);
  CHECK(max_abs_difference(left_out.mean, function.leave_one_out(points, targets).mean) < 1e-9);
  CHECK(max_abs_difference(left_out.deviation, function.leave_one_out(points, targets).deviation) < 1e-9);

  const Matrix features = squares.features(points);
  const Matrix ridge = (features * features.transpose() + 0.1 / 1.5 * Matrix::Identity(6, 6)).inverse();
  CHECK(max_abs_difference(weights.most_probable_weights(), ridge * features * targets) < 1e-10);
  CHECK(max_abs_difference(weights.weights().covariance(), 0.1 * ridge) < 1e-12);
}

TEST_CASE("random Fourier features tend to their kernel") {
  const Matrix points = test_points(6, 1);
  for (const std::string name : {"rbf", "matern12", "matern32", "matern52"}) {
    const Kernel kernel = make_kernel(name + ": {over: [b, a], variance: 2, lengthscale: [2, 4]}");
    const Matrix features = random_fourier_features(kernel, 7, 40'000, Random(1)).features(points);
    CHECK(max_abs_difference(features.transpose() * features, covariance(kernel, points, points)) < 0.04);
  }
  CHECK_THROWS_WITH(random_fourier_features(make_kernel("linear"), 7, 10, Random()), mentions("rbf or Matérn"));
}

TEST_CASE("sparse regression is exact with enough inducing points, and bounds the likelihood with few") {
  const Matrix points = test_points(50, 1);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel(GENERATE(as<std::string>(), smooth, "linear"));
  const ExactRegression exact(kernel, 0.1, points, targets);
  const SparseRegression full(kernel, 0.1, points, targets, 50, Random(1));
  check_same(full, exact, 1e-6);
  CHECK_THAT(full.log_marginal_likelihood(), WithinAbs(exact.log_marginal_likelihood(), 1e-5));
  CHECK(max_abs_difference(full.leave_one_out(points, targets).deviation,
                           exact.leave_one_out(points, targets).deviation) < 1e-6);

  const SparseRegression few(kernel, 0.1, points, targets, 5, Random(1));
  CHECK(few.inducing_points() == 5);
  CHECK(few.log_marginal_likelihood() < exact.log_marginal_likelihood());
  const Matrix query_points = test_points(9, 2);
  CHECK(max_abs_difference(few.predict(query_points).deviation.cwiseAbs2(),
                           few.posterior(query_points).covariance().diagonal()) < 1e-10);
}

}  // namespace
}  // namespace gpdial::gp
