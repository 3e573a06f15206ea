// Acts as text: inform(food="thai",price<800)|request(phone).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalogue/ontology.hpp"
#include "dialogue/act.hpp"

namespace gpdial::dialogue {

inline constexpr std::size_t max_act_items = 256;
inline constexpr std::size_t max_acts = 32;

// Throws if the text is malformed. Items whose slot or value the domain lacks are left out, and added to `ignored`
// as they were written.
Acts parse_acts(const Ontology& ontology, std::string_view text, std::vector<std::string>* ignored = nullptr);

// The item for a value's text, a number or "dontcare". Nothing if the slot has no such value.
std::optional<SlotValue> find_item(const Ontology& ontology, SlotId id, Op op, std::string_view text);

std::string to_text(const Ontology& ontology, const SlotValue& item);
std::string to_text(const Ontology& ontology, const Act& act);
std::string to_text(const Ontology& ontology, const Acts& acts);

// A slot or a value in quotes, with escapes.
std::string quote_act_text(std::string_view text);

}  // namespace gpdial::dialogue
