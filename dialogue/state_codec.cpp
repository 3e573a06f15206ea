#include "dialogue/state_codec.hpp"

#include <cmath>

#include "dialogue/act_syntax.hpp"

namespace gpdial::dialogue {
namespace {

constexpr int max_turn_count = 1'000'000;
constexpr std::size_t max_item_count = 512;

// StateEncoder and StateDecoder have the same members, so that visit_state lists the fields once for both.
class StateEncoder {
 public:
  explicit StateEncoder(Writer& out) : out_(out) {}

  template <class T>
  void field(const T& value, T /*low*/, T /*high*/) {
    out_.put(value);
  }
  // A number that equals `default_value` takes one byte.
  void number(const double& value, double default_value, double /*low*/, double /*high*/) {
    out_.put<std::uint8_t>(value == default_value ? 0 : 1);
    if (value != default_value) out_.put(value);
  }
  template <class List>
  void size(const List& list, std::size_t /*max_size*/) {
    out_.put(static_cast<std::uint16_t>(list.size()));
  }
  void flag(const bool& value) { out_.put<std::uint8_t>(value ? 1 : 0); }
  bool present(bool value) {
    flag(value);
    return value;
  }

 private:
  Writer& out_;
};

class StateDecoder {
 public:
  explicit StateDecoder(Reader& in) : in_(in) {}

  template <class T>
  void field(T& value, T low, T high) {
    value = in_.get(low, high);
  }
  void number(double& value, double default_value, double low, double high) {
    value = present(false) ? in_.get(low, high) : default_value;
  }
  template <class List>
  void size(List& list, std::size_t max_size) {
    list.resize(in_.get<std::uint16_t>(0, static_cast<std::uint16_t>(max_size)));
  }
  void flag(bool& value) { value = present(false); }
  bool present(bool /*value*/) { return in_.get<std::uint8_t>(0, 1) == 1; }

 private:
  Reader& in_;
};

constexpr auto max_slot = static_cast<SlotId>(std::numeric_limits<std::int16_t>::max());
constexpr auto max_value = static_cast<ValueId>(std::numeric_limits<std::int32_t>::max());
constexpr double max_number = std::numeric_limits<double>::max();
// Sums of probabilities may round to a little over 1.
constexpr double max_probability = 1 + 1e-6;

void visit_hypotheses(auto& codec, auto& hypotheses, std::size_t max_size) {
  codec.size(hypotheses, max_size);
  for (auto& hypothesis : hypotheses) {
    codec.field(hypothesis.value, numeric_literal, max_value);
    codec.field(hypothesis.probability, 0.0, max_probability);
    if (codec.present(hypothesis.also[0] != no_value)) {
      for (auto& member : hypothesis.also) codec.field(member, no_value, max_value);
    }
    if (hypothesis.value != numeric_literal) continue;
    codec.number(hypothesis.span.low, -Interval::infinity, -max_number, max_number);
    codec.number(hypothesis.span.high, Interval::infinity, -max_number, max_number);
    codec.flag(hypothesis.span.low_open);
    codec.flag(hypothesis.span.high_open);
  }
}

void visit_belief(auto& codec, auto& belief) {
  for (auto& slot : belief.slots) {
    const bool used = !slot.hypotheses.empty() || !slot.ruled_out.empty() || slot.requested_probability != 0 ||
                      slot.unobserved_odds_factor != 1 || slot.tolerated != no_value;
    if (!codec.present(used)) continue;
    visit_hypotheses(codec, slot.hypotheses, SlotBelief::max_hypotheses_per_slot);
    visit_hypotheses(codec, slot.ruled_out, Frame::max_offered_entities);
    codec.number(slot.unmentioned, 0, 0, 1);
    codec.number(slot.requested_probability, 0, 0, 1);
    codec.number(slot.unobserved_odds_factor, 1, 0, 10);
    codec.field(slot.tolerated, no_value, max_value);
  }
  for (auto& probability : belief.method) codec.number(probability, 0, 0, max_probability);
  for (auto& probability : belief.last_method) codec.number(probability, 0, 0, max_probability);
  for (auto& probability : belief.discourse) codec.number(probability, 0, 0, max_probability);
  codec.number(belief.non_understanding_count, 0, 0, 10);
  codec.number(belief.correction_probability, 0, 0, max_probability);
}

void visit_act(auto& codec, auto& act) {
  codec.field(act.type, ActType::hello, ActType::confreq);
  codec.size(act.items, max_item_count);
  for (auto& item : act.items) {
    codec.field(item.slot, SlotId{}, max_slot);
    codec.field(item.op, Op::equal, Op::at_least);
    codec.field(item.value, numeric_literal, max_value);
    codec.number(item.number, 0, -max_number, max_number);
  }
}

void visit_state(auto& codec, auto& state, int version) {
  auto& frame = state.frame();
  codec.size(state.context, ContextSchema::max_fields);
  for (auto& attribute : state.context) {
    for (auto* hash : {&attribute.name, &attribute.category}) codec.field(*hash, std::uint64_t{0}, ~std::uint64_t{0});
    codec.flag(attribute.is_number);
    codec.number(attribute.number, 0, -max_number, max_number);
  }
  visit_belief(codec, frame.belief);
  codec.number(state.mean_nlu_uncertainty, 0, -1e-6, max_probability);
  codec.field(state.observation_hash, std::uint64_t{0}, ~std::uint64_t{0});
  for (auto* count : {&state.turn, &state.repeats, &state.all_repeats}) codec.field(*count, 0, max_turn_count);
  if (version > 1) codec.size(state.system_acts, max_acts);
  for (auto& act : state.system_acts) visit_act(codec, act);
  codec.field(state.last_action.type, ActionType::request, ActionType::restart);
  codec.field(state.last_action.slot, no_slot, static_cast<SlotId>(frame.times_asked.size() - 1));
  for (auto& times : frame.times_asked) codec.field(times, std::uint8_t{0}, std::uint8_t{255});
  codec.field(frame.last_offered_entity, no_value, max_value);
  codec.size(frame.offered_entities, Frame::max_offered_entities);
  for (auto& entity : frame.offered_entities) codec.field(entity, ValueId{}, max_value);
  for (auto* flag :
       {&frame.changed, &frame.just_offered, &frame.just_declined, &frame.exhausted, &frame.wants_alternative}) {
    codec.flag(*flag);
  }
  auto& ranking = frame.ranking;
  if (version == 1 || !codec.present(ranking.slot != no_slot)) return;
  codec.field(ranking.slot, SlotId{}, max_slot);
  codec.field(ranking.search_slot, no_slot, max_slot);
  codec.flag(ranking.highest);
}

bool is_valid_value(const Slot& slot, ValueId value) {
  return value == dontcare ||
         (value == numeric_literal ? slot.numeric() : value >= 0 && value < std::ssize(slot.values));
}

bool is_valid_belief(const Ontology& ontology, SlotId id, const SlotBelief& belief) {
  const Slot& slot = ontology[id];
  const auto is_valid_hypothesis = [&](const ValueHypothesis& hypothesis) {
    const bool bounded = hypothesis.value != numeric_literal || hypothesis.span.low > -Interval::infinity ||
                         hypothesis.span.high < Interval::infinity;
    const auto is_member = [&](ValueId member) {
      return member == no_value || (member >= 0 && slot.is_list && is_valid_value(slot, member));
    };
    return ontology.is_tracked(id) && std::ranges::all_of(hypothesis.also, is_member) &&
           is_valid_value(slot, hypothesis.value) && bounded;
  };
  double total = belief.unmentioned;
  for (const ValueHypothesis& hypothesis : belief.hypotheses) total += hypothesis.probability;
  return std::ranges::all_of(belief.hypotheses, is_valid_hypothesis) &&
         std::ranges::all_of(belief.ruled_out, is_valid_hypothesis) &&
         std::ranges::is_sorted(belief.hypotheses, std::greater(), &ValueHypothesis::probability) &&
         std::abs(total - 1) < 1e-5 && (belief.tolerated == no_value || is_valid_value(slot, belief.tolerated));
}

}  // namespace

bool is_valid_state(const Domain& domain, const State& state) {
  const Frame& frame = state.frame();
  const auto has_row = [&](ValueId entity) {
    return is_valid_value(domain[domain.name_slot()], entity) && domain.first_row(entity) != no_row;
  };
  const auto is_valid_item = [&](const SlotValue& item) {
    return item.slot < domain.slot_count() && (item.op <= Op::not_equal || item.value == numeric_literal) &&
           (item.is_slot_only() || (item.value == no_entity && item.slot == domain.name_slot()) ||
            is_valid_value(domain[item.slot], item.value));
  };
  const bool needs_entity = frame.just_offered || frame.exhausted || !frame.offered_entities.empty();
  const Ranking& ranking = frame.ranking;
  const bool is_valid_ranking = ranking.slot < domain.slot_count() && ranking.slot != domain.name_slot() &&
                                ranking.search_slot < domain.search_count();
  const bool is_slot_action = static_cast<int>(state.last_action.type) < slot_action_types;
  return std::ranges::all_of(domain.slots(),
                             [&](SlotId id) { return is_valid_belief(domain, id, frame.belief.slots[id]); }) &&
         std::ranges::all_of(state.system_acts,
                             [&](const Act& act) { return std::ranges::all_of(act.items, is_valid_item); }) &&
         is_valid_ranking && std::ranges::all_of(frame.offered_entities, has_row) &&
         (has_row(frame.last_offered_entity) || (frame.last_offered_entity == no_value && !needs_entity)) &&
         is_slot_action == (state.last_action.slot != no_slot) &&
         std::ranges::any_of(frame.belief.method, [](double probability) { return probability > 0; });
}

[[gnu::flatten]] void write_state(Writer& out, const State& state) {
  if (state.frames.size() != 1) fail("a saved state holds 1 frame, got {}", state.frames.size());
  StateEncoder codec(out);
  visit_state(codec, state, state_version);
}

[[gnu::flatten]] void read_state(Reader& in, const Ontology& ontology, State& state, int version) {
  state.reset(ontology);
  StateDecoder codec(in);
  visit_state(codec, state, version);
  in.require(!state.system_acts.empty());
}

std::uint64_t compute_fingerprint(const Domain& domain) {
  Writer out;
  out.put(domain.name_slot());
  for (const SlotId id : domain.slots()) {
    out.put(domain[id].name);
    out.put(domain[id].ontology_value_count);
    out.put<std::uint64_t>(domain[id].values.size());
    for (const Value& value : domain[id].values) out.put(value.text);
    out.list(domain.column(id).cells);
    out.list(domain.column(id).starts);
  }
  return checksum(out.bytes());
}

}  // namespace gpdial::dialogue
