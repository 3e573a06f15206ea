#include "language/english.hpp"

#include <map>
#include <stdexcept>

#include "language/words.hpp"

namespace gpdial::language {
namespace {

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif
// Unsigned, because UTF-8 has bytes over 127.
constexpr unsigned char embedded_bytes[] = {
#embed "english/comparatives.txt" suffix(, '\n', )
#embed "english/cues.txt" suffix(, '\n', )
#embed "english/numbers.txt" suffix(, '\n', )
#embed "english/phrases.txt" suffix(, '\n', )
#embed "english/slot_types.txt" suffix(, '\n', )
#embed "english/synonyms.txt" suffix(, '\n', )
#embed "english/templates.txt" suffix(, '\n', )
#embed "english/words.txt" suffix(, '\n', )
};
#ifdef __clang__
#pragma clang diagnostic pop
#endif

auto parse_sections(std::string_view text) {
  std::map<std::string_view, std::vector<DataSection>> sections;
  DataSection preamble;
  DataSection* section = &preamble;
  for (const std::string_view raw_line : split(text, "\n")) {
    const std::string_view line = trim(raw_line);
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '[') {
      section = &sections[line.substr(1, line.size() - 2)].emplace_back();
    } else if (raw_line[0] == ' ' && !section->empty()) {
      std::string& value = section->back().value;
      (value += value.empty() ? "" : " ") += line;
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      section->push_back({line.substr(0, colon), std::string(trim(line.substr(colon + 1)))});
    } else {
      section->push_back({"", std::string(line)});
    }
  }
  return sections;
}

// Whether `predicate` holds for a base form of `word`, whose stem is `root`.
bool has_base_form(std::string_view word, const std::string& root, bool (*predicate)(std::string_view)) {
  return predicate(root) || predicate(root + 'e') || (word.ends_with('s') && predicate(remove_plural(word)));
}

// The value of the first entry of `section` whose key, a phrase list, has `phrase`.
std::string_view find_by_phrase(const DataSection& section, std::string_view phrase) {
  const auto entry = std::ranges::find_if(section, [&](const DataEntry& e) { return contains_phrase(e.key, phrase); });
  return entry == section.end() ? std::string_view() : entry->value;
}

std::string_view find_synonyms(std::string_view phrase) {
  for (const DataEntry& entry : get_synonym_lists())
    if (contains_phrase(entry.value, phrase)) return entry.value;
  return {};
}

SlotType parse_slot_type(const DataSection& section) {
  const auto get = [&](std::string_view key) {
    const std::string_view value = find_value(section, key);
    return value.starts_with('@') ? find_synonyms(value.substr(1)) : value;
  };
  return {get("names"), get("words"), get("phrase"), get("measure"), get("question"),
          get("low"),   get("high"),  get("any"),    get("hints")};
}

template <ListName Section>
const Comparative* find_degree_word(std::string_view phrase) {
  static const std::vector<Comparative> table = parse_table(Section.text, [](const DataSection& section) {
    return Comparative{find_value(section, "words"), find_value(section, "direction") == "more",
                       find_value(section, "slot_types"), find_value(section, "general") == "yes"};
  });
  for (const Comparative& comparative : table)
    if (contains_phrase(comparative.words, phrase)) return &comparative;
  return nullptr;
}

}  // namespace

std::span<const DataSection> get_sections(std::string_view name) {
  static const auto sections = parse_sections({reinterpret_cast<const char*>(embedded_bytes), sizeof embedded_bytes});
  return sections.at(name);
}

std::string_view find_value(const DataSection& section, std::string_view key) {
  const auto entry = std::ranges::find(section, key, &DataEntry::key);
  return entry == section.end() ? std::string_view() : entry->value;
}

std::string_view find_list(std::string_view name) {
  for (const DataSection& section : get_sections("lists"))
    if (const std::string_view list = find_value(section, name); !list.empty()) return list;
  throw std::logic_error("language/english/ has no list \"" + std::string(name) + '"');
}

Cue parse_cue(std::string_view name) {
  // In the order of the enumerators.
  static const std::vector<std::string_view> names = split(
      "none, idiom, hello, yes, okay, no, thanks, done, bye, repeat, restart, help, describe, other, first, second, "
      "previous, neither, indifferent, unsure, preference, any, negation, forget, ask, query, seek, disjunction, "
      "fallback, transaction, type, clause");
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::logic_error("cues.txt has the unknown cue \"" + std::string(name) + '"');
  return static_cast<Cue>(found - names.begin());
}

const DataSection& get_synonym_lists() { return get_sections("synonyms")[0]; }
std::string_view find_opposites(std::string_view value) { return find_by_phrase(get_sections("opposites")[0], value); }
std::string_view find_nationality(std::string_view country) {
  return find_by_phrase(get_sections("nationalities")[0], country);
}

const SlotType* find_slot_type(std::string_view name) {
  static const std::vector<SlotType> types = parse_table("slot_type", parse_slot_type);
  for (const SlotType& type : types)
    if (contains_phrase(type.names, name)) return &type;
  return nullptr;
}

int find_value_rank(std::string_view value, const SlotType& type) {
  if (contains_phrase(type.low, value)) return 0;
  if (contains_phrase(type.high, value)) return 2;
  return contains_phrase(find_synonyms("moderate"), value) || contains_phrase(find_synonyms("medium"), value) ? 1 : -1;
}

bool is_about(const Comparative& word, const SlotType* type) {
  return type != nullptr && contains_phrase(word.slot_types, type->get_name());
}
const Comparative* find_comparative(std::string_view phrase) { return find_degree_word<"comparative">(phrase); }
const Comparative* find_superlative(std::string_view phrase) { return find_degree_word<"superlative">(phrase); }

bool is_category_label(std::string_view label, std::string_view type) {
  if (const std::size_t space = label.rfind(' '); space != std::string_view::npos) {
    if (label.substr(0, space) != type && !is_vague_type(label.substr(0, space))) return false;
    label.remove_prefix(space + 1);
  }
  return contains_phrase("type, kind, category", label);
}

bool is_common_word(std::string_view word) {
  return is_in_word_set<"common_words">(word) || is_stop_word(word) || is_filler_word(word);
}

bool is_content_word(std::string_view word) {
  if (is_digit(word[0])) return true;
  if (word.size() < 3 || is_stop_word(word) || is_filler_word(word)) return false;
  const std::string root = stem(word);
  return !has_base_form(word, root, is_filler_word) && (word.ends_with("er") || !is_stop_word(root));
}

bool is_ordinary_word(std::string_view word) {
  return is_common_word(word) || has_base_form(word, stem(word), is_common_word) || is_colour_word(word) ||
         is_quality_word(word) || find_comparative(word) != nullptr || find_superlative(word) != nullptr;
}

}  // namespace gpdial::language
