// Summary actions, among which a policy chooses. Task::apply converts one to system acts.
#pragma once

#include <string>

#include "catalogue/ontology.hpp"
#include "dialogue/act.hpp"

namespace gpdial::dialogue {

// The first three are about a search slot.
enum class ActionType : std::uint8_t {
  request,
  confirm,
  select,
  offer,
  answer,
  alternative,
  reqmore,
  bye,
  // Only in the standard action space.
  decline,  // A no-match or a no-more.
  repeat,
  restart,
};
inline constexpr std::string_view action_names[] = {"request", "confirm", "select",  "offer",  "answer", "alternative",
                                                    "reqmore", "bye",     "decline", "repeat", "restart"};
inline constexpr int action_types = std::size(action_names);
inline constexpr int slot_action_types = 3;

enum TaskId : std::uint8_t {};

struct SummaryAction {
  ActionType type = ActionType::reqmore;
  SlotId slot = no_slot;
  // Selects the simpler offer and answer of the benchmark's handcrafted policy.
  bool simple = false;
  TaskId task{};

  bool operator==(const SummaryAction&) const = default;
};

// Actions are numbered by type, then by slot.
constexpr int action_count(int search_slots) { return slot_action_types * (search_slots - 1) + action_types; }
constexpr int action_index(SummaryAction action, int search_slots) {
  const int type = static_cast<int>(action.type);
  return type < slot_action_types ? type * search_slots + action.slot : slot_action_types * (search_slots - 1) + type;
}
constexpr SummaryAction get_action_by_index(int index, int search_slots) {
  if (index >= slot_action_types * search_slots) {
    return {static_cast<ActionType>(index - slot_action_types * (search_slots - 1))};
  }
  return {static_cast<ActionType>(index / search_slots), static_cast<SlotId>(index % search_slots)};
}

// Such as "request food".
inline std::string to_text(const Ontology& ontology, SummaryAction action) {
  const std::string type(action_names[static_cast<int>(action.type)]);
  return action.slot == no_slot ? type : type + ' ' + ontology[action.slot].name;
}

}  // namespace gpdial::dialogue
