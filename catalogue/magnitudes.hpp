// Numeric magnitudes of text values, such as "8 GB" and "XL".
#pragma once

#include <optional>

#include "catalogue/slot.hpp"

namespace gpdial::catalogue {

struct Magnitudes {
  std::string unit;            // A make_unit_key(), or empty.
  std::vector<double> values;  // By ValueId, in `unit`. A blank has 0.
  // For values such as "128GB SSD + 1TB HDD": for each word after an amount, every value's amount of that kind.
  std::vector<std::pair<std::string, std::vector<double>>> kinds;
};

// Parses the first `value_count` values of `slot`. Nullopt unless all are amounts in convertible units.
std::optional<Magnitudes> read_magnitudes(const Slot& slot, int value_count);

// The index of a garment size in ascending order, or −1 if `text` is none.
int find_size_rank(std::string_view text);
// The spellings of the size with that index, separated by ", ".
std::string_view get_size_spellings(int rank);

}  // namespace gpdial::catalogue
