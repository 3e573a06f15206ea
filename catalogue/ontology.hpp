#pragma once

#include <span>

#include "catalogue/slot.hpp"

namespace gpdial::catalogue {

// The slots and values that acts and beliefs refer to. It has no rows.
//
// Slot ids are in this order: search slots, the name slot, details with ontology values, other details. An entity is a
// value of the name slot.
class Ontology {
 public:
  static constexpr int max_search_slots = 64;
  static constexpr int max_search_values = 5000;

  // `type` is the noun for an entity. `slots` are in id order.
  Ontology(std::string type, std::vector<Slot> slots, SlotId name_slot);

  const std::string& type() const { return type_; }
  const Slot& operator[](SlotId slot) const { return slots_[slot]; }
  int slot_count() const { return static_cast<int>(slots_.size()); }
  int search_count() const { return name_slot_; }
  // The number of slots that have ontology values, and so a belief.
  int tracked_count() const { return tracked_count_; }
  SlotId name_slot() const { return name_slot_; }
  bool is_search(SlotId slot) const { return slot >= 0 && slot < name_slot_; }
  bool is_tracked(SlotId slot) const { return slot >= 0 && slot < tracked_count_; }
  std::span<const SlotId> slots() const { return ids_; }
  std::span<const SlotId> search_slots() const { return slots().first(name_slot_); }
  std::span<const SlotId> tracked_slots() const { return slots().first(tracked_count_); }
  // Matches the name or the heading in any letter case, or else a unique name without its suffix in brackets.
  std::optional<SlotId> find_slot(std::string_view text) const;

 private:
  std::optional<SlotId> find_by_full_name(std::string_view text) const;

  std::string type_;
  std::vector<Slot> slots_;
  std::vector<SlotId> ids_;
  SlotId name_slot_;
  int tracked_count_ = 0;
};

}  // namespace gpdial::catalogue
