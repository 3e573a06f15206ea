#include "dialogue/trackers/tracker.hpp"

namespace gpdial::dialogue {
namespace {

// The evidence from one hypothesis, given the last system act.
class FocusEvidence {
 public:
  FocusEvidence(const Ontology& ontology, const Act& system, const Acts& acts) : ontology_(ontology), system_(system) {
    for (const Act& act : acts) read(act);
  }

  Method get_method() const {
    if (alternatives_) return Method::by_alternatives;
    if (finished_) return Method::finished;
    if (named_) return Method::by_name;
    if (constrained_) return Method::by_constraints;
    return requested_slots.empty() ? Method::none : Method::by_name;
  }

  SlotValues values;  // slot=value on tracked slots, at most one for each.
  SmallVector<SlotId, 4> requested_slots;
  Discourse discourse = Discourse::none;
  bool is_correction = false;  // It has a negate() or a deny() with items.

 private:
  void read(const Act& act) {
    is_correction |= (act.type == ActType::negate || act.type == ActType::deny) && !act.items.empty();
    switch (act.type) {
      case ActType::affirm: return read_yes(act);
      case ActType::negate: return read_answer(act, &Slot::no);
      case ActType::deny: return read_denial(act);
      case ActType::inform: return read_items(act);
      case ActType::hello: discourse = Discourse::hello; return read_items(act);
      case ActType::reqalts: alternatives_ = true; return read_items(act);
      case ActType::request: add_request(act, true); return read_items(act);
      case ActType::confirm: return add_request(act, false);
      case ActType::bye:
        discourse = Discourse::bye;
        finished_ = true;
        return;
      case ActType::thankyou: return set_discourse(Discourse::thankyou);
      case ActType::ack: return set_discourse(Discourse::ack);
      case ActType::repeat: return set_discourse(Discourse::repeat);
      default: return;
    }
  }

  void set_discourse(Discourse label) {
    if (!finished_) discourse = label;
  }

  void set_value(const SlotValue& stated) {
    const auto earlier = std::ranges::find(values, stated.slot, &SlotValue::slot);
    if (earlier == values.end()) return values.push_back(stated);
    *earlier = stated;
  }

  void read_item(const SlotValue& stated) {
    if (stated.slot == no_slot && stated.value == dontcare) {
      constrained_ = true;
      if (ontology_.is_tracked(get_requested_slot(system_))) set_value(item(get_requested_slot(system_), dontcare));
    } else if (ontology_.is_tracked(stated.slot) && stated.op == Op::equal && stated.value >= dontcare) {
      (stated.slot == ontology_.name_slot() ? named_ : constrained_) = true;
      set_value(stated);
    }
  }

  void read_items(const Act& act) {
    for (const SlotValue& item : act.items) read_item(item);
  }

  void read_yes(const Act& act) {
    if (system_.type == ActType::confirm) {
      for (const SlotValue& checked : system_.items) {
        const bool restated = std::ranges::contains(values, checked.slot, &SlotValue::slot);
        if (restated || !ontology_.is_tracked(checked.slot) || checked.value < dontcare) continue;
        if (act.items.empty()) {
          read_item(checked);
        } else {
          set_value(checked);
        }
      }
    }
    read_answer(act, &Slot::yes);
  }

  // Without items, affirm() and negate() give the value of a requested yes/no slot.
  void read_answer(const Act& act, ValueId Slot::* answer) {
    if (!act.items.empty()) return read_items(act);
    const SlotId slot = get_requested_slot(system_);
    if (slot >= 0 && ontology_[slot].*answer != no_value) read_item(item(slot, ontology_[slot].*answer));
  }

  void read_denial(const Act& act) {
    if (act.items.size() != 2) return;
    const SlotValue& wrong = act.items[0];
    const SlotValue& right = act.items[1];
    if (wrong.slot == right.slot && wrong.value != right.value && wrong.value >= 0 && right.value >= 0)
      read_item(right);
  }

  void add_request(const Act& act, bool slot_only) {
    for (const SlotValue& item : act.items) {
      if (item.slot < 0 || item.is_slot_only() != slot_only) continue;
      if (!std::ranges::contains(requested_slots, item.slot)) requested_slots.push_back(item.slot);
    }
  }

  const Ontology& ontology_;
  const Act& system_;
  bool alternatives_ = false;
  bool finished_ = false;
  bool named_ = false;
  bool constrained_ = false;
};

struct ValueScore {
  SlotId slot;
  ValueId value;
  double score;
};

// b(v) ← (1 − E) b(v) + e(v), where E is all the evidence for the slot.
void update_focus_slot(SlotBelief& belief, SlotId slot, SmallVector<ValueScore, 16>& evidence) {
  double total = 0;
  for (const ValueScore& entry : evidence) total += entry.slot == slot ? entry.score : 0;
  for (ValueHypothesis& hypothesis : belief.hypotheses) hypothesis.probability *= std::max(0.0, 1 - total);
  for (ValueScore& entry : evidence) {
    if (entry.slot != slot) continue;
    belief.add({entry.value}, entry.score);
    entry.slot = no_slot;
  }
  belief.sort_and_prune();
}

// "None" never decays, and the others decay by this turn's evidence for any of them.
void update_method(Distribution<Method, method_count>& belief, const Distribution<Method, method_count>& evidence) {
  double total = belief[Method::none];
  for (int index = 1; index < method_count; ++index) {
    const auto method = static_cast<Method>(index);
    total += belief[method] = evidence[Method::none] * belief[method] + evidence[method];
  }
  const double scale = 1 / total;
  for (double& probability : belief) probability *= scale;
}

// The focus tracker of DSTC 2, which the benchmark uses.
class FocusTracker final : public Tracker {
 public:
  void update(const Domain& domain, State& state, const NBestList& nbest) const override {
    Belief& belief = state.frame().belief;
    for (const SlotValue& item : state.last_act().items) {
      const bool is_answered = state.frame().just_offered && item.slot >= 0 && item.slot != domain.name_slot();
      if (is_answered) belief.slots[item.slot].requested_probability = 0;
    }
    SmallVector<ValueScore, 16> evidence;
    auto& methods = belief.last_method = {};
    belief.correction_probability = 0;
    belief.discourse = {};
    double null_score = 1;
    for (const Hypothesis& hypothesis : nbest) {
      const FocusEvidence turn(domain, state.last_act(), hypothesis.acts);
      null_score -= hypothesis.score;
      belief.correction_probability += turn.is_correction ? hypothesis.score : 0;
      methods[turn.get_method()] += hypothesis.score;
      belief.discourse[turn.discourse] += hypothesis.score;
      for (const SlotValue& stated : turn.values) evidence.push_back({stated.slot, stated.value, hypothesis.score});
      for (const SlotId slot : turn.requested_slots) belief.slots[slot].add_request(hypothesis.score);
    }
    methods[Method::none] += std::max(0.0, null_score);
    belief.discourse[Discourse::none] += std::max(0.0, null_score);
    update_method(belief.method, methods);
    for (const ValueScore& entry : evidence) {
      if (entry.slot != no_slot) update_focus_slot(belief.slots[entry.slot], entry.slot, evidence);
    }
  }
};

}  // namespace

std::shared_ptr<const Tracker> make_focus_tracker(const ManagerOptions& /*options*/) {
  return std::make_shared<FocusTracker>();
}

}  // namespace gpdial::dialogue
