// What a heading suggests about its column, in English and some other languages. The cells give the other evidence.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "catalogue/word_lists.hpp"

namespace gpdial::catalogue {

// Folded, with a space on either side of each word: " in stock " for "inStock?".
std::string normalise_heading(std::string_view heading);

// Whether `heading` has one of `words`. A word of five bytes or more may also be part of a longer one.
bool has_heading_word(std::string_view heading, const WordList& words);
// The same for space-separated `words`.
bool has_heading_word(std::string_view heading, std::string_view words);

enum class MoneyKind : std::uint8_t {
  none,
  paid,       // "Final price"
  plain,      // "Price", "Preis (EUR)"
  sale,       // "Sale price"
  list,       // "List price", "RRP"
  former,     // "Old price"
  qualified,  // "Price per night", "Member price"
  cost,       // "Cost", "Entry fee": the customer's or the seller's
  trade,      // "Purchase price", "Margin"
  extra,      // "Delivery price", "Deposit"
};

struct MoneyHeading {
  MoneyKind kind = MoneyKind::none;
  std::string qualifier;  // The remaining words, such as "per night" or "eur".
};

// Meaningful only for a column of numbers: "Fair trade" is MoneyKind::trade too.
MoneyHeading classify_money_heading(std::string_view heading);

bool is_price_heading(std::string_view heading);
bool has_currency_word(std::string_view heading);
// Whether `unit`, as unit_key gives it, is a currency.
bool is_currency_unit(std::string_view unit);
bool is_address_heading(std::string_view heading);
// Notes, suppliers and margins, whatever their cells are.
bool is_internal_heading(std::string_view heading);
// A property of the item that is not money, such as its weight or its rating.
bool is_measure_heading(std::string_view heading);
// Text that is written for customers, such as a name or a description.
bool is_public_text_heading(std::string_view heading);

}  // namespace gpdial::catalogue
