#include "dialogue/state.hpp"

#include <algorithm>

namespace gpdial::dialogue {

RowId find_offered_row(const Domain& domain, const Act& act) {
  const RowId first = domain.first_row(get_offered_entity(domain, act));
  for (RowId row = first; row != no_row; row = domain.next_row(row)) {
    if (std::ranges::all_of(act.items, [&](const SlotValue& item) {
          return item.slot < 0 || item.is_slot_only() || domain.row_satisfies(row, item);
        }))
      return row;
  }
  return first;
}

void State::reset(const Ontology& ontology) {
  // The frame's vectors keep their capacity from one simulated dialogue to the next.
  Frame first{.belief = {std::move(frame().belief.slots)}, .times_asked = std::move(frame().times_asked)};
  first.belief.slots.clear();
  first.belief.slots.resize(ontology.slot_count());
  first.times_asked.assign(ontology.search_count(), 0);
  first.belief.method[Method::none] = 1;
  first.belief.discourse[Discourse::none] = 1;
  Context saved_context = std::move(context);
  *this = {};
  context = std::move(saved_context);
  frame() = std::move(first);
  last_act().type = ActType::hello;
}

void State::record(SummaryAction action, Acts acts) {
  if (action.type != ActionType::repeat) last_action = action;
  turn = std::min(turn + 1, 1'000'000);
  repeats = acts == system_acts ? std::min(repeats + 1, turn) : 0;
  all_repeats = std::min(all_repeats + std::min(repeats, 1), turn);
  system_acts = std::move(acts);
  if (last_action.slot != no_slot && frame().times_asked[last_action.slot] < 255)
    ++frame().times_asked[last_action.slot];
}

SummaryAction infer_summary_action(const Ontology& ontology, const Act& act) {
  const SlotId slot = act.items.empty() ? no_slot : act.items.back().slot;
  const auto is_detail = [&](const SlotValue& item) { return item.slot > ontology.name_slot(); };
  switch (ontology.is_search(slot) || act.type == ActType::inform ? act.type : ActType::null) {
    case ActType::request:
    case ActType::confreq: return {ActionType::request, slot};
    case ActType::confirm: return {ActionType::confirm, slot};
    case ActType::select: return {ActionType::select, slot};
    case ActType::inform:
      if (get_offered_entity(ontology, act) == no_value) return {ActionType::decline};
      return {std::ranges::any_of(act.items, is_detail) ? ActionType::answer : ActionType::offer};
    default: return {act.type == ActType::bye ? ActionType::bye : ActionType::reqmore};
  }
}

}  // namespace gpdial::dialogue
