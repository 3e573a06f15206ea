#include "catalogue/ontology.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpdial::catalogue {

Ontology::Ontology(std::string type, std::vector<Slot> slots, SlotId name_slot)
    : type_(std::move(type)), slots_(std::move(slots)), name_slot_(name_slot) {
  for (const Slot& slot : slots_) {
    if (slot.ontology_value_count > 0 && tracked_count_ == std::ssize(ids_)) ++tracked_count_;
    ids_.push_back(static_cast<SlotId>(ids_.size()));
  }
  // Acts call the name slot "name", unless another slot has that name.
  if (!find_by_full_name("name")) slots_[name_slot].name = "name";
  if (slots_[name_slot].name.empty()) slots_[name_slot].name = type_ + " name";
}

std::optional<SlotId> Ontology::find_by_full_name(std::string_view text) const {
  auto found = std::ranges::find(slots_, text, &Slot::name);
  if (found == slots_.end()) {
    const std::string folded = fold(text);
    found = std::ranges::find_if(
        slots_, [&](const Slot& slot) { return fold(slot.name) == folded || fold(slot.column) == folded; });
  }
  return found == slots_.end() ? std::nullopt : std::optional(static_cast<SlotId>(found - slots_.begin()));
}

std::optional<SlotId> Ontology::find_slot(std::string_view text) const {
  if (const std::optional<SlotId> id = find_by_full_name(text)) return id;
  const std::string folded = fold(text);
  // "price" for "Price (inc VAT)", and "electric" for "Electric?".
  const auto is_abbreviation = [&](SlotId id) {
    const std::string& name = slots_[id].name;
    return !folded.empty() && fold(name.substr(0, name.find_first_of("([?"))) == folded;
  };
  if (std::ranges::count_if(ids_, is_abbreviation) == 1) return *std::ranges::find_if(ids_, is_abbreviation);
  return std::nullopt;
}

}  // namespace gpdial::catalogue
