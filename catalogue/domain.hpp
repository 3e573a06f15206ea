#pragma once

#include <algorithm>

#include "catalogue/inventory.hpp"
#include "catalogue/row_index.hpp"
#include "support/table/date.hpp"
#include "support/yaml.hpp"

namespace gpdial::catalogue {

// A domain file with its catalogue: an ontology, the rows in terms of it, and the inventory behind them. Code that
// reads no row takes only the Ontology.
class Domain : public Ontology, public RowIndex {
 public:
  // `spec` is a domain file's contents without its `catalogue`. Sale prices are those that hold at `now`.
  Domain(const Yaml& spec, Table table, double now = get_current_date());

  // The domain file, with its defaults filled in.
  const Yaml& spec() const { return spec_; }
  const Inventory& inventory() const { return inventory_; }
  // Whether entity i is row i of the inventory's table.
  bool names_each_row() const { return names_each_row_; }

  // The predicate shared by the system, the simulator and the evaluation. A list cell must contain a required value,
  // and must not contain an excluded one.
  bool row_satisfies(RowId row, const SlotValue& constraint) const {
    const auto satisfies = [&](ValueId value) { return (*this)[constraint.slot].satisfies(value, constraint); };
    const std::span<const ValueId> cell = column(constraint.slot).cell(row);
    return constraint.op == Op::not_equal ? std::ranges::all_of(cell, satisfies) : std::ranges::any_of(cell, satisfies);
  }
  // Keeps the rows that satisfy a constraint on a search slot.
  void filter_rows(RowSet& rows, const SlotValue& constraint) const;

 private:
  struct Parts;
  explicit Domain(Parts parts);

  Yaml spec_;
  Inventory inventory_;
  bool names_each_row_;
};

}  // namespace gpdial::catalogue
