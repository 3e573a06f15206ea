// Scores the tracker against the goals of a labelled log, and fits it and the simulator's error model to that log.
#pragma once

#include <optional>

#include "dialogue/log.hpp"
#include "training/config.hpp"
#include "training/evaluation.hpp"

namespace gpdial::training {

struct TrackingScore {
  RunningStatistics joint;  // Over the turns that have a goal: whether every slot's most probable entry is correct.
  std::vector<RunningStatistics> slots;  // The same for each search slot.
  double log_likelihood = 0;  // Of the goals, summed over turns and slots, with each probability at least 0.02.

  TrackingScore& operator+=(const TrackingScore& other);
};

// Sets the N-best list of each turn that has text.
void parse_texts(const dialogue::Manager& manager, dialogue::Log& log);

TrackingScore evaluate_tracker(const dialogue::Manager& manager, std::span<const dialogue::LoggedDialogue> dialogues,
                               int threads);

// The MAP estimate of the tracker's options given the logged goals, with a prior centred on the manager's options.
dialogue::BayesOptions fit_tracker(const dialogue::Manager& manager,
                                   std::span<const dialogue::LoggedDialogue> dialogues, int threads);

// Sums the scores of `folds` contiguous folds, each under a tracker fitted to the others.
TrackingScore cross_validate(const dialogue::Manager& manager, std::span<const dialogue::LoggedDialogue> dialogues,
                             int folds, int threads);

dialogue::Manager make_manager_with_tracker(const dialogue::Manager& manager, const dialogue::BayesOptions& options);

struct FittedNoise {
  int turns;
  double error_rate;
  Yaml settings;  // A config's `noise` section.
};

// From the turns that have a `truth`. Nothing if there are none.
std::optional<FittedNoise> fit_noise(const dialogue::Log& log);

// Estimates the error rate of an unlabelled log by matching moments with simulated dialogues.
struct MatchedNoise {
  double error_rate = 0;  // In steps of 0.05.
  std::string set;        // As `noise.set`.

  // As a config's `noise`.
  std::string text() const { return fmt::format("{{error_rate: {}, perfect: 0, set: {}}}", error_rate, set); }
};

// Runs `policy` against the config's training users under each candidate noise. Returns the candidate with the smallest
// standardised distance to `episodes` in the means of the state features.
MatchedNoise match_noise(const Config& config, const policies::GpPolicy& policy, std::span<const rl::Episode> episodes,
                         int threads);

}  // namespace gpdial::training
