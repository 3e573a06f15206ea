// A paired test of two policies: each dialogue is played by both, with the same simulated user.
#pragma once

#include <algorithm>

#include "training/evaluation.hpp"

namespace gpdial::training {

struct ManagedPolicy {
  dialogue::Manager manager;
  const policies::Policy& policy;
};

struct Comparison {
  RunningStatistics baseline_reward;
  RunningStatistics reward_change;  // Per dialogue, the candidate's reward minus the baseline's.

  Comparison& operator+=(const Comparison& other) {
    baseline_reward += other.baseline_reward;
    reward_change += other.reward_change;
    return *this;
  }
  // Whether the whole 95% interval of the mean change is below 0.
  bool is_significantly_worse() const { return reward_change.interval().high < 0; }
};

// Plays dialogues 0 to dialogue_count - 1 of `stream`, as evaluate does. The result does not depend on `threads`.
inline Comparison compare_policies(const ManagedPolicy& baseline, const ManagedPolicy& candidate,
                                   const simulator::EnvironmentModel& environment_model, int dialogue_count,
                                   const Random& stream, int threads) {
  return sum_chunks(dialogue_count, std::max(100, dialogue_count / 1000), threads, [&](int first, int end) {
    Rollout baseline_rollout(baseline.manager, environment_model);
    Rollout candidate_rollout(candidate.manager, environment_model);
    Comparison chunk;
    for (int index = first; index < end; ++index) {
      const double baseline_reward = baseline_rollout.play(baseline.policy, stream.fork(index));
      chunk.baseline_reward.add(baseline_reward);
      chunk.reward_change.add(candidate_rollout.play(candidate.policy, stream.fork(index)) - baseline_reward);
    }
    return chunk;
  });
}

}  // namespace gpdial::training
