#include "policies/policy.hpp"

#include <algorithm>
#include <optional>

#include "dialogue/search/action_space.hpp"

namespace gpdial::policies {

using namespace dialogue;

namespace {

constexpr SummaryAction simple_offer{ActionType::offer, no_slot, true};

std::optional<SummaryAction> find_simple_answer(const SearchView& view) {
  if (BenchmarkActionSpace::find_simple_answer_entity(view.domain, view.state) == no_value) return std::nullopt;
  return SummaryAction{ActionType::answer, no_slot, true};
}

std::optional<SummaryAction> choose_by_mode(const SearchView& view) {
  const SearchSummary& summary = view.summary;
  if (summary.mode == Mode::search && summary.accepted.size() >= 4) return simple_offer;
  if (summary.mode == Mode::alternatives) return SummaryAction{ActionType::alternative};
  if (summary.mode == Mode::by_name) return find_simple_answer(view);
  if (summary.mode == Mode::finished) return SummaryAction{ActionType::bye};
  if (summary.acknowledged && view.frame.last_offered_entity != no_value) return SummaryAction{ActionType::reqmore};
  return std::nullopt;
}

std::optional<SummaryAction> confirm_uncertain_slot(const SearchView& view) {
  for (const SlotId slot : view.domain.search_slots()) {
    const double best = view.frame.belief.slots[slot].probability(0);
    if (best <= 0.3 || best >= 0.8) continue;
    const bool is_ambiguous = best <= 0.6 && best - view.frame.belief.slots[slot].probability(1) < 0.2;
    return SummaryAction{is_ambiguous ? ActionType::select : ActionType::confirm, slot};
  }
  return std::nullopt;
}

std::optional<SummaryAction> present_result(const SearchView& view) {
  if (view.summary.narrowable) return std::nullopt;
  const auto is_requested = [](const SlotBelief& slot) { return slot.requested_probability > 0.5; };
  if (view.frame.just_offered && std::ranges::any_of(view.frame.belief.slots, is_requested))
    return find_simple_answer(view);
  return simple_offer;
}

std::optional<SummaryAction> request_missing_slot(const SearchView& view) {
  for (const SlotId slot : view.domain.search_slots()) {
    if (view.frame.belief.slots[slot].probability(0) < 0.8) return SummaryAction{ActionType::request, slot};
  }
  return std::nullopt;
}

constexpr double confirm_threshold = 0.6;
constexpr double target_constraint_count = 2.5;
constexpr int max_dontcare_count = 3;

// The legal action of `type` whose slot has the highest positive `get_score`.
template <class GetScore>
std::optional<SummaryAction> find_best_action(const SearchView& view, ActionType type, const GetScore& get_score) {
  std::optional<SummaryAction> best;
  double highest = 0;
  for (const SummaryAction action : view.legal_actions) {
    const double score = action.type == type ? get_score(action.slot) : 0;
    if (score > highest) std::tie(best, highest) = std::pair(action, score);
  }
  return best;
}

std::optional<SummaryAction> find_legal_action(const SearchView& view, ActionType type, bool is_enabled) {
  return find_best_action(view, type, [&](SlotId) { return is_enabled ? 1.0 : 0.0; });
}

}  // namespace

SummaryAction BenchmarkHandcrafted::choose(const StateView& state_view, Random& /*random*/) const {
  const SearchView view(state_view);
  for (const auto stage : {choose_by_mode, confirm_uncertain_slot, present_result, request_missing_slot}) {
    if (const std::optional<SummaryAction> action = stage(view)) return *action;
  }
  return {ActionType::reqmore};
}

SummaryAction FormPolicy::choose(const StateView& state_view, Random& /*random*/) const {
  const SearchView view(state_view);
  const SearchSummary& summary = view.summary;
  const MatchEstimate& estimate = summary.estimate;
  const auto get_confidence_deficit = [&](SlotId slot) {
    return summary.is_accepted(slot) ? confirm_threshold - estimate.top_value_posteriors[slot] : 0;
  };
  const auto get_split_score = [&](SlotId slot) {
    return view.get_gini_impurity(slot) / (1 + view.frame.times_asked[slot]);
  };
  const bool has_question = view.frame.belief.last_method[Method::by_name] > 0.4;
  const auto dontcare_count = std::ranges::count(summary.accepted, dontcare, &SlotValue::value);
  const bool needs_constraints = estimate.observed_count < target_constraint_count &&
                                 dontcare_count < max_dontcare_count && view.frame.last_offered_entity == no_value;

  std::optional<SummaryAction> action = find_legal_action(
      view, ActionType::answer, has_question && estimate.current_offer.observed_match_probability > 0.4);
  if (!action) action = find_best_action(view, ActionType::confirm, get_confidence_deficit);
  if (!action) action = find_legal_action(view, ActionType::decline, true);
  if (!action && needs_constraints) action = find_best_action(view, ActionType::request, get_split_score);
  if (!action) action = find_legal_action(view, ActionType::offer, true);
  if (!action) action = find_legal_action(view, ActionType::answer, has_question);
  return action.value_or(view.legal_actions.back());
}

std::shared_ptr<const Policy> make_fixed_policy(std::string_view name, dialogue::ActionSpaceKind rules) {
  if (name == "random") return std::make_shared<RandomPolicy>();
  if (name != "handcrafted") return nullptr;
  if (rules == dialogue::ActionSpaceKind::standard) return std::make_shared<FormPolicy>();
  return std::make_shared<BenchmarkHandcrafted>();
}

}  // namespace gpdial::policies
