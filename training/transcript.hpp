// A human-readable record of a simulated dialogue.
#pragma once

#include <string>
#include <vector>

#include "training/rollout.hpp"

namespace gpdial::training {

struct Transcript {
  struct Turn {
    dialogue::Act said;
    dialogue::NBestList nbest;
    dialogue::Acts reply;
  };

  simulator::Goal goal;  // As it was at the start.
  std::vector<Turn> turns;
  simulator::TerminationReason ending;
  double reward;
};

Transcript transcribe(const dialogue::Manager& manager, const policies::Policy& policy,
                      const simulator::EnvironmentModel& environment_model, const Random& dialogue);

// Such as: food="thai", area="north"; asks for phone.
std::string to_text(const catalogue::Domain& domain, const simulator::Goal& goal);
// One line per act, with the top hypothesis wherever it differs from the true act.
std::string to_text(const catalogue::Domain& domain, const Transcript& transcript);

}  // namespace gpdial::training
