#include "language/slot_vocabulary.hpp"

#include <algorithm>

#include "catalogue/magnitudes.hpp"
#include "language/words.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

using Words = std::vector<std::string>;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

std::string expand_abbreviation(std::string_view name) {
  const std::string_view expansion = find_value(get_sections("abbreviations")[0], name);
  return std::string(expansion.empty() ? name : expansion);
}

// The fewest known words that spell "allowedforkids", or none.
Words segment_words(std::string_view run) {
  constexpr std::size_t max_run_length = 40;
  if (run.size() > max_run_length) return {};
  std::vector<Words> best(run.size() + 1);
  for (std::size_t end = 2; end <= run.size(); ++end) {
    for (std::size_t begin = 0; begin + 2 <= end; ++begin) {
      const std::string_view word = run.substr(begin, end - begin);
      if (begin > 0 && best[begin].empty()) continue;
      if (!best[end].empty() && best[end].size() <= best[begin].size() + 1) continue;
      if (word.size() == 2 && (begin > 0 || word != "is")) continue;
      if (!is_common_word(word) && find_slot_type(word) == nullptr && !contains_phrase("sys, num, adaptor", word))
        continue;
      best[end] = best[begin];
      best[end].emplace_back(word);
    }
  }
  return best.back();
}

// "Price (Euros)" is "price", "leaveAt" is "leave at", and "WineID" is "wine ID".
std::string infer_label(std::string_view name) {
  if (const std::size_t note = name.find_first_of("([?:"); note != 0) name = name.substr(0, note);
  std::string spaced;
  for (const char c : name) {
    if (is_upper(c) && !spaced.empty() && is_lower(spaced.back())) spaced += ' ';
    spaced += c == '_' ? ' ' : c;
  }
  Words words;
  for (const std::string_view word : split(spaced, " ")) {
    if (word.empty()) continue;
    const bool acronym = word.size() <= 3 && std::ranges::all_of(word, is_upper);
    const Words parts = acronym ? Words() : segment_words(fold(word));
    if (parts.empty()) words.push_back(acronym ? std::string(word) : fold(word));
    words.append_range(parts);
  }
  for (std::string& word : words)
    if (word != "phone") word = expand_abbreviation(word);
  return words.empty() ? std::string(name) : expand_abbreviation(join(words, " "));
}

// Sets the slot type that `label` names. The type counts as guessed if the label has further words ("shipping cost") or
// is ambiguous ("source").
void infer_slot_type(std::string_view label, std::string_view entity_type, SlotVocabulary& vocabulary) {
  Words words;
  for (Token& token : tokenise(label)) words.push_back(std::move(token.text));
  // A price per night is a price.
  words.erase(std::ranges::find(words, "per"), words.end());
  vocabulary.type = find_slot_type(join(words, " "));
  if (vocabulary.type == nullptr) {
    // "Cost for two" and "aggregate rating" are about their heads.
    const std::size_t word_count = words.size();
    words.erase(std::ranges::find(words, "for"), words.end());
    const bool is_cut = words.size() < word_count;
    const SlotType* rating = !words.empty() && words.back() == "rating" ? find_slot_type("rating") : nullptr;
    std::erase_if(words, [&](const std::string& word) {
      return is_generic_word(word) || word == entity_type || contains_phrase(get_list<"label_qualifiers">(), word);
    });
    vocabulary.type = find_slot_type(join(words, " "));
    vocabulary.is_type_guessed = is_cut || vocabulary.type == nullptr;
    if (vocabulary.type == nullptr && words.size() == 2 && !is_stop_word(words[1])) {
      // A departure city is not where a row lies.
      vocabulary.is_type_guessed = !is_slot_type(find_slot_type(words[1]), "city");
      vocabulary.type = find_slot_type(words[vocabulary.is_type_guessed ? 1 : 0]);
    }
    if (vocabulary.type == nullptr) vocabulary.type = rating;
  }
  vocabulary.is_type_guessed |= contains_phrase(get_list<"ambiguous_labels">(), join(words, " "));
}

// Clears each guessed type that other columns contradict, and the price type of a band such as 1 to 4.
void validate_slot_types(const Domain& domain, std::vector<SlotVocabulary>& vocabularies) {
  const auto is_level = [](const Value& value) {
    return value.blank || contains_phrase("0, 1, 2, 3, 4, 5", value.text);
  };
  for (const SlotId slot : domain.slots())
    if (is_slot_type(vocabularies[slot].type, "price") && std::ranges::all_of(domain[slot].values, is_level))
      vocabularies[slot].type = nullptr;
  const auto has_type = [&](std::string_view name) {
    return std::ranges::contains(vocabularies, find_slot_type(name), &SlotVocabulary::type);
  };
  const bool is_journey = has_type("departure") && has_type("destination");
  for (SlotVocabulary& vocabulary : vocabularies) {
    if (!vocabulary.is_type_guessed) continue;
    const bool is_end_point =
        is_slot_type(vocabulary.type, "departure") || is_slot_type(vocabulary.type, "destination");
    if (is_journey && (is_end_point || is_slot_type(vocabulary.type, "day"))) {
      vocabulary.is_type_guessed = false;
    } else if (is_end_point ||
               (is_slot_type(vocabulary.type, "price") &&
                std::ranges::contains(vocabularies, vocabulary.type, &SlotVocabulary::get_certain_type))) {
      vocabulary.type = nullptr;
    }
  }
}

bool is_identifier_label(std::string_view label) {
  const Tokens words = tokenise(label);
  if (words.empty()) return true;
  const std::string& last = words.back().text;
  return contains_phrase(get_list<"identifier_labels">(), last) ||
         (contains_phrase("src, link, url", last) && std::ranges::contains(words, "image", &Token::text)) ||
         (words.size() == 1 && (last.size() == 1 || contains_phrase(get_list<"one_word_identifier_labels">(), last)));
}

// Both answers must occur, or a column of ones would pass. But every row may well be in stock.
bool has_boolean_values(const Slot& slot, bool is_stock) {
  bool has_yes = false;
  bool has_no = false;
  for (const Value& value : slot.values) {
    if (value.blank) continue;
    const std::optional<bool> truth = parse_yes_no(value.text);
    if (!truth) return false;
    (*truth ? has_yes : has_no) = true;
  }
  return is_stock ? has_yes || has_no : has_yes && has_no;
}

// One or two letters are no proof: M is also a sex, and L and M are colours of diamonds.
bool has_size_values(const Slot& slot) {
  constexpr int max_values = 20;
  if (slot.numeric()) return false;
  const auto values = std::span(slot.values).first(slot.ontology_value_count);
  // One column may hold the sizes of shirts and of shoes.
  const auto words = std::ranges::count_if(values, [](const Value& value) { return !parse_number(value.text); });
  if (words > max_values) return false;
  const auto is_size = [](const Value& value) { return find_size_rank(value.text) >= 0; };
  const auto sizes = std::ranges::count_if(values, is_size);
  const bool has_code = std::ranges::any_of(values, [&](const Value& value) {
    return is_size(value) && !contains_phrase("small, medium, large, big", fold(value.text));
  });
  return has_code && sizes >= 2 && 2 * sizes > words;
}

Words read_phrases(const Yaml& node) {
  Words phrases = node.as_texts();
  if (phrases.empty() || std::ranges::any_of(phrases, [](const std::string& text) { return tokenise(text).empty(); }))
    node.fail("\"{}\" must be a word or phrase, or a list of them", node.key);
  return phrases;
}

void read_synonyms(const Yaml& node, const Slot& slot, SlotVocabulary& vocabulary) {
  if (node.kind != Yaml::Kind::map)
    node.fail("\"synonyms\" must hold a value, then other words for it, such as {{centre: [downtown]}}");
  for (const Yaml& entry : node.children) {
    const std::optional<ValueId> value = slot.find(entry.key);
    if (!value || *value >= slot.ontology_value_count) {
      Words values;
      for (int value_index = 0; value_index < slot.ontology_value_count; ++value_index)
        values.push_back(slot.values[value_index].text);
      entry.fail("users cannot ask for \"{}\" in \"{}\": list it under \"values\", or remove its synonyms.{}",
                 entry.key, slot.name, suggest(entry.key, values));
    }
    for (std::string& phrase : read_phrases(entry)) vocabulary.synonyms.emplace_back(*value, std::move(phrase));
  }
}

}  // namespace

SlotId get_slot_by_key(const Domain& domain, const Yaml& entry) {
  if (const std::optional<SlotId> slot = domain.find_slot(entry.key)) return *slot;
  Words names;
  for (const SlotId slot : domain.slots()) names.push_back(domain[slot].name);
  entry.fail("the domain has no slot \"{}\".{}", entry.key, suggest(entry.key, names));
}

std::vector<SlotVocabulary> read_vocabularies(const Domain& domain) {
  std::vector<SlotVocabulary> vocabularies(domain.slot_count());
  if (const Yaml* slots = domain.spec().find("slots")) {
    for (const Yaml& entry : slots->children) {
      const SlotId slot = get_slot_by_key(domain, entry);
      SlotVocabulary& vocabulary = vocabularies[slot];
      if (const Yaml* label = entry.find("label")) vocabulary.labels = read_phrases(*label);
      if (const Yaml* synonyms = entry.find("synonyms")) read_synonyms(*synonyms, domain[slot], vocabulary);
      if (const Yaml* question = entry.find("question")) {
        vocabulary.question = trim(question->as_text());
        if (vocabulary.question.empty()) question->fail("\"question\" is empty: write one, or remove the key");
      }
    }
  }
  for (const SlotId slot : domain.slots()) {
    SlotVocabulary& vocabulary = vocabularies[slot];
    vocabulary.is_boolean =
        domain[slot].yes != no_value ||
        (slot > domain.name_slot() && has_boolean_values(domain[slot], slot == domain.inventory().stock_slot()));
    std::string inferred_label = infer_label(domain[slot].name);
    // "Accessories included" is a heading, but no noun.
    if (const std::size_t space = inferred_label.rfind(' ');
        !vocabulary.is_boolean && space != std::string::npos && inferred_label[space - 1] == 's' &&
        contains_phrase("included, available, offered, provided, supported", inferred_label.substr(space + 1))) {
      inferred_label.resize(space);
    }
    vocabulary.labels.push_back(std::move(inferred_label));
    vocabulary.is_identifier = is_identifier_label(vocabulary.label());
    for (const std::string& label : vocabulary.labels) {
      if (vocabulary.type != nullptr || vocabulary.is_boolean) break;
      infer_slot_type(label, fold(domain.type()), vocabulary);
    }
    vocabulary.is_category = domain.is_search(slot) && is_category_label(vocabulary.label(), domain.type());
    vocabulary.is_size_scale = domain.is_search(slot) && has_size_values(domain[slot]);
    if (vocabulary.is_size_scale && vocabulary.type == nullptr) vocabulary.type = find_slot_type("size");
  }
  validate_slot_types(domain, vocabularies);
  return vocabularies;
}

}  // namespace gpdial::language
