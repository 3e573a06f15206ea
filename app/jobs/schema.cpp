#include "app/jobs/json.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace gpdial::app {

using namespace dialogue;

namespace {

using Literals = std::vector<std::string>;

constexpr int max_array_items = 20;

constexpr std::string_view act_meanings =
    "inform: states constraints. request: asks about the row on offer. confirm: asks whether it has a value. "
    "affirm, negate: yes, no; items state further constraints. deny: rejects the first item, and states the others. "
    "reqalts: wants another row. reqmore: wants to hear more. minimise, maximise: wants the rows with the lowest or "
    "the highest value of a slot first, as in the cheapest; the item is that slot, without a value. "
    "repeat, restart, hello, ack, thankyou, bye. null: none of these.";

// Strict mode rejects string literals that JSON must escape. Slots and values are looked up by `fold`, which maps the
// fullwidth forms back to ASCII and all white space to a space, so the result still names the same slot or value.
std::string make_literal(std::string_view text) {
  std::string literal;
  for (const char byte : text) {
    if (byte == '"') {
      literal += "\uFF02";
    } else if (byte == '\\') {
      literal += "\uFF3C";
    } else {
      literal += byte >= '\t' && byte <= '\r' ? ' ' : byte;
    }
  }
  return literal;
}

// Strict mode allows 1,000 enum values and 120,000 characters of literals in a schema, and has a further limit for an
// enum of over 250 values. The initial budget leaves room for the act names, the operators and the property names.
class EnumBudget {
 public:
  // Returns false, and reserves nothing, if `literals` cannot be an enum.
  bool try_reserve(std::span<const std::string> literals) {
    if (literals.empty() || literals.size() > std::min(max_enum_size, remaining_values_)) return false;
    const std::string bytes = join(literals, "");
    const auto is_control = [](unsigned char byte) { return byte < ' '; };
    if (bytes.size() > remaining_bytes_ || std::ranges::any_of(bytes, is_control)) return false;
    remaining_values_ -= literals.size();
    remaining_bytes_ -= bytes.size();
    return true;
  }

 private:
  static constexpr std::size_t max_enum_size = 250;
  std::size_t remaining_values_ = 950;
  std::size_t remaining_bytes_ = 119'000;
};

JsonValue make_object(const JsonValue& properties) {
  JsonValue required = JsonValue::make_array();
  for (const auto& [name, value] : properties) required.push_back(name);
  return {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}};
}

JsonValue make_enum(const Literals& literals) { return {{"type", "string"}, {"enum", literals}}; }

JsonValue make_string(const Literals& literals, bool is_enum) {
  if (is_enum) return make_enum(literals);
  return {{"type", "string"}};
}

JsonValue add_description(JsonValue schema, std::string_view description) {
  schema["description"] = make_literal(description);
  return schema;
}

Literals list_slot_names(const Domain& domain, std::span<const SlotId> slots) {
  Literals names;
  for (const SlotId id : slots) names.push_back(make_literal(domain[id].name));
  return names;
}

// The values of each slot that fits the budget. Slots with fewer values go first, so that most slots get an enum.
std::map<SlotId, Literals> allocate_value_enums(const Domain& domain, std::vector<SlotId> slots, EnumBudget& budget) {
  std::ranges::stable_sort(slots, {}, [&](SlotId id) { return domain[id].ontology_value_count; });
  std::map<SlotId, Literals> enums;
  for (const SlotId id : slots) {
    Literals literals;
    for (const Value& value : domain[id].values | std::views::take(domain[id].ontology_value_count))
      literals.push_back(make_literal(value.text));
    if (budget.try_reserve(literals)) enums.emplace(id, std::move(literals));
  }
  return enums;
}

// The schemas of an item's members for a group of slots.
struct Constraint {
  JsonValue slot;
  JsonValue op;
  JsonValue value;
};

// `values` holds the schemas of the string values. A number and the order operators are added if a slot is numeric.
Constraint make_constraint(const Domain& domain, std::span<const SlotId> slots, bool has_slot_enum, JsonValue values) {
  std::vector<std::string> units;
  for (const SlotId id : slots) {
    const Slot& slot = domain[id];
    if (!slot.numeric()) continue;
    units.push_back(fmt::format("{} ({})", slot.name,
                                slot.clock ? "minutes since midnight" : "such as the 5 of " + slot.format_number(5)));
  }
  Literals operators{"=", "!="};
  if (!units.empty()) {
    operators.insert(operators.end(), {"<", "<=", ">", ">="});
    values.push_back(add_description({{"type", "number"}}, "A bound on " + join(units, " or ")));
  }
  const JsonValue any_value = {{"anyOf", values}};
  return {make_string(list_slot_names(domain, slots), has_slot_enum), make_enum(operators),
          values.size() == 1 ? values.get_element(0) : any_value};
}

// Strict mode requires the objects of an anyOf to differ in their first key. An item has three keys, so there is one
// branch each for slots with enumerated values, slots with free text, and requests, not one for each slot.
JsonValue make_item_branches(const Domain& domain) {
  const std::span<const SlotId> constrainable = domain.slots().first(domain.search_count() + 1);
  const Literals requestable_names = list_slot_names(domain, domain.slots());
  EnumBudget budget;
  const bool has_slot_enum = budget.try_reserve(list_slot_names(domain, constrainable));
  const bool has_request_enum = budget.try_reserve(requestable_names);
  const auto enums = allocate_value_enums(domain, {constrainable.begin(), constrainable.end()}, budget);

  std::vector<SlotId> enumerated_slots;
  std::vector<SlotId> free_text_slots;
  for (const SlotId id : constrainable) (enums.contains(id) ? enumerated_slots : free_text_slots).push_back(id);

  JsonValue branches = JsonValue::make_array();
  if (!enumerated_slots.empty()) {
    JsonValue values = JsonValue::make_array();
    for (const auto& [id, literals] : enums)
      values.push_back(add_description(make_enum(literals), "A value of " + domain[id].name));
    values.push_back(add_description(make_enum({"dontcare"}), "Any value will do"));
    const auto [slot, op, value] = make_constraint(domain, enumerated_slots, has_slot_enum, values);
    branches.push_back(add_description(make_object({{"op", op}, {"slot", slot}, {"value", value}}),
                                       "A constraint on a slot whose values are listed"));
  }
  if (!free_text_slots.empty()) {
    const JsonValue text = add_description({{"type", "string"}}, "The value in the user's words, or dontcare");
    const auto [slot, op, value] =
        make_constraint(domain, free_text_slots, has_slot_enum, JsonValue::make_array({text}));
    branches.push_back(add_description(make_object({{"value", value}, {"slot", slot}, {"op", op}}),
                                       "A constraint on a slot whose values are not listed"));
  }
  branches.push_back(add_description(make_object({{"slot", make_string(requestable_names, has_request_enum)}}),
                                     "The slot that request asks for, or that minimise or maximise orders by"));
  return branches;
}

}  // namespace

JsonValue build_turn_schema(const Domain& domain) {
  Literals user_acts(act_names, act_names + std::to_underlying(ActType::select));
  for (const ActType type : {ActType::minimise, ActType::maximise})
    user_acts.emplace_back(act_names[std::to_underlying(type)]);
  const JsonValue hypothesis = make_object(
      {{"act", add_description(make_enum(user_acts), act_meanings)},
       {"items",
        {{"type", "array"}, {"maxItems", max_array_items}, {"items", {{"anyOf", make_item_branches(domain)}}}}},
       {"score",
        {{"type", "number"},
         {"minimum", 0},
         {"maximum", 1},
         {"description", "The probability of this interpretation"}}}});
  JsonValue schema = add_description(
      {{"title", "turn"}}, "Alternative interpretations of one turn of a user who is looking for a " + domain.type());
  schema.update(make_object({{"acts", {{"type", "array"}, {"maxItems", max_array_items}, {"items", hypothesis}}}}));
  return schema;
}

}  // namespace gpdial::app
