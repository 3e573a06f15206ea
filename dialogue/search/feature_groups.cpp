// To add a feature group, define its extractor in a file of its own, and declare and list it here.
#include "dialogue/search/search_task.hpp"

namespace gpdial::dialogue {

void extract_belief_features(const StateView& state_view, SlotId slot, FeatureList& out);
void extract_dialogue_features(const StateView& state_view, SlotId slot, FeatureList& out);
void extract_slot_features(const StateView& state_view, SlotId slot, FeatureList& out);

std::span<const FeatureGroup> get_search_feature_groups() {
  static const FeatureGroup groups[] = {
      {.name = "belief", .per_slot = false, .domain_independent = false, .extract = extract_belief_features},
      {.name = "dialogue", .per_slot = false, .domain_independent = true, .extract = extract_dialogue_features},
      {.name = "action.slot", .per_slot = true, .domain_independent = true, .extract = extract_slot_features},
  };
  return groups;
}

}  // namespace gpdial::dialogue
