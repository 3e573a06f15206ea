#pragma once

#include "dialogue/manager.hpp"
#include "policies/encoder.hpp"
#include "simulator/environment.hpp"

namespace gpdial::training {

// A simulated dialogue, from one choice of a summary action to the next. It is reusable.
class Rollout {
 public:
  Rollout(const dialogue::Manager& manager, const simulator::EnvironmentModel& environment_model)
      : manager_(manager), environment_(environment_model) {}

  void start(const Random& dialogue) {
    environment_.reset(dialogue);
    random_ = dialogue.fork(simulator::policy_stream);
    reward_ = 0;
    state_.reset(manager_.domain());
    state_.context = environment_.context();
    manager_.process_user_turn(state_, environment_.nbest(), summary_);
  }

  // Returns the turn's reward.
  double step(dialogue::SummaryAction action) { return advance(manager_.apply_action(state_, summary_, action)); }
  // The same for acts that the action space did not build.
  double step(dialogue::SummaryAction action, const dialogue::Acts& acts) {
    manager_.task().record(state_, action, acts);
    return advance(acts);
  }

  // Runs a whole dialogue and returns its total reward.
  double play(const policies::Policy& policy, const Random& dialogue) {
    for (start(dialogue); !done();) step(policy.choose(view(), random_));
    return reward_;
  }

  bool done() const { return environment_.done(); }
  double reward() const { return reward_; }
  dialogue::StateView view() const { return {manager_.domain(), state_, summary_}; }
  const dialogue::Acts& system_acts() const { return state_.system_acts; }
  const simulator::Environment& environment() const { return environment_; }
  // The stream for the policy's own choices.
  Random& random() { return random_; }

 private:
  double advance(const dialogue::Acts& system) {
    const double reward = environment_.step(system);
    if (!done()) manager_.process_user_turn(state_, environment_.nbest(), summary_);
    reward_ += reward;
    return reward;
  }

  const dialogue::Manager& manager_;
  simulator::Environment environment_;
  dialogue::State state_;
  dialogue::SummaryState summary_;
  Random random_;
  double reward_ = 0;
};

// A run's independent streams, so that testing does not affect training. Dialogue i is seeded by a fork with i.
inline Random make_training_stream(std::uint64_t seed) { return Random(seed).fork(0); }
inline Random make_test_stream(std::uint64_t seed) { return Random(seed).fork(1); }
inline Random make_learner_stream(std::uint64_t seed) { return Random(seed).fork(2); }
inline Random make_value_function_stream(std::uint64_t seed) { return Random(seed).fork(3); }

// Runs one dialogue under `policy` and returns it as encoded by `encoder`.
inline rl::Episode record_episode(Rollout& rollout, const Random& dialogue, const policies::Policy& policy,
                                  const policies::Encoder& encoder) {
  rl::Episode episode;
  std::vector<float> features;
  for (rollout.start(dialogue); !rollout.done();) {
    const dialogue::StateView view = rollout.view();
    const rl::Decision decision = encoder.encode(view, features);
    const dialogue::SummaryAction action = policy.choose(view, rollout.random());
    // The benchmark's handcrafted policy ignores the masks. An illegal action gets index 0, which GPTD never reads.
    const auto& actions = view.summary.legal_actions;
    const auto index = (std::ranges::find(actions, action) - actions.begin()) % std::ssize(actions);
    episode.add_step(decision, static_cast<int>(index), rollout.step(action));
  }
  return episode;
}

}  // namespace gpdial::training
