#include "embed/rasa.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "dialogue/act_syntax.hpp"
#include "language/english.hpp"
#include "language/numeric_expression.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::embed {

using namespace dialogue;
using namespace language;

namespace {

// Returns nothing for a role that is not built in.
std::optional<Op> get_role_operator(std::string_view role) {
  const std::string folded = fold(role);
  if (folded.empty()) return Op::equal;
  if (folded == "not" || folded == "negated") return Op::not_equal;
  if (folded == "min" || folded == "minimum") return Op::at_least;
  if (folded == "max" || folded == "maximum") return Op::at_most;
  return std::nullopt;
}

// The make_unit_key() of a slot's numbers, from its cells or else its name, as in "Weight (kg)". Empty if it has none.
std::string get_slot_unit(const Slot& slot) {
  std::string unit = make_unit_key(slot.unit_before, slot.unit_after);
  if (!slot.numeric() && slot.ontology_value_count > 0) {
    if (const std::optional<Quantity> first = parse_quantity(slot.values[0].text))
      unit = make_unit_key(first->before, first->after);
  }
  if (!unit.empty()) return unit;
  for (const Token& word : tokenise(slot.name)) {
    if (std::string key = make_unit_key("", word.text); word.text != "in" && is_unit(key)) return key;
  }
  return {};
}

NumberLiteral convert_to_literal(const Quantity& quantity) {
  if (quantity.clock) return {.minutes = quantity.number, .only_time = true};
  return {.number = quantity.number, .unit = make_unit_key(quantity.before, quantity.after)};
}

std::optional<NumberLiteral> parse_measurement(const RasaEntity::Measurement& measurement) {
  if (!measurement.grain.empty()) {
    // A day or a week has no time of day, though Duckling writes midnight.
    const std::size_t time_offset = measurement.value.find('T');
    if (time_offset == std::string::npos || !contains_phrase("second, minute, hour", measurement.grain)) return {};
    return parse_quantity(std::string_view(measurement.value).substr(time_offset + 1, 5)).transform(convert_to_literal);
  }
  std::optional<NumberLiteral> literal = parse_quantity(measurement.value).transform(convert_to_literal);
  // Duckling's "unknown" is a sum of money without a currency.
  if (!literal || measurement.unit.empty() || measurement.unit == "unknown") return literal;
  std::string_view unit = measurement.unit;
  // Its SI units have prefixes in full, and its pound is the mass: the currency is "£" or "GBP".
  for (const auto& [name, key] : {std::pair("millimetre", "mm"), std::pair("centimetre", "cm"),
                                  std::pair("millilitre", "ml"), std::pair("pound", "lb")}) {
    if (unit == name) unit = key;
  }
  if (unit == "cent") return NumberLiteral{.number = literal->number / 100};
  literal->unit = make_unit_key("", unit);
  return literal;
}

// Returns nothing if the literal's unit does not convert to the slot's.
std::optional<double> convert_to_slot_unit(const NumberLiteral& literal, const Slot& slot) {
  if (slot.clock && literal.only_time) return literal.minutes;
  if (literal.only_time) return std::nullopt;
  const std::string unit = get_slot_unit(slot);
  std::optional<double> factor = unit.empty() ? 1 : get_unit_factor(literal.unit, unit);
  if (!factor && literal.unit == "pound") factor = get_unit_factor("lb", unit);
  if (!factor || (slot.clock && !literal.unit.empty())) return std::nullopt;
  return convert_unit(literal.number, *factor);
}

// Duckling names an entity by its dimension. Returns the search slot of that dimension, if there is exactly one.
std::optional<SlotId> infer_slot(const Domain& domain, const RasaEntity& entity) {
  const auto& measurement = entity.exact ? entity.exact : (entity.from ? entity.from : entity.to);
  const std::optional<NumberLiteral> literal = measurement.and_then(parse_measurement);
  const auto has_dimension = [&](SlotId id) {
    const std::string unit = get_slot_unit(domain[id]);
    if (entity.name == "amount-of-money") {
      return is_money(unit) || std::ranges::any_of(tokenise(domain[id].name), [](const Token& word) {
               return is_slot_type(find_slot_type(word.text), "price");
             });
    }
    if (!literal) return false;
    return literal->only_time ? domain[id].clock
                              : !literal->unit.empty() && get_unit_factor(literal->unit, unit).has_value();
  };
  if (std::ranges::count_if(domain.search_slots(), has_dimension) != 1) return std::nullopt;
  return *std::ranges::find_if(domain.search_slots(), has_dimension);
}

// Returns nothing unless the amount is the whole of `words`.
std::optional<NumericExpression> parse_amount(std::string_view words, const Slot& slot) {
  if (const std::optional<Quantity> quantity = parse_quantity(words))
    return NumericExpression{.literal = convert_to_literal(*quantity)};
  // Tokens carry no sign, so "under -5" would be read as "under 5".
  const std::size_t first_digit = words.find_first_of("0123456789");
  if (first_digit != std::string_view::npos && words.substr(0, first_digit).contains('-')) return std::nullopt;
  const Tokens tokens = tokenise(words);
  const std::string unit = get_slot_unit(slot);
  std::optional<NumericExpression> amount = parse_numeric_expression(tokens, std::span(&unit, 1));
  if (!amount || amount->length != std::ssize(tokens)) return std::nullopt;
  // "After 9" is a time of day where the slot holds times.
  amount->literal.only_time |= slot.clock;
  if (amount->upper) amount->upper->only_time |= slot.clock;
  return amount;
}

// The entity's numbers as items on the slot, without regard to its role. Empty if it has none that the slot can take.
SlotValues parse_bounds(const RasaEntity& entity, SlotId id, const Slot& slot) {
  SlotValues bounds;
  bool is_convertible = true;
  const auto add_bound = [&](Op op, const std::optional<NumberLiteral>& literal) {
    const std::optional<double> number = literal ? convert_to_slot_unit(*literal, slot) : std::nullopt;
    is_convertible &= number.has_value();
    bounds.push_back({id, op, numeric_literal, number.value_or(0)});
  };
  if (entity.from || entity.to) {
    // Duckling gives "under 800" and "at most 800" one interval, so only the words show that a bound is strict. The end
    // of a time interval is always exclusive.
    const Op spoken_op = parse_amount(entity.text, slot).value_or(NumericExpression()).op;
    if (entity.from) add_bound(spoken_op == Op::greater ? Op::greater : Op::at_least, parse_measurement(*entity.from));
    if (entity.to)
      add_bound(spoken_op == Op::less || slot.clock ? Op::less : Op::at_most, parse_measurement(*entity.to));
    // An interval that reaches midnight has no upper bound within the day.
    if (slot.clock && bounds.size() == 2 && bounds[1].number <= bounds[0].number) bounds.pop_back();
  } else if (entity.exact) {
    add_bound(Op::equal, parse_measurement(*entity.exact));
  } else if (const std::optional<NumericExpression> amount = parse_amount(entity.value, slot)) {
    if (amount->upper || amount->is_approximate) {
      add_bound(amount->is_disjunction ? Op::equal : Op::at_least, amount->literal);
      add_bound(amount->is_disjunction ? Op::equal : Op::at_most, amount->upper.value_or(amount->literal));
      const double tolerance = amount->upper ? 0 : (slot.clock ? 30 : bounds[0].number / 10);
      bounds[0].number -= tolerance;
      bounds[1].number += tolerance;
    } else {
      add_bound(amount->op, amount->literal);
    }
  }
  if (!is_convertible) return {};
  if (bounds.size() == 2 && bounds[0].number > bounds[1].number) std::swap(bounds[0].number, bounds[1].number);
  return bounds;
}

// Returns no bounds for a negated range, which no conjunction of items expresses.
SlotValues apply_role(SlotValues bounds, Op role) {
  if (role == Op::not_equal) {
    if (bounds.size() == 2 && bounds[0].op != Op::equal) return {};
    for (SlotValue& bound : bounds) bound.op = negate_operator(bound.op);
  } else if (bounds.size() == 1 && bounds[0].op == Op::equal) {
    bounds[0].op = role;
  }
  return bounds;
}

// For a slot that lists amounts as text, such as "8 GB" and "16 GB": the one value within the bounds, or else the
// values that they rule out. Empty if a listed value is not an amount.
SlotValues select_listed_values(const SlotValues& bounds, SlotId id, const Slot& slot) {
  SlotValues included;
  SlotValues excluded;
  for (int index = 0; index < slot.ontology_value_count; ++index) {
    const std::optional<Quantity> quantity = parse_quantity(slot.values[index].text);
    const std::optional<double> number =
        quantity ? convert_to_slot_unit(convert_to_literal(*quantity), slot) : std::nullopt;
    if (!number) return {};
    const auto is_satisfied = [&](const SlotValue& bound) {
      return Interval::from_comparison(bound.op, bound.number)
                 .contains(Interval::from_comparison(Op::equal, *number)) != (bound.op == Op::not_equal);
    };
    if (bounds[0].op == Op::equal ? std::ranges::any_of(bounds, is_satisfied)
                                  : std::ranges::all_of(bounds, is_satisfied)) {
      included.push_back({id, Op::equal, static_cast<ValueId>(index)});
    } else {
      excluded.push_back({id, Op::not_equal, static_cast<ValueId>(index)});
    }
  }
  if (included.size() == 1 || bounds[0].op == Op::equal) return included;
  if (excluded.size() > max_act_items) return {};
  return excluded.empty() ? SlotValues{item(id, dontcare)} : excluded;
}

}  // namespace

bool EntityConstraints::refines(const EntityConstraints& other) const {
  const auto is_refined = [&](const SlotValue& coarse) {
    return std::ranges::any_of(bounds, [&](const SlotValue& fine) {
      return fine.slot == coarse.slot && fine.number == coarse.number &&
             (coarse.op == fine.op || coarse.op == Op::equal || (coarse.op == Op::at_most && fine.op == Op::less) ||
              (coarse.op == Op::at_least && fine.op == Op::greater));
    });
  };
  return !other.bounds.empty() && bounds != other.bounds && std::ranges::all_of(other.bounds, is_refined);
}

std::optional<EntityConstraints> resolve_entity(const Domain& domain, const RasaMap& map, const RasaEntity& entity) {
  const std::optional<Op> role = get_role_operator(entity.role);
  // Any other role selects a slot: the city with the role "departure" goes to `city.departure`, or to `departure`.
  std::optional<SlotId> id = map.entity(domain, role ? entity.name : entity.name + '.' + entity.role);
  if (!id) id = role ? infer_slot(domain, entity) : map.entity(domain, entity.role);
  if (!id) return std::nullopt;
  const Slot& slot = domain[*id];
  const Op op = role.value_or(Op::equal);
  EntityConstraints constraints{.bounds = apply_role(parse_bounds(entity, *id, slot), op)};
  const std::optional<ValueId> value = op <= Op::not_equal && !entity.exact ? slot.find(entity.value) : std::nullopt;
  if (value) {
    constraints.items = {{*id, op, *value}};
  } else if (op != Op::not_equal && fold(entity.value) == "dontcare") {
    constraints.items = {item(*id, dontcare)};
  } else if (slot.numeric()) {
    constraints.items = constraints.bounds;
  } else if (domain.is_search(*id) && !constraints.bounds.empty()) {
    constraints.items = select_listed_values(constraints.bounds, *id, slot);
  }
  if (constraints.items.empty()) return std::nullopt;
  return constraints;
}

}  // namespace gpdial::embed
