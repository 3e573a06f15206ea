// The Bayesian tracker's evidence from one hypothesis, given the last system act.
#pragma once

#include "dialogue/state.hpp"

namespace gpdial::dialogue {

enum class EvidenceKind {
  stated,
  affirmed,   // By affirm() after the system's confirm().
  queried,    // By the user's confirm().
  denied,     // The value was misrecognised.
  ruled_out,  // The value is excluded.
};

struct SlotEvidence {
  EvidenceKind kind;
  SlotId slot;
  GoalValue value;

  bool is_positive() const { return kind <= EvidenceKind::queried; }
};

struct TurnEvidence {
  TurnEvidence() = default;
  TurnEvidence(const Ontology& ontology, const State& state, const Acts& acts);

  SmallVector<SlotEvidence, 3> slots;  // On search slots and the name.
  SmallVector<SlotId, 4> requested_slots;
  Method method = Method::none;
  Discourse discourse = Discourse::none;
  bool understood = false;     // It has an act other than null().
  int unexpected_count = 0;    // The number of acts and items that are unexpected in this state.
  bool is_correction = false;  // It contradicts a value that the system has just said.
  bool refuses_offer = false;  // It refuses the current offer.
  bool accepts_offer = false;  // It accepts the offer of the last system turn.

  bool is_non_understanding() const { return !understood || unexpected_count > 0; }
  // The positive evidence on `slot`, or null.
  const SlotEvidence* find_positive(SlotId slot) const {
    const auto found =
        std::ranges::find_if(slots, [&](auto& entry) { return entry.slot == slot && entry.is_positive(); });
    return found == slots.end() ? nullptr : &*found;
  }
  bool rejects(SlotId slot, const GoalValue& value) const {
    return std::ranges::any_of(
        slots, [&](auto& entry) { return entry.slot == slot && entry.value == value && !entry.is_positive(); });
  }
};

}  // namespace gpdial::dialogue
