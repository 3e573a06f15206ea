// A slot of the ontology: its name, type and values. The rows' cells are in a SlotColumn.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalogue/interval.hpp"

namespace gpdial::catalogue {

struct Value {
  std::string text;
  bool blank = false;  // An empty cell, or one that says "not available".
};

struct Slot {
  std::string name;
  std::string column;  // The heading in the catalogue. Empty for generated names.
  // A user can ask for the first `ontology_value_count` values. The others occur only in cells.
  std::vector<Value> values;
  int ontology_value_count = 0;
  bool is_list = false;    // A cell can hold several values.
  ValueId yes = no_value;  // Both are set in a yes/no slot.
  ValueId no = no_value;
  std::string unit_before;  // In a numeric slot, the text around a number: "£", or " kg".
  std::string unit_after;
  bool clock = false;           // The numbers are times of day, in minutes since midnight.
  std::vector<Interval> spans;  // In a numeric slot, the interval of each value.
  // Keyed by folded text, or by exact text if the slot has no ontology values.
  std::unordered_map<std::string, ValueId> index;

  bool numeric() const { return !spans.empty(); }
  std::optional<ValueId> find(std::string_view text) const;
  // The ontology value that equals or contains `value`, or `ontology_value_count` if there is none.
  int find_bucket(ValueId value) const;

  // In a numeric slot. `text` may have any unit that converts to the slot's.
  std::optional<double> read_number(std::string_view text) const;
  std::string format_number(double number) const;
  std::string format_range(const Interval& range) const;

  bool satisfies(ValueId value, const SlotValue& constraint) const {
    if (constraint.value == dontcare) return true;
    return (numeric() ? is_within(value, constraint) : value == constraint.value) != (constraint.op == Op::not_equal);
  }

 private:
  bool is_within(ValueId value, const SlotValue& constraint) const;
};

}  // namespace gpdial::catalogue
