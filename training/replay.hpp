// Converts logged dialogues to episodes by replaying them through the manager.
#pragma once

#include <span>
#include <vector>

#include "dialogue/log.hpp"
#include "policies/encoder.hpp"
#include "simulator/environment.hpp"

namespace gpdial::training {

struct LogCounts {
  int learned = 0;
  int unrated = 0;   // They have no `success`.
  int unusable = 0;  // They are truncated, or contain an action that is illegal under this config.
  int cut_lines = 0;
  int repeated = 0;                               // They were learned from before, or occur earlier in the logs.
  std::vector<dialogue::DialogueId> learned_ids;  // One for each episode.
};

inline constexpr std::string_view catalogue_hint = "If the log was served with other stock, give that as --catalogue";

// An episode for each rated dialogue that is not among `known_ids`. Throws if no dialogue is either usable or known.
std::vector<rl::Episode> replay_log(const dialogue::Log& log, const dialogue::Manager& manager,
                                    const policies::Encoder& encoder, const simulator::RewardOptions& reward,
                                    LogCounts& counts, std::span<const dialogue::DialogueId> known_ids = {});

}  // namespace gpdial::training
