#include "embed/bot.hpp"

#include <algorithm>

#include "dialogue/manager.hpp"

namespace gpdial::embed {

using namespace dialogue;

LanguageState LanguageState::read(Reader& in, const Ontology& ontology, int version, Frame& frame) {
  LanguageState state;
  if (in.at_end()) return state;
  state.invalidation = in.get(OfferInvalidation::none, OfferInvalidation::changed);
  if (version == 1) {
    frame.ranking = {in.get(no_slot, ontology.slots().back()), in.get(no_slot, ontology.search_slots().back()),
                     in.get<std::uint8_t>(0, 1) == 1};
  } else {
    state.had_unknown_words = in.get<std::uint8_t>(0, 1) == 1;
  }
  while (!in.at_end() && std::ssize(state.bounded_slots_) < ontology.search_count())
    state.bounded_slots_.push_back(in.get(SlotId{}, ontology.search_slots().back()));
  in.require(in.at_end());
  return state;
}

void LanguageState::write(Writer& out) const {
  if (bounded_slots_.empty() && invalidation == OfferInvalidation::none && !had_unknown_words) return;
  out.put(invalidation);
  out.put<std::uint8_t>(had_unknown_words ? 1 : 0);
  for (const SlotId slot : bounded_slots_) out.put(slot);
}

void LanguageState::update(NBestList& nbest, const language::ParseAnnotations& annotations) {
  if (nbest.empty()) return;
  if (is_new_search(nbest)) bounded_slots_.clear();
  // "The dearest" cancels "cheap", but not "under 800", though both are the same value to the tracker.
  if (const std::optional<SlotValue>& released = annotations.released;
      released && std::ranges::contains(bounded_slots_, released->slot)) {
    for (Hypothesis& hypothesis : nbest) {
      for (Act& act : hypothesis.acts) std::ranges::replace(act.items, item(released->slot, dontcare), *released);
    }
  }
  for (const Act& act : std::ranges::max_element(nbest, {}, &Hypothesis::score)->acts) {
    for (const SlotValue& constraint : act.items) {
      if (act.type == ActType::confirm || constraint.is_slot_only() || constraint.op != Op::equal) continue;
      // A new constraint replaces a bound. The one that goes with a superlative only restates it.
      const auto found = std::ranges::find(bounded_slots_, constraint.slot);
      if (std::ranges::contains(annotations.bounded, constraint.slot)) {
        if (found == bounded_slots_.end()) bounded_slots_.push_back(constraint.slot);
      } else if (found != bounded_slots_.end() && constraint.slot != annotations.ranking.search_slot) {
        bounded_slots_.erase(found);
      }
    }
  }
}

}  // namespace gpdial::embed
