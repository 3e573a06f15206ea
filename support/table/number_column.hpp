// Columns of a table as numbers.
#pragma once

#include <vector>

#include "support/table/date.hpp"
#include "support/table/table.hpp"

namespace gpdial {

struct NumberColumn {
  std::string name;
  bool dates = false;  // Its numbers are days since 1970-01-01.
  DateOrder order = DateOrder::unknown;
  std::string unit;  // As unit_key gives it. Cells in other units are converted.
  char decimal = 0;  // The default decimal mark for ambiguous tables, or 0 if unknown.

  // Infers the format from the majority of the cells. Returns nullopt if they are neither numbers nor dates.
  static std::optional<NumberColumn> from_cells(const Table& table, int column);

  // Parses the column `name` of `table`. Throws for a cell that is empty or has another format.
  std::vector<double> read(const Table& table) const;
  std::optional<double> parse(std::string_view text, char mark = '.') const;
  std::string text(double value) const;
};

// The date order of the first cell that parses in only one order.
DateOrder detect_date_order(const Table& table, int column);

// Throws if `table` has no column `name`.
int get_column_index(const Table& table, std::string_view name);

}  // namespace gpdial
