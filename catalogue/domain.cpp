#include "catalogue/domain.hpp"

#include "catalogue/domain_spec.hpp"

namespace gpdial::catalogue {
namespace {

void keep_rows(SlotColumn& column, const std::vector<int>& rows) {
  std::vector<ValueId> cells;
  std::vector<int> starts{0};
  for (const int row : rows) {
    cells.append_range(column.cell(RowId{row}));
    starts.push_back(static_cast<int>(cells.size()));
  }
  column.cells = std::move(cells);
  if (!column.starts.empty()) column.starts = std::move(starts);
}

DomainSpec read_spec(const Yaml& node, const Table& table, double now) {
  if (table.row_count() == 0) fail("the catalogue {} has no rows", table.source());
  return {node, table, now};
}

}  // namespace

struct Domain::Parts {
  Parts(const Yaml& node, Table table, double now)
      : spec(read_spec(node, table, now)), inventory(spec, std::move(table)) {
    const std::string& source = inventory.table().source();
    for (SlotSpec slot_spec : spec.slots) {
      ParsedColumn parsed = read_column(spec, slot_spec, inventory.table());
      if (inventory.sold_out_count() > 0) keep_rows(parsed, inventory.table_rows());
      if (slot_spec.sale.validity_interval().high < Interval::infinity) {
        // An invalid price is refused now, not on the day that its sale starts or ends.
        slot_spec.sale = slot_spec.sale.with_inverted_phases();
        read_column(spec, slot_spec, inventory.table());
      }
      if (slot_spec.role == Role::name) name_slot = static_cast<SlotId>(slots.size());
      if (slot_spec.role != Role::detail && parsed.ontology_value_count == 0)
        node.fail("the column \"{}\" of {} is empty in every row", parsed.name, source);
      if (slot_spec.role == Role::search && parsed.ontology_value_count > max_search_values) {
        node.fail("the column \"{}\" has {} different values, and a search slot may have {}: move it to \"details\"",
                  parsed.name, parsed.ontology_value_count, max_search_values);
      }
      slots.push_back(std::move(static_cast<Slot&>(parsed)));
      columns.push_back(std::move(static_cast<SlotColumn&>(parsed)));
    }
  }

  DomainSpec spec;
  Inventory inventory;
  std::vector<Slot> slots;
  std::vector<SlotColumn> columns;
  SlotId name_slot{};
};

Domain::Domain(const Yaml& spec, Table table, double now) : Domain(Parts(spec, std::move(table), now)) {}

Domain::Domain(Parts parts)
    : Ontology(std::move(parts.spec.type), std::move(parts.slots), parts.name_slot),
      RowIndex(*this, std::move(parts.columns)),
      spec_(std::move(parts.spec.resolved)),
      inventory_(std::move(parts.inventory)),
      names_each_row_(!parts.spec.shared_names || (*this)[name_slot()].column.empty()) {}

void Domain::filter_rows(RowSet& rows, const SlotValue& constraint) const {
  if (constraint.value == dontcare) return;
  const Slot& slot = (*this)[constraint.slot];
  const SlotColumn& cells = column(constraint.slot);
  const bool is_indexed = constraint.value >= 0 && constraint.value < slot.ontology_value_count;
  if (is_indexed && constraint.op == Op::equal) {
    rows &= cells.rows[constraint.value];
  } else if (is_indexed) {
    rows -= cells.rows[constraint.value];
  } else if (slot.numeric() && constraint.op != Op::not_equal &&
             (constraint.value < 0 || !slot.values[constraint.value].blank)) {
    cells.numbers.filter_rows(rows, constraint.value == numeric_literal
                                        ? Interval::from_comparison(constraint.op, constraint.number)
                                        : slot.spans[constraint.value]);
  } else {
    rows.for_each([&](RowId row) {
      if (!row_satisfies(row, constraint)) rows.erase(row);
    });
  }
}

}  // namespace gpdial::catalogue
