// The simulator for an external learner: it observes features and an action mask, and sends action indices or acts.
#pragma once

#include "training/config.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {

class GymEnvironment {
 public:
  // Every feature lies between −1 and this.
  static constexpr float max_feature = 3;

  // `groups` names the feature groups. By default they are `belief` under the benchmark's rules, and otherwise
  // `dialogue`, `action.slot` and any context.
  GymEnvironment(const Config& config, bool test_users, std::vector<std::string> groups);
  GymEnvironment(const GymEnvironment&) = delete;
  GymEnvironment& operator=(const GymEnvironment&) = delete;

  // With test users, the user is that of the same dialogue of `eval --seed`.
  void start(std::uint64_t seed, int dialogue);
  // Each returns the reward. A masked action is replaced by reqmore().
  double step(int action);
  double step(std::string_view act);

  // The state's groups, then those of each search slot. Both spans keep their address and size.
  std::span<const float> features() const { return features_; }
  std::span<const std::int8_t> mask() const { return mask_; }
  std::vector<std::string> action_names() const;
  // What the handcrafted policy would choose, or the first legal action if that one is masked.
  int get_baseline_action() const;
  // The user's attributes that the config declares.
  dialogue::ContextText context() const {
    return manager_.options().context.describe(rollout_.environment().context());
  }
  const Rollout& rollout() const { return rollout_; }
  const catalogue::Domain& domain() const { return manager_.domain(); }

 private:
  void update_observation();

  dialogue::Manager manager_;
  bool test_users_;
  simulator::EnvironmentModel environment_model_;
  policies::Encoder encoder_;
  Rollout rollout_;

  std::vector<float> features_;
  std::vector<std::int8_t> mask_;
};

}  // namespace gpdial::training
