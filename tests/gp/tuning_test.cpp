#include "gp/tuning.hpp"

#include "gp/hyperparameters.hpp"
#include "gp/maximise.hpp"
#include "tests/catch.hpp"
#include "tests/gp/fixtures.hpp"

namespace gpdial::gp {
namespace {

constexpr const char* nested =
    "sum: [{matern32: {over: a, lengthscale: 2}}, {product: [{delta: {over: c, variance: 0.7}}, {linear: {over: d}},"
    "      {sum: [constant, {matern52: {over: [b, a], lengthscale: [3, 1.5]}}]}]}]";

void check_gradient(Likelihood& likelihood, Kernel kernel, double noise, double step = 1e-5, double tolerance = 1e-6) {
  CAPTURE(format_spec(kernel));
  const std::vector<double> gradient = likelihood.value_and_gradient(kernel, noise).value().gradient;
  std::vector<Hyperparameter> parameters = hyperparameters(kernel);
  parameters.push_back({"noise", {&noise, 1}});
  REQUIRE(gradient.size() == parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    CAPTURE(i, parameters[i].name);
    const double start = parameters[i].value();
    const auto evaluate_at = [&](double offset) {
      parameters[i].set(start * std::exp(offset));
      return likelihood.value(kernel, noise).value().log_likelihood;
    };
    const double difference = (evaluate_at(step) - evaluate_at(-step)) / (2 * step);
    parameters[i].set(start);
    CHECK_THAT(gradient[i], WithinAbs(difference, tolerance * (1 + std::abs(difference))));
  }
}

TEST_CASE("the likelihood equals the dense formula") {
  const Matrix points = test_points(GENERATE(1, 17, 133), 1);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel(nested);
  const Evidence evidence = Likelihood(points, targets).value(kernel, 0.1).value();
  const DenseRegression dense(kernel, points, targets, 0.1, test_points(1, 2));
  CHECK_THAT(evidence.log_likelihood, WithinAbs(dense.log_likelihood, 1e-9));
  CHECK(evidence.jitter == 0);
}

TEST_CASE("the gradient of every kind of leaf matches finite differences, with duplicate points") {
  Matrix points = test_points(30, 1);
  points.col(7) = points.col(3);
  Likelihood likelihood(points, test_targets(points));
  for (const KernelType& type : kernel_types()) {
    check_gradient(likelihood, make_kernel(type.name + ": {variance: 1.7}"), 0.3);
    if (!type.has_lengthscale) continue;
    for (const char* lengths : {"1.5", "[0.8, 2]", "[0.8, 1, 2, 3, 4]"}) {
      check_gradient(likelihood, make_kernel(type.name + ": {over: [b, a], lengthscale: " + lengths + "}"), 0.3);
    }
  }
  check_gradient(likelihood, make_kernel("polynomial: {degree: 3, offset: 0.4, lengthscale: 3}"), 0.3);
}

TEST_CASE("the gradient of nested sums and products matches finite differences across many tiles") {
  const Matrix points = test_points(GENERATE(1, 128, 275), 1);
  Likelihood likelihood(points, test_targets(points));
  check_gradient(likelihood, make_kernel(nested), 0.3);
}

TEST_CASE("the average information equals the dense formula") {
  const Matrix points = test_points(GENERATE(1, 150), 1);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel(nested);
  const Kernel other = make_kernel("rbf: {over: a}");
  Likelihood likelihood(points, targets);
  REQUIRE(likelihood.value_and_gradient(kernel, 0.1));
  const Matrix unit = Matrix::Identity(points.cols(), points.cols());
  const Matrix inverse = (covariance(kernel, points, points) + 0.1 * unit).llt().solve(unit);
  Matrix slopes(points.cols(), 2);
  slopes << targets, (covariance(other, points, points) + 0.3 * unit) * inverse * targets;
  CHECK(max_abs_difference(likelihood.times_alpha(kernel, 0.1), slopes.col(0)) < 1e-9);
  CHECK(max_abs_difference(likelihood.times_alpha(other, 0.3), slopes.col(1)) < 1e-9);
  CHECK(max_abs_difference(likelihood.information(slopes), 0.5 * slopes.transpose() * inverse * slopes) < 1e-7);
}

TEST_CASE("Newton's method reaches the same maximum as L-BFGS in fewer evaluations, and keep to the bounds") {
  const Matrix points = test_points(200, 1);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel("matern52: {ard: true, lengthscale: 3}");
  TuningOptions options{.reach = GENERATE(2.0, 100.0)};
  const Tuning plain = tune(kernel, points, targets, options);
  options.near = true;
  const Tuning steered = tune(kernel, points, targets, options);
  CHECK_THAT(steered.log_likelihood, WithinAbs(plain.log_likelihood, 0.01));
  CHECK(steered.converged);
  CHECK(steered.evaluations < plain.evaluations);
  CHECK(std::ranges::max(steered.kernel.lengthscales) <= 3 * options.reach);
}

TEST_CASE("duplicates without noise get bounded jitter, which is reported and differentiated") {
  const Matrix points = test_points(10, 1).replicate(1, 2);
  const Vector targets = test_targets(points).head(10).replicate(2, 1);
  const Kernel kernel = make_kernel("rbf: {variance: 4, lengthscale: 2}");
  Likelihood likelihood(points, targets);
  const Evidence evidence = likelihood.value(kernel, 0).value();
  CHECK_THAT(evidence.jitter, WithinRel(4e-10, 1e-9));
  CHECK_THAT(evidence.log_likelihood, WithinAbs(likelihood.value(kernel, 4e-10).value().log_likelihood, 1e-4));
  check_gradient(likelihood, kernel, 0, 0.02, 1e-2);
  CHECK_FALSE(Likelihood(points, targets, 1e-11).value(kernel, 0));
  CHECK(tune(kernel, points, targets, {.noise_variance = 0}).jitter > 0);
  CHECK_THROWS_WITH(tune(kernel, points, targets, {.noise_variance = 0, .max_jitter = 0}), mentions("every start"));
}

TEST_CASE("tuning a constant kernel finds the closed form of the random-effects model") {
  const Matrix points = test_points(50, 1);
  const Vector targets = test_targets(points).array() + 3;
  const double noise = (targets.array() - targets.mean()).square().sum() / 49;
  const Tuning tuning = tune(make_kernel("constant"), points, targets, {.tolerance = 1e-12});
  CHECK_THAT(tuning.noise_variance, WithinRel(noise, 1e-4));
  CHECK_THAT(tuning.kernel.variance, WithinRel(std::pow(targets.mean(), 2) - noise / 50, 1e-3));
}

TEST_CASE("tuning recovers the parameters that drew the data, with one length scale for each group") {
  const Matrix points = test_points(300, 1);
  const Kernel truth = make_kernel("rbf: {over: [a, b], variance: 4, lengthscale: [1, 6]}");
  Matrix factor = covariance(truth, points, points) + 0.04 * Matrix::Identity(300, 300);
  REQUIRE(cholesky(factor));
  Vector targets(300);
  Random(4).fill_normal({targets.data(), 300});
  multiply_lower(factor, targets);

  const Tuning tuning = tune(make_kernel("rbf: {over: [a, b], lengthscale: [2, 2]}"), points, targets);
  const std::vector<double>& lengths = tuning.kernel.lengthscales;
  CHECK(tuning.converged);
  CHECK(lengths == std::vector{lengths[0], lengths[0], lengths[2], lengths[2], lengths[2]});
  CHECK_THAT(lengths[0], WithinRel(1, 0.2));
  CHECK_THAT(lengths[2], WithinRel(6, 0.2));
  CHECK_THAT(tuning.noise_variance, WithinRel(0.04, 0.3));
  Likelihood likelihood(points, targets);
  CHECK(tuning.log_likelihood > likelihood.value(truth, 0.04)->log_likelihood);
  CHECK(tuning.log_likelihood ==
        likelihood.value(make_kernel(format_spec(tuning.kernel)), tuning.noise_variance)->log_likelihood);
}

TEST_CASE("tuning keeps to bounds, reach and fixed values") {
  const Matrix points = test_points(60, 1);
  const Vector targets = test_targets(points);
  const Kernel kernel = make_kernel(
      "sum: [{rbf: {over: a, variance: 0.3, fixed: variance, lengthscale: 7, bounds: {lengthscale: [3, 9]}}},"
      "      {polynomial: {over: [b, c], variance: 1000, offset: 0, fixed: lengthscale}}]");
  const Tuning tuning =
      tune(kernel, points, targets, {.noise_variance = 0.3, .noise_bounds = {{0.3, 0.3}}, .reach = 4, .restarts = 2});
  const Kernel printed = make_kernel(format_spec(tuning.kernel));
  CHECK(tuning.noise_variance == 0.3);
  CHECK(printed.children[0].variance == 0.3);
  CHECK_THAT(printed.children[0].lengthscales[0], WithinRel(3, 1e-9));
  CHECK_THAT(printed.children[1].variance, WithinRel(250, 1e-9));
  CHECK(printed.children[1].shape[1] == 0);

  const Tuning idle = tune(kernel, points, targets, {.reach = 1, .max_evaluations = 1});
  CHECK(format_spec(idle.kernel) == format_spec(kernel));
  CHECK(tune(make_kernel("constant: {fixed: variance}"), points, targets, {.reach = 1}).evaluations == 1);
}

TEST_CASE("restarts leave a flat start, and repeat with their seed") {
  Matrix points = test_points(60, 1);
  points.row(0).setLinSpaced(-2, 2);
  const Vector targets = (2 * points.row(0).array()).sin();
  const Kernel kernel = make_kernel("rbf: {over: a, lengthscale: 1e-4, bounds: {lengthscale: [1e-4, 10]}}");
  const TuningOptions options{.restarts = 5, .restart_spread = 1e5};
  const Tuning restarted = tune(kernel, points, targets, options);
  CHECK(restarted.log_likelihood > tune(kernel, points, targets).log_likelihood + 20);
  CHECK(format_spec(restarted.kernel) == format_spec(tune(kernel, points, targets, options).kernel));
}

TEST_CASE("a start that cannot be evaluated is skipped") {
  const Matrix points = test_points(20, 1);
  const Tuning tuning =
      tune(make_kernel("constant"), points, test_targets(points),
           {.noise_variance = 1e-16, .reach = 1e17, .restarts = 9, .restart_spread = 1e17, .max_jitter = 0});
  CHECK(tuning.failed_starts >= 1);
  CHECK(tuning.noise_variance > 0.1);
}

TEST_CASE("one point, constant targets and inputs near 1e9 tune to finite values") {
  const Matrix points = test_points(GENERATE(1, 30), 1).array() + GENERATE(0.0, 1e9);
  const Vector targets = Vector::Constant(points.cols(), GENERATE(0.0, 5.0));
  const Kernel kernel = make_kernel("matern52: {ard: true}");
  const Tuning tuning = tune(kernel, points, targets);
  CHECK(tuning.log_likelihood > Likelihood(points, targets).value(kernel, 0.1)->log_likelihood);
  CHECK_NOTHROW(make_kernel(format_spec(tuning.kernel)));
}

TEST_CASE("invalid data and options are refused") {
  const Kernel kernel = make_kernel("rbf");
  Matrix points = test_points(3, 1);
  const Vector targets = test_targets(points);
  CHECK_THROWS_WITH(tune(kernel, Matrix(7, 0), Vector()), mentions("no points"));
  CHECK_THROWS_WITH(tune(kernel, points, targets.head(2)), mentions("3 points but 2 targets"));
  CHECK_THROWS_WITH(tune(kernel, points.topRows(6), targets), mentions("reads input 7"));
  CHECK_THROWS_WITH(tune(kernel, points, targets, {.noise_variance = -1}), mentions("0 or more"));
  CHECK_THROWS_WITH(tune(kernel, points, targets, {.noise_bounds = {{1, 2}}}), mentions("outside its bounds"));
  CHECK_THROWS_WITH(tune(kernel, points, targets, {.reach = 0.5}), "TuningOptions::reach must be at least 1, got 0.5");
  CHECK_THROWS_WITH(tune(kernel, points, targets, {.restarts = -1}), mentions("restarts"));
  points(2, 1) = std::nan("");
  CHECK_THROWS_WITH(tune(kernel, points, targets), mentions("finite"));
}

TEST_CASE("a search steps back from points that fail, keeps to its budget and passes exceptions on") {
  int calls = 0;
  const Objective partial_objective = [&](std::span<const double> x,
                                          std::span<double> gradient) -> std::optional<double> {
    ++calls;
    if (x[0] > 1.5) return std::nullopt;
    gradient[0] = -20 * (x[0] - 1);
    return -10 * std::pow(x[0] - 1, 2);
  };
  CHECK_THAT(maximise(partial_objective, {0}, {{-50}, {50}, 100, 1e-12}).x.at(0), WithinAbs(1, 1e-5));
  calls = 0;
  const OptimiserResult cut = maximise(partial_objective, {0}, {{-50}, {50}, 2, 1e-12});
  CHECK(calls == 2);
  CHECK(cut.x == std::vector{0.0});
  CHECK_FALSE(cut.converged);
  CHECK_FALSE(maximise(partial_objective, {2}, {{-50}, {50}, 100, 1e-12}).value);
  const Objective broken = [](auto, auto) -> std::optional<double> { fail("broken"); };
  CHECK_THROWS_WITH(maximise(broken, {0}, {{-1}, {1}, 100, 0}), "broken");
}

}  // namespace
}  // namespace gpdial::gp
