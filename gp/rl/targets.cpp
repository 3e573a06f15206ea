#include "gp/rl/targets.hpp"

#include <algorithm>
#include <cmath>

namespace gpdial::rl {

void compute_regrets(const Episode& episode, const gp::Posterior& posterior, const LearnerOptions::Target& target,
                     std::span<double> regrets) {
  std::ranges::fill(regrets.first(episode.step_count()), 0);
  if (target.backup == LearnerOptions::Target::Backup::sarsa) return;
  QueryBuffer buffer;
  for (int step = 1; step < episode.step_count(); ++step) {
    const Decision decision = episode.get_decision(step);
    if (decision.action_count == 1) continue;
    ActionValues values(decision.action_count);
    posterior.basis().evaluate(posterior.mean(), decision.build_queries(buffer), gp::Scope::differences, values.data());
    regrets[step] = std::ranges::max(values) - values[episode.action_indices[step]];
  }
}

void compute_lambda_returns(std::span<const double> rewards, std::span<const double> q, std::span<const double> regrets,
                            const LearnerOptions::Target& target, double discount, double max_return,
                            std::span<double> targets) {
  double next_return = 0;
  for (std::size_t step = rewards.size(); step-- > 0;) {
    targets[step] = rewards[step] + discount * next_return;
    const double value = std::min(q[step] + std::min(regrets[step], target.max_regret), max_return);
    const double lambda = target.lambda * (regrets[step] > 0 ? std::exp(-regrets[step] / target.trace_regret) : 1);
    next_return = value + lambda * (targets[step] - std::min(q[step], max_return));
  }
}

}  // namespace gpdial::rl
