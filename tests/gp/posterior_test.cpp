#include "gp/batch_posterior.hpp"
#include "gp/online_posterior.hpp"
#include "support/binary.hpp"
#include "tests/catch.hpp"
#include "tests/gp/fixtures.hpp"

namespace gpdial::gp {
namespace {

enum class Solver { online, batch_in_order, batch_pivoted };

Solver each_solver() { return GENERATE(Solver::online, Solver::batch_in_order, Solver::batch_pivoted); }

constexpr const char* blocks = "product: [{delta: {over: c, variance: 2}}, {matern52: {over: [a, b]}}]";
constexpr const char* linear_blocks =
    "product: [{linear: {over: [a, b], lengthscale: [2, 0.7]}}, {delta: {over: [c, d], variance: 3}}]";
constexpr const char* arrow = "sum: [{matern32: {over: a}}, {product: [{delta: {over: c}}, {rbf: {over: [a, b]}}]}]";
constexpr const char* two_keyed_parts =
    "sum: [{product: [{delta: {over: d}}, {linear: {over: b}}]}, {matern12: {over: a}},"
    "      {product: [{delta: {over: c}}, {matern32: {over: [a, b]}}]}]";
constexpr const char* arrows_in_blocks =
    "product: [{delta: {over: d}}, {sum: [{matern32: {over: [a, b]}}, {delta: {over: c, variance: 0.5}}]}]";

struct Problem {
  std::string spec;
  Matrix points = test_points(40, 1);
  Vector targets = test_targets(points);
  double noise = 0.09;
  DictionaryOptions options{.threshold = 0};
  bool keyed = true;

  Structure structure() const { return {make_kernel(spec), test_inputs(keyed)}; }
  DenseRegression dense(const Matrix& query_points) const {
    return {make_kernel(spec), points, targets, noise, query_points};
  }

  // The data go in as two parts, as they do in training.
  std::unique_ptr<Posterior> fit(Solver solver) const {
    const Eigen::Index half = points.cols() / 2;
    const Matrix first = points.leftCols(half);
    const Matrix second = points.rightCols(points.cols() - half);
    if (solver == Solver::online) {
      auto posterior = std::make_unique<OnlinePosterior>(structure());
      posterior->observe(as_queries(first), targets.data(), noise, options);
      posterior->observe(as_queries(second), targets.data() + half, noise, options);
      return posterior;
    }
    DictionaryOptions batch_options = options;
    batch_options.pivoted = solver == Solver::batch_pivoted;
    Design design(std::make_shared<Basis>(structure(), points, batch_options, Random(5)));
    design.append(first);
    design.append(second);
    auto posterior = std::make_unique<BatchPosterior>(design.basis(), design.gram(), noise);
    posterior->solve(design.correlate(targets), 0);
    return posterior;
  }

  std::unique_ptr<Posterior> load(Solver solver, std::string_view bytes) const {
    Reader in(bytes, "saved");
    if (solver == Solver::online) return std::make_unique<OnlinePosterior>(structure(), in);
    return std::make_unique<BatchPosterior>(structure(), in);
  }
};

// A column of means and a column of variances.
Matrix compute_moments(const Posterior& posterior, const Matrix& query_points) {
  Matrix both(query_points.cols(), 2);
  posterior.predict(as_queries(query_points), &both(0, 0), &both(0, 1));
  both.col(1) = both.col(1).cwiseAbs2();
  return both;
}

Vector values(const Posterior& posterior, const Function& function, const Matrix& query_points) {
  Vector out(query_points.cols());
  posterior.basis().evaluate(function, as_queries(query_points), Scope::absolute, out.data());
  return out;
}

std::string serialise(const Posterior& posterior) {
  Writer out;
  posterior.save(out);
  return std::move(out).release();
}

void check_against_dense(const Problem& problem, Solver solver, const Matrix& query_points, double tolerance) {
  CAPTURE(problem.spec, solver);
  const Matrix actual = compute_moments(*problem.fit(solver), query_points);
  const DenseRegression expected = problem.dense(query_points);
  CHECK(max_abs_difference(actual.col(0), expected.mean) < tolerance);
  CHECK(max_abs_difference(actual.col(1), expected.joint.diagonal()) < tolerance);
}

TEST_CASE("with sparsification off, a posterior equals dense regression") {
  const Problem problem{GENERATE(as<std::string>(), "rbf", "linear", "constant", "polynomial: {over: a}",
                                 "delta: {over: [a, c]}", blocks, linear_blocks, arrow, two_keyed_parts,
                                 arrows_in_blocks)};
  Matrix query_points = test_points(12, 2);
  query_points.col(0) = problem.points.col(3);
  check_against_dense(problem, each_solver(), query_points, 1e-6);
}

TEST_CASE("blocks and arrows give what one unsplit system gives") {
  const Solver solver = each_solver();
  const std::tuple<const char*, int, int> cases[] = {
      {blocks, 3, 3}, {linear_blocks, 6, 6}, {arrow, 4, 1}, {two_keyed_parts, 6, 1}, {arrows_in_blocks, 8, 2}};
  for (const auto& [spec, block_count, systems] : cases) {
    CAPTURE(spec, solver);
    const Problem split{spec};
    const Problem general{.spec = spec, .keyed = false};
    CHECK(split.structure().blocks() == block_count);
    CHECK(split.structure().systems == systems);
    CHECK(general.structure().blocks() == 1);
    const Matrix query_points = test_points(12, 2);
    CHECK(max_abs_difference(compute_moments(*split.fit(solver), query_points),
                             compute_moments(*general.fit(solver), query_points)) < 1e-8);
  }
}

TEST_CASE("weight space gives what a dictionary of points gives, whether or not it is sparse") {
  const Solver solver = each_solver();
  const DictionaryOptions options{.threshold = GENERATE(0.0, 2.0)};
  const std::string settings = "over: [b, a], variance: 2, lengthscale: [2, 0.7]}";
  const auto weights = Problem{.spec = "linear: {" + settings, .options = options}.fit(solver);
  const auto points = Problem{.spec = "polynomial: {degree: 1, offset: 0, " + settings, .options = options}.fit(solver);
  const Matrix query_points = test_points(12, 2);
  CHECK(weights->basis().size() <= 5);
  CHECK(max_abs_difference(compute_moments(*weights, query_points), compute_moments(*points, query_points)) < 1e-8);
}

TEST_CASE("a block without data, and a level that no block has, keep the prior") {
  Problem problem{blocks};
  problem.points.row(5).setZero();
  Matrix query_points = test_points(3, 2);
  query_points.row(5) << 2, 3, -1;
  const Matrix actual = compute_moments(*problem.fit(each_solver()), query_points);
  CHECK(actual.col(0).isZero());
  CHECK(actual.col(1).isConstant(2));
}

TEST_CASE("queries that share columns get the same means, and differences drop only a constant") {
  const auto posterior = Problem{two_keyed_parts}.fit(Solver::online);
  Matrix query_points = test_points(70, 2);
  query_points.row(5).setOnes();
  for (int q = 1; q < query_points.cols(); ++q) query_points.col(q).head(3) = query_points.col(0).head(3);
  const Matrix unshared = query_points.bottomRows(4);
  const Queries queries{{query_points.data(), 3}, unshared.data(), 4, 70};
  const Vector expected = Problem{two_keyed_parts}.dense(query_points).mean;
  Vector actual(70);
  posterior->basis().evaluate(posterior->mean(), queries, Scope::absolute, actual.data());
  CHECK(max_abs_difference(actual, expected) < 1e-8);
  posterior->basis().evaluate(posterior->mean(), queries, Scope::differences, actual.data());
  CHECK(std::abs(actual[0] - expected[0]) > 1e-3);
  CHECK((actual - expected).isConstant(actual[0] - expected[0], 1e-6));
}

TEST_CASE("a design predicts at its own points, and an offset is the prior mean") {
  const Problem problem{.spec = "sum: [linear, {delta: {over: d}}]", .points = test_points(600, 1)};
  Design design(std::make_shared<Basis>(problem.structure(), problem.points, problem.options, Random(5)));
  design.append(problem.points);
  BatchPosterior posterior(design.basis(), design.gram(), problem.noise);
  posterior.solve(design.correlate(problem.targets), 7);
  const Vector gap = values(posterior, posterior.mean(), problem.points) - design.predict(posterior.weights());
  CHECK(gap.isConstant(7, 1e-10));
}

TEST_CASE("many duplicates count as their average with less noise") {
  constexpr int copies = 2000;
  const Solver solver = each_solver();
  const Problem few{.spec = GENERATE(as<std::string>(), "rbf", "linear", "constant", arrow),
                    .points = test_points(4, 1),
                    .noise = 0.09 / copies};
  const Problem many{few.spec, few.points.replicate(1, copies), few.targets.replicate(copies, 1)};
  CAPTURE(few.spec, solver);
  const auto posterior = many.fit(solver);
  const Matrix actual = compute_moments(*posterior, few.points);
  const DenseRegression expected = few.dense(few.points);
  CHECK(posterior->basis().size() <= 8);
  CHECK(max_abs_difference(actual.col(0), expected.mean) < 1e-7);
  CHECK(max_abs_difference(actual.col(1), expected.joint.diagonal()) < 1e-9);
}

TEST_CASE("a huge variance with almost no noise still fits repeated points") {
  const Matrix query_points = test_points(4, 1);
  const Vector targets = test_targets(query_points);
  const Problem problem{GENERATE(as<std::string>(), "rbf: {variance: 1e12}", "linear: {variance: 1e12}"),
                        query_points.replicate(1, 500), targets.replicate(500, 1), 1e-6};
  const auto posterior = problem.fit(each_solver());
  Random random(1);
  CHECK(max_abs_difference(compute_moments(*posterior, query_points).col(0), targets) < 1e-3);
  CHECK(compute_moments(*posterior, query_points).allFinite());
  CHECK(values(*posterior, posterior->draw(1, random), query_points).allFinite());
}

TEST_CASE("crowded points of a smooth or low-rank kernel stay close to dense regression") {
  Problem problem{
      .spec = GENERATE(as<std::string>(), "rbf: {over: a}", "rbf: {over: a, lengthscale: 5}",
                       "matern52: {over: a, lengthscale: 30}", "polynomial: {over: a, degree: 4}", "linear"),
      .points = test_points(100, 1)};
  // A slow walk is the worst order: each point is nearly in the span of those before it.
  const double step = GENERATE(1e-3, 0.03);
  for (int i = 0; i < 70; ++i) {
    for (int column = 0; column < 7; ++column) problem.points(column, i) = std::cos(i * step * (column + 1) + column);
  }
  problem.targets = test_targets(problem.points);
  CAPTURE(step);
  check_against_dense(problem, each_solver(), problem.points.rightCols(40), 1e-4);
}

TEST_CASE("dictionaries stop at their caps, and the variance still covers what they leave out") {
  const Problem problem{.spec = arrow, .options = {.threshold = 0, .size = 3, .shared_size = 5}};
  const auto posterior = problem.fit(each_solver());
  std::vector<int> sizes;
  for (const Dictionary& dictionary : posterior->basis().dictionaries) sizes.push_back(dictionary.size());
  CHECK(sizes == std::vector{5, 3, 3, 3});
  Matrix far = test_points(1, 2);
  far(0, 0) = 100;
  CHECK_THAT(compute_moments(*posterior, far)(0, 1), WithinAbs(2, 1e-9));
}

TEST_CASE("a point joins a dictionary only if its residual passes the threshold") {
  Matrix points = Matrix::Zero(7, 2);
  points(0, 1) = 0.5;
  const double residual = 1 - std::exp(-0.25);
  const Solver solver = each_solver();
  const auto size = [&](double threshold) {
    return Problem{.spec = "rbf", .points = points, .options = {threshold}}.fit(solver)->basis().size();
  };
  CHECK(size(residual * 0.99) == 2);
  CHECK(size(residual * 1.01) == 1);
}

TEST_CASE("draws have the posterior's mean and, scaled, its covariance") {
  constexpr int draws = 3000;
  const Problem problem{.spec = two_keyed_parts, .points = test_points(10, 1), .noise = 4};
  const auto posterior = problem.fit(GENERATE(Solver::online, Solver::batch_pivoted));
  const DenseRegression expected = problem.dense(problem.points);
  Random random(3);
  Matrix white(10, draws);
  for (int i = 0; i < draws; ++i) {
    white.col(i) = (values(*posterior, posterior->draw(2, random), problem.points) - expected.mean) / 2;
  }
  solve_lower(Matrix(expected.joint.llt().matrixL()), Op::plain, white);
  Matrix second_moment(10, 10);
  multiply(1.0 / draws, white, Op::plain, white, Op::transposed, 0, second_moment);
  CHECK(white.rowwise().mean().cwiseAbs().maxCoeff() < 4 / std::sqrt(draws));
  CHECK(max_abs_difference(second_moment, Matrix::Identity(10, 10)) < 4 * std::sqrt(2.0 / draws));
}

TEST_CASE("a loaded posterior predicts, draws and saves as the original does") {
  const Solver solver = each_solver();
  const Problem problem{.spec = two_keyed_parts, .points = test_points(GENERATE(0, 1, 40), 1)};
  const auto original = problem.fit(solver);
  const auto loaded = problem.load(solver, serialise(*original));
  const Matrix query_points = test_points(12, 2);
  Random one(1);
  Random two(1);
  CHECK(max_abs_difference(compute_moments(*loaded, query_points), compute_moments(*original, query_points)) == 0);
  CHECK(max_abs_difference(values(*loaded, loaded->draw(1, one), query_points),
                           values(*original, original->draw(1, two), query_points)) == 0);
  CHECK(serialise(*loaded) == serialise(*original));
}

TEST_CASE("an online posterior goes on after loading exactly as if it had not stopped") {
  const Problem problem{two_keyed_parts};
  const Matrix first = problem.points.leftCols(20);
  const Matrix second = problem.points.rightCols(20);
  const auto half = Problem{problem.spec, first, problem.targets.head(20)}.fit(Solver::online);
  const auto resumed = problem.load(Solver::online, serialise(*half));
  dynamic_cast<OnlinePosterior&>(*resumed).observe(as_queries(second), &problem.targets[20], problem.noise,
                                                   problem.options);
  CHECK(serialise(*resumed) == serialise(*problem.fit(Solver::online)));
}

TEST_CASE("a saved posterior that is cut, or holds an impossible count or number anywhere, is refused") {
  const Solver solver = GENERATE(Solver::online, Solver::batch_pivoted);
  const Problem problem{.spec = "sum: [linear, {delta: {over: d}}]", .points = test_points(3, 1)};
  const std::string bytes = serialise(*problem.fit(solver));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CAPTURE(solver, size);
    CHECK_THROWS_AS(problem.load(solver, bytes.substr(0, size)), Error);
    // Any twelve such bytes cover a whole integer, which becomes −1, or the top of a double, which becomes NaN.
    if (size + 12 > bytes.size()) continue;
    CHECK_THROWS_AS(problem.load(solver, std::string(bytes).replace(size, 12, 12, '\xff')), Error);
  }
}

TEST_CASE("a saved factor with a zero on its diagonal is refused") {
  const Problem problem{"rbf"};
  std::string bytes = serialise(*problem.fit(Solver::batch_pivoted));
  bytes.replace(bytes.size() - sizeof(double), sizeof(double), sizeof(double), '\0');
  CHECK_THROWS_WITH(problem.load(Solver::batch_pivoted, bytes), mentions("saved is damaged"));
}

}  // namespace
}  // namespace gpdial::gp
