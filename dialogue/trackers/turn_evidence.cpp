#include "dialogue/trackers/turn_evidence.hpp"

namespace gpdial::dialogue {
namespace {

// In a list-valued slot, merges `other` into the conjunction `goal`. Returns whether it did.
bool merge_members(const Slot& slot, GoalValue& goal, const GoalValue& other) {
  if (!slot.is_list || goal.value < 0 || other.value < 0) return false;
  if (goal.allows(slot, other.value)) return true;
  const auto empty_member = std::ranges::find(goal.also, no_value);
  if (empty_member != goal.also.end()) *empty_member = other.value;
  return empty_member != goal.also.end();
}

// Completes a one-sided interval with the opposite bound of `other`, unless that empties it. Returns whether it did.
bool merge_bounds(const Slot& slot, GoalValue& goal, GoalValue other) {
  if (slot.numeric() && other.value >= 0 && slot.spans[other.value].low < slot.spans[other.value].high) {
    other = {numeric_literal, slot.spans[other.value]};
  }
  if (goal.value != numeric_literal || other.value != numeric_literal) return false;
  Interval both = goal.span;
  if (both.low == -Interval::infinity)
    std::tie(both.low, both.low_open) = std::pair(other.span.low, other.span.low_open);
  if (both.high == Interval::infinity)
    std::tie(both.high, both.high_open) = std::pair(other.span.high, other.span.high_open);
  if (both == goal.span || !(both.low < both.high || (both.low == both.high && !both.low_open && !both.high_open)))
    return false;
  goal.span = both;
  return true;
}

class TurnEvidenceReader {
 public:
  TurnEvidenceReader(const Ontology& ontology, const State& state, TurnEvidence& evidence)
      : ontology_(ontology), state_(state), evidence_(evidence) {}

  void read(const Act& act) {
    evidence_.understood |= act.type != ActType::null;
    switch (act.type) {
      case ActType::inform: expect(!act.items.empty()); return add_all_evidence(EvidenceKind::stated, act);
      case ActType::hello:
        expect(state_.turn == 0);
        set_discourse(Discourse::hello);
        return add_all_evidence(EvidenceKind::stated, act);
      case ActType::affirm: return read_yes(act);
      case ActType::negate: return read_no(act);
      case ActType::deny: return read_denial(act);
      case ActType::request: return read_request(act);
      case ActType::confirm: return read_query(act);
      case ActType::reqmore: expect(false); [[fallthrough]];
      case ActType::reqalts: return read_alternatives(act);
      case ActType::thankyou: expect(offered_); return set_discourse(Discourse::thankyou);
      case ActType::ack: expect(offered_); return set_discourse(Discourse::ack);
      case ActType::repeat: expect(false); return set_discourse(Discourse::repeat);
      case ActType::restart: restarts_ = true; return;
      case ActType::bye: finished_ = true; return;
      default: return;
    }
  }

  void finish_turn() {
    for (SlotEvidence& entry : evidence_.slots) {
      const SlotBelief& belief = frame_.belief.slots[entry.slot];
      if (entry.kind == EvidenceKind::stated && belief.top() != no_value)
        merge_bounds(ontology_[entry.slot], entry.value, belief.hypotheses[0]);
      evidence_.is_correction |= contradicts(entry);
    }
    expect(!negates_ || evidence_.is_correction || system_.type == ActType::confirm);
    const bool asks = !evidence_.requested_slots.empty();
    const bool has_more = asks || alternatives_ || !evidence_.slots.empty();
    if (restarts_) {
      evidence_.method = Method::restart;
    } else if (finished_ && !has_more) {
      evidence_.method = Method::finished;
      evidence_.discourse = Discourse::bye;
    } else if (alternatives_) {
      evidence_.method = Method::by_alternatives;
    } else if (asks || evidence_.find_positive(ontology_.name_slot()) != nullptr) {
      evidence_.method = Method::by_name;
    } else if (!evidence_.slots.empty()) {
      evidence_.method = Method::by_constraints;
    }
    evidence_.refuses_offer = alternatives_ && frame_.get_current_offer() != no_value && !evidence_.is_correction;
    evidence_.accepts_offer = frame_.just_offered && evidence_.understood && evidence_.unexpected_count == 0 &&
                              !evidence_.is_correction && !alternatives_;
  }

 private:
  void expect(bool is_expected) { evidence_.unexpected_count += is_expected ? 0 : 1; }
  void set_discourse(Discourse discourse) { evidence_.discourse = discourse; }

  // The slot to which inform(=dontcare) refers.
  SlotId get_implied_slot() const {
    const bool checks = system_.type == ActType::select || system_.type == ActType::confirm;
    const bool has_one_constraint = frame_.just_declined && system_.items.size() == 2;
    if ((checks && !system_.items.empty()) || has_one_constraint) return system_.items.back().slot;
    return get_requested_slot(system_);
  }

  bool contradicts(const SlotEvidence& entry) const {
    const SlotValue* system_item = system_.find(entry.slot);
    if (system_item == nullptr || system_item->value < 0 || system_.type == ActType::select) return false;
    if (entry.slot == ontology_.name_slot()) return entry.is_positive() && entry.value.value != system_item->value;
    return entry.is_positive() != entry.value.allows(ontology_[entry.slot], system_item->value);
  }

  bool merge_values(SlotId slot, GoalValue& goal, const GoalValue& other) const {
    return merge_bounds(ontology_[slot], goal, other) || merge_members(ontology_[slot], goal, other);
  }

  void add_evidence(EvidenceKind kind, const SlotValue& item) {
    if (item.slot == type_slot) return;
    SlotEvidence added{kind, item.slot == no_slot ? get_implied_slot() : item.slot, GoalValue::from_item(item)};
    if (added.slot < 0 || added.slot > ontology_.name_slot() || item.is_slot_only() || item.value == no_entity)
      return expect(false);
    if (added.slot == ontology_.name_slot()) {
      if (item.value == dontcare) return expect(false);
      added.value.value = resolve_entity(item.value);
    }
    if (item.op == Op::not_equal)
      added.kind = kind == EvidenceKind::denied ? EvidenceKind::stated : EvidenceKind::ruled_out;
    for (SlotEvidence& earlier : evidence_.slots) {
      if (earlier.slot != added.slot || !earlier.is_positive() || !added.is_positive()) continue;
      if (!merge_values(added.slot, earlier.value, added.value)) earlier = added;
      return;
    }
    evidence_.slots.push_back(added);
  }

  // Resolves a repeated name to the entity that was offered last. A name's text parses to its first entity, so any
  // other id was chosen explicitly and is kept.
  ValueId resolve_entity(ValueId entity) const {
    const std::vector<Value>& names = ontology_[ontology_.name_slot()].values;
    const auto same = [&](ValueId other) {
      return other >= 0 && entity >= 0 && names[other].text == names[entity].text;
    };
    const auto& offered = frame_.offered_entities;
    const auto found = std::find_if(offered.rbegin(), offered.rend(), same);
    ValueId seen = found == offered.rend() ? entity : *found;
    if (same(frame_.last_offered_entity)) seen = frame_.last_offered_entity;
    return seen == entity || ontology_[ontology_.name_slot()].find(names[entity].text) != entity ? entity : seen;
  }

  void add_all_evidence(EvidenceKind kind, const Act& act) {
    for (const SlotValue& item : act.items) add_evidence(kind, item);
  }

  // Reads affirm() or negate() as the value of a requested yes/no slot. Returns false if none was requested.
  bool read_yes_no(ValueId Slot::* answer) {
    const SlotId slot = get_requested_slot(system_);
    if (!ontology_.is_search(slot) || ontology_[slot].*answer == no_value) return false;
    add_evidence(EvidenceKind::stated, item(slot, ontology_[slot].*answer));
    return true;
  }

  void read_yes(const Act& act) {
    if (system_.type == ActType::confirm) {
      add_all_evidence(EvidenceKind::affirmed, system_);
    } else if (!read_yes_no(&Slot::yes)) {
      expect(system_.type == ActType::reqmore || (frame_.just_offered && act.items.empty()));
      if (frame_.just_offered) set_discourse(Discourse::ack);
    }
    add_all_evidence(EvidenceKind::stated, act);
  }

  void read_no(const Act& act) {
    if (!act.items.empty()) {
      negates_ = !read_yes_no(&Slot::no);
      return add_all_evidence(EvidenceKind::stated, act);
    }
    if (system_.type == ActType::confirm) {
      SlotEvidence denial{EvidenceKind::denied, system_.items.empty() ? no_slot : system_.items.front().slot};
      for (const SlotValue& item : system_.items) {
        if (!ontology_.is_search(item.slot) || !merge_values(item.slot, denial.value, GoalValue::from_item(item)))
          denial.value = GoalValue::from_item(item);
      }
      if (ontology_.is_search(denial.slot)) evidence_.slots.push_back(denial);
    } else if (system_.type == ActType::reqmore) {
      finished_ = true;
    } else if (frame_.just_offered && state_.last_action.type != ActionType::answer) {
      alternatives_ = true;
    } else if (!read_yes_no(&Slot::no)) {
      if (!ontology_.is_search(get_requested_slot(system_))) return expect(false);
      add_evidence(EvidenceKind::stated, item(no_slot, dontcare));
    }
  }

  // deny(s=wrong) or deny(s=wrong,s=right)
  void read_denial(const Act& act) {
    negates_ = !act.items.empty();
    expect(negates_);
    for (const SlotValue& item : act.items) {
      // Denying an offered value without a replacement excludes it.
      const SlotValue* offered = frame_.just_offered ? system_.find(item.slot) : nullptr;
      auto kind = act.find(item.slot) == &item ? EvidenceKind::denied : EvidenceKind::stated;
      const bool has_replacement = std::ranges::count(act.items, item.slot, &SlotValue::slot) > 1;
      if (offered != nullptr && *offered == item && !has_replacement) kind = EvidenceKind::ruled_out;
      add_evidence(kind, item);
    }
  }

  void add_request(SlotId slot) {
    if (slot >= 0 && !std::ranges::contains(evidence_.requested_slots, slot)) evidence_.requested_slots.push_back(slot);
  }

  void read_request(const Act& act) {
    expect(offered_ || act.find(ontology_.name_slot()) != nullptr);
    for (const SlotValue& item : act.items) {
      if (item.is_slot_only()) {
        add_request(item.slot);
        expect(item.slot != ontology_.name_slot() && !(frame_.just_offered && system_.find(item.slot) != nullptr));
      } else {
        add_evidence(EvidenceKind::stated, item);
        expect(item.slot == ontology_.name_slot());
      }
    }
  }

  void read_query(const Act& act) {
    expect(offered_);
    for (const SlotValue& item : act.items) {
      if (item.slot != ontology_.name_slot()) add_request(item.slot);
      if (item.slot <= ontology_.name_slot() || item.is_slot_only()) add_evidence(EvidenceKind::queried, item);
      if (item.value == dontcare) expect(false);
    }
  }

  void read_alternatives(const Act& act) {
    expect(frame_.get_current_offer() != no_value || frame_.just_declined || frame_.exhausted);
    alternatives_ = true;
    add_all_evidence(EvidenceKind::stated, act);
  }

  const Ontology& ontology_;
  const State& state_;
  TurnEvidence& evidence_;
  const Frame& frame_ = state_.frame();
  const Act& system_ = state_.last_act();
  bool offered_ = frame_.last_offered_entity != no_value;
  bool negates_ = false;
  bool alternatives_ = false;
  bool finished_ = false;
  bool restarts_ = false;
};

}  // namespace

TurnEvidence::TurnEvidence(const Ontology& ontology, const State& state, const Acts& acts) {
  TurnEvidenceReader reader(ontology, state, *this);
  for (const Act& act : acts) reader.read(act);
  reader.finish_turn();
}

}  // namespace gpdial::dialogue
