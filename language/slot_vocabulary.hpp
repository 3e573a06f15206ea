// What each slot is called and how it is asked for: from the domain file, or else guessed from its column's name.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "catalogue/domain.hpp"
#include "language/english.hpp"

namespace gpdial::language {

struct SlotVocabulary {
  std::vector<std::string> labels;  // The bot says the first, and understands all.
  std::string question;             // Empty unless the domain file gives one.
  std::vector<std::pair<ValueId, std::string>> synonyms;
  const SlotType* type = nullptr;
  bool is_type_guessed = false;  // The NLU then uses `type`, but the NLG does not.
  bool is_category = false;      // A search slot that says what sort of thing a row is.
  bool is_boolean = false;       // Its values are yes and no, even if it is a detail.
  bool is_size_scale = false;    // Most of its values are sizes such as S, M and XL.
  bool is_identifier = false;    // An identifier or a coordinate, which the bot does not bring up.

  const SlotType* get_certain_type() const { return is_type_guessed ? nullptr : type; }
  const std::string& label() const { return labels.front(); }
};
using Vocabularies = std::span<const SlotVocabulary>;  // Indexed by SlotId.

// One for each slot. Throws if a `label`, a `question` or `synonyms` are invalid.
std::vector<SlotVocabulary> read_vocabularies(const Domain& domain);

// The slot that a key of the domain file names. Throws if there is none.
SlotId get_slot_by_key(const Domain& domain, const Yaml& entry);

}  // namespace gpdial::language
