// The system acts of the standard action space.
#include "dialogue/search/action_space.hpp"
#include "dialogue/search/match_estimate.hpp"

namespace gpdial::dialogue {
namespace {

constexpr double min_request_probability = 0.1;

class StandardActBuilder {
 public:
  StandardActBuilder(const Domain& domain, const Frame& frame, const SearchSummary& summary)
      : domain_(domain), frame_(frame), belief_(frame.belief), summary_(summary) {}

  // States the row's values on the slots that are most probably constrained, so that the user can correct an error.
  Act build_offer() const {
    const RowId row = summary_.estimate.best.row;
    Act act{ActType::inform, {make_name_item(domain_.get_entity(row))}};
    add_requested_values(act, row, 0.5);
    add_search_values(act, row, 0);
    return act;
  }

  // States the requested values, then those of the constrained slots.
  Act build_answer() const {
    const SlotBelief& names = belief_.slots[domain_.name_slot()];
    const bool by_name = names.probability(0) > 0.3;
    const ValueId entity = by_name ? names.hypotheses[0].value : frame_.last_offered_entity;
    const RowId row = find_best_row(entity);
    if (row == no_row) return {ActType::inform, {make_name_item(no_entity), make_name_item(entity)}};
    Act act{ActType::inform, {make_name_item(entity)}};
    add_requested_values(act, row, min_request_probability);
    add_search_values(act, row, act.items.size() == 1 ? 0 : 0.05);
    return act;
  }

  // A no-match with the fewest constraints that explain it, or a no-more if the user has refused every match.
  Act build_decline() const {
    SlotValues constraints = summary_.exclusions;
    std::ranges::copy_if(summary_.accepted, std::back_inserter(constraints),
                         [](const SlotValue& item) { return item.value != dontcare; });
    Act act{ActType::inform, {make_name_item(no_entity)}};
    if (names_mismatched_entity(domain_, frame_)) {
      const ValueId entity = belief_.slots[domain_.name_slot()].top();
      act.items.push_back(make_name_item(entity));
      std::ranges::copy_if(constraints, std::back_inserter(act.items),
                           [&](const SlotValue& item) { return !domain_.row_satisfies(find_best_row(entity), item); });
      return act;
    }
    const RowSet refused = find_matching_rows(constraints, constraints.size());
    refused.for_each([&](RowId row) {
      const SlotValue exception{domain_.name_slot(), Op::not_equal, domain_.get_entity(row)};
      if (!std::ranges::contains(act.items, exception)) act.items.push_back(exception);
    });
    if (refused.empty()) minimise_conflict(constraints);
    std::ranges::copy(constraints, std::back_inserter(act.items));
    return act;
  }

 private:
  SlotValue make_name_item(ValueId entity) const { return item(domain_.name_slot(), entity); }

  RowId find_best_row(ValueId entity) const {
    RowId best = domain_.first_row(entity);
    const auto score = [&](RowId row) { return compute_match_probability(domain_, belief_, row); };
    for (RowId row = best; row != no_row; row = domain_.next_row(row)) {
      if (row != best && score(row) > score(best)) best = row;
    }
    return best;
  }

  // The row's value. Of a list, one that satisfies the top hypothesis is preferred.
  SlotValue get_stated_value(RowId row, SlotId slot) const {
    SlotValues constraints{item(slot)};
    if (!belief_.slots[slot].hypotheses.empty()) belief_.slots[slot].hypotheses[0].append_to(constraints, slot);
    return get_row_item(domain_, row, constraints.back());
  }

  // Appends the slots with a priority of at least `min_priority`, the highest first, up to max_stated_values.
  template <class Priority>
  void add_values(Act& act, RowId row, std::span<const SlotId> slots, double min_priority,
                  const Priority& priority) const {
    SmallVector<std::pair<double, SlotId>, 16> ranked;
    for (const SlotId slot : slots) {
      const double score = act.find(slot) == nullptr ? priority(slot) : -1;
      if (score >= min_priority) ranked.emplace_back(-score, slot);
    }
    std::ranges::sort(ranked);
    for (const auto& entry : ranked) {
      if (act.items.size() <= max_stated_values) act.items.push_back(get_stated_value(row, entry.second));
    }
  }

  void add_requested_values(Act& act, RowId row, double min_priority) const {
    add_values(act, row, domain_.slots(), min_priority,
               [&](SlotId slot) { return belief_.slots[slot].requested_probability; });
  }

  void add_search_values(Act& act, RowId row, double min_priority) const {
    add_values(act, row, domain_.search_slots(), min_priority, [&](SlotId id) {
      const SlotBelief& slot = belief_.slots[id];
      const double constrained = slot.constraint_probability() + (slot.ruled_out.empty() ? 0 : 0.5);
      const double mismatch = 1 - compute_slot_match_probability(domain_, belief_, id, row);
      if (domain_.column(id).bucket[row] == domain_[id].ontology_value_count && constrained < 0.3) return -1.0;
      const bool tolerated = slot.tolerated == domain_.column(id).cell(row).front();
      const double unobserved = summary_.estimate.unobserved_probabilities[id];
      return std::max(0.0, constrained + mismatch + unobserved * (tolerated ? 0.2 : 1));
    });
  }

  // The rows that satisfy every constraint except the one at `skipped_index`.
  RowSet find_matching_rows(const SlotValues& constraints, std::size_t skipped_index) const {
    RowSet rows = domain_.all_rows();
    for (std::size_t i = 0; i < constraints.size(); ++i) {
      if (i != skipped_index) domain_.filter_rows(rows, constraints[i]);
    }
    return rows;
  }

  // Reduces `constraints` to a minimal unsatisfiable subset, removing the least probable first.
  void minimise_conflict(SlotValues& constraints) const {
    std::ranges::stable_sort(constraints, {},
                             [&](const SlotValue& item) { return belief_.slots[item.slot].probability(0); });
    for (std::size_t i = 0; i < constraints.size();) {
      if (find_matching_rows(constraints, i).empty()) {
        constraints.erase(constraints.begin() + i);
      } else {
        ++i;
      }
    }
    std::ranges::stable_sort(constraints, {}, &SlotValue::slot);
  }

  const Domain& domain_;
  const Frame& frame_;
  const Belief& belief_;
  const SearchSummary& summary_;
};

}  // namespace

Act StandardActionSpace::build_system_act(const State& state, const SearchSummary& summary, SummaryAction action,
                                          Random& /*random*/) const {
  const StandardActBuilder builder(domain_, state.frame(), summary);
  const auto build_check = [&](ActType type, std::size_t hypotheses) {
    Act act{type};
    const SlotBelief& belief = state.frame().belief.slots[action.slot];
    for (std::size_t rank = 0; rank < hypotheses; ++rank) belief.hypotheses[rank].append_to(act.items, action.slot);
    return act;
  };
  switch (action.type) {
    case ActionType::request: return {ActType::request, {item(action.slot)}};
    case ActionType::confirm: return build_check(ActType::confirm, 1);
    case ActionType::select: return build_check(ActType::select, 2);
    case ActionType::offer:
    case ActionType::alternative: return builder.build_offer();
    case ActionType::answer: return builder.build_answer();
    case ActionType::decline: return builder.build_decline();
    case ActionType::reqmore: return {ActType::reqmore};
    case ActionType::restart: return {ActType::hello};
    default: return {ActType::bye};  // SearchTask::apply handles repeat.
  }
}

}  // namespace gpdial::dialogue
