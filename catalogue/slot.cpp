#include "catalogue/slot.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {

std::optional<ValueId> Slot::find(std::string_view text) const {
  std::string key = ontology_value_count > 0 ? fold(text) : std::string(text);
  auto found = index.find(key);
  if (found == index.end() && !numeric() && std::erase(key, ' ') > 0) found = index.find(key);
  return found == index.end() ? std::nullopt : std::optional(found->second);
}

bool Slot::is_within(ValueId value, const SlotValue& constraint) const {
  if (value < 0 || values[value].blank) return false;
  const bool is_literal = constraint.value == numeric_literal;
  return (is_literal ? Interval::from_comparison(constraint.op, constraint.number) : spans[constraint.value])
      .contains(spans[value]);
}

int Slot::find_bucket(ValueId value) const {
  if (value < ontology_value_count || !numeric()) return std::min<int>(value, ontology_value_count);
  int range = 0;
  while (range < ontology_value_count && !is_within(value, item(no_slot, static_cast<ValueId>(range)))) ++range;
  return range;
}

std::optional<double> Slot::read_number(std::string_view text) const {
  if (const std::optional<double> plain = parse_number(trim(text))) return plain;
  const std::optional<Quantity> quantity = parse_quantity(text);
  if (!quantity || quantity->clock != clock) return std::nullopt;
  const std::string unit = make_unit_key(unit_before, unit_after);
  const std::optional<double> factor =
      unit.empty() ? 1 : get_unit_factor(make_unit_key(quantity->before, quantity->after), unit);
  return factor ? std::optional(convert_unit(quantity->number, *factor)) : std::nullopt;
}

std::string Slot::format_number(double number) const {
  if (clock && number >= 0 && number < 6000 && number == std::floor(number)) {
    return fmt::format("{:02}:{:02}", static_cast<int>(number) / 60, static_cast<int>(number) % 60);
  }
  return fmt::format("{}{:.12g}{}", unit_before, number, unit_after);
}

std::string Slot::format_range(const Interval& range) const {
  std::string low = format_number(range.low);
  const std::string high = format_number(range.high);
  if (range.low == range.high) return low;
  if (range.low == -Interval::infinity) return (range.high_open ? (clock ? "before " : "under ") : "up to ") + high;
  if (range.high < Interval::infinity) return low + " to " + high;
  return range.low_open ? (clock ? "after " : "over ") + low : low + (clock ? " or later" : " or more");
}

}  // namespace gpdial::catalogue
