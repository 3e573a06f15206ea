// The regression targets of Q. For finished episodes, GP-SARSA's model r = H Q + noise with covariance σ² H Hᵀ is GP
// regression on the discounted returns with independent noise, because H is invertible. λ-returns generalise those.
#pragma once

#include <span>

#include "gp/posterior.hpp"
#include "gp/rl/episode.hpp"
#include "gp/rl/learner_options.hpp"

namespace gpdial::rl {

// Sets regrets[t] = max Q(s_t, ·) − Q(s_t, a_t) under the posterior mean. It is 0 under the SARSA backup, and at the
// first step, whose regret no target uses.
void compute_regrets(const Episode& episode, const gp::Posterior& posterior, const LearnerOptions::Target& target,
                     std::span<double> regrets);

// Sets targets[t] = y = r + γ (V′ + λ′ (y′ − min(Q′, max_return))), where primes denote step t + 1 and `q` holds Q of
// the actions taken. With λ = 1 and no regrets, y is the discounted return.
//
// V′ = min(Q′ + min(regret′, max_regret), max_return). The cap limits maximisation bias: if that exceeded the cost of a
// step, prolonging the episode would appear profitable and Q would diverge.
//
// λ′ = λ exp(−regret′ / trace_regret), a smooth form of Watkins's trace cut: the return after a near-greedy action
// corrects the bias of Q′, and the return after a poor action says little about the greedy policy.
void compute_lambda_returns(std::span<const double> rewards, std::span<const double> q, std::span<const double> regrets,
                            const LearnerOptions::Target& target, double discount, double max_return,
                            std::span<double> targets);

}  // namespace gpdial::rl
