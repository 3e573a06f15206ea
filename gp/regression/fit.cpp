// Model::fit: normalisation, hyperparameter search, and the choice of exact or sparse inference.
#include <numeric>

#include "gp/hyperparameters.hpp"
#include "gp/regression/exact.hpp"
#include "gp/regression/model.hpp"
#include "gp/regression/sparse.hpp"
#include "gp/tuning.hpp"

namespace gpdial::gp {
namespace {

constexpr double initial_noise_fraction = 0.1;  // Of the targets' variance.
constexpr double min_noise_fraction = 1e-14;
// Noise-free data drive the search towards a singular matrix. This jitter keeps the objective smooth there.
constexpr double min_learned_jitter = 2e-13;
// A search is O(n³), so on large data the restarts run on a subsample of this size, and only the best is refined.
constexpr int pilot_point_count = 600;
constexpr int sparse_tuned_points = 1500;
// With more inputs than this, the points of a uniform sample are hardly further apart than all are.
constexpr int max_patch_inputs = 3;

struct Data {
  Matrix points;
  Vector targets;

  Data rows(const std::vector<int>& indices) const {
    return {select_columns(points, indices), select_entries(targets, indices)};
  }
  Data sample(int count, Random random) const { return rows(random.sample(points.cols(), count)); }

  // A sample whose first `patch_point_count` points lie in patches of neighbours, which keep the finest detail. The
  // rest is uniform.
  Data patches(int count, int patch_point_count, Random random) const {
    constexpr int patch = 75;
    const auto size = static_cast<int>(targets.size());
    if (size <= count) return *this;
    const Eigen::ArrayXd spans = (points.rowwise().maxCoeff() - points.rowwise().minCoeff()).cwiseMax(scale_limits.low);
    std::vector<int> order(size);
    std::ranges::iota(order, 0);
    for (int taken = 0; taken < count; ++taken) {
      std::swap(order[taken], order[std::min(size - 1, static_cast<int>(random.uniform(taken, size)))]);
      if (taken >= patch_point_count) continue;
      const Vector distances =
          ((points.colwise() - points.col(order[taken])).array().colwise() / spans).square().colwise().sum();
      const int end = std::min(patch_point_count, taken + patch);
      std::partial_sort(order.begin() + taken, order.begin() + end, order.end(),
                        [&](int a, int b) { return std::pair(distances[a], a) < std::pair(distances[b], b); });
      taken = end - 1;
    }
    order.resize(count);
    return rows(order);
  }

  double spread() const { return std::sqrt((targets.array() - targets.mean()).square().mean()); }
};

std::vector<std::string> get_input_names(const FitOptions& options, Eigen::Index inputs) {
  std::vector<std::string> names = options.names;
  for (int input = 0; options.names.empty() && input < inputs; ++input) names.push_back(fmt::format("x{}", input));
  if (std::ssize(names) != inputs) fail("there are {} names for {} inputs", names.size(), inputs);
  if (inputs == 0) fail("the points have no inputs");
  return names;
}

Tuning tune_and_count(const Kernel& start, const Data& data, const TuningOptions& search, FitSummary& summary) {
  Tuning tuning = tune(start, data.points, data.targets, search);
  summary = {summary.evaluations + tuning.evaluations, summary.failed_starts + tuning.failed_starts, tuning.converged,
             static_cast<int>(data.targets.size())};
  return tuning;
}

// The options for one further search that starts at the noise variance `noise`.
TuningOptions make_continuation_options(TuningOptions search, double noise) {
  search.noise_variance =
      search.noise_bounds ? std::clamp(noise, search.noise_bounds->low, search.noise_bounds->high) : noise;
  search.restarts = 0;
  return search;
}

// Clamps each parameter of `kernel` to within `factor` of its value in `anchor`, a tree of the same shape.
void clamp_parameters(Kernel& kernel, Kernel anchor, double factor) {
  const std::vector<Hyperparameter> anchors = hyperparameters(anchor);
  for (std::size_t index = 0; const Hyperparameter& parameter : hyperparameters(kernel)) {
    const double centre = anchors[index++].value();
    parameter.set(std::clamp(parameter.value(), centre / factor, centre * factor));
  }
}

Tuning tune_with_pilot(const Kernel& kernel, const Data& data, TuningOptions search, FitSummary& summary) {
  if (data.targets.size() < 2 * pilot_point_count) return tune_and_count(kernel, data, search, summary);
  const Random random(search.seed);
  Tuning pilot = tune_and_count(kernel, data.sample(pilot_point_count, random.fork(1)), search, summary);
  std::vector<Tuning> candidates{{kernel, search.noise_variance}};
  if (data.points.rows() <= max_patch_inputs) {
    search.restarts = std::min(search.restarts, 1);
    const Data patches = data.patches(pilot_point_count, pilot_point_count, random.fork(4));
    candidates.push_back(tune_and_count(kernel, patches, search, summary));
  }
  {
    Likelihood likelihood(data.points, data.targets, search.max_jitter, search.min_jitter);
    const auto score = [&](const Tuning& tuning) {
      const std::optional<Evidence> evidence = likelihood.value(tuning.kernel, tuning.noise_variance);
      return evidence ? std::optional(evidence->log_likelihood) : std::nullopt;
    };
    std::optional<double> best = score(pilot);
    // A uniform sample can leave a parameter at the end of its range, where the gradient vanishes.
    clamp_parameters(pilot.kernel, kernel, 100);
    for (const Tuning& candidate : candidates) {
      if (const std::optional<double> value = score(candidate); value > best)
        std::tie(best, pilot) = std::tie(value, candidate);
    }
  }
  search = make_continuation_options(search, std::max(pilot.noise_variance, search.noise_variance / 100));
  search.tolerance = 1e-5;
  search.near = true;
  return tune_and_count(pilot.kernel, data, search, summary);
}

// Fixes each period that is free, and tells whether there was one.
bool fix_periods(Kernel& kernel) {
  bool changed = kernel.is("periodic") && !std::ranges::contains(kernel.fixed, "period");
  if (changed) kernel.fixed.emplace_back("period");
  for (Kernel& child : kernel.children) changed |= fix_periods(child);
  return changed;
}

void copy_fixed(const Kernel& from, Kernel& to) {
  to.fixed = from.fixed;
  for (std::size_t i = 0; i < from.children.size(); ++i) copy_fixed(from.children[i], to.children[i]);
}

Tuning learn(const Kernel& kernel, const Data& data, const TuningOptions& search, bool learns_noise,
             FitSummary& summary) {
  Tuning best = tune_with_pilot(kernel, data, search, summary);
  const auto continue_search = [&](const Kernel& start, const TuningOptions& options) {
    Tuning tuning = tune_and_count(start, data, options, summary);
    if (tuning.log_likelihood > best.log_likelihood) best = std::move(tuning);
    summary.converged = best.converged;
  };
  // The maximum in a period is narrow, so fit the other parameters with the periods fixed first.
  if (Kernel fixed_periods = kernel; fix_periods(fixed_periods)) {
    Tuning initial = tune_with_pilot(fixed_periods, data, search, summary);
    copy_fixed(kernel, initial.kernel);
    continue_search(initial.kernel, make_continuation_options(search, initial.noise_variance));
  }
  // If jitter dominates the noise, the noise has no gradient: restart with the jitter added to the noise.
  if (learns_noise && best.jitter > best.noise_variance) {
    continue_search(best.kernel, make_continuation_options(search, best.noise_variance + best.jitter));
  }
  if (learns_noise) best.noise_variance += best.jitter;
  return best;
}

// Jitter grows with the kernel's variance, so a search can make it stand in for noise that was ruled out.
void check_interpolates(const Regression& fit, const Data& data) {
  if (fit.jitter() <= fit.noise_variance()) return;
  const double max_error = (fit.mean(data.points) - data.targets).cwiseAbs().maxCoeff();
  const double scale = data.spread() > 0 ? data.spread() : std::abs(data.targets[0]);
  if (max_error > 1e-3 * scale + 5 * std::sqrt(fit.noise_variance())) {
    fail(
        "these data cannot be interpolated: the fit misses a target by {:.3g}. Allow more noise, or use a rougher "
        "kernel",
        max_error);
  }
}

// Throws if the error of `sparse` on `patches` is far above the leave-one-out error of an exact fit to them.
void check_keeps_detail(const Regression& sparse, const Kernel& kernel, const Data& patches) {
  const ExactRegression exact(kernel, sparse.noise_variance(), patches.points, patches.targets);
  const double possible = exact.leave_one_out(patches.points, patches.targets).error(patches.targets);
  const double error = sparse.predict(patches.points).error(patches.targets);
  if (error > 3 * possible && error > 0.01 * patches.spread()) {
    fail(
        "the data have finer detail than a sparse fit keeps: its error is {:.3g}, where {:.3g} is possible. Choose the "
        "exact method or more inducing points, or the sparse method to accept the loss",
        error, possible);
  }
}

}  // namespace

FitOptions FitOptions::read(const Yaml& node, std::vector<std::string> input_names) {
  FitOptions options{.names = std::move(input_names)};
  Settings::read(node, [&](Settings& settings) {
    if (const Yaml* spec = settings.take("kernel"))
      options.kernel = spec->kind == Yaml::Kind::scalar ? parse_yaml(spec->text, "the kernel") : *spec;
    if (const Yaml* given = settings.take("noise")) options.noise = given->as_number(0, max_noise);
    settings.integer("restarts", options.restarts, 0, max_restarts);
    settings.flag("learn", options.learn);
    settings.flag("normalise", options.normalise);
    settings.choice("method", options.method, method_names());
    settings.integer("inducing", options.inducing_points, 1, max_inducing_points);
    settings.seed("seed", options.seed);
  });
  return options;
}

Model Model::fit(const MatrixView& points, const VectorView& targets, const FitOptions& options) {
  check_observations(points, targets);
  if (options.noise && !(*options.noise >= 0)) fail("the noise is {}: it must be 0 or more", *options.noise);
  if (options.restarts < 0 || options.restarts > FitOptions::max_restarts)
    fail("restarts must be from 0 to {}", FitOptions::max_restarts);
  const bool sparse = options.is_sparse(targets.size());
  if (!sparse) check_exact_size(targets.size());
  const std::vector<std::string> names = get_input_names(options, points.rows());
  Scales scales = options.normalise ? Scales::from_data(names, points, targets) : Scales::make_identity(names);
  const Data data{points.colwise() - scales.centres, targets.array() - scales.offset};
  const Random random(options.seed);

  const Yaml spec = options.kernel ? *options.kernel : parse_yaml(default_regression_kernel, "the default kernel");
  Kernel kernel = parse_kernel(spec, scales.inputs);
  if (std::ranges::any_of(kernel.leaves(), [](const Kernel* leaf) { return leaf->type->measure == Measure::phase; })) {
    const Data subset = data.sample(FitOptions::exact_limit, random.fork(0));
    scales.find_periods(subset.points, subset.targets);
    kernel = parse_kernel(spec, scales.inputs);
  }

  double noise = options.noise ? *options.noise * *options.noise : initial_noise_fraction * scales.inputs.variance;
  FitSummary summary;
  const bool uses_patches = points.rows() <= max_patch_inputs;
  // One point is too few to learn a variance.
  if (options.learn && targets.size() > 1) {
    TuningOptions search{.noise_variance = noise, .restarts = options.restarts, .seed = options.seed};
    search.noise_bounds =
        options.noise ? Range{noise, noise} : Range{min_noise_fraction * scales.inputs.variance, noise * search.reach};
    search.min_jitter = options.noise ? 0 : min_learned_jitter;
    const Data tuned = !sparse        ? data
                       : uses_patches ? data.patches(sparse_tuned_points, sparse_tuned_points / 2, random.fork(2))
                                      : data.sample(sparse_tuned_points, random.fork(2));
    Tuning tuning = learn(kernel, tuned, search, !options.noise, summary);
    kernel = std::move(tuning.kernel);
    noise = tuning.noise_variance;
  }

  std::unique_ptr<Regression> inner;
  if (sparse) {
    inner = std::make_unique<SparseRegression>(kernel, noise, data.points, data.targets, options.inducing_points,
                                               random.fork(3));
  } else {
    inner = std::make_unique<ExactRegression>(kernel, noise, data.points, data.targets);
  }
  if (options.noise) check_interpolates(*inner, data);
  if (sparse && uses_patches && options.method == FitOptions::Method::automatic)
    check_keeps_detail(*inner, kernel, data.patches(pilot_point_count, pilot_point_count, random.fork(5)));
  return {std::move(scales), std::move(kernel), std::move(inner), summary};
}

}  // namespace gpdial::gp
