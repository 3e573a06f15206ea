// The tracker's distributions over the user's goal and over the kind of the last turn.
#pragma once

#include <array>
#include <vector>

#include "catalogue/domain.hpp"
#include "dialogue/act.hpp"

namespace gpdial::dialogue {

// The constraint on one slot: a value, dontcare, or (with numeric_literal) the interval `span`.
struct GoalValue {
  ValueId value = no_value;
  Interval span;
  std::array<ValueId, 3> also{no_value, no_value, no_value};  // Further values that a list cell must hold.

  static GoalValue from_item(const SlotValue& item) {
    return {item.value, item.value == numeric_literal ? Interval::from_comparison(item.op, item.number) : Interval()};
  }

  bool operator==(const GoalValue&) const = default;
  // Appends one constraint for each value, or for each finite bound of `span`.
  void append_to(SlotValues& items, SlotId slot) const;
  bool is_single_ontology_value(const Slot& slot) const {
    return value >= 0 && value < slot.ontology_value_count && also[0] == no_value;
  }
  bool allows(const Slot& slot, ValueId cell_value) const;
  bool is_satisfied_by(const Domain& domain, SlotId id, RowId row) const;
};

struct ValueHypothesis : GoalValue {
  double probability = 0;
};

struct SlotBelief {
  static constexpr std::size_t max_hypotheses_per_slot = 12;

  SmallVector<ValueHypothesis, 2> hypotheses;  // The most probable first.
  double unmentioned = 1;
  double requested_probability = 0;

  // Only the Bayesian tracker updates these.
  std::vector<ValueHypothesis> ruled_out;  // Values that the user excludes, each with its probability.
  double unobserved_odds_factor = 1;       // Multiplies the prior odds of an unobserved constraint.
  ValueId tolerated = no_value;            // A value that was offered without objection.

  double probability(std::size_t rank) const { return rank < hypotheses.size() ? hypotheses[rank].probability : 0; }
  double probability(const GoalValue& goal) const;
  // That the user has stated a constraint other than dontcare.
  double constraint_probability() const { return 1 - unmentioned - probability(GoalValue{dontcare}); }
  // The most probable entry, or no_value if that is "unmentioned".
  ValueId top() const { return probability(0) > unmentioned ? hypotheses[0].value : no_value; }

  void add(const GoalValue& goal, double probability);
  void add_request(double probability) { requested_probability = std::min(1.0, requested_probability + probability); }
  // Keeps the most probable hypotheses in order, and assigns the remaining mass to `unmentioned`.
  void sort_and_prune(double min_probability = 1e-9);
};

// The user's search method, as in DSTC 2.
enum class Method : std::uint8_t { none, by_constraints, by_name, finished, by_alternatives, restart };
inline constexpr int method_count = 6;

// The discourse act of the last user turn.
enum class Discourse : std::uint8_t { ack, hello, none, repeat, silence, thankyou, bye };
inline constexpr int discourse_count = 7;

template <class Enum, int size>
struct Distribution : std::array<double, size> {
  double& operator[](Enum label) { return this->data()[static_cast<int>(label)]; }
  double operator[](Enum label) const { return this->data()[static_cast<int>(label)]; }
};

struct Belief {
  std::vector<SlotBelief> slots;  // By SlotId. The name slot's `ruled_out` holds the refused entities.
  Distribution<Method, method_count> method{};
  Distribution<Method, method_count> last_method{};  // The evidence of the last turn alone.
  Distribution<Discourse, discourse_count> discourse{};
  double non_understanding_count = 0;  // The expected number of recent turns that were not understood.
  double correction_probability = 0;   // That the last turn contradicted the system.
};

}  // namespace gpdial::dialogue
