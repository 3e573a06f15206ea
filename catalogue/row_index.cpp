#include "catalogue/row_index.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

namespace gpdial::catalogue {

NumberIndex::NumberIndex(std::vector<std::pair<double, RowId>> row_numbers, int row_count)
    : sorted_(std::move(row_numbers)), step_(sorted_.size() / 64 + 1), prefixes_{RowSet(row_count)} {
  boost::sort::pdqsort_branchless(sorted_.begin(), sorted_.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    if (i % step_ == 0) prefixes_.push_back(prefixes_.back());
    prefixes_.back().insert(sorted_[i].second);
  }
}

void NumberIndex::filter_rows(RowSet& set, const Interval& range) const {
  const auto count_while = [&](const auto& test) -> std::size_t {
    return std::ranges::partition_point(sorted_, test, &std::pair<double, RowId>::first) - sorted_.begin();
  };
  const std::size_t first = count_while([&](double x) { return x <= range.low && !range.contains({x, x}); });
  const std::size_t end = count_while([&](double x) { return x <= range.low || range.contains({x, x}); });
  const std::size_t below = first / step_;
  const std::size_t above = (end + step_ - 1) / step_;
  (set &= prefixes_[above]) -= prefixes_[below];
  for (std::size_t i = below * step_; i < first; ++i) set.erase(sorted_[i].second);
  for (std::size_t i = end; i < std::min(above * step_, sorted_.size()); ++i) set.erase(sorted_[i].second);
}

RowIndex::RowIndex(const Ontology& ontology, std::vector<SlotColumn> columns)
    : columns_(std::move(columns)),
      entity_column_(ontology.name_slot()),
      first_rows_(ontology[entity_column_].values.size(), no_row),
      next_rows_(columns_[entity_column_].cells.size()) {
  all_rows_ = RowSet(row_count());
  for (int index = row_count() - 1; index >= 0; --index) {
    const auto row = static_cast<RowId>(index);
    all_rows_.insert(row);
    next_rows_[row] = std::exchange(first_rows_[get_entity(row)], row);
  }
  for (const SlotId id : ontology.search_slots()) index_column(ontology[id], columns_[id]);
}

void RowIndex::index_column(const Slot& slot, SlotColumn& column) const {
  column.rows.assign(slot.ontology_value_count, RowSet(row_count()));
  column.bucket.assign(row_count(), slot.ontology_value_count);
  std::vector<std::pair<double, RowId>> numbers;
  std::vector<int> buckets(slot.values.size());
  for (int value = 0; value < std::ssize(buckets); ++value) buckets[value] = slot.find_bucket(ValueId{value});
  all_rows_.for_each([&](RowId row) {
    for (const ValueId value : column.cell(row)) {
      const int bucket = buckets[value];
      if (bucket == slot.ontology_value_count) continue;
      column.rows[bucket].insert(row);
      column.bucket[row] = std::min<int>(column.bucket[row], bucket);
      if (slot.numeric()) numbers.emplace_back(slot.spans[value].low, row);
    }
  });
  if (slot.numeric()) column.numbers = NumberIndex(std::move(numbers), row_count());
}

}  // namespace gpdial::catalogue
