// Features that name no slot and no value, so that what is learned about one slot holds for all, in any domain.
#include <algorithm>
#include <cmath>

#include "dialogue/features.hpp"
#include "dialogue/search/search_summary.hpp"

namespace gpdial::dialogue {
namespace {

// The probability of the slot's top hypothesis, conditioned on the catalogue if there is a match estimate.
double get_top_posterior(const SearchView& view, SlotId slot) {
  const std::vector<double>& top_value_posteriors = view.summary.estimate.top_value_posteriors;
  return top_value_posteriors.empty() ? view.frame.belief.slots[slot].probability(0) : top_value_posteriors[slot];
}

void write_last_turn(const SearchView& view, FeatureList& out) {
  const Belief& belief = view.frame.belief;
  double requested = 0;
  for (const SlotId slot : view.domain.slots()) {
    requested = std::max(requested, slot == view.domain.name_slot() ? 0 : belief.slots[slot].requested_probability);
  }
  out << belief.last_method[Method::by_constraints] << belief.last_method[Method::by_alternatives];
  out << belief.last_method[Method::finished];
  out << belief.discourse[Discourse::thankyou] + belief.discourse[Discourse::ack];
  out << requested << belief.slots[view.domain.name_slot()].probability(0) << belief.correction_probability
      << view.frame.changed;
}

void write_search(const SearchView& view, FeatureList& out) {
  const SearchSummary& summary = view.summary;
  double min_posterior = 1;
  double joint_posterior = 1;
  double constraint_count = 0;
  double max_impurity = 0;
  double max_runner_up = 0;
  for (const SlotId slot : view.domain.search_slots()) {
    const SlotBelief& belief = view.frame.belief.slots[slot];
    const bool accepted = summary.is_accepted(slot);
    const double posterior = accepted ? get_top_posterior(view, slot) : 1;
    min_posterior = std::min(min_posterior, posterior);
    joint_posterior *= posterior;
    constraint_count += accepted && belief.top() != dontcare ? 1 : 0;
    max_impurity = std::max(max_impurity, view.get_gini_impurity(slot));
    max_runner_up = std::max(max_runner_up, belief.probability(accepted ? 1 : 0));
  }
  out << (summary.match_count == 0) << std::min(1.4, std::log1p(summary.match_count) / 4);
  out << std::min(constraint_count, 5.0) / 3 << min_posterior << joint_posterior << max_impurity << max_runner_up;
}

void write_history(const SearchView& view, FeatureList& out) {
  const State& state = view.state;
  const ActionType last = state.last_action.type;
  out << std::min(state.turn, 25) / 25.0 << std::min(state.all_repeats, 4) / 4.0 << 2 * state.mean_nlu_uncertainty;
  out << view.frame.just_offered << view.frame.just_declined << (view.frame.last_offered_entity != no_value);
  out << (state.turn > 0 && last == ActionType::reqmore) << (last == ActionType::answer);
}

// Features for the standard action space.
void write_match_estimate(const SearchView& view, FeatureList& out) {
  const MatchEstimate& estimate = view.summary.estimate;
  out << estimate.best.observed_match_probability << estimate.best.goal_match_probability
      << estimate.current_offer.observed_match_probability << estimate.no_match;
  out << (estimate.best.row == estimate.current_offer.row);
  double refusals = 0;
  for (const ValueHypothesis& refused : view.frame.belief.slots[view.domain.name_slot()].ruled_out)
    refusals += refused.probability;
  const auto asked_slot_count = std::ranges::count_if(view.frame.times_asked, [](int times) { return times > 0; });
  out << std::min(refusals, 2.0) << std::min(view.frame.belief.non_understanding_count, 1.5)
      << std::min<double>(asked_slot_count, 6) / 4;
}

// Features for the benchmark action space.
void write_modes(const SearchView& view, FeatureList& out) {
  const auto& [domain, frame, summary] = std::tie(view.domain, view.frame, view.summary);
  const Belief& belief = frame.belief;
  const double informative_mass = std::max(1e-9, 1 - belief.method[Method::none]);
  bool entity_matches = false;
  for (RowId row = domain.first_row(frame.last_offered_entity); row != no_row; row = domain.next_row(row)) {
    entity_matches |= summary.matches.contains(row);
  }
  const ValueId named = belief.slots[domain.name_slot()].top();
  const auto is_new = [&](RowId row) { return !std::ranges::contains(frame.offered_entities, domain.get_entity(row)); };
  out << belief.method[Method::by_name] / informative_mass << belief.method[Method::by_alternatives] / informative_mass
      << entity_matches;
  out << (named != no_value && named != frame.last_offered_entity) << (summary.matches.find(is_new) == no_row);
  out << std::min<double>(summary.accepted.size(), 6) / 4;
}

}  // namespace

void extract_dialogue_features(const StateView& state_view, SlotId /*slot*/, FeatureList& out) {
  const SearchView view(state_view);
  write_last_turn(view, out);
  write_search(view, out);
  write_history(view, out);
  if (view.summary.estimate.top_value_posteriors.empty()) return write_modes(view, out);
  write_match_estimate(view, out);
}

void extract_slot_features(const StateView& state_view, SlotId slot, FeatureList& out) {
  const SearchView view(state_view);
  const SlotBelief& belief = view.frame.belief.slots[slot];
  const bool accepted = view.summary.is_accepted(slot);
  out << get_top_posterior(view, slot) << belief.probability(1) << belief.unmentioned << (belief.top() == dontcare);
  out << view.get_gini_impurity(slot) << (accepted ? 1 - get_top_posterior(view, slot) : 0);
  out << (view.state.last_action.slot == slot) << std::min<int>(view.frame.times_asked[slot], 2) / 2.0;
  out << std::min(1.0, std::log(view.domain[slot].ontology_value_count) / 5);
}

}  // namespace gpdial::dialogue
