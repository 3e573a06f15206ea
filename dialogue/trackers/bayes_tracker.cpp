#include <bitset>
#include <cmath>

#include "dialogue/trackers/tracker.hpp"
#include "dialogue/trackers/turn_evidence.hpp"

namespace gpdial::dialogue {
namespace {

struct WeightedEvidence {
  TurnEvidence evidence;
  double weight;
};

// The probability that `value` violates no constraint on the slot.
double compute_tolerance(const Slot& slot, const SlotBelief& belief, ValueId value) {
  double failed = 0;
  for (const ValueHypothesis& hypothesis : belief.hypotheses)
    failed += hypothesis.allows(slot, value) ? 0 : hypothesis.probability;
  return std::max(0.0, 1 - failed);
}

// P(evidence | the user said it) / P(evidence | NLU error). See BayesOptions.
class LikelihoodRatio {
 public:
  LikelihoodRatio(const Domain& domain, const State& state, const BayesOptions& options)
      : domain_(domain), frame_(state.frame()), system_(state.last_act()), options_(options) {
    for (const SlotValue& system_item : system_.items) {
      if (!frame_.just_offered || !domain.is_search(system_item.slot)) continue;
      const double tolerance =
          compute_tolerance(domain[system_item.slot], frame_.belief.slots[system_item.slot], system_item.value);
      offer_acceptance_ *= tolerance + options.overlook * (1 - tolerance);
    }
  }

  double compute(const TurnEvidence& evidence) const {
    double ratio = evidence.accepts_offer ? offer_acceptance_ : 1;
    for (int i = 0; i < evidence.unexpected_count; ++i) ratio *= options_.odd;
    bool answers = false;
    for (const SlotEvidence& entry : evidence.slots) {
      answers |= system_.type != ActType::inform && system_.find(entry.slot) != nullptr;
      if (entry.is_positive())
        ratio *= entry.slot == domain_.name_slot() ? compute_name_ratio(entry.value.value)
                                                   : compute_value_ratio(entry, evidence);
    }
    return answers ? ratio * options_.answer : ratio;
  }

 private:
  double compute_name_ratio(ValueId entity) const {
    const bool is_known = entity == frame_.last_offered_entity ||
                          std::ranges::contains(frame_.offered_entities, entity) ||
                          frame_.belief.slots[domain_.name_slot()].probability(GoalValue{entity}) > 0 ||
                          std::ranges::contains(system_.items, SlotValue{domain_.name_slot(), Op::not_equal, entity});
    return is_known ? options_.agreement : options_.odd;
  }

  double compute_value_ratio(const SlotEvidence& entry, const TurnEvidence& evidence) const {
    const Slot& slot = domain_[entry.slot];
    const SlotBelief& belief = frame_.belief.slots[entry.slot];
    const double believed = belief.probability(entry.value);
    if (entry.kind == EvidenceKind::affirmed) return believed + options_.odd * (1 - believed);
    const ValueId value = entry.value.value;
    const bool has_rows =
        value < 0 || value >= slot.ontology_value_count || !domain_.column(entry.slot).rows[value].empty();
    const SlotValue* system_item = system_.find(entry.slot);
    const bool in_question = system_item != nullptr || evidence.method == Method::by_alternatives;
    const double other = std::max(0.0, 1 - belief.unmentioned - believed);
    const double new_value_ratio = belief.unmentioned + other * (in_question ? options_.correction : options_.change);
    // An NLU error repeats a value more often in a slot with few values.
    return believed * std::min<double>(options_.agreement, slot.ontology_value_count + 1) +
           new_value_ratio * (has_rows ? 1 : options_.unstocked);
  }

  const Domain& domain_;
  const Frame& frame_;
  const Act& system_;
  const BayesOptions& options_;
  double offer_acceptance_ = 1;
};

// p ← p + weight × (1 − p), where p is the probability that `goal` is excluded.
void rule_out(SlotBelief& belief, const GoalValue& goal, double weight) {
  auto found = std::find(belief.ruled_out.begin(), belief.ruled_out.end(), goal);
  if (found == belief.ruled_out.end()) found = belief.ruled_out.insert(found, {goal, 0});
  found->probability += weight * (1 - found->probability);
}

void reduce_exclusion(SlotBelief& belief, const GoalValue& goal, double weight) {
  for (ValueHypothesis& hypothesis : belief.ruled_out) {
    const bool member =
        hypothesis.value >= 0 && (hypothesis.value == goal.value || std::ranges::contains(goal.also, hypothesis.value));
    hypothesis.probability *= member || hypothesis == goal ? 1 - weight : 1;
  }
}

// Removes the list members that `evidence` rejects. The result's value is no_value if none remains.
GoalValue remove_rejected_members(const GoalValue& goal, SlotId id, const TurnEvidence& evidence) {
  if (goal.also[0] == no_value) return goal;
  GoalValue rest;
  auto next_member = rest.also.begin();
  for (const ValueId member : {goal.value, goal.also[0], goal.also[1], goal.also[2]}) {
    if (!evidence.rejects(id, {member})) (rest.value == no_value ? rest.value : *next_member++) = member;
  }
  return rest;
}

// The probability that `goal` conflicts with no earlier statement. It limits the effect of a confirm().
double compute_compatibility(const SlotBelief& belief, const GoalValue& goal) {
  double compatibility = belief.unmentioned + belief.probability(goal) + belief.probability(GoalValue{dontcare}) / 2;
  for (const ValueHypothesis& hypothesis : belief.ruled_out)
    compatibility *= hypothesis == goal ? 1 - hypothesis.probability : 1;
  return std::min(1.0, compatibility);
}

// Adds the posterior given one hypothesis, times that hypothesis's weight, to `next`.
void add_mixture_component(SlotBelief& next, const SlotBelief& old, const Slot& slot, SlotId id,
                           const WeightedEvidence& component, const SlotValue* offered, const BayesOptions& options) {
  const TurnEvidence& evidence = component.evidence;
  double weight = component.weight;
  if (const SlotEvidence* entry = evidence.find_positive(id)) {
    const bool is_query = entry->kind == EvidenceKind::queried;
    const double fraction = is_query ? options.query * compute_compatibility(old, entry->value) : 1;
    next.add(entry->value, weight * fraction);
    weight *= 1 - fraction;
  }
  if (weight == 0) return;
  double masses[SlotBelief::max_hypotheses_per_slot];
  double total = old.unmentioned;
  for (std::size_t i = 0; i < old.hypotheses.size(); ++i) {
    const ValueHypothesis& hypothesis = old.hypotheses[i];
    const bool overlooked = offered != nullptr && evidence.accepts_offer && !hypothesis.allows(slot, offered->value);
    total += masses[i] = hypothesis.probability * (overlooked ? options.overlook : 1);
    // The mass of a denied value goes to `unmentioned`, not to the other values, which may be NLU errors.
    if (evidence.rejects(id, hypothesis)) masses[i] = 0;
  }
  for (std::size_t i = 0; i < old.hypotheses.size() && total > 0; ++i) {
    const GoalValue rest = remove_rejected_members(old.hypotheses[i], id, evidence);
    if (rest.value != no_value) next.add(rest, weight * masses[i] / total);
  }
}

void update_bayes_slot(const Ontology& ontology, State& state, SlotId id, std::span<const WeightedEvidence> mixture,
                       const BayesOptions& options) {
  SlotBelief& belief = state.frame().belief.slots[id];
  const SlotValue* system_item = state.last_act().find(id);
  const SlotValue* offered = state.frame().just_offered && id != ontology.name_slot() ? system_item : nullptr;
  const bool was_asked = system_item != nullptr && state.last_act().type != ActType::inform;
  bool has_evidence = false;
  double accepted_weight = 0;
  double off_topic_weight = 0;
  double non_understanding_weight = 0;
  for (const auto& [evidence, weight] : mixture) {
    accepted_weight += evidence.accepts_offer ? weight : 0;
    non_understanding_weight += evidence.is_non_understanding() ? weight : 0;
    const bool mentions_slot = std::ranges::contains(evidence.slots, id, &SlotEvidence::slot);
    if (evidence.method == Method::by_constraints && !mentions_slot) off_topic_weight += weight;
    has_evidence |= mentions_slot;
    for (const SlotEvidence& entry : evidence.slots) {
      if (entry.slot != id) continue;
      if (entry.kind == EvidenceKind::ruled_out) rule_out(belief, entry.value, weight);
      if (entry.is_positive() && (entry.kind != EvidenceKind::queried || id == ontology.name_slot()))
        reduce_exclusion(belief, entry.value, weight);
    }
  }
  // A reply about another slot lowers the odds of a constraint here, and a non-understanding raises them.
  const double factor = std::max(options.odd, 1 - off_topic_weight + 3 * non_understanding_weight);
  if (was_asked) belief.unobserved_odds_factor = std::min(10.0, belief.unobserved_odds_factor * factor);
  if (offered != nullptr && accepted_weight > 0.5) belief.tolerated = offered->value;
  if (has_evidence || (offered != nullptr && !belief.hypotheses.empty())) {
    SlotBelief next;
    for (const WeightedEvidence& component : mixture)
      add_mixture_component(next, belief, ontology[id], id, component, offered, options);
    belief.hypotheses = next.hypotheses;
    belief.sort_and_prune(1e-3);
  }
  std::erase_if(belief.ruled_out, [](const ValueHypothesis& hypothesis) { return hypothesis.probability < 0.02; });
  if (belief.ruled_out.size() > Frame::max_offered_entities) {
    belief.ruled_out.erase(belief.ruled_out.begin(), belief.ruled_out.end() - Frame::max_offered_entities);
  }
}

// A request decays until it is answered or the entity changes. A name is cleared by the system's reply.
void expire_requests(const Ontology& ontology, State& state) {
  const bool replied = state.last_act().type == ActType::inform;
  const bool entity_changed = replied && state.last_action.type != ActionType::answer;
  for (const SlotId slot : ontology.slots()) {
    double& requested = state.frame().belief.slots[slot].requested_probability;
    if (requested > 0)
      requested = entity_changed || (replied && state.last_act().find(slot) != nullptr) ? 0 : requested * requested;
  }
  SlotBelief& name = state.frame().belief.slots[ontology.name_slot()];
  if (replied) name.hypotheses.clear();
  name.sort_and_prune();
}

// Weights each hypothesis by score^sharpness × likelihood ratio. The new belief is the weighted mixture of the
// posteriors given each hypothesis.
class BayesTracker final : public Tracker {
 public:
  explicit BayesTracker(const BayesOptions& options) : options_(options) {}
  void update(const Domain& domain, State& state, const NBestList& nbest) const override {
    expire_requests(domain, state);
    const LikelihoodRatio likelihood_ratio(domain, state, options_);
    thread_local std::vector<WeightedEvidence> mixture;
    mixture.clear();
    double null_score = 1;
    for (const Hypothesis& hypothesis : nbest) {
      TurnEvidence evidence(domain, state, hypothesis.acts);
      if (!evidence.understood || hypothesis.score <= 0) continue;
      null_score -= hypothesis.score;
      const double weight = std::pow(hypothesis.score, options_.sharpness) * likelihood_ratio.compute(evidence);
      mixture.push_back({std::move(evidence), weight});
    }
    mixture.push_back({{}, std::pow(std::max(null_score, options_.distrust), options_.sharpness) * options_.miss});
    double total = 0;
    for (const WeightedEvidence& component : mixture) total += component.weight;
    if (!(total > 0)) total = mixture.back().weight = 1;

    Frame& frame = state.frame();
    Belief& belief = frame.belief;
    belief.method = {};
    belief.discourse = {};
    belief.correction_probability = 0;
    belief.non_understanding_count *= 0.8;
    double refused = 0;
    double accepted_weight = 0;
    for (auto& [evidence, weight] : mixture) {
      weight /= total;
      belief.method[evidence.method] += weight;
      belief.discourse[evidence.discourse] += weight;
      belief.correction_probability += evidence.is_correction ? weight : 0;
      belief.non_understanding_count += evidence.is_non_understanding() ? weight : 0;
      refused += evidence.refuses_offer ? weight : 0;
      const bool accepts_listed_entity =
          frame.exhausted && evidence.method == Method::by_name && evidence.slots.empty();
      accepted_weight += evidence.accepts_offer || accepts_listed_entity ? weight : 0;
      for (const SlotId slot : evidence.requested_slots) belief.slots[slot].add_request(weight);
    }
    belief.last_method = belief.method;
    SlotBelief& names = belief.slots[domain.name_slot()];
    reduce_exclusion(names, {frame.last_offered_entity}, std::min(1.0, accepted_weight));
    if (refused > 0) rule_out(names, {frame.last_offered_entity}, std::min(1.0, refused));
    // A slot that neither side mentions, and that has no exclusion to prune, does not change.
    std::bitset<Ontology::max_search_slots + 1> mentioned;
    const auto mark = [&](const auto& entries) {
      for (const auto& entry : entries) {
        if (entry.slot >= 0 && entry.slot <= domain.name_slot()) mentioned[entry.slot] = true;
      }
    };
    mark(state.last_act().items);
    for (const WeightedEvidence& component : mixture) mark(component.evidence.slots);
    for (const SlotId slot : domain.slots().first(domain.name_slot() + 1)) {
      if (mentioned[slot] || !frame.belief.slots[slot].ruled_out.empty())
        update_bayes_slot(domain, state, slot, mixture, options_);
    }
  }

 private:
  BayesOptions options_;
};

}  // namespace

std::shared_ptr<const Tracker> make_bayes_tracker(const ManagerOptions& options) {
  return std::make_shared<BayesTracker>(options.bayes);
}

}  // namespace gpdial::dialogue
