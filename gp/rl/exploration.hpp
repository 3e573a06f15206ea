#pragma once

#include "gp/posterior.hpp"
#include "gp/rl/episode.hpp"
#include "gp/rl/learner_options.hpp"

namespace gpdial::rl {

// The index of the action with the highest value of `q`, a function in `basis`. `margin`, in units of reward, is added
// to the value of the baseline action to offset maximisation bias.
int choose_greedy_action(const gp::Basis& basis, const gp::Function& q, const Decision& decision, double margin = 0);

// Chooses the action with the highest Q in a sample from the posterior. The independent method samples each action's
// marginal at each step. The joint method samples one function per episode, so shared uncertainty cancels.
class ThompsonSampler {
 public:
  // For one episode, during which `posterior` must not change.
  ThompsonSampler(const gp::Posterior& posterior, LearnerOptions::Exploration options, Random& random);

  int choose_action(const Decision& decision, Random& random) const;

 private:
  const gp::Posterior* posterior_;
  double scale_;
  std::optional<gp::Function> joint_sample_;
};

}  // namespace gpdial::rl
