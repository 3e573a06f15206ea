// Domain-independent English: the data files in language/english/, embedded in the library and parsed on first use.
//
// A line is a "[section]" header, a "key: value" entry, a value without a key, or a "#" comment. An indented line
// continues the previous value. A phrase list is a value with ", " between lower-case phrases without apostrophes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "dialogue/act.hpp"
#include "support/text.hpp"

namespace gpdial::language {

using namespace dialogue;  // language/ converts between text and these types.

struct DataEntry {
  std::string_view key;
  std::string value;
};
using DataSection = std::vector<DataEntry>;

// All sections called `name`, in file order. Throws if there is none. They live until the process exits.
std::span<const DataSection> get_sections(std::string_view name);
// The value of `key`, or an empty string.
std::string_view find_value(const DataSection& section, std::string_view key);
// The entry `name` of the [lists] sections. Throws if there is none.
std::string_view find_list(std::string_view name);

// A string literal as a template argument.
template <std::size_t Size>
struct ListName {
  consteval ListName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

// find_list(Name), looked up once.
template <ListName Name>
std::string_view get_list() {
  static const std::string_view list = find_list(Name.text);
  return list;
}

template <ListName Name>
bool is_in_word_set(std::string_view word) {
  static const std::unordered_set<std::string_view> words(std::from_range, split(get_list<Name>()));
  return words.contains(word);
}

// One `parse(section)` for each section called `name`.
auto parse_table(std::string_view name, auto parse) {
  return get_sections(name) | std::views::transform(parse) | std::ranges::to<std::vector>();
}

// A phrase that controls the dialogue, or modifies the interpretation of nearby words.
enum class Cue : std::uint8_t {
  none,
  idiom,  // Means nothing here, and hides the words within it: "as well", "why not".
  hello,
  yes,
  okay,
  no,
  thanks,
  done,  // "That's it": a goodbye, or a yes to a confirmation.
  bye,
  repeat,
  restart,
  help,
  describe,  // "Tell me about it"
  other,
  first,
  second,
  previous,  // "The one before". It remains only if that offer is not remembered.
  neither,
  indifferent,  // "Doesn't matter"
  unsure,       // "No idea": indifference, unless the sentence goes on.
  preference,   // Indifference after a negation: "I have no area preference".
  any,
  negation,
  forget,       // Indifference before a slot's name, and a negation before a value.
  ask,          // "What", "tell me"
  query,        // "Is it"
  seek,         // "Looking for", "how about"
  disjunction,  // "Or"
  fallback,     // "If not", "otherwise"
  transaction,  // "Book", "order"
  type,         // The entity type of the domain.
  clause,       // "But", "as long as"
};

// The enumerator called `name`. Throws if there is none.
Cue parse_cue(std::string_view name);

// Phrase lists of synonymous values. A list applies to a slot that has one of its phrases as a value.
const DataSection& get_synonym_lists();
// The phrases that exclude `value`: "outside" for "indoor". Empty if there are none.
std::string_view find_opposites(std::string_view value);

// The semantic type of a column that many catalogues have, such as a price.
struct SlotType {
  std::string_view names;     // Column names. The first is the name of the type.
  std::string_view words;     // Phrases with which users refer to the column or request it.
  std::string_view phrase;    // The predicate template for a value: "serves {value} food".
  std::string_view measure;   // The same, if the value is a number.
  std::string_view question;  // How the bot asks for it.
  std::string_view low;       // Words for the lowest range.
  std::string_view high;      // Words for the highest range.
  std::string_view any;       // Words for dontcare.
  std::string_view hints;     // Words that come before a value: "from".

  std::string_view get_name() const { return names.substr(0, names.find(',')); }
};
// The type that has `name` among its `names`, or null.
const SlotType* find_slot_type(std::string_view name);
inline bool is_slot_type(const SlotType* type, std::string_view name) {
  return type != nullptr && type->get_name() == name;
}

// 0, 1 or 2 if `value` is low, medium or high for `type`: "cheap", "moderate", "expensive". Otherwise -1.
int find_value_rank(std::string_view value, const SlotType& type);

// A word that asks for more or less of something than the offered row has.
struct Comparative {
  std::string_view words;
  bool more;
  std::string_view slot_types;  // The slot types that it applies to, the most likely first.
  bool general = false;         // It is also about any column that is named beside it.
};
bool is_about(const Comparative& word, const SlotType* type);
// Null if `phrase` is no comparative.
const Comparative* find_comparative(std::string_view phrase);
// Null if `phrase` is no superlative. A "*" stands for the entity type: "last *".
const Comparative* find_superlative(std::string_view phrase);

// Whether `label` names a category column for entities of `type`: "kind", "wine type".
bool is_category_label(std::string_view label, std::string_view type);
// Whether the entity type is uninformative: "item".
inline bool is_vague_type(std::string_view type) { return is_in_word_set<"vague_types">(type); }

// The adjectives for a country: "italian" for "italy". Empty if it is none.
std::string_view find_nationality(std::string_view country);

// A function word or other frequent word, which alone is no evidence of a value: "a", "good", "ask".
inline bool is_stop_word(std::string_view word) { return is_in_word_set<"stop_words">(word); }
// A word that spelling correction leaves unchanged. Includes stop words and filler words.
bool is_common_word(std::string_view word);
// A conversational word that expresses no constraint: "hmm", "recommend", "tasty".
inline bool is_filler_word(std::string_view word) { return is_in_word_set<"filler_words">(word); }
// A number, or a word that is no form of a stop word or a filler word.
bool is_content_word(std::string_view word);
// A form of a common word, a colour or a quality: in a name, it may be meant in its everyday sense.
bool is_ordinary_word(std::string_view word);
// A verb that begins a yes/no question.
inline bool is_auxiliary(std::string_view word) { return is_in_word_set<"auxiliaries">(word); }
inline bool is_colour_word(std::string_view word) { return is_in_word_set<"colour_words">(word); }
// An adjective that could be said of almost any row: "light", "sweet".
inline bool is_quality_word(std::string_view word) { return is_in_word_set<"quality_words">(word); }
// A word that adds little to a column's name: "range", "type".
inline bool is_generic_word(std::string_view word) { return is_in_word_set<"generic_words">(word); }

}  // namespace gpdial::language
