// Numbers as people write them, with their bounds and units: "at least 16 GB", "between 2 and 3 kg", "after 9:30".
#pragma once

#include <optional>

#include "language/english.hpp"
#include "language/words.hpp"
#include "support/table/quantity.hpp"

namespace gpdial::language {

struct NumberLiteral {
  double number = 0;
  std::optional<double> other;    // The second interpretation of "15.000" or "1,500".
  int multiple = 1;               // The factor of a last word such as "k" or "million".
  std::optional<double> minutes;  // Since midnight, if it can be a time of day.
  bool only_time = false;         // It has a colon, "am" or "pm".
  std::string unit;               // Its make_unit_key(), or empty.
};

struct NumericExpression {
  int length = 0;  // In tokens.
  Op op = Op::equal;
  bool is_approximate = false;  // "About 800"
  bool temporal = false;        // Its bound is one that only times and dates take: "after".
  bool from = false;            // "From 2008"
  bool is_disjunction = false;  // Its two figures are a choice: "8 or 32 GB".
  bool refused = false;         // Its bound comes from a complaint: "15 inch is too small".
  NumberLiteral literal;
  std::optional<NumberLiteral> upper;  // Set in a range, which `literal` begins.

  bool bounded() const { return op != Op::equal || is_approximate || upper; }
};

// Parses from the first of `tokens`. `domain_units` are the keys of additional units.
std::optional<NumericExpression> parse_numeric_expression(std::span<const Token> tokens,
                                                          std::span<const std::string> domain_units = {});

}  // namespace gpdial::language
