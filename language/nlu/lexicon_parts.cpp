// The lexicon's lowest-priority senses, which take only unused phrases: parts of values and of names, and details.
#include <algorithm>
#include <map>

#include "language/nlu/lexicon.hpp"
#include "language/numeric_expression.hpp"

namespace gpdial::language {
namespace {

constexpr std::size_t max_value_tokens = 8;
constexpr std::size_t max_part_tokens = 3;
constexpr std::size_t max_part_values = 3;

bool is_distinctive(const Token& word) { return !word.number() && word.text.size() >= 4 && !is_common_word(word.text); }

std::string join_stems(std::span<const Token> words) {
  std::string key;
  for (const Token& word : words) (key += stem(word.text)) += ' ';
  return key;
}

// Without the variant that may follow a dash.
Tokens tokenise_name(std::string_view name) { return tokenise(name.substr(0, name.find(" - "))); }

}  // namespace

bool Lexicon::is_unused(std::span<const Token> words) const {
  const auto is_part = [](const Sense& sense) { return sense.kind == Kind::value && sense.source == Source::part; };
  const auto found = exact_.find(join_tokens(words, ""));
  return found == exact_.end() ||
         (found->second.cue == Cue::none && std::ranges::all_of(found->second.senses, is_part));
}

// Each step of a path such as "Shoes > Running" stands for the few values that have it, and so does "running shoes".
// One that they all have only says what the rows are.
void Lexicon::add_path_segments(SlotId id, const Slot& slot) {
  std::map<std::string, SmallVector<ValueId, 2>> segments;
  for (int value = 0; value < slot.ontology_value_count; ++value) {
    const std::string& text = slot.values[value].text;
    if (!text.contains(" > ")) continue;
    const auto add_segment = [&](const std::string& phrase) {
      auto& value_ids = segments[phrase];
      if (value_ids.empty() || value_ids.back() != value) value_ids.push_back(static_cast<ValueId>(value));
    };
    const std::vector<std::string_view> path = split(text, " > ");
    for (std::size_t index = 0; index < std::min(path.size(), max_value_tokens); ++index) {
      add_segment(normalise_phrase(path[index]));
      for (const std::string_view above : std::span(path).first(index))
        add_segment(normalise_phrase(fmt::format("{} {}", path[index], above)));
    }
  }
  for (const auto& [phrase, value_ids] : segments) {
    const Tokens words = tokenise(phrase);
    const bool is_root = std::ssize(value_ids) == slot.ontology_value_count;
    if (words.empty() || words.size() > max_value_tokens || (value_ids.size() > max_part_values && !is_root)) continue;
    if (!is_unused(words) || (words.size() == 1 && (words[0].number() || is_stop_word(phrase)))) continue;
    add_spellings(words);
    // "I am running late", "deliver it to my home"
    const bool is_vague = words.size() == 1 && !phrase.ends_with('s') && is_common_word(phrase);
    for (const bool stemmed : {false, true}) {
      Entry& entry = insert_phrase(stemmed ? stems_ : exact_, words, stemmed);
      if (stemmed && (entry.cue != Cue::none || !entry.senses.empty())) continue;
      if (is_root) entry.cue = Cue::type;
      for (std::size_t value_index = 0; !is_root && value_index < value_ids.size(); ++value_index)
        entry.senses.push_back({Kind::value, Source::built_in, id, value_ids[value_index],
                                is_vague ? Requirement::neighbour : Requirement::nothing});
    }
  }
}

// Uncommon words that only one value has stand for it: "kings cross" for "london kings cross". Those that begin a
// few values stand for each of them: "london". So do several words that end a few: "running shoes".
void Lexicon::add_parts(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary) {
  if (slot.numeric() || slot.yes != no_value) return;
  struct Part {
    SmallVector<ValueId, 2> value_ids;
    bool leads = true;
    bool ends = true;
  };
  std::map<std::string, Part> parts;
  for (int value = 0; value < slot.ontology_value_count; ++value) {
    const Tokens words = tokenise(slot.values[value].text);
    for (std::size_t begin = 0; begin < words.size(); ++begin) {
      for (std::size_t size = 1; size <= max_part_tokens && begin + size <= words.size(); ++size) {
        const std::span<const Token> run = std::span(words).subspan(begin, size);
        if (run.back().number() || is_stop_word(run.back().text)) break;
        // "Forest green" is a green.
        const bool is_hue = is_slot_type(vocabulary.type, "colour") && is_colour_word(run.back().text);
        if (!is_hue && std::ranges::none_of(run, is_distinctive)) continue;
        Part& part = parts[join_tokens(run, " ")];
        if (part.value_ids.empty() || part.value_ids.back() != value)
          part.value_ids.push_back(static_cast<ValueId>(value));
        part.leads &= begin == 0;
        part.ends &= (size > 1 || is_hue) && begin + size == words.size();
      }
    }
  }
  for (const auto& [phrase, part] : parts) {
    const Tokens words = tokenise(phrase);
    if (part.value_ids.size() > (part.leads || part.ends ? max_part_values : 1) || !is_unused(words)) continue;
    // A word that is itself a value keeps that sense: "cheap" in "cheap eats".
    if (std::ranges::any_of(words, [&](const Token& word) { return is_value(word, Source::built_in); })) continue;
    add_spellings(words);
    Entry& entry = insert_phrase(exact_, words, false);
    // "A light red" is not about light stews.
    const Requirement requirement = is_quality_word(phrase) ? Requirement::neighbour : Requirement::nothing;
    for (const ValueId owner : part.value_ids)
      entry.senses.push_back({Kind::value, Source::part, id, owner, requirement});
  }
}

void Lexicon::add_containing_values(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary) {
  constexpr std::size_t max_containing_values = 32;
  if (slot.numeric() || vocabulary.is_boolean || vocabulary.is_size_scale) return;
  for (int value = 0; value < slot.ontology_value_count; ++value) {
    const Tokens words = tokenise(slot.values[value].text);
    const SlotValue constraint = item(id, static_cast<ValueId>(value));
    for (int begin = 0; begin < std::ssize(words); ++begin) {
      // "Non-alcoholic", "very good" and "New York" are no kinds of their last word.
      if (contains_phrase(get_list<"exclusive_modifiers">(), get_token_text(words, begin - 1))) continue;
      for (int size = 1; size <= static_cast<int>(max_part_tokens) && begin + size <= std::ssize(words); ++size) {
        const std::span<const Token> run = std::span(words).subspan(begin, size);
        if (run.back().number() || is_stop_word(run.back().text)) break;
        if (size == std::ssize(words) || get_token_text(words, begin + size) == "free") continue;
        std::vector<SlotValue>& containing_values = containing_values_[join_stems(run)];
        if (containing_values.size() < max_containing_values &&
            (containing_values.empty() || containing_values.back() != constraint))
          containing_values.push_back(constraint);
      }
    }
  }
}

std::span<const SlotValue> Lexicon::find_containing_values(std::span<const Token> words) const {
  if (containing_values_.empty() || words.size() > max_part_tokens) return {};
  const auto found = containing_values_.find(join_stems(words));
  return found == containing_values_.end() ? std::span<const SlotValue>() : found->second;
}

Mention Lexicon::match_shared(const Tokens& tokens, int begin) const {
  Mention mention{begin, begin};
  if (tokens[begin].number() || is_common_word(tokens[begin].text) || is_unit(tokens[begin].text)) return mention;
  for (const SlotValue& constraint : find_containing_values({&tokens[begin], 1})) {
    if (mention.containing_values.empty() || mention.containing_values.back().slot != constraint.slot)
      mention.candidates.push_back({constraint.slot, {constraint}});
    mention.containing_values.push_back(constraint);
    mention.end = begin + 1;
  }
  return mention;
}

// The name of a product mostly ends in what it is: "Commuter Backpack - 20L".
void Lexicon::add_noun(ValueId name, std::string_view text) {
  const Tokens words = tokenise_name(text);
  if (words.size() < 2) return;
  const std::string& noun = words.back().text;
  if (words.back().number() || words.back().is_attached || noun.size() < 3 || is_common_word(noun) ||
      is_colour_word(noun) || is_quality_word(noun) || is_unit(noun) ||
      contains_phrase(get_list<"generic_name_suffixes">(), noun))
    return;
  std::vector<SlotValue>& value_ids = nouns_[stem(noun)];
  if (value_ids.size() < NamePrefixIndex::max_names) value_ids.push_back(item(name_, name));
}

// Where the T-shirts are the products that end in Tee, a tee is any of them.
void Lexicon::add_category_nouns(SlotId id, const Domain& domain) {
  const Slot& slot = domain[id];
  const auto get_name_text = [&](ValueId name) -> std::string_view { return domain[name_].values[name].text; };
  std::erase_if(nouns_, [&](const auto& entry) {
    const std::vector<SlotValue>& value_ids = entry.second;
    const ValueId first = value_ids[0].value;
    const auto has_same_name = [&](const SlotValue& name) { return get_name_text(name.value) == get_name_text(first); };
    if (domain.first_row(first) == no_row || std::ranges::all_of(value_ids, has_same_name)) return false;
    const auto is_foreign = [&](RowId row) {
      const Tokens words = tokenise_name(get_name_text(domain.get_entity(row)));
      return words.empty() || stem(words.back().text) != entry.first;
    };
    for (const ValueId value : domain.column(id).cell(domain.first_row(first))) {
      const auto is_within = [&](const SlotValue& constraint) {
        const RowId row = domain.first_row(constraint.value);
        return row == no_row || domain.column(id).rows[value].contains(row);
      };
      if (value >= slot.ontology_value_count || !std::ranges::all_of(value_ids, is_within)) continue;
      if (domain.column(id).rows[value].find(is_foreign) != no_row) continue;
      const Tokens words = tokenise_name(get_name_text(first));
      add(std::span(words).last(1), {Kind::value, Source::part, id, value});
      return true;
    }
    return false;
  });
}

bool Lexicon::is_name_prefix(const Tokens& tokens, int begin, int end) const {
  int words = 0;
  int unknown_word_count = 0;  // Those that mean nothing else in the domain.
  bool has_rare = false;
  bool has_number = false;
  for (int index = begin; index < end;) {
    const std::span<const Token> rest = std::span(tokens).subspan(index, end - index);
    const int known = std::max(find_longest(exact_, rest, false).second, find_longest(stems_, rest, true).second);
    const std::string& word = tokens[index].text;
    has_number |= tokens[index].number();
    words += is_stop_word(word) ? 0 : 1;
    if (known == 0 && !tokens[index].number() && !is_stop_word(word)) {
      ++unknown_word_count;
      has_rare |= word.size() > 2 && !is_ordinary_word(word);
    }
    index += std::max(known, 1);
  }
  // "Cannondale Quick 7"
  if (words > 1) return has_rare || (words > 2 && has_number && unknown_word_count > 0);
  // One word names a product line ("a macbook"), but "a curry" does not refer to the Curry Garden.
  if (!has_rare || brand_ == no_slot || contains_phrase("pro, max, plus, mini, lite", tokens[begin].text)) return false;
  const std::string_view next = get_word_after(tokens, end);
  const std::string_view lead = get_word_before(tokens, begin);
  return (next.empty() || is_stop_word(next)) &&
         (lead.empty() || contains_phrase("a, an, the, any", lead) || find_superlative(lead) != nullptr ||
          is_value(tokens[begin - 1], Source::built_in));
}

bool Lexicon::is_value(const Token& word, Source min_source) const {
  const auto matches = [&](const Sense& sense) { return sense.kind == Kind::value && sense.source >= min_source; };
  const auto found = exact_.find(word.text);
  return found != exact_.end() && std::ranges::any_of(found->second.senses, matches);
}

// Only the slot of such a phrase matters, since no act can carry its value.
void Lexicon::add_detail(SlotId id, const Domain& domain, const SlotVocabulary& vocabulary) {
  constexpr int max_values = 500;
  const Slot& slot = domain[id];
  const auto add_if_unused = [&](std::span<const Token> words) {
    if (words.empty() || find_longest(exact_, words, false).second > 0 || find_longest(stems_, words, true).second > 0)
      return;
    if (std::ranges::any_of(words, [&](const Token& word) { return is_value(word, Source::part); })) return;
    if (words.size() == 1 && nouns_.contains(stem(words[0].text))) return;
    for (const Token& word : words) known_.insert(word.text);
    insert_phrase(exact_, words, false).senses.push_back({Kind::value, Source::part, id, ValueId{}});
  };
  const auto add_list_if_unused = [&](std::string_view list) {
    for (const std::string_view phrase : split(list)) add_if_unused(tokenise(phrase));
  };
  if (vocabulary.type != nullptr) {
    add_list_if_unused(vocabulary.type->low);
    add_list_if_unused(vocabulary.type->high);
  }
  // Users do not search by values that rows seldom share, such as addresses.
  if (vocabulary.is_identifier || vocabulary.is_boolean ||
      std::ssize(slot.values) > std::min(max_values, domain.row_count() / 2))
    return;
  for (const Value& value : slot.values) {
    const Tokens words = tokenise(value.text);
    if (value.blank || words.size() > max_value_tokens) continue;
    for (const auto& [key, list] : get_synonym_lists())
      if (contains_phrase(list, join_tokens(words, " "))) add_list_if_unused(list);
    if (std::ranges::any_of(words, is_distinctive) && !words[0].number()) add_if_unused(words);
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (is_distinctive(words[index]) && !is_unit(words[index].text)) add_if_unused({&words[index], 1});
      // A code such as "i7".
      const bool is_code = index + 1 < words.size() && words[index].text.size() == 1 && !words[index].number() &&
                           words[index].text != "a" && words[index + 1].number();
      if (is_code) add_if_unused({&words[index], 2});
    }
  }
}

}  // namespace gpdial::language
