// The action masks of the standard action space.
#include <optional>

#include "dialogue/search/action_space.hpp"
#include "dialogue/search/match_estimate.hpp"

namespace gpdial::dialogue {
namespace {

constexpr double high_probability = 0.95;  // A value above this is not confirmed again.
constexpr double low_probability = 0.1;    // Actions on values, requests and offers below this are masked.
constexpr int max_times_asked = 3;

void accept_values(const Domain& domain, const Belief& belief, SearchSummary& summary) {
  RowSet& open_rows = summary.open_rows = domain.all_rows();
  for (const SlotId slot : domain.search_slots()) {
    const SlotBelief& slot_belief = belief.slots[slot];
    for (const ValueHypothesis& hypothesis : slot_belief.ruled_out) {
      if (hypothesis.probability <= 0.5) continue;
      const SlotValue exclusion{slot, Op::not_equal, hypothesis.value,
                                hypothesis.value == numeric_literal ? hypothesis.span.low : 0};
      domain.filter_rows(open_rows, exclusion);
      if (slot_belief.probability(0) <= 0.5 || slot_belief.top() < 0 || domain[slot].is_list)
        summary.exclusions.push_back(exclusion);
    }
    if (slot_belief.probability(0) > 0.5) slot_belief.hypotheses[0].append_to(summary.accepted, slot);
  }
  summary.matches = open_rows;
  for (const SlotValue& constraint : summary.accepted) domain.filter_rows(summary.matches, constraint);
  remove_refused_rows(domain, belief, summary.matches);
  summary.match_count = summary.matches.size();
  summary.narrowable = is_narrowable(domain, summary.matches, {summary.accepted.data(), summary.accepted.size()});
}

class StandardActionMask {
 public:
  StandardActionMask(const Domain& domain, const State& state, const SearchSummary& summary)
      : domain_(domain), state_(state), summary_(summary) {
    for (const SlotId slot : domain.slots())
      request_probability_ = std::max(request_probability_, belief_.slots[slot].requested_probability);
  }

  void list_legal_actions(std::vector<SummaryAction>& legal_actions) const {
    if (const std::optional<ActionType> forced = find_forced_action()) return legal_actions.push_back({*forced});
    const auto allow = [&](ActionType type, SlotId slot, bool is_legal) {
      if (is_legal) legal_actions.push_back({type, slot});
    };
    for (const SlotId slot : domain_.search_slots()) allow(ActionType::request, slot, may_request(slot));
    for (const SlotId slot : domain_.search_slots()) allow(ActionType::confirm, slot, may_confirm(slot));
    for (const SlotId slot : domain_.search_slots()) allow(ActionType::select, slot, may_select(slot));
    allow(ActionType::offer, no_slot, may_offer() && (has_observed_constraint() || legal_actions.empty()));
    allow(ActionType::answer, no_slot, may_answer());
    allow(ActionType::reqmore, no_slot, may_reqmore());
    allow(ActionType::decline, no_slot, may_decline());
    if (legal_actions.empty()) legal_actions.push_back(choose_fallback_action());
  }

 private:
  // The only legal action, in states where the policy has no choice.
  std::optional<ActionType> find_forced_action() const {
    // Restart and bye are irreversible, so an uncertain one is first checked with reqmore, unless it answers reqmore().
    const bool is_checked = was_last_action(ActionType::reqmore);
    for (const auto& [method, action] :
         {std::pair(Method::restart, ActionType::restart), {Method::finished, ActionType::bye}}) {
      if (last_method_[method] > 0.5)
        return last_method_[method] > high_probability || is_checked ? action : ActionType::reqmore;
    }
    if (belief_.discourse[Discourse::repeat] > 0.5 && last_method_[Method::none] > 0.5) return ActionType::repeat;
    if (names_mismatched_entity(domain_, frame_)) return ActionType::decline;
    if (name_probability_ > high_probability ||
        (request_probability_ > high_probability && compute_referent_match() > low_probability))
      return ActionType::answer;
    return std::nullopt;
  }

  bool was_last_action(ActionType type, SlotId slot = no_slot) const {
    return state_.turn > 0 && state_.last_action == SummaryAction{type, slot};
  }
  bool exceeds_repeat_limit(ActionType type, SlotId slot) const {
    return frame_.times_asked[slot] >= max_times_asked || (was_last_action(type, slot) && state_.repeats > 0);
  }
  bool has_observed_constraint() const {
    return summary_.accepted.size() > 1 || !summary_.exclusions.empty() || estimate_.observed_count > 0.3 ||
           frame_.last_offered_entity != no_value || last_method_[Method::by_alternatives] > high_probability;
  }
  // The current offer probably matches, and the user has neither corrected nor refused it.
  bool is_offer_accepted() const {
    return offer_match_ > 0.5 && summary_.mode != Mode::alternatives && belief_.correction_probability < 0.5;
  }

  bool may_request(SlotId slot) const {
    const SlotBelief& slot_belief = belief_.slots[slot];
    const bool is_in_conflict = frame_.just_declined && !frame_.exhausted && state_.last_act().find(slot) != nullptr;
    if (is_in_conflict && summary_.match_count == 0 && !frame_.changed) return true;
    if (exceeds_repeat_limit(ActionType::request, slot) || slot_belief.probability(0) > 0.8) return false;
    if (slot_belief.unmentioned < 1 - low_probability) return true;
    if (is_offer_accepted() || slot_belief.unobserved_odds_factor < 0.5 || !summary_.narrowable) return false;
    const auto& bucket = domain_.column(slot).bucket;
    const int first = bucket[summary_.matches.first()];
    return summary_.matches.find([&](RowId row) { return bucket[row] != first; }) != no_row;
  }

  bool may_confirm(SlotId slot) const {
    const SlotBelief& slot_belief = belief_.slots[slot];
    return !exceeds_repeat_limit(ActionType::confirm, slot) && slot_belief.probability(0) > low_probability &&
           slot_belief.hypotheses[0].value != dontcare && estimate_.top_value_posteriors[slot] < high_probability;
  }

  bool may_select(SlotId slot) const {
    const SlotBelief& slot_belief = belief_.slots[slot];
    return !exceeds_repeat_limit(ActionType::select, slot) && slot_belief.probability(1) > low_probability &&
           slot_belief.hypotheses[0].value >= 0 && slot_belief.hypotheses[1].value >= 0;
  }

  // The best row may violate an unobserved constraint on a slot that the offer has not stated.
  bool has_unstated_values() const {
    return state_.repeats == 0 && best_.goal_match_probability < 0.9 * best_.observed_match_probability;
  }

  bool may_offer() const {
    if (best_.row == no_row || best_.observed_match_probability < low_probability) return false;
    if (domain_.get_entity(best_.row) != frame_.get_current_offer()) return true;
    // The current offer may be repeated to state that it satisfies a new constraint, or after a non-understanding.
    return last_method_[Method::by_constraints] > 0.3 ||
           belief_.slots[domain_.name_slot()].requested_probability > 0.5 ||
           (!summary_.acknowledged && state_.repeats == 0) || has_unstated_values();
  }

  // The match probability of the entity that a request refers to.
  double compute_referent_match() const {
    return frame_.exhausted ? compute_match_probability(domain_, belief_, domain_.first_row(frame_.last_offered_entity))
                            : offer_match_;
  }

  bool may_answer() const {
    return name_probability_ > 0.3 ||
           (request_probability_ > low_probability && compute_referent_match() > low_probability);
  }

  bool may_reqmore() const {
    if (was_last_action(ActionType::reqmore) && state_.repeats > 0) return false;
    if (frame_.exhausted || frame_.just_declined) return summary_.match_count == 0 && !may_decline();
    const bool has_user_intent = last_method_[Method::none] + last_method_[Method::finished] < 0.5;
    const bool better_row = best_.observed_match_probability > 2 * offer_match_;
    return offer_match_ > low_probability && !((has_user_intent || better_row) && (may_offer() || may_answer()));
  }

  bool may_decline() const {
    if (summary_.match_count > 0 || (frame_.just_declined && state_.repeats > 0)) return false;
    if (frame_.changed) return true;
    if (frame_.exhausted) return last_method_[Method::by_alternatives] > 0.5;
    return !frame_.just_declined || last_method_[Method::by_constraints] + last_method_[Method::by_alternatives] > 0.5;
  }

  SummaryAction choose_fallback_action() const {
    const bool has_declined = was_last_action(ActionType::decline);
    if (summary_.match_count == 0) return {has_declined ? ActionType::reqmore : ActionType::decline};
    if (best_.row != no_row) return {ActionType::offer};
    const auto min_index = std::ranges::min_element(frame_.times_asked) - frame_.times_asked.begin();
    return {ActionType::request, static_cast<SlotId>(min_index)};
  }

  const Domain& domain_;
  const State& state_;
  const SearchSummary& summary_;
  const Frame& frame_ = state_.frame();
  const Belief& belief_ = frame_.belief;
  const Distribution<Method, method_count>& last_method_ = belief_.last_method;
  const MatchEstimate& estimate_ = summary_.estimate;
  const OfferCandidate& best_ = estimate_.best;
  const double offer_match_ = estimate_.current_offer.observed_match_probability;
  const double name_probability_ = belief_.slots[domain_.name_slot()].probability(0);
  double request_probability_ = 0;
};

}  // namespace

void StandardActionSpace::summarise_state(const State& state, SearchSummary& summary,
                                          std::vector<SummaryAction>& legal_actions) const {
  const Belief& belief = state.frame().belief;
  accept_values(domain_, belief, summary);
  estimate_matches(domain_, state, selector(), summary);
  summary.acknowledged = belief.discourse[Discourse::thankyou] + belief.discourse[Discourse::ack] > 0.5;
  StandardActionMask(domain_, state, summary).list_legal_actions(legal_actions);
}

}  // namespace gpdial::dialogue
