// Times exact regression for bench/regression.py. Usage: bench_regression TABLE THREADS, where the table's last column
// is the target. Prints the seconds of each job as JSON.
#include "gp/likelihood.hpp"
#include "gp/linalg.hpp"
#include "gp/regression/exact.hpp"
#include "gp/regression/table_model.hpp"
#include "support/stopwatch.hpp"

namespace gpdial::gp {
namespace {

// The fastest of at least three runs, and of as many as fit in a second. `prepare` is not timed.
double measure_seconds(const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  double best = HUGE_VAL;
  const Stopwatch total_watch;
  for (int run = 0; run < 3 || total_watch.seconds() < 1; ++run) {
    prepare();
    const Stopwatch watch;
    work();
    best = std::min(best, watch.seconds());
  }
  return best;
}

void measure(const Table& table) {
  const TableColumns columns = TableColumns::choose(table, {}, table.columns().back());
  const Matrix points = columns.points(table);
  const Vector targets = columns.targets(table);
  const Matrix queries = points.leftCols(std::min(1000, table.row_count())).array() + 0.1;
  const Kernel kernel = parse_kernel(parse_yaml("rbf: {lengthscale: 2, ard: true}", "spec"),
                                     Scales::make_identity(columns.input_names()).inputs);
  const double noise = 0.1;
  const ExactRegression fit(kernel, noise, points, targets);
  Likelihood likelihood(points, targets);
  const Matrix noisy =
      covariance(kernel, points, points) + noise * Matrix::Identity(table.row_count(), table.row_count());
  Matrix factor;
  const auto factorise = [&] { static_cast<void>(cholesky(factor)); };
  fmt::print(
      R"({{"machine": "{}", "likelihood": {}, "fit": {}, "gradient": {}, "predict": {}, "dpotrf": {}, "dpotri": {}}})",
      describe_machine(), fit.log_marginal_likelihood(),
      measure_seconds([&] { ExactRegression(kernel, noise, points, targets).size(); }),
      measure_seconds([&] { likelihood.value_and_gradient(kernel, noise); }),
      measure_seconds([&] { fit.predict(queries); }), measure_seconds(factorise, [&] { factor = noisy; }),
      measure_seconds([&] { invert_from_cholesky(factor); },
                      [&] {
                        factor = noisy;
                        factorise();
                      }));
}

}  // namespace
}  // namespace gpdial::gp

int main(int argc, char** argv) try {
  if (argc != 3) gpdial::fail("usage: bench_regression TABLE THREADS");
  gpdial::gp::set_linear_algebra_threads(std::stoi(argv[2]));
  gpdial::gp::measure(gpdial::read_table(argv[1]));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
