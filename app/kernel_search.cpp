#include "app/kernel_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "app/commands.hpp"
#include "gp/regression/season.hpp"
#include "support/stopwatch.hpp"

namespace gpdial::app {
namespace {

// A yearly term has passed a significance test already, so it need only make up for its parameters.
constexpr double min_yearly_gain = 2;

// A cycle whose period is learned also gains a little on a random walk, for which it would forecast a cycle that does
// not exist. So its gain in log likelihood must be large: this much for each row and fifty more.
constexpr double min_cycle_gain_per_row = 0.2;
constexpr int min_cycle_rows = 24;
constexpr int max_cycle_rows = 2000;

// Keeps the likeliest model, and the results of every accepted one.
class KernelSearch {
 public:
  KernelSearch(const gp::Matrix& points, const gp::Vector& targets) : points_(points), targets_(targets) {}

  // Fits `spec` and ranks it, unless `min_gain` is set and its log likelihood does not exceed the best by that much.
  bool try_kernel(const std::string& spec, gp::FitOptions options, std::optional<double> min_gain = std::nullopt) {
    options.kernel = read_kernel_spec(spec);
    const Stopwatch watch;
    gp::Model model = fit_model(spec, options);
    const double seconds = watch.seconds();
    const double log_likelihood = model.log_marginal_likelihood();
    if (min_gain && log_likelihood < get_best_model().log_marginal_likelihood() + *min_gain) return false;
    const gp::Prediction left_out = model.leave_one_out(points_, targets_);
    candidates_.push_back({spec, to_yaml(model.kernel()), model.noise_variance(), model.jitter(), log_likelihood,
                           left_out.error(targets_), left_out.log_density(targets_), model.inducing_points(),
                           model.summary(), seconds});
    if (!best_model_ || log_likelihood > best_model_->log_marginal_likelihood()) best_model_ = std::move(model);
    return true;
  }

  const gp::Model& get_best_model() const { return best_model_.value(); }

  KernelSearchResult take_result(std::string season_note = "") && {
    std::ranges::stable_sort(candidates_, std::greater(), &KernelCandidate::log_likelihood);
    return {std::move(best_model_.value()), {std::move(candidates_), total_watch_.seconds(), std::move(season_note)}};
  }

 private:
  gp::Model fit_model(const std::string& spec, const gp::FitOptions& options) const {
    try {
      return gp::Model::fit(points_, targets_, options);
    } catch (const Error& error) {
      fail("with the kernel {}: {}", spec, error.what());
    }
  }

  const gp::Matrix& points_;
  const gp::Vector& targets_;
  Stopwatch total_watch_;
  std::optional<gp::Model> best_model_;
  std::vector<KernelCandidate> candidates_;
};

// The comma-separated terms of a sum: the default kernel, and a linear trend and a yearly season along `date_name`.
std::string format_yearly_terms(const std::string& date_name, bool has_other_inputs) {
  const std::string season = fmt::format("period: {}, fixed: [period]", gp::days_per_year);
  if (!has_other_inputs) return fmt::format("matern52, linear, {{periodic: {{{}}}}}", season);
  return fmt::format("{{{0}}}, {{linear: {{over: {1}}}}}, {{periodic: {{over: {1}, {2}}}}}",
                     gp::default_regression_kernel, to_text(Yaml::list({date_name}), YamlStyle::one_line), season);
}

// Whether the strongest cycle in `targets` is the year or one of its harmonics, which a yearly term covers already. In
// monthly data a harmonic's period is an alias of the year, and would fit the rows but drift in a forecast.
bool is_strongest_cycle_yearly(const gp::Matrix& points, const gp::Vector& targets) {
  constexpr double max_harmonic = 12;
  constexpr double tolerance_cycles_per_year = 0.15;
  gp::Scales scales = gp::Scales::make_identity({"date"});
  scales.find_periods(points, targets);
  const double cycles_per_year = gp::days_per_year / scales.inputs.groups.front().period;
  const double harmonic = std::clamp(std::round(cycles_per_year), 1.0, max_harmonic);
  return std::abs(cycles_per_year - harmonic) < tolerance_cycles_per_year;
}

bool has_yearly_term(const gp::Kernel& kernel) {
  constexpr double tolerance_days = 5;
  return std::ranges::any_of(kernel.leaves(), [](const gp::Kernel* leaf) {
    return leaf->is("periodic") && std::abs(leaf->shape.front() - gp::days_per_year) < tolerance_days;
  });
}

}  // namespace

KernelSearchResult search_kernels(const gp::Matrix& points, const gp::Vector& targets, const gp::FitOptions& options,
                                  std::span<const std::string> specs) {
  // An error in the last spec is reported before the first is fitted.
  for (const std::string& spec : specs)
    parse_kernel(read_kernel_spec(spec), gp::Scales::make_identity(options.names).inputs);
  KernelSearch search(points, targets);
  for (const std::string& spec : specs) search.try_kernel(spec, options);
  return std::move(search).take_result();
}

KernelSearchResult search_default_kernels(const gp::Matrix& points, const gp::Vector& targets,
                                          const gp::FitOptions& options, std::span<const NumberColumn> inputs) {
  KernelSearch search(points, targets);
  search.try_kernel(std::string(gp::default_regression_kernel), options);
  const auto date = std::ranges::find_if(inputs, &NumberColumn::dates);
  if (date == inputs.end()) return std::move(search).take_result();
  if (!options.learn || options.noise)
    return std::move(search).take_result("No season was tried, as --noise or --no-learning is given.");

  const gp::Vector days = points.row(date - inputs.begin());
  const std::string yearly_terms = format_yearly_terms(date->name, inputs.size() > 1);
  std::string note = "No yearly season was found.";
  bool is_seasonal = false;
  if (days.maxCoeff() - days.minCoeff() < gp::min_seasonal_span_days) {
    note = "No yearly season was tried, as the dates span less than 18 months.";
  } else if (gp::has_yearly_season(days, targets)) {
    is_seasonal = search.try_kernel(fmt::format("sum: [{}]", yearly_terms), options, min_yearly_gain);
  }

  const auto row_count = static_cast<double>(targets.size());
  if (inputs.size() == 1 && row_count >= min_cycle_rows && row_count <= max_cycle_rows &&
      !(is_seasonal && is_strongest_cycle_yearly(points, targets))) {
    gp::FitOptions cycle_options = options;
    cycle_options.restarts = 0;
    // A stronger cycle, such as the week's, joins the season instead of displacing it.
    search.try_kernel(fmt::format("sum: [{}, periodic]", is_seasonal ? yearly_terms : "matern52, linear"),
                      cycle_options, min_cycle_gain_per_row * (row_count + 50));
  }
  if (has_yearly_term(search.get_best_model().kernel())) note = "The fit has a yearly season.";
  return std::move(search).take_result(note);
}

}  // namespace gpdial::app
