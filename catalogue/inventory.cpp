#include "catalogue/inventory.hpp"

#include <algorithm>

#include "catalogue/domain_spec.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// The number in `price`, or 0. Prices never have three decimals, so 1.299 and 1,299 are both 1299.
double read_amount(std::string_view price) {
  return parse_quantity(price, price.contains('.') ? ',' : '.').value_or(Quantity()).number;
}

}  // namespace

Inventory::Inventory(const DomainSpec& spec, Table table)
    : table_(std::move(table)), table_rows_(spec.stock.find_available_rows(table_)), sales_(table_.columns().size()) {
  std::vector<int> private_columns = spec.stock.published;
  if (spec.stock.column >= 0) private_columns.insert(private_columns.begin(), spec.stock.column);
  has_stock_data_ = !private_columns.empty();
  if (table_rows_.empty()) {
    std::vector<std::string> headings(private_columns.size());
    std::ranges::transform(private_columns, headings.begin(), [&](int column) { return table_.columns()[column]; });
    fail(R"(every row of {} is sold out or unpublished, by "{}": fix that, or change "stock" or "published" in the )"
         "domain file",
         table_.source(), join(headings, R"(" or ")"));
  }
  for (const SlotSpec& slot : spec.slots) {
    if (slot.role == Role::detail && slot.column == spec.stock.column)
      stock_slot_ = static_cast<SlotId>(slot_columns_.size());
    slot_columns_.emplace_back(slot.column, slot.former_column);
    if (slot.column >= 0) public_columns_.push_back(slot.column);
    if (slot.sale.columns().price < 0) continue;
    const Interval& interval = (sales_[slot.column] = slot.sale).validity_interval();
    validity_interval_ = {std::max(validity_interval_.low, interval.low),
                          std::min(validity_interval_.high, interval.high)};
  }
  std::ranges::sort(public_columns_);
  stored_columns_ = public_columns_;
  for (const Sale& sale : sales_)
    private_columns.insert(private_columns.end(), {sale.columns().price, sale.columns().from, sale.columns().to});
  for (const SlotSpec& slot : spec.slots) private_columns.push_back(slot.former_column);
  for (const int column : private_columns) {
    if (column >= 0 && !std::ranges::contains(stored_columns_, column)) stored_columns_.push_back(column);
  }
}

std::string_view Inventory::get_cell_text(RowId row, int column) const {
  return sales_[column].price(table_, table_rows_[row], column);
}

std::string_view Inventory::get_price_before_sale(RowId row, SlotId slot) const {
  const auto [column, former_column] = slot_columns_[slot];
  if (column < 0) return "";
  const std::string_view regular = table_.cell(table_rows_[row], column);
  if (regular != get_cell_text(row, column)) return regular;
  const std::string_view former = former_column < 0 ? "" : table_.cell(table_rows_[row], former_column);
  return read_amount(regular) > 0 && read_amount(former) > read_amount(regular) ? former : "";
}

}  // namespace gpdial::catalogue
