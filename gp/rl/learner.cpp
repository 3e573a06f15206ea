#include "gp/rl/learner.hpp"

#include <numeric>

#include "gp/batch_posterior.hpp"
#include "gp/online_posterior.hpp"
#include "gp/rl/targets.hpp"

namespace gpdial::rl {
namespace {

class IncrementalSchedule final : public Schedule {
 public:
  explicit IncrementalSchedule(LearningProblem problem)
      : problem_(std::move(problem)), posterior_({problem_.kernel, problem_.layout.inputs}) {}

  bool learn(const Episode& episode) override {
    const LearnerOptions& options = problem_.options;
    const int step_count = episode.step_count();
    gp::Matrix points(problem_.layout.inputs.size(), step_count);
    episode.write_taken_points(points.data());
    const gp::Queries queries = gp::as_queries(points);
    std::vector<double> q(step_count);
    std::vector<double> regrets(step_count);
    std::vector<double> targets(step_count);
    posterior_.basis().evaluate(posterior_.mean(), queries, gp::Scope::absolute, q.data());
    compute_regrets(episode, posterior_, options.target, regrets);
    compute_lambda_returns(episode.rewards, q, regrets, options.target, options.discount, problem_.max_return, targets);
    posterior_.observe(queries, targets.data(), options.noise * options.noise, options.dictionary);
    return true;
  }

  const gp::Posterior* get_posterior() const override { return &posterior_; }
  std::shared_ptr<const gp::Posterior> fit_final_posterior() const override {
    return std::make_shared<gp::OnlinePosterior>(posterior_);
  }
  void resume(const gp::Posterior& final_posterior, Reader& /*in*/) override {
    posterior_ = dynamic_cast<const gp::OnlinePosterior&>(final_posterior);
  }

 private:
  LearningProblem problem_;
  gp::OnlinePosterior posterior_;
};

}  // namespace

int BehaviourPolicy::choose_action(const Decision& decision, Random& random) const {
  constexpr double baseline_probability = 0.8;  // Below 1, so that the first fits have data on other actions too.
  if (is_guided && random.sample_bernoulli(baseline_probability) && decision.baseline_index)
    return *decision.baseline_index;
  if (!sampler || decision.action_count == 1) return random.sample_index(decision.action_count);
  return sampler->choose_action(decision, random);
}

Learner::Learner(InputLayout layout, gp::Kernel kernel, const LearnerOptions& options, double max_return, Random random,
                 int threads)
    : exploration_(options.exploration) {
  LearningProblem problem{std::move(layout), std::move(kernel), options, max_return, random, threads};
  schedule_ = options.schedule.method == LearnerOptions::Schedule::Method::refit
                  ? make_refit_schedule(std::move(problem))
                  : std::make_unique<IncrementalSchedule>(std::move(problem));
}

BehaviourPolicy Learner::make_behaviour_policy(int episode_index, Random& random) const {
  BehaviourPolicy policy{.is_guided = episode_index < exploration_.guided_episodes};
  if (const gp::Posterior* posterior = schedule_->get_posterior())
    policy.sampler.emplace(*posterior, exploration_, random);
  return policy;
}

void save_posterior(Writer& out, const gp::Posterior& posterior) {
  out.put(posterior.basis().structure.columns);
  out.put(to_text(to_yaml(posterior.basis().structure.full_kernel)));
  posterior.save(out);
}

gp::Structure load_structure(Reader& in, const gp::Inputs& inputs) {
  in.require(in.get<int>() == inputs.size());
  return {gp::parse_kernel(parse_yaml(in.text(), "the stored kernel"), inputs), inputs};
}

std::shared_ptr<const gp::Posterior> fit_gptd(gp::Structure structure, std::span<const Episode> episodes, double noise,
                                              int dictionary_size, Random random, int threads) {
  std::vector<double> states;
  std::vector<double> returns;
  for (const Episode& episode : episodes) {
    states.append_range(episode.features);
    returns.resize(returns.size() + episode.step_count());
    std::partial_sum(episode.rewards.rbegin(), episode.rewards.rend(), returns.rbegin());
  }
  const auto points = gp::Matrix::Map(states.data(), structure.columns, std::ssize(returns));
  return gp::fit_batch(std::move(structure), points, gp::Vector::Map(returns.data(), points.cols()), noise * noise,
                       {.size = dictionary_size, .shared_size = dictionary_size}, random, threads);
}

}  // namespace gpdial::rl
