#include "dialogue/search/search_summary.hpp"

namespace gpdial::dialogue {
namespace {

// The ordered pairs of rows that share a bucket.
int count_equal_pairs(const SlotColumn& column, std::span<const RowId> rows) {
  std::array<std::uint16_t, Ontology::max_search_values + 1> counts;
  std::fill_n(counts.begin(), column.rows.size() + 1, 0);
  int pairs = 0;
  for (const RowId row : rows) pairs += 2 * counts[column.bucket[row]]++ + 1;
  return pairs;
}

// The same for cells of one value each, and faster where the values are few.
int count_equal_pairs(const SlotColumn& column, const RowSet& rows, int size) {
  int pairs = 0;
  for (const RowSet& value_rows : column.rows) {
    const int count = rows.count_intersection(value_rows);
    pairs += count * count;
    size -= count;
  }
  return pairs + size * size;
}

}  // namespace

Mode get_mode(const Belief& belief) {
  const auto top =
      static_cast<Method>(std::max_element(belief.method.begin() + 1, belief.method.end()) - belief.method.begin());
  if (top == Method::by_alternatives) return Mode::alternatives;
  if (top == Method::by_name) return Mode::by_name;
  return top == Method::finished && belief.method[top] > 0.5 ? Mode::finished : Mode::search;
}

void SearchSummary::reset(const Domain& searched_domain, const Belief& belief) {
  domain = &searched_domain;
  accepted.clear();
  exclusions.clear();
  gini_impurities.clear();
  matches = domain->all_rows();
  mode = get_mode(belief);
}

double SearchView::get_gini_impurity(SlotId slot) const {
  if (summary.gini_impurities.empty()) compute_gini_impurities(domain, summary, summary.gini_impurities);
  return summary.gini_impurities[slot];
}

bool is_narrowable(const Domain& domain, const RowSet& rows, std::span<const SlotValue> accepted) {
  const RowId first = rows.first();
  if (first == no_row) return false;
  return std::ranges::any_of(domain.search_slots(), [&](SlotId slot) {
    if (std::ranges::contains(accepted, slot, &SlotValue::slot)) return false;
    const auto& bucket = domain.column(slot).bucket;
    return rows.find([&](RowId row) { return bucket[row] != bucket[first]; }) != no_row;
  });
}

void compute_gini_impurities(const Domain& domain, const SearchSummary& summary, std::vector<double>& impurities) {
  constexpr int sample_size = 300;
  const RowSet& matches = summary.matches;
  const int count = summary.match_count;
  std::array<RowId, sample_size> buffer;
  std::span<const RowId> sample;
  impurities.assign(domain.search_count(), 0);
  for (const SlotId id : domain.search_slots()) {
    if (count < 2 || summary.is_accepted(id)) continue;
    const Slot& slot = domain[id];
    if (count <= sample_size && !slot.is_list && slot.ontology_value_count * (matches.word_count() + 2) < 2 * count) {
      impurities[id] = 1 - count_equal_pairs(domain.column(id), matches, count) / static_cast<double>(count * count);
      continue;
    }
    if (sample.empty()) {
      RowId* end = buffer.data();
      matches.sample(count, sample_size, [&](RowId row) { *end++ = row; });
      sample = {buffer.data(), end};
    }
    impurities[id] =
        1 - count_equal_pairs(domain.column(id), sample) / static_cast<double>(sample.size() * sample.size());
  }
}

SlotId find_slot_to_relax(const Domain& domain, const State& state) {
  if (!state.frame().just_declined) return no_slot;
  const SlotValues& items = state.last_act().items;
  const auto is_constraint = [&](const SlotValue& constraint) {
    return domain.is_search(constraint.slot) && !constraint.is_slot_only() && constraint.value != dontcare;
  };
  SmallVector<SlotId, 8> slots;
  int offered_count = 0;
  for (const SlotValue& constraint : items) {
    if (is_constraint(constraint) && !std::ranges::contains(slots, constraint.slot)) slots.push_back(constraint.slot);
    if (constraint.slot == domain.name_slot() && constraint.op == Op::not_equal) ++offered_count;
  }
  if (slots.size() < 2) return slots.empty() ? no_slot : slots[0];
  std::ranges::sort(slots, std::greater());
  for (const SlotId slot : slots) {
    RowSet rows = domain.all_rows();
    for (const SlotValue& constraint : items)
      if (is_constraint(constraint) && constraint.slot != slot) domain.filter_rows(rows, constraint);
    if (rows.size() > offered_count) return slot;
  }
  return slots[0];
}

}  // namespace gpdial::dialogue
