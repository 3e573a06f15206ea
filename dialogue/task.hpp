#pragma once

#include <span>

#include "dialogue/features.hpp"
#include "support/random.hpp"

namespace gpdial::dialogue {

// One kind of job that a bot does, such as searching a catalogue. A task is const and shared between threads. It keeps
// its memory in the State's frame in focus. The Manager calls these functions in this order in each turn.
class Task {
 public:
  virtual ~Task() = default;

  virtual const Ontology& ontology() const = 0;
  // Updates the frame with the user's reply to state.system_acts.
  virtual void update_frame(State& state, const NBestList& nbest) const = 0;
  // Overwrites `summary` with the legal actions, and with what the features and `apply` need.
  virtual void list_legal_actions(const State& state, SummaryState& summary) const = 0;
  // The groups that a kernel may read. Each extracts its features from a StateView of this task.
  virtual std::span<const FeatureGroup> feature_groups() const = 0;
  // Converts a summary action to one or more system acts.
  virtual Acts apply(const StateView& view, SummaryAction action, Random& random) const = 0;
  // Stores a system turn, whether it comes from `apply` or from a log.
  virtual void record(State& state, SummaryAction action, Acts acts) const = 0;
};

}  // namespace gpdial::dialogue
