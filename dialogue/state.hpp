// The dialogue state: all that a conversation remembers between turns, and the summary derived from it in each turn.
#pragma once

#include <any>

#include "catalogue/ranking.hpp"
#include "dialogue/belief.hpp"
#include "dialogue/context.hpp"
#include "dialogue/summary_action.hpp"

namespace gpdial::dialogue {

// One task's slot beliefs and memory.
struct Frame {
  static constexpr std::size_t max_offered_entities = 64;

  TaskId task{};
  Belief belief;
  bool changed = false;                   // The last user turn changed the top hypothesis of a search slot.
  std::vector<std::uint8_t> times_asked;  // By search slot.

  ValueId last_offered_entity = no_value;
  bool just_offered = false;                 // The last system act named an entity.
  bool just_declined = false;                // It was a no-match or a no-more.
  SmallVector<ValueId, 4> offered_entities;  // Since the last no-match or no-more.
  bool offered_again = false;                // The row just offered was the current offer. Read by the NLG, not stored.
  bool exhausted = false;                    // A no-more has come since the last offer or no-match.
  bool wants_alternative = false;
  Ranking ranking;

  // The last offered entity, unless a no-match or no-more has come since.
  ValueId get_current_offer() const { return offered_entities.empty() ? no_value : last_offered_entity; }
};

struct State {
  State() = default;
  explicit State(const Ontology& ontology) { reset(ontology); }
  // Sets the state after the system's hello(), with one empty frame. The context is kept.
  void reset(const Ontology& ontology);
  // Stores a system turn and counts it. Task::record calls this and updates the task's memory.
  void record(SummaryAction action, Acts acts);

  // The frame in focus.
  Frame& frame() { return frames[focus]; }
  const Frame& frame() const { return frames[focus]; }
  // The act that the user replies to.
  Act& last_act() { return system_acts.back(); }
  const Act& last_act() const { return system_acts.back(); }

  SmallVector<Frame, 1> frames = SmallVector<Frame, 1>(1);  // One for each task in use.
  int focus = 0;
  Context context;
  double mean_nlu_uncertainty = 0;  // The mean over the turns of 1 − the top hypothesis's score.
  // A hash of the user's acts. It seeds the action space's random choices, so that equal input gets an equal reply.
  std::uint64_t observation_hash = 0;

  int turn = 0;
  Acts system_acts = Acts(1);  // Of the last system turn. Never empty.
  SummaryAction last_action;
  int repeats = 0;      // The number of consecutive system turns that equal the one before.
  int all_repeats = 0;  // The number of such turns in the whole dialogue.
};

// The effect of a catalogue update on the current offer.
enum class OfferInvalidation : std::uint8_t { none, gone, changed };

// The entity that a system act names, or no_value.
inline ValueId get_offered_entity(const Ontology& ontology, const Act& act) {
  const SlotValue* name = act.type == ActType::inform ? act.find(ontology.name_slot()) : nullptr;
  return name != nullptr && name->value >= 0 && name->op == Op::equal ? name->value : no_value;
}

// The row of that entity which has the act's values, or no_row.
RowId find_offered_row(const Domain& domain, const Act& act);

// The summary action that would have given a system act.
SummaryAction infer_summary_action(const Ontology& ontology, const Act& act);

// The slot that a system act asks for, or no_slot.
inline SlotId get_requested_slot(const Act& system) {
  const bool asks = system.type == ActType::request || system.type == ActType::confreq;
  return asks && !system.items.empty() && system.items.back().is_slot_only() ? system.items.back().slot : no_slot;
}

// What a task derives from the State in one turn. It is never stored. Reuse one object to save allocations.
struct SummaryState {
  std::vector<SummaryAction> legal_actions;  // Never empty, and in the order of action_index.
  std::any task_summary;                     // Each task defines its type, such as SearchSummary.
};

// The input of features and policies. It holds nothing that a deployed bot would lack.
struct StateView {
  const Ontology& ontology;
  const State& state;
  const SummaryState& summary;
};

}  // namespace gpdial::dialogue
