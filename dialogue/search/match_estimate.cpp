#include "dialogue/search/match_estimate.hpp"

#include <tuple>

namespace gpdial::dialogue {
namespace {

constexpr double unmatched_odds = 0.25;              // The prior odds factor of a goal that no row satisfies.
constexpr double min_hypothesis_probability = 0.02;  // Less probable hypotheses and goals are pruned.
constexpr double min_goal_probability = 0.004;
constexpr double typical_constraint_count = 3;
constexpr int goal_sample_size = 48;
constexpr double current_offer_bonus = 1.5;  // Multiplies the score of the current offer.

// Enumerates goals depth first, with one level for each slot that has a hypothesis.
class GoalSearch {
 public:
  struct Goal {
    double probability = 0;
    RowSet rows;
  };

  void run(const Domain& domain, const Belief& belief, const RowSet& open_rows, MatchEstimate& estimate) {
    domain_ = &domain;
    belief_ = &belief;
    estimate_ = &estimate;
    slots_.clear();
    for (const SlotId slot : domain.search_slots()) {
      if (belief.slots[slot].probability(0) >= min_hypothesis_probability) slots_.push_back(slot);
    }
    sets_.resize(std::max(sets_.size(), slots_.size() + 1));
    for (Goal& goal : best) goal.probability = 0;
    estimate.top_value_posteriors.assign(domain.search_count(), 0);
    estimate.no_match = 0;
    total = visit(0, 1, open_rows);
    for (double& posterior : estimate.top_value_posteriors) posterior /= total;
    estimate.no_match /= total;
  }

  Goal best[2];  // The most probable goals that a row which is not refused satisfies.
  double total = 0;

 private:
  // Returns the total weight of the goals in this subtree: probability, times unmatched_odds if no row matches.
  double visit(std::size_t depth, double probability, const RowSet& rows) {
    if (depth == slots_.size()) return visit_leaf(probability, rows);
    const SlotId slot = slots_[depth];
    const SlotBelief& belief = belief_->slots[slot];
    double unconstrained = 1;
    double weight = 0;
    for (const ValueHypothesis& hypothesis : belief.hypotheses) {
      if (hypothesis.value == dontcare || hypothesis.probability < min_hypothesis_probability) continue;
      unconstrained -= hypothesis.probability;
      const bool first = &hypothesis == belief.hypotheses.data();
      if (!first && probability * hypothesis.probability < min_goal_probability) continue;
      if (hypothesis.is_single_ontology_value((*domain_)[slot])) {
        sets_[depth].assign_intersection(rows, domain_->column(slot).rows[hypothesis.value]);
      } else {
        SlotValues constraints;
        hypothesis.append_to(constraints, slot);
        sets_[depth] = rows;
        for (const SlotValue& constraint : constraints) domain_->filter_rows(sets_[depth], constraint);
      }
      const double subtree_weight = visit(depth + 1, probability * hypothesis.probability, sets_[depth]);
      if (first) estimate_->top_value_posteriors[slot] += subtree_weight;
      weight += subtree_weight;
    }
    if (weight > 0 && probability * unconstrained < min_goal_probability) return weight;
    const double subtree_weight = visit(depth + 1, probability * unconstrained, rows);
    if (belief.hypotheses[0].value == dontcare)
      estimate_->top_value_posteriors[slot] += subtree_weight * belief.probability(0) / unconstrained;
    return weight + subtree_weight;
  }

  double visit_leaf(double probability, const RowSet& rows) {
    if (rows.empty()) {
      estimate_->no_match += unmatched_odds * probability;
      return unmatched_odds * probability;
    }
    if (probability <= best[1].probability) return probability;
    RowSet& unrefused = sets_[slots_.size()] = rows;
    remove_refused_rows(*domain_, *belief_, unrefused);
    if (unrefused.empty()) return probability;
    best[1].probability = probability;
    std::swap(best[1].rows, unrefused);
    if (probability > best[0].probability) std::swap(best[0], best[1]);
    return probability;
  }

  const Domain* domain_ = nullptr;
  const Belief* belief_ = nullptr;
  MatchEstimate* estimate_ = nullptr;
  std::vector<SlotId> slots_;
  std::vector<RowSet> sets_;
};

// Estimates each slot's probability of an unobserved constraint. Goals have few constraints, so each observed one
// lowers it.
void estimate_unobserved(const Ontology& ontology, const Belief& belief, MatchEstimate& estimate) {
  double total_odds = 0;
  estimate.observed_count = 0;
  for (const SlotId id : ontology.search_slots()) {
    const SlotBelief& slot = belief.slots[id];
    total_odds += slot.unmentioned * slot.unobserved_odds_factor;
    estimate.observed_count += slot.constraint_probability();
  }
  const double remaining_count = std::max(typical_constraint_count - estimate.observed_count, 0.0) * 0.8 + 0.15 +
                                 0.3 * std::min(1.0, belief.non_understanding_count);
  estimate.unobserved_probabilities.resize(ontology.search_count());
  for (const SlotId id : ontology.search_slots()) {
    const SlotBelief& slot = belief.slots[id];
    estimate.unobserved_probabilities[id] =
        slot.unmentioned * std::min(0.8, remaining_count * slot.unobserved_odds_factor / std::max(total_odds, 1.0));
  }
}

// compute_slot_match_probability for each of `rows`. Branch-free, because matches are unpredictable.
void compute_slot_matches(const Domain& domain, const Belief& belief, SlotId id, std::span<const RowId> rows,
                          double* matches) {
  const Slot& slot = domain[id];
  const auto for_each_row = [&](const ValueHypothesis& hypothesis, const auto& update) {
    if (domain.is_search(id) && hypothesis.is_single_ontology_value(slot)) {
      const RowSet& value_rows = domain.column(id).rows[hypothesis.value];
      for (std::size_t i = 0; i < rows.size(); ++i) update(matches[i], value_rows.contains(rows[i]));
    } else {
      for (std::size_t i = 0; i < rows.size(); ++i) update(matches[i], hypothesis.is_satisfied_by(domain, id, rows[i]));
    }
  };
  std::fill_n(matches, rows.size(), 1);
  for (const ValueHypothesis& hypothesis : belief.slots[id].hypotheses) {
    const double losses[] = {hypothesis.probability, 0};
    if (id != domain.name_slot() && hypothesis.value != dontcare)
      for_each_row(hypothesis, [&](double& match, bool is_match) { match -= losses[is_match ? 1 : 0]; });
  }
  for (const ValueHypothesis& hypothesis : belief.slots[id].ruled_out) {
    const double factors[] = {1, 1 - hypothesis.probability};
    for_each_row(hypothesis, [&](double& match, bool is_match) { match *= factors[is_match ? 1 : 0]; });
  }
  for (std::size_t i = 0; i < rows.size(); ++i) matches[i] = std::max(0.0, matches[i]);
}

// Multiplies each row's score by the probability that it satisfies the unobserved constraints, whose values are assumed
// to be distributed as in the first `sample_size` rows.
void apply_unobserved(const Domain& domain, const Belief& belief, const MatchEstimate& estimate,
                      std::span<const RowId> rows, std::size_t sample_size, std::span<double> scores) {
  std::array<std::uint16_t, Ontology::max_search_values + 1> counts;
  for (const SlotId id : domain.search_slots()) {
    const double prior = estimate.unobserved_probabilities[id];
    if (prior < min_goal_probability) continue;
    const Slot& slot = domain[id];
    const std::vector<std::uint16_t>& bucket = domain.column(id).bucket;
    std::fill_n(counts.begin(), slot.ontology_value_count + 1, 0);
    for (const RowId row : rows.first(sample_size)) ++counts[bucket[row]];
    counts[slot.ontology_value_count] = 0;
    const ValueId tolerated = belief.slots[id].tolerated;
    if (tolerated >= 0) counts[slot.find_bucket(tolerated)] = static_cast<std::uint16_t>(sample_size);
    const double step = prior / static_cast<double>(sample_size);
    for (std::size_t i = 0; i < rows.size(); ++i) scores[i] *= 1 - prior + step * counts[bucket[rows[i]]];
  }
}

}  // namespace

void remove_refused_rows(const Domain& domain, const Belief& belief, RowSet& rows) {
  for (const ValueHypothesis& refused : belief.slots[domain.name_slot()].ruled_out) {
    if (refused.probability <= 0.5) continue;
    for (RowId row = domain.first_row(refused.value); row != no_row; row = domain.next_row(row)) rows.erase(row);
  }
}

double compute_slot_match_probability(const Domain& domain, const Belief& belief, SlotId slot, RowId row) {
  double match = 0;
  compute_slot_matches(domain, belief, slot, {&row, 1}, &match);
  return match;
}

double compute_match_probability(const Domain& domain, const Belief& belief, RowId row) {
  double match = 1;
  for (const SlotId slot : domain.slots().first(domain.name_slot() + 1))
    match *= compute_slot_match_probability(domain, belief, slot, row);
  return match;
}

bool is_current_offer_valid(const Domain& domain, const State& state) {
  const Frame& frame = state.frame();
  for (RowId row = domain.first_row(frame.get_current_offer()); row != no_row; row = domain.next_row(row)) {
    const auto matches = [&](SlotId slot) {
      const SlotBelief& belief = frame.belief.slots[slot];
      const auto rules_out = [&](const ValueHypothesis& excluded) {
        return excluded.probability > 0.5 && excluded.is_satisfied_by(domain, slot, row);
      };
      return (belief.probability(0) <= 0.5 || belief.hypotheses[0].is_satisfied_by(domain, slot, row)) &&
             std::ranges::none_of(belief.ruled_out, rules_out);
    };
    if (std::ranges::all_of(domain.search_slots(), matches)) return true;
  }
  return false;
}

bool names_mismatched_entity(const Domain& domain, const Frame& frame) {
  const SlotBelief& names = frame.belief.slots[domain.name_slot()];
  if (names.probability(0) < 0.8 || !std::ranges::contains(frame.offered_entities, names.top())) return false;
  if (std::ranges::any_of(frame.belief.slots, [](const SlotBelief& slot) { return slot.requested_probability > 0.5; }))
    return false;
  return std::ranges::any_of(domain.search_slots(), [&](SlotId slot) {
    bool violates = frame.belief.slots[slot].probability(0) > 0.9;
    for (RowId row = domain.first_row(names.top()); row != no_row && violates; row = domain.next_row(row)) {
      violates = !frame.belief.slots[slot].hypotheses[0].is_satisfied_by(domain, slot, row);
    }
    return violates;
  });
}

void estimate_matches(const Domain& domain, const State& state, const OfferSelector& selector, SearchSummary& summary) {
  const Frame& frame = state.frame();
  // Reused to avoid allocations. No value outlives the call.
  thread_local std::tuple<GoalSearch, std::vector<RowId>, std::vector<double>, std::vector<double>> workspace;
  auto& [search, rows, matches, scores] = workspace;
  const Belief& belief = frame.belief;
  MatchEstimate& estimate = summary.estimate;
  search.run(domain, belief, summary.open_rows, estimate);
  estimate_unobserved(domain, belief, estimate);

  rows.clear();
  std::size_t sample_size = 0;
  for (const GoalSearch::Goal& goal : search.best) {
    // A row of the second goal alone cannot be likelier than one of the first unless the goals are close.
    if (goal.probability == 0 || goal.probability < 0.2 * search.best[0].probability) break;
    goal.rows.sample(goal.rows.size(), goal_sample_size, [&](RowId row) { rows.push_back(row); });
    if (sample_size == 0) sample_size = rows.size();
  }
  const ValueId offered_entity = frame.get_current_offer();
  const std::size_t candidate_count = rows.size();
  for (RowId row = domain.first_row(offered_entity); row != no_row; row = domain.next_row(row)) rows.push_back(row);
  const auto score_rows = [&] {
    matches.assign(rows.size(), 1 / search.total);
    scores.resize(rows.size());
    for (const SlotId slot : domain.slots().first(domain.name_slot() + 1)) {
      if (belief.slots[slot].hypotheses.empty() && belief.slots[slot].ruled_out.empty()) continue;
      compute_slot_matches(domain, belief, slot, rows, scores.data());
      for (std::size_t i = 0; i < rows.size(); ++i) matches[i] *= scores[i];
    }
    scores = matches;
    if (sample_size > 0) apply_unobserved(domain, belief, estimate, rows, sample_size, scores);
  };
  score_rows();

  const auto is_refusal = [&](const ValueHypothesis& name) {
    return name.value == offered_entity && name.probability > 0.5;
  };
  const bool refused = std::ranges::any_of(belief.slots[domain.name_slot()].ruled_out, is_refusal);
  estimate.best = estimate.current_offer = {};
  double highest = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const OfferCandidate candidate{rows[i], std::min(1.0, matches[i]), std::min(1.0, scores[i])};
    if (i >= candidate_count &&
        (estimate.current_offer.row == no_row ||
         candidate.observed_match_probability > estimate.current_offer.observed_match_probability))
      estimate.current_offer = candidate;
    const double rank = i < candidate_count ? scores[i] : (refused ? 0 : current_offer_bonus * scores[i]);
    if (rank <= highest) continue;
    highest = rank;
    estimate.best = candidate;
  }
  const RowId preferred = selector.find_preferred_row(state, summary.matches, estimate.best.row);
  if (preferred == no_row || preferred == estimate.best.row) return;
  rows.push_back(preferred);
  score_rows();
  estimate.best = {preferred, std::min(1.0, matches.back()), std::min(1.0, scores.back())};
}

}  // namespace gpdial::dialogue
