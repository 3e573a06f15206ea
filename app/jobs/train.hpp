// The whole job of `train`, for the command and for Python.
#pragma once

#include "app/jobs/json.hpp"
#include "support/output_guard.hpp"
#include "training/comparison.hpp"
#include "training/curve.hpp"
#include "training/trainer.hpp"

namespace gpdial::app {

struct TrainRequest {
  std::string config;  // May be empty with `resume`, whose own config and domain are then used.
  std::string out;     // If empty, nothing is saved.
  std::string resume;
  std::string log;
  std::string catalogue;  // A catalogue update, which replaces the domain's rows.
  std::string report;
  std::string curve;
  std::optional<int> dialogues;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> settings;
  int threads = 1;
  std::vector<std::string> further_logs;  // Read together with `log`, such as the files that its rotation made.
  // Where `out` is `resume`: if the new policy tests significantly worse, save it beside that file instead.
  bool keep_better_policy = false;
};

class TrainingRun {
 public:
  // `recent_reward` is the running mean of the return. Returning false stops training.
  using Progress = std::function<bool(int done, int total, double recent_reward)>;

  // Validates `request` and reads its inputs.
  explicit TrainingRun(TrainRequest request);

  // Trains and saves the policy. Returns false if `progress` stopped it.
  bool train(const Progress& progress);
  // Evaluates the learned and the handcrafted policy on each domain, and writes the curve and the report.
  void test();

  const training::Trainer& trainer() const { return trainer_; }
  const std::shared_ptr<const policies::GpPolicy>& policy() const { return policy_; }
  // The bytes of the policy file.
  const std::string& file() const { return file_; }
  // The results so far, as --json prints them.
  const JsonValue& result() const { return result_; }
  // For each domain, the scores of the learned and the handcrafted policy.
  const std::vector<std::pair<training::Score, training::Score>>& scores() const { return scores_; }

 private:
  // `guard` is active while the delegated constructor reads the inputs.
  TrainingRun(TrainRequest& request, const OutputGuard& guard);
  TrainingRun(TrainRequest& request, const std::optional<policies::PolicyFile>& resumed_file);
  training::Config configure(const std::optional<policies::PolicyFile>& resumed_file);
  training::Score evaluate_policy(const simulator::EnvironmentModel& environment_model,
                                  const policies::Policy& policy) const;
  training::ManagedPolicy get_resumed_policy() const;
  // Records the comparison with the resumed policy in the result. False if the new policy is significantly worse.
  bool compare_with_resumed();

  TrainRequest request_;
  JsonValue result_;
  std::vector<rl::Episode> logged_;
  std::vector<dialogue::DialogueId> logged_ids_;  // One for each of `logged_`.
  training::Trainer trainer_;
  std::vector<simulator::EnvironmentModel> test_environments_;  // By domain.
  std::shared_ptr<const policies::GpPolicy> policy_;
  std::shared_ptr<const policies::GpPolicy> resumed_policy_;  // Null without `resume`.
  dialogue::ManagerOptions resumed_options_;
  std::string file_;
  training::Curve curve_;
  std::vector<std::pair<training::Score, training::Score>> scores_;
};

}  // namespace gpdial::app
