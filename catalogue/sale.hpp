// Which rows of a catalogue are at their sale price at some moment.
#pragma once

#include <string_view>
#include <vector>

#include "catalogue/interval.hpp"
#include "support/table/date.hpp"
#include "support/table/table.hpp"

namespace gpdial::catalogue {

class Sale {
 public:
  struct Columns {
    int price = -1;  // If −1, no row is on sale.
    int from = -1;   // If `from` equals `to`, its cells are like 2027-01-01/2027-01-10.
    int to = -1;
    DateOrder order = DateOrder::unknown;
  };

  Sale() = default;
  // `now` is in days since 1970-01-01.
  Sale(const Table& catalogue, Columns columns, double now);

  const Columns& columns() const { return columns_; }
  // The sale price of `row` if its sale is active, and otherwise its cell in the column `regular`.
  std::string_view price(const Table& catalogue, int row, int regular) const {
    return catalogue.cell(row, columns_.price >= 0 && phases_[row] >= Phase::active ? columns_.price : regular);
  }
  // The time around `now` in which no row's sale starts or ends.
  const Interval& validity_interval() const { return validity_interval_; }
  // A copy in which pending sales are active, and active sales with an end date are over.
  Sale with_inverted_phases() const;

 private:
  enum class Phase : std::uint8_t { inactive, pending, active, active_indefinitely };

  Columns columns_;
  std::vector<Phase> phases_;
  Interval validity_interval_;
};

}  // namespace gpdial::catalogue
