#pragma once

#include <vector>

#include "catalogue/sale.hpp"
#include "support/table/table.hpp"

namespace gpdial::catalogue {

struct DomainSpec;

// The catalogue as a table of text, with the shop's stock and sales applied. A RowId counts only the rows that are in
// stock and published.
class Inventory {
 public:
  // Throws if no row can be offered.
  Inventory(const DomainSpec& spec, Table table);

  const Table& table() const { return table_; }
  // By RowId: the row of the table.
  const std::vector<int>& table_rows() const { return table_rows_; }
  int sold_out_count() const { return table_.row_count() - static_cast<int>(table_rows_.size()); }
  // The table's columns that are slots. No other is ever shown.
  const std::vector<int>& public_columns() const { return public_columns_; }
  // The public columns, and those that give the stock, drafts and sales. No other is ever stored.
  const std::vector<int>& stored_columns() const { return stored_columns_; }
  // The text of a public column, with the sale price in place of the regular one.
  std::string_view get_cell_text(RowId row, int column) const;
  // The regular or former price of a reduced row. Otherwise empty.
  std::string_view get_price_before_sale(RowId row, SlotId slot) const;
  // The days in which the prices hold: from the last start or end of a sale to the next.
  const Interval& validity_interval() const { return validity_interval_; }
  // The detail that gives the stock, or no_slot.
  SlotId stock_slot() const { return stock_slot_; }
  // Whether any column, public or not, tells which rows are available.
  bool has_stock_data() const { return has_stock_data_; }

 private:
  Table table_;
  std::vector<int> table_rows_;
  std::vector<std::pair<int, int>> slot_columns_;  // By slot: its column, and that of its former price.
  std::vector<int> public_columns_;
  std::vector<int> stored_columns_;
  std::vector<Sale> sales_;  // By column of the table.
  Interval validity_interval_;
  SlotId stock_slot_ = no_slot;
  bool has_stock_data_ = false;
};

}  // namespace gpdial::catalogue
