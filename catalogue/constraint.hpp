// The ids of slots, values and rows, and the constraint that is built from them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

namespace gpdial::catalogue {

template <class T, std::size_t inline_size>
using SmallVector = boost::container::small_vector<T, inline_size>;

enum SlotId : std::int16_t {
  no_slot = -1,    // As in inform(="dontcare").
  type_slot = -2,  // As in inform(type="restaurant").
};

enum ValueId : std::int32_t {
  dontcare = -1,
  no_value = -2,         // A bare slot, as in request(phone).
  no_entity = -3,        // name=none
  numeric_literal = -4,  // The value is SlotValue::number.
};

enum RowId : std::int32_t { no_row = -1 };

enum class Op : std::uint8_t { equal, not_equal, less, at_most, greater, at_least };

constexpr Op negate_operator(Op op) {
  constexpr Op opposites[] = {Op::not_equal, Op::equal, Op::at_least, Op::greater, Op::at_most, Op::less};
  return opposites[static_cast<int>(op)];
}

// A slot, an operator and a value: an argument of a dialogue act, or a constraint on rows.
struct SlotValue {
  SlotId slot = no_slot;
  Op op = Op::equal;
  ValueId value = no_value;
  double number = 0;

  bool is_slot_only() const { return value == no_value; }
  bool operator==(const SlotValue&) const = default;
};

constexpr SlotValue item(SlotId slot, ValueId value = no_value) { return {slot, Op::equal, value}; }

using SlotValues = SmallVector<SlotValue, 4>;

}  // namespace gpdial::catalogue
