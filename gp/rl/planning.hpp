// Dyna: simulated transitions of actions that were legal but not taken, as additional data for Q.
#pragma once

#include <memory>

#include "gp/batch_posterior.hpp"
#include "gp/rl/episode.hpp"
#include "gp/rl/learner_options.hpp"

namespace gpdial::rl {

// One entry or column per transition.
struct Transitions {
  static Transitions from_episodes(const InputLayout& layout, Episodes episodes);

  gp::Vector rewards;
  gp::Vector ends;  // 1 or 0, or the probability of termination.
  gp::Matrix next;  // The next state's features, given no termination.
};

// A GP model of the outcome of an action: the reward, whether the episode ends, and the next state's features.
// The outputs share one kernel and so one factorisation. They are the reward, the probability p of termination, and
// (1 − p) times the change in each feature, which is also defined at a terminal step.
class TransitionModel {
 public:
  // Fits the latest episodes, up to `options.max_steps`.
  TransitionModel(const InputLayout& layout, const LearnerOptions::Model& options, Episodes episodes, Random random);

  Transitions predict(const gp::MatrixView& points) const;
  // From 0 to 1. It is 0.5 where the posterior variance is a tenth of the noise variance.
  double compute_certainty(const gp::Queries& point) const;

 private:
  int state_width_;
  double noise_variance_;
  std::shared_ptr<gp::BatchPosterior> posterior_;
  std::vector<std::pair<gp::Weights, double>> outputs_;  // With the prior mean of each.
};

struct SimulatedTransitions {
  gp::Matrix points;
  gp::Vector weights;      // Relative to a real step.
  std::vector<int> steps;  // The index of the real step with the same state.
  gp::Vector advantages;   // The model's score minus its score of the action taken at that step.
};

// The model scores an action as r + γ (1 − p) V(next), where V is fitted to `values`, one for each step. Only the
// difference from the real action's score is used, so that an error which both share cancels.
SimulatedTransitions simulate_transitions(const InputLayout& layout, const LearnerOptions& options, Episodes episodes,
                                          const gp::Vector& values, Random random);

}  // namespace gpdial::rl
