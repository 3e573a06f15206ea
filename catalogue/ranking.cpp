#include "catalogue/ranking.hpp"

#include <cmath>

#include "catalogue/magnitudes.hpp"

namespace gpdial::catalogue {
namespace {

std::vector<double> compute_sort_keys(const Slot& slot, bool is_search) {
  std::vector<double> keys(slot.values.size(), NAN);
  const int count = is_search && !slot.numeric() ? slot.ontology_value_count : static_cast<int>(keys.size());
  const std::optional<Magnitudes> magnitudes = slot.numeric() ? std::nullopt : read_magnitudes(slot, count);
  for (int value = 0; value < count; ++value) {
    if (slot.values[value].blank) continue;
    if (slot.numeric()) {
      if (slot.spans[value].low == slot.spans[value].high) keys[value] = slot.spans[value].low;
    } else if (magnitudes) {
      keys[value] = magnitudes->values[value];
    } else if (const int rank = is_search ? find_size_rank(slot.values[value].text) : -1; rank >= 0) {
      keys[value] = rank;
    }
  }
  return keys;
}

}  // namespace

RowId RowRanker::find_first(const Ranking& ranking, const RowSet& rows, RowId preferred_row) const {
  SortKeys& keys = keys_[ranking.slot];
  std::call_once(keys.computed,
                 [&] { keys.values = compute_sort_keys(domain_[ranking.slot], domain_.is_search(ranking.slot)); });
  RowId first = no_row;
  double best_key = -Interval::infinity;
  rows.for_each([&](RowId row) {
    for (const ValueId value : domain_.column(ranking.slot).cell(row)) {
      const double key = ranking.highest ? keys.values[value] : -keys.values[value];
      if (key > best_key || (key == best_key && row == preferred_row)) std::tie(best_key, first) = std::pair(key, row);
    }
  });
  return first;
}

}  // namespace gpdial::catalogue
