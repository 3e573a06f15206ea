#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/kernel_search.hpp"
#include "app/output.hpp"
#include "gp/regression/sparse.hpp"
#include "gp/regression/table_model.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

struct FitArguments : CommonArguments {
  std::string table;
  std::vector<std::string> x;
  std::string y;
  std::vector<std::string> kernels;
  std::string out;
  std::string plot;
  std::string method = "auto";
  std::optional<std::uint64_t> seed;
  std::optional<int> inducing;
  bool raw = false;
  bool as_given = false;
  gp::FitOptions options;
};

// Rounds each parameter to four significant digits, for display.
Yaml round_parameters(Yaml node) {
  if (const std::optional<double> number = node.key == "over" ? std::nullopt : parse_number(node.text))
    node.text = fmt::format("{:.4g}", *number);
  for (Yaml& child : node.children) child = node.key == "over" ? child : round_parameters(child);
  return node;
}

JsonValue describe_candidate(const KernelCandidate& candidate) {
  return {{"spec", candidate.spec},
          {"kernel", to_json(candidate.kernel)},
          {"kernel_text", to_text(round_parameters(candidate.kernel), YamlStyle::one_line)},
          {"noise", std::sqrt(candidate.noise_variance)},
          {"jitter", candidate.jitter},
          {"log_marginal_likelihood", candidate.log_likelihood},
          {"leave_one_out_error", candidate.leave_one_out_error},
          {"leave_one_out_log_density", candidate.leave_one_out_log_density},
          {"method", candidate.inducing_points > 0 ? "sparse" : "exact"},
          {"inducing_points", candidate.inducing_points},
          {"tuned_rows", candidate.summary.tuned_points},
          {"evaluations", candidate.summary.evaluations},
          {"failed_starts", candidate.summary.failed_starts},
          {"converged", candidate.summary.converged},
          {"fit_seconds", candidate.seconds}};
}

// For a kernel of one leaf, the inputs along which the prior expects less change than a tenth of the noise.
std::vector<std::string> find_irrelevant_inputs(const gp::Model& model) {
  const gp::Kernel& kernel = model.kernel();
  std::vector<std::string> names;
  if (kernel.form != gp::Kernel::Form::leaf || kernel.type->measure != gp::Measure::distance ||
      kernel.lengthscales.size() < 2)
    return names;
  for (std::size_t i = 0; i < kernel.columns.size(); ++i) {
    const gp::InputGroup& input = model.scales().inputs.groups[kernel.columns[i]];
    const double relevance = kernel.weight(i) * input.scale * input.scale;
    if (relevance < 1e-4 && kernel.variance * relevance < 0.01 * model.noise_variance()) names.push_back(input.name);
  }
  return names;
}

void print_fit(const FitArguments& arguments, const gp::TableModel& fit, const KernelRanking& ranking) {
  const gp::Model& model = fit.model;
  fmt::print("Fitted {} from {} on {} rows in {:.2f} s.\n", make_printable(fit.columns.target.name),
             make_printable(join(fit.columns.input_names(), ", ")), model.size(), ranking.seconds);
  if (!fit.columns.skipped.empty())
    fmt::print("Skipped, as they hold neither numbers nor dates: {}.\n",
               make_printable(join(fit.columns.skipped, ", ")));
  if (!fit.columns.row_numbers.empty()) {
    fmt::print("Skipped, as they hold row numbers: {}. To use one as an input, list it in --x.\n",
               make_printable(join(fit.columns.row_numbers, ", ")));
  }
  if (!ranking.season_note.empty()) fmt::print("{}\n", make_printable(ranking.season_note));
  if (model.inducing_points() > 0) {
    fmt::print(
        "The fit is sparse{}: it has {} inducing points, and its likelihood is a lower bound.\n",
        arguments.method == "auto" ? fmt::format(", as there are over {} rows", gp::FitOptions::exact_limit) : "",
        model.inducing_points());
  }
  fmt::print("\n{:>14}  {:>14}  {:>16}  {}\n", "log likelihood", "left-out error", "left-out density", "kernel");
  for (const KernelCandidate& candidate : ranking.candidates) {
    fmt::print("{:14.3f}  {:14.5g}  {:16.3f}  {}\n", candidate.log_likelihood, candidate.leave_one_out_error,
               candidate.leave_one_out_log_density, make_printable(candidate.spec));
  }
  fmt::print("\nKernel  {}\nNoise   {:.4g}, as a standard deviation\n",
             make_printable(to_text(round_parameters(to_yaml(model.kernel())), YamlStyle::one_line)),
             std::sqrt(model.noise_variance()));
  if (const std::vector<std::string> irrelevant = find_irrelevant_inputs(model); !irrelevant.empty())
    fmt::print("Inputs that have next to no effect: {}.\n", make_printable(join(irrelevant, ", ")));
  if (model.jitter() > 0)
    fmt::print("Jitter  {:.2g} was added to the noise's variance, to keep the fit stable\n", model.jitter());
  if (model.summary().failed_starts > 0)
    fmt::print("{} starts of the search failed, and were skipped.\n", model.summary().failed_starts);
  if (!arguments.out.empty()) fmt::print("\nSaved {}\n", arguments.out);
}

int fit(const FitArguments& arguments) {
  const OutputGuard guard(
      {{"--out", arguments.out, ContentKind::gp_model}, {"--plot", arguments.plot, ContentKind::plot}});
  gp::set_linear_algebra_threads(arguments.threads);
  const Table table = read_any_table(arguments.table);
  const gp::TableColumns columns = gp::TableColumns::choose(table, arguments.x, arguments.y);
  const gp::Matrix points = columns.points(table);
  const gp::Vector targets = columns.targets(table);

  const std::vector<std::string> methods = gp::FitOptions::method_names();
  gp::FitOptions options = arguments.options;
  options.names = columns.input_names();
  options.normalise = !arguments.raw;
  options.learn = !arguments.as_given;
  options.seed = arguments.seed.value_or(0);
  options.method = static_cast<gp::FitOptions::Method>(std::ranges::find(methods, arguments.method) - methods.begin());
  options.inducing_points = arguments.inducing.value_or(options.inducing_points);
  if (arguments.inducing && !options.is_sparse(table.row_count()))
    fail("--inducing is for a sparse fit, and this one is exact: leave it out, or give --method sparse");
  KernelSearchResult search = arguments.kernels.empty()
                                  ? search_default_kernels(points, targets, options, columns.inputs)
                                  : search_kernels(points, targets, options, arguments.kernels);
  const KernelRanking& ranking = search.ranking;

  const gp::TableModel fit = gp::TableModel::from_fit(columns, std::move(search.best_model), points, targets);
  if (!arguments.out.empty()) write_file(arguments.out, fit.encode());
  if (!arguments.plot.empty()) write_file(arguments.plot, plot_fit(fit, fit.range, Random(options.seed)));
  if (!arguments.json) {
    print_fit(arguments, fit, ranking);
    return 0;
  }
  JsonValue result = describe_candidate(ranking.candidates.front());
  result.update({{"fit_seconds", ranking.seconds},
                 {"rows", table.row_count()},
                 {"x", options.names},
                 {"y", columns.target.name},
                 {"skipped", columns.skipped},
                 {"row_numbers", columns.row_numbers}});
  if (!ranking.season_note.empty()) result["season_note"] = ranking.season_note;
  for (const KernelCandidate& candidate : ranking.candidates)
    result["ranking"].push_back(describe_candidate(candidate));
  return print_json(result);
}

void add_gp_fit(Command& gp) {
  Command command = gp.add_subcommand(
      "fit", "Learn one column from others, and save the model",
      "gpdial gp fit prices.csv --x date --y price --kernel rbf --kernel random_walk --out prices.gp");
  FitArguments& arguments = command.set_action(fit);
  command.add_text("TABLE", "", arguments.table, "A CSV, TSV or JSON file");
  command.add_texts("--x", "A,B", arguments.x,
                    "The inputs; by default all other columns of numbers or dates, but for row numbers", true);
  command.add_text("--y", "C", arguments.y, "The column to predict", true);
  command.add_texts(
      "--kernel", "SPEC", arguments.kernels,
      fmt::format("A kernel in YAML, or its file. Several are ranked, and the best is kept. By default {{{}}}",
                  gp::default_regression_kernel));
  command.add_number("--noise", arguments.options.noise, 0, gp::FitOptions::max_noise,
                     "Fix the standard deviation of an observation");
  command.add_integer("--restarts", arguments.options.restarts, 0, gp::FitOptions::max_restarts,
                      "Further searches, from short length scales and random starts");
  command.add_flag("--no-learning", arguments.as_given, "Keep the kernel's parameters as they are given");
  command.add_flag("--no-normalise", arguments.raw, "Centre nothing, and start every parameter at 1");
  command.add_choice("--method", arguments.method, gp::FitOptions::method_names(),
                     fmt::format("auto is sparse above {} rows", gp::FitOptions::exact_limit));
  command.add_integer(
      "--inducing", arguments.inducing, 1, gp::max_inducing_points,
      fmt::format("The most inducing points of a sparse fit; by default {}", arguments.options.inducing_points));
  command.add_seed(arguments.seed, "The seed of restarts, samples and the plot's draws");
  command.add_text("--out", "MODEL", arguments.out, "Where to save the model");
  command.add_text("--plot", "FILE.svg", arguments.plot, "Draw the data, the mean, its band and some draws");
  add_gp_flags(command, arguments);
}

}  // namespace

void add_gp_flags(Command& command, CommonArguments& common) {
  command.add_threads(common, "Threads for the linear algebra; the last digits of results depend on it");
  command.add_json(common);
}

Yaml read_kernel_spec(const std::string& argument) {
  std::error_code code;
  const bool is_file =
      argument.ends_with(".yaml") || argument.ends_with(".yml") || std::filesystem::is_regular_file(argument, code);
  const Yaml spec = is_file ? read_yaml(argument) : parse_yaml(argument, "--kernel");
  const Yaml* inner = spec.find("kernel");
  return inner != nullptr && spec.children.size() == 1 ? *inner : spec;
}

void add_gp(Command& root) {
  Command gp = root.add_subcommand("gp", "Gaussian-process regression on a table of your own",
                                   "gpdial gp fit prices.csv --x date --y price --out prices.gp");
  add_gp_fit(gp);
  add_gp_predict(gp);
  add_gp_sample(gp);
}

}  // namespace gpdial::app
