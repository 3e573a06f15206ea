#include <algorithm>

#include "dialogue/search/action_space.hpp"

namespace gpdial::dialogue {
namespace {

// The value at `rank`. Ranks without a hypothesis take the ontology values in order, then dontcare.
ValueId get_ranked_value(const Slot& slot, const SlotBelief& belief, std::size_t rank) {
  if (rank < belief.hypotheses.size()) return belief.hypotheses[rank].value;
  const int index = belief.hypotheses.empty() ? static_cast<int>(rank) : (belief.hypotheses[0].value == 0 ? 1 : 0);
  return index < slot.ontology_value_count ? static_cast<ValueId>(index) : dontcare;
}

bool is_acknowledgement(const Belief& belief) {
  return belief.discourse[Discourse::thankyou] > 0.5 || belief.discourse[Discourse::ack] > 0.5;
}

class BenchmarkActBuilder {
 public:
  BenchmarkActBuilder(const Domain& domain, const State& state, const SearchSummary& summary, Random& random)
      : domain_(domain), state_(state), frame_(state.frame()), summary_(summary), random_(random) {}

  Act build_offer(bool simple) const {
    if (summary_.match_count == 0) return build_no_match();
    for (RowId row = domain_.first_row(simple ? no_value : frame_.last_offered_entity); row != no_row;
         row = domain_.next_row(row)) {
      if (summary_.matches.contains(row)) return build_row_offer(row);
    }
    return build_row_offer(find_first_match([](RowId) { return true; }));
  }

  Act build_alternative() const {
    if (summary_.match_count == 0) return build_no_match();
    const RowId row = find_first_match(
        [&](RowId match) { return !std::ranges::contains(frame_.offered_entities, domain_.get_entity(match)); });
    return row == no_row ? build_no_more() : build_row_offer(row);
  }

  Act build_answer(bool simple) const {
    ValueId entity = simple ? BenchmarkActionSpace::find_simple_answer_entity(domain_, state_)
                            : frame_.belief.slots[domain_.name_slot()].top();
    if (entity == no_value) entity = frame_.last_offered_entity;
    if (entity < 0) entity = domain_.get_entity(static_cast<RowId>(random_.sample_index(domain_.row_count())));
    const RowId row = domain_.first_row(entity);
    if (row == no_row) return {ActType::inform, {make_name_item(no_entity), make_name_item(entity)}};

    SmallVector<SlotId, 8> questions;
    for (const SlotId slot : domain_.slots()) {
      if (frame_.belief.slots[slot].requested_probability > 0.5) questions.push_back(slot);
    }
    if (questions.empty()) {
      const int other = random_.sample_index(domain_.slot_count() - 1);
      questions.push_back(static_cast<SlotId>(other < domain_.name_slot() ? other : other + 1));
    }
    if (questions.size() > max_stated_values) random_.subsample(questions, max_stated_values);
    Act act{ActType::inform, {make_name_item(entity)}};
    for (const SlotId slot : questions) {
      if (slot != domain_.name_slot())
        act.items.push_back(get_row_item(domain_, row, item(slot, frame_.belief.slots[slot].top())));
    }
    return act;
  }

  Act build_row_offer(RowId row) const {
    Act act{ActType::inform, {make_name_item(domain_.get_entity(row))}};
    for (const SlotValue& constraint : sample_accepted()) {
      const SlotValue item = get_row_item(domain_, row, constraint);
      if (!domain_[item.slot].values[item.value].blank) act.items.push_back(item);
    }
    return act;
  }

 private:
  SlotValue make_name_item(ValueId entity) const { return item(domain_.name_slot(), entity); }

  // Matches come in stored order, or in random order if nothing constrains them.
  template <class Test>
  RowId find_first_match(const Test& test) const {
    const bool is_unconstrained =
        std::ranges::all_of(summary_.accepted, [](const SlotValue& item) { return item.value == dontcare; });
    const int start = is_unconstrained ? random_.sample_index(domain_.row_count()) : 0;
    const RowId row = summary_.matches.find([&](RowId match) { return match >= start && test(match); });
    return row == no_row ? summary_.matches.find(test) : row;
  }

  SlotValues sample_accepted() const {
    SlotValues items = summary_.accepted;
    if (items.size() > max_stated_values) random_.subsample(items, max_stated_values);
    return items;
  }

  Act build_no_match() const {
    Act act{ActType::inform, {make_name_item(no_entity)}};
    std::ranges::copy_if(summary_.accepted, std::back_inserter(act.items),
                         [](const SlotValue& item) { return item.value != dontcare; });
    return act;
  }

  Act build_no_more() const {
    Act act{ActType::inform, {make_name_item(no_entity)}};
    summary_.matches.for_each(
        [&](RowId row) { act.items.push_back({domain_.name_slot(), Op::not_equal, domain_.get_entity(row)}); });
    std::ranges::copy(sample_accepted(), std::back_inserter(act.items));
    return act;
  }

  const Domain& domain_;
  const State& state_;
  const Frame& frame_;
  const SearchSummary& summary_;
  Random& random_;
};

}  // namespace

SlotValue get_row_item(const Domain& domain, RowId row, const SlotValue& constraint) {
  const Slot& slot = domain[constraint.slot];
  const std::span<const ValueId> cell = domain.column(constraint.slot).cell(row);
  if (cell.size() == 1 || constraint.is_slot_only()) return item(constraint.slot, cell.front());
  const auto found = std::ranges::find_if(cell, [&](ValueId value) { return slot.satisfies(value, constraint); });
  return item(constraint.slot, found == cell.end() ? cell.front() : *found);
}

ValueId BenchmarkActionSpace::find_simple_answer_entity(const Domain& domain, const State& state) {
  const SlotBelief& name = state.frame().belief.slots[domain.name_slot()];
  const ValueId entity = name.top() >= 0 && name.probability(0) >= 0.8 ? name.top() : state.frame().last_offered_entity;
  return domain.first_row(entity) == no_row ? no_value : entity;
}

void BenchmarkActionSpace::update_memory(Frame& frame) const {
  if (get_mode(frame.belief) == Mode::alternatives && !is_acknowledgement(frame.belief)) frame.wants_alternative = true;
}

void BenchmarkActionSpace::summarise_state(const State& state, SearchSummary& summary,
                                           std::vector<SummaryAction>& legal_actions) const {
  const Belief& belief = state.frame().belief;
  summary.estimate = {};
  for (const SlotId slot : domain_.search_slots()) {
    const ValueId value = belief.slots[slot].top();
    // With one ontology value the benchmark's threshold would exceed 1. Its domains have no such slot.
    const double inverse_threshold = std::max(2, domain_[slot].ontology_value_count) - 0.1;
    if (value == no_value || belief.slots[slot].probability(0) * inverse_threshold <= 1) continue;
    domain_.filter_rows(summary.matches, summary.accepted.emplace_back(item(slot, value)));
  }
  summary.match_count = summary.matches.size();
  summary.narrowable = is_narrowable(domain_, summary.matches, {summary.accepted.data(), summary.accepted.size()});
  summary.acknowledged = is_acknowledgement(belief);

  const auto allow = [&](ActionType type, SlotId slot, bool is_legal) {
    if (is_legal || !masks_) legal_actions.push_back({type, slot});
  };
  const std::span<const SlotId> slots = domain_.search_slots();
  for (const SlotId slot : slots) allow(ActionType::request, slot, true);
  for (const SlotId slot : slots) allow(ActionType::confirm, slot, !belief.slots[slot].hypotheses.empty());
  for (const SlotId slot : slots) allow(ActionType::select, slot, belief.slots[slot].hypotheses.size() > 1);
  const bool has_entity = state.frame().last_offered_entity != no_value;
  allow(ActionType::offer, no_slot,
        summary.mode == Mode::search && (summary.accepted.size() >= 4 || !summary.narrowable));
  allow(ActionType::answer, no_slot,
        summary.mode == Mode::by_name && (has_entity || belief.slots[domain_.name_slot()].top() != no_value));
  allow(ActionType::alternative, no_slot, state.frame().wants_alternative && has_entity);
  allow(ActionType::reqmore, no_slot, has_entity);
  if (summary.mode == Mode::finished) legal_actions.push_back({ActionType::bye});
}

Act BenchmarkActionSpace::build_system_act(const State& state, const SearchSummary& summary, SummaryAction action,
                                           Random& random) const {
  const BenchmarkActBuilder builder(domain_, state, summary, random);
  if (summary.top_ranked_row != no_row &&
      (action.type == ActionType::offer || action.type == ActionType::alternative)) {
    // The matches of this action space include the entities that were already offered.
    RowSet rows = summary.matches;
    summary.matches.for_each([&](RowId row) {
      const bool is_offered = std::ranges::contains(state.frame().offered_entities, domain_.get_entity(row));
      if (is_offered && action.type == ActionType::alternative) rows.erase(row);
    });
    if (const RowId row = selector().find_preferred_row(state, rows, no_row); row != no_row)
      return builder.build_row_offer(row);
  }
  const auto get_ranked_item = [&](std::size_t rank) {
    return item(action.slot, get_ranked_value(domain_[action.slot], state.frame().belief.slots[action.slot], rank));
  };
  switch (action.type) {
    case ActionType::request: return {ActType::request, {item(action.slot)}};
    case ActionType::confirm: return {ActType::confirm, {get_ranked_item(0)}};
    case ActionType::select: return {ActType::select, {get_ranked_item(0), get_ranked_item(1)}};
    case ActionType::offer: return builder.build_offer(action.simple);
    case ActionType::answer: return builder.build_answer(action.simple);
    case ActionType::alternative: return builder.build_alternative();
    case ActionType::reqmore: return {ActType::reqmore};
    default: return {ActType::bye};
  }
}

}  // namespace gpdial::dialogue
