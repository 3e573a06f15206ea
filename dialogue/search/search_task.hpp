// The task of finding the row of a catalogue that satisfies the user's constraints.
#pragma once

#include "dialogue/manager.hpp"

namespace gpdial::dialogue {

// Reads the keys `rules`, `masks`, `tracker` and `context`.
void read_manager_options(Settings& settings, ManagerOptions& options);

// A manager whose task is to search `domain`.
Manager make_manager(std::shared_ptr<const Domain> domain, const ManagerOptions& options);

// Task::feature_groups of the search task.
std::span<const FeatureGroup> get_search_feature_groups();

// Task::record of the search task: stores a system turn, and updates the frame's history of offers.
void record_search_turn(const Domain& domain, State& state, SummaryAction action, Acts acts);

}  // namespace gpdial::dialogue
