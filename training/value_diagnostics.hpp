// Fits a policy's value function in simulation, and checks it against the actual returns.
#pragma once

#include <array>

#include "training/config.hpp"

namespace gpdial::training {

// Alternates between the config's test users, which model deployment, and its more varied training users in
// `environment_model`. Returns null if `outlook.dialogues` is 0.
std::shared_ptr<const policies::ValueFunction> fit_value_function(const Config& config, const policies::Policy& policy,
                                                                  const simulator::EnvironmentModel& environment_model,
                                                                  int threads);

struct ValueDiagnostics {
  static constexpr int warning_turn = 4;

  struct QuintileBin {
    double predicted;
    double actual;
  };
  std::array<QuintileBin, 5> quintiles;  // Of all turns, in the order of predicted V.
  // For each signal at `warning_turn`, the area under the ROC curve for predicting failure. For the last two it is the
  // larger of AUC and 1 − AUC.
  int failures = 0;
  double value_auc = 0;
  double match_count_auc = 0;
  double top_belief_auc = 0;
};

ValueDiagnostics check_value_function(const dialogue::Manager& manager, const policies::Policy& policy,
                                      const policies::ValueFunction& values,
                                      const simulator::EnvironmentModel& environment_model, int dialogues,
                                      const Random& stream);

}  // namespace gpdial::training
