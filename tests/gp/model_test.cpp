#include "gp/regression/table_model.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/gp/fixtures.hpp"
#include "tests/testing.hpp"

namespace gpdial::gp {
namespace {

FitOptions with_kernel(std::string_view spec) { return {.kernel = parse_yaml(spec, "spec"), .restarts = 0}; }

Matrix make_grid(int count, double from, double to) { return Vector::LinSpaced(count, from, to).transpose(); }

// A cycle of 7 with noise of 0.1.
Vector make_weekly_targets(const Matrix& days) {
  Vector noise(days.cols());
  Random(1).fill_normal({noise.data(), static_cast<std::size_t>(noise.size())});
  return 0.1 * noise.array() + (days.row(0).transpose() * (2 * std::numbers::pi / 7)).array().sin();
}

TEST_CASE("a change of units changes no result but by those units") {
  const std::string spec = GENERATE(as<std::string>(), "matern52: {ard: true}", "rbf", "sum: [linear, random_walk]",
                                    "product: [{periodic: {over: x0}}, rational_quadratic]");
  CAPTURE(spec);
  const Matrix points = test_points(40, 1).topRows(2);
  const Vector targets = test_targets(test_points(40, 1));
  const Matrix query_points = test_points(5, 2).topRows(2);
  const auto convert = [](const Matrix& x) -> Matrix {
    return (Vector{{1000, 1e-3}}.asDiagonal() * x).colwise() + Vector{{1e9, -5}};
  };
  FitOptions options = with_kernel(spec);
  options.learn = GENERATE(false, true);
  const double tolerance = options.learn ? 0.02 : 1e-7;
  const Model plain = Model::fit(points, targets, options);
  const Model other = Model::fit(convert(points), (1e8 * targets.array() + 3e9).matrix(), options);
  CHECK(max_abs_difference((other.mean(convert(query_points)).array() - 3e9) / 1e8, plain.mean(query_points)) <
        tolerance);
  CHECK(max_abs_difference(other.predict(convert(query_points)).deviation / 1e8,
                           plain.predict(query_points).deviation) < tolerance);
  CHECK_THAT(other.log_marginal_likelihood() + 40 * std::log(1e8),
             WithinAbs(plain.log_marginal_likelihood(), 10 * tolerance));
}

TEST_CASE("a spec's numbers are in the data's units") {
  const Matrix points = make_grid(20, 1000, 3000);
  const Vector targets = 50 * (points.row(0) / 300).array().sin();
  FitOptions options = with_kernel("product: [rbf: {lengthscale: 900}, matern12: {lengthscale: 5000, variance: 400}]");
  options.learn = false;
  options.noise = 2;
  Inputs inputs;
  inputs.add("x", 1);
  const Matrix query_points = make_grid(3, 500, 3500);
  const DenseRegression dense(parse_kernel(*options.kernel, inputs), points, targets.array() - targets.mean(), 4,
                              query_points);
  const Model model = Model::fit(points, targets, options);
  CHECK(max_abs_difference(model.mean(query_points), dense.mean.array() + targets.mean()) < 1e-8);
  CHECK_THAT(model.log_marginal_likelihood(), WithinAbs(dense.log_likelihood, 1e-8));
}

TEST_CASE("one point, constant targets and duplicates without noise give finite, right answers") {
  FitOptions options{.method = GENERATE(FitOptions::Method::exact, FitOptions::Method::sparse)};
  const Matrix query_points = make_grid(3, 1e9, 1e9 + 8);
  const Prediction one = Model::fit(query_points.leftCols(1), Vector{{7.0}}, options).predict(query_points);
  CHECK(one.mean == Vector::Constant(3, 7));
  CHECK(one.deviation[2] > 2 * one.deviation[0]);
  const Prediction flat =
      Model::fit(make_grid(30, 1e9, 1e9 + 8), Vector::Constant(30, 0.1), options).predict(query_points);
  CHECK(flat.mean == Vector::Constant(3, 0.1));
  CHECK(flat.observation_deviation.maxCoeff() < 0.01);
  options.noise = 0;
  const Matrix twice = make_grid(9, 1e9, 1e9 + 8).replicate(1, 2);
  const Model model = Model::fit(twice, (twice.row(0).array() - 1e9).sin().matrix().transpose(), options);
  CHECK(model.jitter() > 0);
  CHECK(max_abs_difference(model.mean(query_points), Vector{{0, std::sin(4.0), std::sin(8.0)}}) < 1e-4);
}

TEST_CASE("a period that is not given is found") {
  const Matrix points = make_grid(150, 0, 400);
  Vector targets(150);
  Random(1).fill_normal({targets.data(), 150});
  targets = 0.2 * targets.array() + (points.row(0).transpose() * (2 * std::numbers::pi / 17)).array().sin();
  CHECK_THAT(Model::fit(points, targets, with_kernel("periodic")).kernel().shape[0], WithinRel(17, 0.01));
}

TEST_CASE("the default search finds fine detail beside a trend") {
  const Matrix points = make_grid(100, 0, 100);
  const Vector targets = 0.03 * points.row(0).array() + (points.row(0) / 2).array().sin();
  CHECK(Model::fit(points, targets, {.kernel = parse_yaml("rbf", "spec")}).noise_variance() < 0.01);
}

TEST_CASE("a yearly cycle in monthly data is not taken for noise beside a steep trend") {
  const Matrix years = make_grid(550, 0, 549.0 / 12);
  const Eigen::ArrayXd time = years.row(0);
  Vector noise(time.size());
  Random(2).fill_normal({noise.data(), static_cast<std::size_t>(noise.size())});
  const Vector targets = 0.8 * time + 0.012 * time.square() + 3 * (2 * std::numbers::pi * time).sin() +
                         0.8 * (4 * std::numbers::pi * time).cos() + 0.25 * noise.array();
  CHECK(Model::fit(years, targets).leave_one_out(years, targets).error(targets) < 0.6);
}

TEST_CASE("a short cycle in a long series is not taken for noise") {
  const auto [count, given] = GENERATE(std::pair(600, false), std::pair(1200, false), std::pair(1200, true));
  const Matrix days = make_grid(count, 1, count);
  const Vector targets = make_weekly_targets(days) + days.transpose() / 300;
  const Model model = Model::fit(days, targets, given ? with_kernel("matern52: {lengthscale: 3}") : FitOptions{});
  CHECK(model.leave_one_out(days, targets).error(targets) < 0.2);
}

TEST_CASE("an automatically chosen sparse fit is refused if it loses the detail") {
  const Matrix days = make_grid(6000, 1, 6000);
  CHECK_THROWS_WITH(Model::fit(days, make_weekly_targets(days), {.restarts = 1, .inducing_points = 100}),
                    mentions("finer detail"));
}

TEST_CASE("a period is found under a curved trend, and across a gap") {
  Matrix days = make_grid(200, 0, 199);
  const auto period = [&](const Vector& targets) {
    Scales scales = Scales::make_identity({"day"});
    scales.find_periods(days, targets);
    return scales.inputs.groups[0].period;
  };
  CHECK_THAT(period(make_weekly_targets(days) + (days.transpose() / 20).cwiseAbs2()), WithinRel(7, 0.01));
  const Model model = Model::fit(days, make_weekly_targets(days) + (days.transpose() / 20).cwiseAbs2(),
                                 {.kernel = parse_yaml("sum: [rbf, periodic]", "spec")});
  CHECK_THAT(model.kernel().children[1].shape[0], WithinRel(7, 0.01));
  CHECK_THAT(period(make_weekly_targets(days).array() + (days.transpose() / 40).array().exp()), WithinRel(7, 0.01));
  CHECK_THAT(period(make_weekly_targets(days / 10)), WithinRel(70, 0.05));
  days.rightCols(100).array() += 2900;
  CHECK_THAT(period(make_weekly_targets(days)), WithinRel(7, 0.01));
}

TEST_CASE("without noise, data that the kernel cannot pass through are refused") {
  FitOptions options = with_kernel("linear");
  options.noise = 0;
  CHECK_THROWS_WITH(Model::fit(make_grid(20, 0, 19), make_weekly_targets(make_grid(20, 0, 19)), options),
                    mentions("cannot be interpolated"));
  CHECK_THROWS_WITH(
      Model::fit(make_grid(9, 0, 8).replicate(1, 2), make_weekly_targets(make_grid(18, 0, 17)), {.noise = 0}),
      mentions("cannot be interpolated"));
}

TEST_CASE("noise of a millionth of the targets' spread is learned") {
  const Matrix points = make_grid(200, 0, 199);
  const Vector targets = 1000 * points.transpose() + make_weekly_targets(0 * points);
  CHECK_THAT(std::sqrt(Model::fit(points, targets, with_kernel("linear")).noise_variance()), WithinRel(0.1, 0.2));
}

TEST_CASE("a random walk grows as uncertain before the data as after them") {
  const Matrix days = make_grid(50, 0, 49);
  const Model model = Model::fit(days, make_weekly_targets(days), with_kernel("random_walk"));
  const Vector deviation = model.predict(Matrix{{-49, 98, -490, 539}}).deviation;
  CHECK_THAT(deviation[0], WithinRel(deviation[1], 0.01));
  CHECK_THAT(deviation[2], WithinRel(deviation[3], 0.01));
}

TEST_CASE("a large table gets a sparse fit, which learns the function and the noise") {
  const Matrix points = make_grid(FitOptions::exact_limit + 1, 0, 10);
  Vector targets(points.cols());
  Random(1).fill_normal({targets.data(), static_cast<std::size_t>(targets.size())});
  targets = 0.3 * targets.array() + points.row(0).transpose().array().sin();
  const Model model = Model::fit(points, targets, with_kernel("rbf"));
  CHECK(model.inducing_points() > 0);
  CHECK(max_abs_difference(model.mean(make_grid(9, 1, 9)), make_grid(9, 1, 9).transpose().array().sin()) < 0.04);
  CHECK_THAT(model.noise_variance(), WithinRel(0.09, 0.15));
}

TEST_CASE("a stored model gives the same answers, also after more points") {
  const Matrix points = test_points(40, 1);
  const Vector targets = test_targets(points);
  FitOptions options = with_kernel("sum: [rbf, {random_walk: {over: x0}}, {periodic: {over: x1}}]");
  options.method = GENERATE(FitOptions::Method::exact, FitOptions::Method::sparse);
  Model model = Model::fit(points.leftCols(30), targets.head(30), options);
  model.add(points.rightCols(10), targets.tail(10));
  Writer out;
  model.save(out);
  Reader in(out.bytes(), "stored");
  const Model loaded = Model::load(in);
  const Matrix query_points = test_points(9, 2);
  CHECK(max_abs_difference(loaded.mean(query_points), model.mean(query_points)) < 1e-9);
  CHECK(max_abs_difference(loaded.predict(query_points).observation_deviation,
                           model.predict(query_points).observation_deviation) < 1e-9);
  CHECK_THAT(loaded.log_marginal_likelihood(), WithinRel(model.log_marginal_likelihood(), 1e-9));
  for (std::size_t size = 0; size < out.bytes().size(); size += 97) {
    Reader cut(out.bytes().substr(0, size), "stored");
    CHECK_THROWS_AS(Model::load(cut), Error);
  }
}

TEST_CASE("Mauna Loa's likelihood is the published one, and tuning raises it as far as scikit-learn does",
          "[.shared-data]") {
  const auto path = testing::get_shared_path("data/series/mauna-loa-co2.csv");
  const std::string text = read_file(path, 1 << 20);
  Matrix points(1, 550);
  Vector targets(550);
  const std::vector<std::string_view> lines = split(text, "\n");
  for (int i = 0; i < 550; ++i) {
    points(0, i) = parse_number(split(lines[i + 1], ",")[1]).value();
    targets[i] = parse_number(split(lines[i + 1], ",")[2]).value();
  }
  targets.array() -= targets.mean();
  FitOptions options{.kernel = read_yaml(testing::source_path("bench/mauna-loa.yaml")),
                     .noise = 0.19,
                     .normalise = false,
                     .learn = false,
                     .restarts = 0};
  CHECK_THAT(Model::fit(points, targets, options).log_marginal_likelihood(), WithinAbs(-121.939, 5e-4));
  options.learn = true;
  options.noise.reset();
  CHECK(Model::fit(points, targets, options).log_marginal_likelihood() > -120.1);
}

TEST_CASE("a random walk forecasts a share price a day ahead better than rbf does", "[.shared-data]") {
  const auto path = testing::get_shared_path("data/series/apple-stock.csv");
  const Table table = read_table(path);
  const TableColumns columns = TableColumns::choose(table, {"Date"}, "AAPL.Close");
  const Matrix days = columns.points(table);
  const Vector prices = columns.targets(table);
  const auto score = [&](const char* spec) {
    Model model = Model::fit(days.leftCols(250), prices.head(250), {.kernel = parse_yaml(spec, "spec")});
    double total = 0;
    for (int day = 250; day < table.row_count(); ++day) {
      total += model.predict(days.col(day)).log_density(prices.segment(day, 1));
      model.add(days.col(day), prices.segment(day, 1));
    }
    return total / (table.row_count() - 250);
  };
  CHECK(score("random_walk") > score("rbf") + 0.05);
}

}  // namespace
}  // namespace gpdial::gp
