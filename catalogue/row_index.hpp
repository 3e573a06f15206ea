// The rows that can be offered, as value ids, with the indexes that filter them.
#pragma once

#include "catalogue/ontology.hpp"
#include "catalogue/row_set.hpp"

namespace gpdial::catalogue {

// The rows sorted by a numeric slot, with prefix bitsets, so that a range filter need not scan every row.
class NumberIndex {
 public:
  NumberIndex() = default;
  // `row_numbers` omits the rows that have no number.
  NumberIndex(std::vector<std::pair<double, RowId>> row_numbers, int row_count);

  // Keeps the rows of `set` whose number is in `range`.
  void filter_rows(RowSet& set, const Interval& range) const;

 private:
  std::vector<std::pair<double, RowId>> sorted_;
  std::size_t step_ = 1;
  std::vector<RowSet> prefixes_;  // prefixes_[i] holds the first i × step_ rows, and the last holds all.
};

// The cells of one slot.
struct SlotColumn {
  // Row r's cell is cells[starts[r] … starts[r + 1]), or cells[r] if `starts` is empty. No cell is empty.
  std::vector<ValueId> cells;
  std::vector<int> starts;

  // Set for a search slot only.
  std::vector<RowSet> rows;           // By ontology value: the rows that satisfy slot=value.
  std::vector<std::uint16_t> bucket;  // By row: the first such value, or Slot::ontology_value_count if there is none.
  NumberIndex numbers;

  std::span<const ValueId> cell(RowId row) const {
    if (starts.empty()) return {&cells[row], 1};
    return {cells.data() + starts[row], cells.data() + starts[row + 1]};
  }
};

// An entity has one row, unless the domain file sets `shared_names`.
class RowIndex {
 public:
  // `columns` has the cells of each slot of `ontology`.
  RowIndex(const Ontology& ontology, std::vector<SlotColumn> columns);

  int row_count() const { return static_cast<int>(next_rows_.size()); }
  const RowSet& all_rows() const { return all_rows_; }
  const SlotColumn& column(SlotId slot) const { return columns_[slot]; }
  ValueId get_entity(RowId row) const { return columns_[entity_column_].cells[row]; }
  // no_row if the ontology has the entity but no row does.
  RowId first_row(ValueId entity) const { return entity < 0 ? no_row : first_rows_[entity]; }
  // The next row of the same entity, or no_row.
  RowId next_row(RowId row) const { return next_rows_[row]; }

 private:
  void index_column(const Slot& slot, SlotColumn& column) const;

  std::vector<SlotColumn> columns_;
  SlotId entity_column_;
  RowSet all_rows_;
  std::vector<RowId> first_rows_;
  std::vector<RowId> next_rows_;
};

}  // namespace gpdial::catalogue
