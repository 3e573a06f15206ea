#include "dialogue/belief.hpp"

#include <algorithm>

namespace gpdial::dialogue {

void GoalValue::append_to(SlotValues& items, SlotId slot) const {
  if (value != numeric_literal) {
    items.push_back(item(slot, value));
    for (const ValueId member : also) {
      if (member != no_value) items.push_back(item(slot, member));
    }
    return;
  }
  if (span.low == span.high) return items.push_back({slot, Op::equal, value, span.low});
  if (span.low > -Interval::infinity)
    items.push_back({slot, span.low_open ? Op::greater : Op::at_least, value, span.low});
  if (span.high < Interval::infinity)
    items.push_back({slot, span.high_open ? Op::less : Op::at_most, value, span.high});
}

bool GoalValue::allows(const Slot& slot, ValueId cell_value) const {
  if (also[0] != no_value && value != numeric_literal && std::ranges::contains(also, cell_value)) return true;
  if (value != numeric_literal) return slot.satisfies(cell_value, item(no_slot, value));
  SlotValues bounds;
  append_to(bounds, no_slot);
  return std::ranges::all_of(bounds, [&](const SlotValue& bound) { return slot.satisfies(cell_value, bound); });
}

bool GoalValue::is_satisfied_by(const Domain& domain, SlotId id, RowId row) const {
  const Slot& slot = domain[id];
  if (!slot.is_list && !slot.numeric() && is_single_ontology_value(slot)) return domain.column(id).cells[row] == value;
  const std::span<const ValueId> cell = domain.column(id).cell(row);
  if (also[0] == no_value) return std::ranges::any_of(cell, [&](ValueId member) { return allows(slot, member); });
  const auto is_present = [&](ValueId member) { return member == no_value || std::ranges::contains(cell, member); };
  return is_present(value) && std::ranges::all_of(also, is_present);
}

double SlotBelief::probability(const GoalValue& goal) const {
  const auto found = std::find(hypotheses.begin(), hypotheses.end(), goal);
  return found == hypotheses.end() ? 0 : found->probability;
}

void SlotBelief::add(const GoalValue& goal, double probability) {
  const auto found = std::find(hypotheses.begin(), hypotheses.end(), goal);
  if (found == hypotheses.end()) return hypotheses.push_back({goal, probability});
  found->probability += probability;
}

void SlotBelief::sort_and_prune(double min_probability) {
  // An insertion sort: the list is short and nearly in order, and ties must keep their order.
  for (std::size_t i = 1; i < hypotheses.size(); ++i) {
    for (std::size_t j = i; j > 0 && hypotheses[j].probability > hypotheses[j - 1].probability; --j) {
      std::swap(hypotheses[j], hypotheses[j - 1]);
    }
  }
  if (hypotheses.size() > max_hypotheses_per_slot) hypotheses.resize(max_hypotheses_per_slot);
  while (!hypotheses.empty() && hypotheses.back().probability < min_probability) hypotheses.pop_back();
  double total = 0;
  for (const ValueHypothesis& hypothesis : hypotheses) total += hypothesis.probability;
  unmentioned = std::max(0.0, 1 - total);
}

}  // namespace gpdial::dialogue
