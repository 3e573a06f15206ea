#pragma once

#include <functional>
#include <vector>

#include "gp/rl/learner.hpp"
#include "training/config.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {

// The training loop: runs GP-SARSA against the config's simulated users.
class Trainer {
 public:
  // Called after each dialogue with the number done in this call. Returning false stops training there.
  using Progress = std::function<bool(int done, const rl::Episode& finished)>;

  // `environment_model` is the config's training environment; runs with different seeds may share it. The result of
  // training does not depend on `threads`.
  Trainer(Config config, std::shared_ptr<const simulator::EnvironmentModel> environment_model, int threads = 1);
  explicit Trainer(const Config& config, int threads = 1);

  // `file` was read with Purpose::resume. Throws if its learner is incompatible with the config's.
  void resume(const policies::PolicyFile& file);
  // Makes the current posterior the prior for the next dialogues, which come from a different distribution.
  void begin_transfer() { transfer_pending_ = true; }
  // A logged dialogue, encoded with this config's encoder. The policy file records `id`.
  void learn(const rl::Episode& episode, dialogue::DialogueId id);
  // With several domains, the dialogues use them round-robin.
  void train(int dialogues, const Progress& progress = nullptr);

  const Config& config() const { return config_; }
  const dialogue::Manager& manager() const { return manager_; }
  const policies::Encoder& encoder() const { return *encoder_; }
  const rl::Learner& learner() const { return learner_; }
  int dialogues() const { return learner_.episode_count(); }
  // The policy given all dialogues so far. It does not affect further training.
  std::shared_ptr<const policies::GpPolicy> policy() const;
  // The bytes of a policy file, with its outlook fitted. `policy` is the latest result of policy().
  std::string encode(const std::shared_ptr<const policies::GpPolicy>& policy) const;

 private:
  // What a worker reuses from one dialogue to the next.
  struct Workspace {
    std::vector<Rollout> rollouts;  // One for each domain.
    std::vector<float> features;
  };

  void run_episode(int dialogue, Workspace& workspace, rl::Episode& episode) const;

  Config config_;
  int threads_;
  dialogue::Manager manager_;
  std::shared_ptr<const simulator::EnvironmentModel> environment_model_;
  std::vector<std::pair<dialogue::Manager, simulator::EnvironmentModel>> other_domains_;
  std::shared_ptr<const policies::Encoder> encoder_;
  rl::Learner learner_;
  std::vector<dialogue::DialogueId> learned_ids_;
  bool transfer_pending_ = false;
};

// Throws unless training under this config can resume from the file.
void check_resumable(const policies::PolicyFile& file, const Config& config);

}  // namespace gpdial::training
