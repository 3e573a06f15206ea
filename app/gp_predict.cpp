// `gp predict` and `gp sample`, which both evaluate a model at the rows of a table or along a line.

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output.hpp"
#include "gp/covariance.hpp"
#include "gp/regression/table_model.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

struct QueryArguments : CommonArguments {
  std::string model;
  std::string table;
  std::string from;
  std::string to;
  int points = 200;
  std::string out;
  std::string plot;
  std::optional<std::uint64_t> seed;
  std::optional<double> level;
  std::string kernel;
  bool prior = false;
  int draws = 3;
};

using NamedColumns = std::vector<std::pair<std::string, gp::Vector>>;

Range parse_range(const QueryArguments& arguments, const NumberColumn& input, Range default_range) {
  const auto end = [&](std::string_view flag, const std::string& text, double default_value) {
    const std::optional<double> value = text.empty() ? default_value : input.parse(text);
    if (!value) fail("{} must be {}, not \"{}\"", flag, input.dates ? "a date such as 2015-04-03" : "a number", text);
    return *value;
  };
  const Range range{end("--from", arguments.from, default_range.low), end("--to", arguments.to, default_range.high)};
  if (range.low > range.high)
    fail("the points would run backwards, from {} to {}: give --from and --to in order", input.text(range.low),
         input.text(range.high));
  return range;
}

OutputGuard guard_outputs(const QueryArguments& arguments) {
  return OutputGuard(
      {{"--out", arguments.out, ContentKind::predictions}, {"--plot", arguments.plot, ContentKind::plot}});
}

std::optional<Table> read_query_table(const QueryArguments& arguments) {
  gp::set_linear_algebra_threads(arguments.threads);
  if (arguments.table.empty()) return std::nullopt;
  if (!arguments.from.empty() || !arguments.to.empty()) fail("give either a table of points, or --from and --to");
  return read_any_table(arguments.table);
}

gp::Matrix build_query_points(const QueryArguments& arguments, const gp::TableModel& fit,
                              const std::optional<Table>& table) {
  if (table) return fit.columns.points(*table);
  const Range range = parse_range(arguments, fit.columns.inputs[0], fit.range);
  gp::Matrix points = make_line_points(fit, range, arguments.points);
  if (!fit.columns.inputs[0].dates) return points;
  constexpr double day_seconds = 86'400;
  const double step = (range.high - range.low) / std::max(1, arguments.points - 1);
  if (const std::vector<double> months = compute_month_starts(range.low, range.high, arguments.points);
      !months.empty()) {
    points.row(0) = gp::Vector::Map(months.data(), arguments.points);
  } else if (step >= 1 && range.low == std::round(range.low)) {
    points.row(0) = points.row(0).array().round();
  } else if (step * day_seconds >= 60) {
    points.row(0) = (points.row(0).array() * day_seconds).round() / day_seconds;
  }
  return points;
}

std::string format_csv(const gp::TableColumns& columns, const gp::Matrix& points, const NamedColumns& results) {
  std::string csv;
  std::vector<std::string> used_names;
  for (const auto& [name, values] : results) used_names.push_back(name);
  for (const NumberColumn& input : columns.inputs) {
    std::string name = input.name;
    while (std::ranges::contains(used_names, fold(name))) name.insert(0, "input_");
    used_names.push_back(fold(name));

    append_csv_cell(csv, escape_formula(make_printable(name)));
    csv += ',';
  }
  for (const auto& [name, values] : results) (csv += name) += ',';
  csv.back() = '\n';
  for (int point = 0; point < points.cols(); ++point) {
    for (int input = 0; input < points.rows(); ++input)
      (csv += columns.inputs[input].text(points(input, point))) += ',';
    for (const auto& [name, values] : results) csv += fmt::format("{},", values[point]);
    csv.back() = '\n';
  }
  return csv;
}

std::vector<double> to_vector(const gp::VectorView& values) { return {values.begin(), values.end()}; }

// Writes CSV to --out, or else to standard output. With --json, standard output gets `json` instead.
int write_results(const QueryArguments& arguments, const gp::TableColumns& columns, const gp::Matrix& points,
                  const NamedColumns& results, JsonValue json) {
  if (!arguments.out.empty()) write_file(arguments.out, format_csv(columns, points, results));
  if (!arguments.json && arguments.out.empty()) fmt::print("{}", format_csv(columns, points, results));
  if (!arguments.json) return 0;
  for (int input = 0; input < points.rows(); ++input) {
    const NumberColumn& column = columns.inputs[input];
    JsonValue& values = json["inputs"][column.name];
    for (const double value : points.row(input))
      values.push_back(column.dates ? JsonValue(column.text(value)) : JsonValue(value));
  }
  return print_json(json);
}

// Returns nullopt unless every row has a target. A table of points to forecast often has an empty target column.
std::optional<gp::Vector> read_known_targets(const gp::TableModel& fit, const std::optional<Table>& table) {
  const std::optional<int> column = table ? table->find_column(fit.columns.target.name) : std::nullopt;
  if (!table || !column) return std::nullopt;
  for (int row = 0; row < table->row_count(); ++row) {
    if (table->cell(row, *column).empty()) return std::nullopt;
  }
  return fit.columns.targets(*table);
}

int predict(const QueryArguments& arguments) {
  const OutputGuard guard = guard_outputs(arguments);
  const std::optional<Table> table = read_query_table(arguments);
  const gp::TableModel fit = gp::TableModel::read(arguments.model);
  const gp::Matrix points = build_query_points(arguments, fit, table);
  const gp::Prediction prediction = fit.model.predict(points);
  const gp::Band function = prediction.interval(arguments.level.value_or(0.95));
  const gp::Band observation = prediction.observation_interval(arguments.level.value_or(0.95));
  const NamedColumns results = {{"mean", prediction.mean},
                                {"deviation", prediction.deviation},
                                {"low", function.low},
                                {"high", function.high},
                                {"observation_deviation", prediction.observation_deviation},
                                {"observation_low", observation.low},
                                {"observation_high", observation.high}};
  JsonValue json;
  for (const auto& [name, values] : results) json[name] = arguments.json ? to_vector(values) : std::vector<double>();
  if (const std::optional<gp::Vector> targets = read_known_targets(fit, table)) {
    const double density = prediction.log_density(*targets);
    json.update({{"error", prediction.error(*targets)}, {"log_density", density}});
    if (!arguments.json) {
      fmt::print(stderr, "Against the table's own {}: root mean square error {:.5g}, {}\n",
                 make_printable(fit.columns.target.name), prediction.error(*targets),
                 std::isfinite(density) ? fmt::format("mean log density {:.3f}", density)
                                        : "and no density, as a deviation is 0");
    }
  }
  if (!arguments.plot.empty()) {
    write_file(arguments.plot,
               plot_fit(fit, {points.row(0).minCoeff(), points.row(0).maxCoeff()}, Random(arguments.seed.value_or(0))));
  }
  return write_results(arguments, fit.columns, points, results, std::move(json));
}

int draw(const QueryArguments& arguments, const gp::TableColumns& columns, const gp::Matrix& points,
         const gp::Gaussian& joint, const gp::TableModel* data) {
  Random random(arguments.seed.value_or(0));
  const gp::Matrix draws = joint.sample(arguments.draws, random);
  NamedColumns results;
  JsonValue json;
  for (const auto& sample_values : draws.colwise()) {
    results.emplace_back(fmt::format("draw_{}", results.size() + 1), sample_values);
    if (arguments.json) json["draws"].push_back(to_vector(sample_values));
  }
  if (!arguments.plot.empty()) write_file(arguments.plot, plot_draws(columns, points, joint, draws, data));
  return write_results(arguments, columns, points, results, std::move(json));
}

int sample(const QueryArguments& arguments) {
  const OutputGuard guard = guard_outputs(arguments);
  const std::optional<Table> table = read_query_table(arguments);
  if (arguments.model.empty()) {
    const gp::TableColumns columns{{{"x"}}, {"f(x)"}};
    const gp::Kernel kernel = parse_kernel(read_kernel_spec(arguments.kernel.empty() ? "rbf" : arguments.kernel),
                                           gp::Scales::make_identity({"x"}).inputs);
    const Range range = parse_range(arguments, columns.inputs[0], {0, 10});
    const gp::Matrix points = gp::Vector::LinSpaced(arguments.points, range.low, range.high).transpose();
    return draw(arguments, columns, points, {gp::Vector::Zero(points.cols()), covariance(kernel, points, points)},
                nullptr);
  }
  if (!arguments.kernel.empty()) fail("a model has its own kernel: give either the model or --kernel");
  const gp::TableModel fit = gp::TableModel::read(arguments.model);
  if (table && !arguments.plot.empty() && fit.model.inputs() > 1) {
    fail("draws at a table's rows make no curve when there are several inputs: for a plot, give --from and --to");
  }
  const gp::Matrix points = build_query_points(arguments, fit, table);
  return draw(arguments, fit.columns, points, arguments.prior ? fit.model.prior(points) : fit.model.posterior(points),
              &fit);
}

void add_points(Command& command, QueryArguments& arguments) {
  command.add_optional_positional("TABLE", arguments.table, "The points, in columns named as in the fit");
  command.add_text("--from", "X", arguments.from, "Without a table, points run along the first input from here,");
  command.add_text("--to", "X", arguments.to, "to here; by default over the data");
  command.add_integer("--points", arguments.points, 1, gp::max_joint_points, "How many of those");
  command.add_seed(arguments.seed, "The seed of the draws");
  command.add_text("--out", "FILE.csv", arguments.out, "Where to write the table; by default standard output");
  command.add_text("--plot", "FILE.svg", arguments.plot, "Draw the data, the mean, its band and draws");
  add_gp_flags(command, arguments);
}

}  // namespace

void add_gp_predict(Command& gp) {
  Command command = gp.add_subcommand("predict", "Give a model's mean, deviations and intervals at new points",
                                      "gpdial gp predict prices.gp next-week.csv");
  QueryArguments& arguments = command.set_action(predict);
  command.add_text("MODEL", "", arguments.model, "A file from `gp fit`");
  command.add_number("--level", arguments.level, 0, 1, "The share that intervals hold; by default 0.95");
  add_points(command, arguments);
}

void add_gp_sample(Command& gp) {
  Command command = gp.add_subcommand("sample", "Draw functions from a model, or from a kernel alone",
                                      "gpdial gp sample --kernel matern32 --plot prior.svg");
  QueryArguments& arguments = command.set_action(sample);
  command.add_optional_positional("MODEL", arguments.model, "A file from `gp fit`");
  command.add_text("--kernel", "SPEC", arguments.kernel,
                   "Without a model: a kernel over x from 0 to 10; by default rbf");
  command.add_flag("--prior", arguments.prior, "Draw from the model as it was before the data");
  command.add_integer("--draws", arguments.draws, 1, 10'000, "How many functions");
  add_points(command, arguments);
}

}  // namespace gpdial::app
