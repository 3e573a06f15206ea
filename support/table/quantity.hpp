// Numbers as people write them in tables: "£1,299", "0,75 l", "1.37kg", "09:30".
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpdial {

struct Quantity {
  double number = 0;
  std::string_view before;  // The unit as written, including any space between it and the number.
  std::string_view after;
  bool clock = false;  // A time of day, as minutes since midnight.
  // The decimal mark that the text implies, or 0 if it implies none.
  char decimal = 0;
  // The mark in "1,299" or "1.299", which may be a decimal mark or a thousands separator; otherwise 0.
  char ambiguous_mark = 0;
};

// Parses one number with an optional short unit. `decimal` is the decimal mark for ambiguous text.
std::optional<Quantity> parse_quantity(std::string_view text, char decimal = '.');

// The decimal mark of a column's cells, or nothing if they are all like "1,299" and so do not show it.
std::optional<char> detect_decimal_mark(std::span<const std::string_view> cells);

// The canonical key of a unit, which is equal for "4kgs" and "4 KG", or "€5" and "5 euros".
std::string make_unit_key(std::string_view before, std::string_view after);

// The conversion factor between two unit keys, or nullopt if they are incompatible. It is 1 if `from` is empty.
std::optional<double> get_unit_factor(std::string_view from, std::string_view to);

inline constexpr std::string_view currency_signs = "£, €, $, ¥, ₹, eur, usd, gbp";

// Whether a make_unit_key() is that of a currency, and whether it is that of any known unit.
bool is_money(std::string_view key);
bool is_unit(std::string_view key);

// number × factor, rounded to 14 digits so that 1100 g equals 1.1 kg exactly.
double convert_unit(double number, double factor);

}  // namespace gpdial
