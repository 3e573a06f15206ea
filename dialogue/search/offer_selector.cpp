#include "dialogue/search/offer_selector.hpp"

namespace gpdial::dialogue {
namespace {

bool is_ranking_act(const Act& act) { return act.type == ActType::minimise || act.type == ActType::maximise; }

Ranking read_ranking(const Ontology& ontology, const Act& act) {
  const SlotId slot = act.items.empty() ? no_slot : act.items.front().slot;
  if (slot < 0 || slot == ontology.name_slot()) return {};
  const SlotId about = act.items.back().slot;
  return {slot, ontology.is_search(about) ? about : no_slot, act.type == ActType::maximise};
}

}  // namespace

RowId OfferSelector::find_top_ranked_row(const Frame& frame, const RowSet& rows, RowId favourite) const {
  if (frame.ranking.slot == no_slot) return no_row;
  const RowId offered = domain_.first_row(frame.get_current_offer());
  return ranker_.find_first(frame.ranking, rows, offered != no_row && rows.contains(offered) ? offered : favourite);
}

// The variant of the current offer that shares the most search values with it, so that a change of size keeps the
// product.
RowId OfferSelector::find_nearest_variant(const Frame& frame, const RowSet& rows) const {
  const RowId offered = domain_.first_row(frame.get_current_offer());
  RowId nearest = no_row;
  std::ptrdiff_t max_equal_count = -1;
  for (const RowId row : variants_.find_rows(frame.get_current_offer())) {
    const auto equal_count = std::ranges::count_if(domain_.search_slots(), [&](SlotId slot) {
      return domain_.column(slot).bucket[row] == domain_.column(slot).bucket[offered];
    });
    if (!rows.contains(row) || equal_count < max_equal_count || (equal_count == max_equal_count && row != offered))
      continue;
    max_equal_count = equal_count;
    nearest = row;
  }
  return nearest;
}

RowId OfferSelector::find_preferred_row(const State& state, const RowSet& matches, RowId most_probable) const {
  const Frame& frame = state.frame();
  const bool is_ranked = frame.ranking.slot != no_slot;
  // If the belief is uncertain, the most probable row may not be a match, and it is then kept.
  if (!is_ranked && (variants_.empty() || frame.offered_entities.empty() || most_probable == no_row ||
                     !matches.contains(most_probable)))
    return no_row;
  // An offer that still fits, such as one that the user named, is replaced only when the user searches again.
  const auto& method = frame.belief.last_method;
  if (most_probable != no_row && domain_.get_entity(most_probable) == frame.get_current_offer() &&
      state.last_action.slot == no_slot && method[Method::by_constraints] + method[Method::by_alternatives] <= 0.3)
    return no_row;
  // "Something else" refuses every variant of a product, unless no other product matches.
  RowSet rows = matches;
  for (const ValueHypothesis& refused : frame.belief.slots[domain_.name_slot()].ruled_out) {
    if (refused.probability <= 0.5) continue;
    for (const RowId row : variants_.find_rows(refused.value)) rows.erase(row);
  }
  if (rows.empty()) rows = matches;
  if (is_ranked) return find_top_ranked_row(frame, rows, most_probable);
  const RowId variant = find_nearest_variant(frame, rows);
  return variant != no_row || rows.contains(most_probable) ? variant : rows.first();
}

std::optional<NBestList> update_ranking(const Ontology& ontology, const NBestList& nbest, Frame& frame) {
  const bool needs_filter = std::ranges::any_of(
      nbest, [](const Hypothesis& entry) { return std::ranges::any_of(entry.acts, is_ranking_act); });
  if (nbest.empty() || (!needs_filter && frame.ranking.slot == no_slot)) return std::nullopt;
  const Acts& top_acts = std::ranges::max_element(nbest, {}, &Hypothesis::score)->acts;
  // "Any price" and "an expensive one" cancel "the cheapest". A numeric bound does not.
  const auto cancels = [&](const SlotValue& constraint) {
    return constraint.slot >= 0 && constraint.slot == frame.ranking.search_slot && constraint.op == Op::equal &&
           (constraint.value >= 0 || constraint.value == dontcare);
  };
  for (const Act& act : top_acts) {
    if (act.type != ActType::confirm && std::ranges::any_of(act.items, cancels)) frame.ranking = {};
  }
  if (const auto found = std::ranges::find_if(top_acts, is_ranking_act); found != top_acts.end())
    frame.ranking = read_ranking(ontology, *found);
  if (!needs_filter) return std::nullopt;

  // A ranking with no other act asks for an offer, and makes a question about its slot needless.
  const SlotId about = frame.ranking.search_slot;
  const bool is_open = about != no_slot && frame.belief.slots[about].top() == no_value;
  const Act search{ActType::inform, {is_open ? item(about, dontcare) : item(type_slot, ValueId{})}};
  NBestList remainder = nbest;
  for (auto& [acts, score] : remainder) {
    acts.erase(std::ranges::remove_if(acts, is_ranking_act).begin(), acts.end());
    if (acts.empty()) acts.push_back(search);
  }
  return remainder;
}

}  // namespace gpdial::dialogue
