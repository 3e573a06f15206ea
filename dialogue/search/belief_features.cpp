// The state vector of the PyDial benchmark's GP-SARSA, without the elements that are always 0.
#include <algorithm>

#include "dialogue/features.hpp"
#include "dialogue/search/search_summary.hpp"

namespace gpdial::dialogue {
namespace {

void write_pair(FeatureList& out, double flag) { out << flag << 1 - flag; }

// Five flags about the rows that match the k most probable accepted slots, for k from 1 to 5.
void write_match_summary(const SearchView& view, FeatureList& out) {
  SlotValues accepted = view.summary.accepted;
  const auto rank = [&](const SlotValue& item) {
    return std::pair(-view.frame.belief.slots[item.slot].probability(0), item.slot);
  };
  std::ranges::sort(accepted, {}, rank);
  thread_local RowSet rows;
  rows = view.domain.all_rows();
  for (std::size_t k = 1; k <= 5; ++k) {
    int count = view.summary.match_count;
    bool narrowable = view.summary.narrowable;
    if (k < accepted.size()) {
      view.domain.filter_rows(rows, accepted[k - 1]);
      count = rows.size();
      narrowable = is_narrowable(view.domain, rows, {accepted.data(), k});
    }
    for (const bool flag : {count == 0, count == 1, count >= 2 && count <= 4, count > 4, narrowable})
      write_pair(out, flag);
  }
}

}  // namespace

void extract_belief_features(const StateView& state_view, SlotId /*slot*/, FeatureList& out) {
  const SearchView view(state_view);
  const Belief& belief = view.frame.belief;
  for (const SlotId slot : view.domain.tracked_slots()) {
    out << belief.slots[slot].unmentioned;
    const std::size_t rank_count =
        std::min<std::size_t>(view.domain[slot].ontology_value_count + 1, SlotBelief::max_hypotheses_per_slot);
    for (std::size_t rank = 0; rank < rank_count; ++rank) out << belief.slots[slot].probability(rank);
  }
  for (const double probability : belief.method) out << probability;
  for (const double probability : belief.discourse) out << probability;
  for (const SlotBelief& slot : belief.slots) write_pair(out, slot.requested_probability);
  write_pair(out, view.frame.just_offered);
  write_pair(out, !view.frame.offered_entities.empty());
  write_match_summary(view, out);
}

}  // namespace gpdial::dialogue
