#pragma once

#include <mutex>

#include "catalogue/domain.hpp"

namespace gpdial::catalogue {

// The order in which a user wants rows to be offered: "the cheapest".
struct Ranking {
  SlotId slot = no_slot;         // The sort key, or no_slot for no ranking.
  SlotId search_slot = no_slot;  // `slot` if it is a search slot, or else the search slot with its bands, or no_slot.
  bool highest = false;
};

// Const, and shared between threads. Must not outlive its domain.
class RowRanker {
 public:
  explicit RowRanker(const Domain& domain) : domain_(domain), keys_(domain.slot_count()) {}

  // The row that ranks first, which is `preferred_row` in a tie. no_row if no row has a number.
  RowId find_first(const Ranking& ranking, const RowSet& rows, RowId preferred_row = no_row) const;

 private:
  struct SortKeys {
    std::once_flag computed;
    std::vector<double> values;  // By ValueId. NaN for a value without a number.
  };

  const Domain& domain_;
  mutable std::vector<SortKeys> keys_;  // By slot, computed on first use.
};

}  // namespace gpdial::catalogue
