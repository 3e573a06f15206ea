#include <algorithm>
#include <optional>

#include "gp/rl/learner.hpp"
#include "gp/rl/planning.hpp"
#include "gp/rl/targets.hpp"
#include "gp/tuning.hpp"
#include "support/parallel.hpp"

namespace gpdial::rl {
namespace {

// Refits to a replay memory. Until the dictionaries are chosen again, a refit computes features only for new steps.
class RefitSchedule final : public Schedule {
 public:
  explicit RefitSchedule(LearningProblem problem) : problem_(std::move(problem)) {}

  bool learn(const Episode& episode) override {
    store(episode);
    if (count_missing_episodes() > 0 || count_missing_steps() > 0) return false;
    refit(false);
    return true;
  }

  int estimate_episodes_until_update() const override {
    const double by_steps = count_missing_steps() * stored_count() / std::max(1, step_count());
    return std::max({1, count_missing_episodes(), static_cast<int>(by_steps)});
  }

  // Restores the refit frequency of early learning. 1/16 of the inherited steps still count, to bound the refit cost.
  void begin_transfer() override {
    if (step_count() == 0) return;
    inherited_steps_ = step_count() - step_count() / 16;
    design_.reset();
    refit(false);
  }

  Episodes episodes() const override { return episodes_; }

  const gp::Posterior* get_posterior() const override { return posterior_.get(); }

  std::shared_ptr<const gp::Posterior> fit_final_posterior() const override {
    RefitSchedule copy = *this;
    copy.refit(true);
    return copy.posterior_;
  }

  void save(Writer& out) const override {
    out.put<std::uint64_t>(episodes_.size());
    for (const auto& episode : episodes_) episode->save(out);
    out.list(batch_ends_);
    out.list(regrets_);
    out.put(refit_count_);
    out.put(inherited_steps_);
    if (posterior_) save_posterior(out, *posterior_);
  }

  void resume(const gp::Posterior& /*final_posterior*/, Reader& in) override {
    for (std::size_t remaining = in.count(); remaining > 0; --remaining) store(Episode::load(in, problem_.layout));
    const std::vector<int> ends = in.list<int>();
    regrets_ = in.list<double>();
    refit_count_ = in.get(0, 1 << 30);
    inherited_steps_ = in.get(0, step_count());
    if (ends.empty()) return;
    posterior_ = std::make_shared<gp::BatchPosterior>(load_structure(in, problem_.layout.inputs), in);
    // Appending the same batches reproduces the floating-point sums exactly.
    design_.emplace(posterior_->shared_basis(), problem_.threads);
    for (const int end : ends) {
      in.require(end >= fitted_count() && end <= stored_count());
      append_batch(end);
    }
    in.require(std::ssize(regrets_) == design_->size());
  }

 private:
  int stored_count() const { return static_cast<int>(episodes_.size()); }
  int fitted_count() const { return batch_ends_.empty() ? 0 : batch_ends_.back(); }
  int step_count() const { return starts_.back(); }

  // Until the next refit.
  int count_missing_episodes() const {
    return problem_.options.schedule.min_episodes - (stored_count() - fitted_count());
  }
  double count_missing_steps() const {
    return problem_.options.schedule.growth * (starts_[fitted_count()] - inherited_steps_) -
           (step_count() - starts_[fitted_count()]);
  }

  void store(Episode episode) {
    starts_.push_back(step_count() + episode.step_count());
    episodes_.push_back(std::make_shared<Episode>(std::move(episode)));
  }

  void append_batch(int end) {
    design_->append(collect_taken_points(problem_.layout, episodes().subspan(fitted_count(), end - fitted_count())));
    batch_ends_.push_back(end);
  }

  // Evicts down to 2/3 of the capacity, so that the next refit need not choose the dictionaries again.
  void evict_oldest() {
    const int kept_steps = problem_.options.schedule.memory * 2 / 3;
    const auto first_kept = std::ranges::lower_bound(starts_, step_count() - kept_steps);
    const int dropped_steps = *first_kept;
    episodes_.erase(episodes_.begin(), episodes_.begin() + (first_kept - starts_.begin()));
    starts_.erase(starts_.begin(), first_kept);
    for (int& start : starts_) start -= dropped_steps;
    inherited_steps_ = std::max(0, inherited_steps_ - dropped_steps);
  }

  // Regrets cost far more than the rest of a refit and change slowly, so those of old steps are recomputed only when
  // the dictionaries are chosen again.
  void update_regrets(int first_episode) {
    regrets_.resize(step_count());
    if (!posterior_) return;
    constexpr int episodes_per_task = 32;
    parallel_for_chunks(stored_count() - first_episode, episodes_per_task, problem_.threads, [&](int first, int end) {
      for (int i = first_episode + first; i < first_episode + end; ++i)
        compute_regrets(*episodes_[i], *posterior_, problem_.options.target, std::span(regrets_).subspan(starts_[i]));
    });
  }

  gp::Vector evaluate(const gp::Matrix& points) const {
    constexpr int points_per_task = 1024;
    gp::Vector q = gp::Vector::Zero(points.cols());
    if (!posterior_) return q;
    parallel_for_chunks(step_count(), points_per_task, problem_.threads, [&](int first, int end) {
      posterior_->basis().evaluate(posterior_->mean(), gp::as_queries(points).slice(first, end - first),
                                   gp::Scope::absolute, &q[first]);
    });
    return q;
  }

  // The first fit has no Q to bootstrap from, and uses Monte Carlo returns.
  gp::Vector compute_targets(const gp::Vector& q) const {
    const LearnerOptions::Target target = posterior_ ? problem_.options.target : LearnerOptions::Target{.lambda = 1};
    gp::Vector returns(step_count());
    for (int i = 0; i < stored_count(); ++i) {
      const int start = starts_[i];
      compute_lambda_returns(episodes_[i]->rewards, {q.data() + start, q.data() + q.size()},
                             std::span(regrets_).subspan(start), target, problem_.options.discount, problem_.max_return,
                             {returns.data() + start, returns.data() + returns.size()});
    }
    return returns;
  }

  gp::Vector predict(const gp::BatchPosterior& posterior) const {
    return design_->predict(posterior.weights()).array() + posterior.mean().offset;
  }

  // Maximises the evidence of a sample of the targets. Each search starts from the initial kernel parameters.
  gp::Structure tune_structure(const gp::Matrix& points, const gp::Vector& q, Random random) const {
    const int sample_size = problem_.options.tune;
    if (sample_size == 0 || step_count() < sample_size) return {problem_.kernel, problem_.layout.inputs};
    const std::vector<int> sample = random.sample(step_count(), sample_size);
    gp::Vector values = compute_targets(q)(sample);
    values.array() -= values.mean();
    const gp::Matrix sample_points = points(Eigen::indexing::all, sample);
    const gp::TuningOptions options{
        .noise_variance = problem_.options.noise * problem_.options.noise, .reach = 10, .tolerance = 1e-4};
    return {gp::tune(problem_.kernel, sample_points, values, options).kernel, problem_.layout.inputs};
  }

  // Updates the design matrix and the regrets. Returns Q of every stored step under the previous posterior.
  gp::Vector update_design(bool is_final) {
    const bool is_full = step_count() > problem_.options.schedule.memory;
    if (design_ && (is_final || (!is_full && step_count() - inherited_steps_ <
                                                 2 * (starts_[batch_ends_.front()] - inherited_steps_)))) {
      update_regrets(is_final ? 0 : fitted_count());
      append_batch(stored_count());
      return predict(*posterior_);
    }
    if (is_full) evict_oldest();
    design_.reset();
    update_regrets(0);
    const gp::Matrix points = collect_taken_points(problem_.layout, episodes_);
    gp::Vector q = evaluate(points);
    const Random random = problem_.random.fork(refit_count_);
    design_.emplace(std::make_shared<gp::Basis>(tune_structure(points, q, random.fork(0)), points,
                                                problem_.options.dictionary, random),
                    problem_.threads);
    design_->append(points);
    batch_ends_ = {stored_count()};
    return q;
  }

  void refit(bool is_final) {
    const LearnerOptions& options = problem_.options;
    ++refit_count_;
    gp::Vector q = update_design(is_final);
    SimulatedTransitions simulated;
    if (options.model.imagined > 0 && posterior_)
      simulated = simulate_transitions(problem_.layout, options, episodes_, compute_targets(q),
                                       problem_.random.fork(refit_count_).fork(1));
    const gp::Vector scales = simulated.weights.cwiseSqrt();
    gp::Design planned(design_->basis(), problem_.threads);
    planned.append(simulated.points, scales.data());
    gp::Gram gram = planned.gram();
    gp::add_to(gram, design_->gram());

    auto next = std::make_shared<gp::BatchPosterior>(design_->basis(), gram, options.noise * options.noise);
    for (int sweep = 0; sweep < options.schedule.sweeps; ++sweep) {
      if (sweep > 0) q = predict(*next);
      const gp::Vector values = compute_targets(q);
      const double offset = step_count() == 0 ? 0 : values.mean();
      gp::Weights correlations = design_->correlate((values.array() - offset).matrix());
      gp::add_to(correlations,
                 planned.correlate(
                     (scales.array() * (q(simulated.steps).array() + simulated.advantages.array() - offset)).matrix()));
      next->solve(std::move(correlations), offset);
    }
    posterior_ = std::move(next);
  }

  LearningProblem problem_;
  std::vector<std::shared_ptr<const Episode>> episodes_;
  std::vector<int> starts_{0};   // The index of each episode's first step, then the total.
  std::vector<int> batch_ends_;  // The number of episodes in the design matrix after each append.
  std::vector<double> regrets_;  // For each step in the design matrix.
  int refit_count_ = 0;
  int inherited_steps_ = 0;  // Steps from before `begin_transfer` that do not count towards `growth`.
  std::optional<gp::Design> design_;
  std::shared_ptr<const gp::BatchPosterior> posterior_;
};

}  // namespace

std::unique_ptr<Schedule> make_refit_schedule(LearningProblem problem) {
  return std::make_unique<RefitSchedule>(std::move(problem));
}

}  // namespace gpdial::rl
