#pragma once

#include <limits>

#include "catalogue/constraint.hpp"

namespace gpdial::catalogue {

// An interval of real numbers, by default unbounded.
struct Interval {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double low = -infinity;
  double high = infinity;
  bool low_open = false;
  bool high_open = false;

  // The numbers x with `x op number`. For Op::not_equal, the excluded number.
  static Interval from_comparison(Op op, double number) {
    const bool has_low = op != Op::less && op != Op::at_most;
    const bool has_high = op != Op::greater && op != Op::at_least;
    return {has_low ? number : -infinity, has_high ? number : infinity, op == Op::greater, op == Op::less};
  }

  bool contains(const Interval& inner) const {
    return (inner.low > low || (inner.low == low && (inner.low_open || !low_open))) &&
           (inner.high < high || (inner.high == high && (inner.high_open || !high_open)));
  }
  bool operator==(const Interval&) const = default;
};

}  // namespace gpdial::catalogue
