#include "language/nlu/lexicon.hpp"

#include <ranges>

#include "catalogue/magnitudes.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

// Phrases of up to this many words are looked up directly. Longer ones also have their prefixes inserted.
constexpr int max_unindexed_length = 4;
constexpr int max_phrase_tokens = 24;

void append_to_key(std::string& key, const Token& word, bool stemmed) {
  if (word.number()) key += ' ';
  key += stemmed ? stem(word.text) : word.text;
}

constexpr std::size_t max_prefix_length = 8;

std::uint16_t hash_prefix(std::string_view key) {
  std::uint32_t hash = 0;
  for (const char c : key.substr(0, max_prefix_length)) hash = (hash + static_cast<unsigned char>(c)) * 0x9E3779B1U;
  return static_cast<std::uint16_t>(hash >> 16);
}

Requirement get_requirement(std::span<const Token> words) {
  if (words.size() > 1) return Requirement::nothing;
  if (words[0].number()) return Requirement::context;
  return words[0].text.size() == 1 || is_stop_word(words[0].text) ? Requirement::neighbour : Requirement::nothing;
}

}  // namespace

Lexicon::Lexicon(const Domain& domain, Vocabularies vocabularies) : name_(domain.name_slot()) {
  add_spellings(tokenise("pounds dollars euros"));
  const DataSection& cues = get_sections("cues")[0];
  for (const auto& [cue_name, phrases] : cues) {
    const Cue cue = parse_cue(cue_name);
    for (const std::string_view phrase : split(phrases)) {
      const Tokens words = tokenise(phrase);
      insert_phrase(exact_, words, false).cue = cue;
      // A misspelt word must not end or restart a conversation.
      if (cue == Cue::indifferent || cue == Cue::thanks || cue == Cue::other) add_spellings(words);
    }
  }
  if (const Tokens type = tokenise(domain.type()); !type.empty()) {
    for (const Token& word : type) known_.insert(word.text);
    insert_phrase(exact_, type, false).cue = insert_phrase(stems_, type, true).cue = Cue::type;
  }
  for (const SlotId id : domain.slots()) {
    add_labels(id, domain, vocabularies[id]);
    if (is_slot_type(vocabularies[id].type, "brand") ||
        (brand_ == no_slot && is_slot_type(vocabularies[id].type, "vendor")))
      brand_ = id;
    if (domain.is_tracked(id) && id != domain.name_slot()) add_values(id, domain[id], vocabularies[id]);
    for (const auto& [value, phrase] : vocabularies[id].synonyms)
      add(tokenise(phrase), {Kind::value, Source::domain, id, value});
  }
  for (const SlotId id : domain.tracked_slots()) {
    if (id == domain.name_slot()) continue;
    add_path_segments(id, domain[id]);
    add_parts(id, domain[id], vocabularies[id]);
  }
  for (const SlotId id : domain.search_slots()) add_containing_values(id, domain[id], vocabularies[id]);
  // Rows of an unstated type, with no column of kinds, may be called by any of the nouns.
  const bool is_untyped =
      is_vague_type(domain.type()) && std::ranges::none_of(vocabularies, &SlotVocabulary::is_category);
  for (const auto& [key, nouns] : get_sections("entity_nouns")[0]) {
    if (!is_untyped && !contains_phrase(nouns, fold(domain.type()))) continue;
    for (const std::string_view noun : split(nouns)) {
      const Tokens words = tokenise(noun);
      if (find_longest(stems_, words, true).second > 0) continue;
      known_.insert(words[0].text);
      insert_phrase(exact_, words, false).cue = insert_phrase(stems_, words, true).cue = Cue::type;
    }
  }
  if (domain.inventory().stock_slot() != no_slot)
    add_list("in stock, available, availability, do you have left, are left, are there left",
             {Kind::slot, Source::built_in, domain.inventory().stock_slot()});
  add_list("called, named", {Kind::slot, Source::built_in, domain.name_slot()});
  add_names(domain);
  for (const SlotId id : domain.search_slots())
    if (!domain[id].numeric() && vocabularies[id].is_category) add_category_nouns(id, domain);
  for (const SlotId id : domain.slots().subspan(domain.tracked_count())) add_detail(id, domain, vocabularies[id]);
  // Last, since a word that is known already is not learned as a spelling.
  for (const DataEntry& cue : cues)
    for (const Token& word : tokenise(cue.value)) known_.insert(word.text);
}

Lexicon::Entry& Lexicon::insert_phrase(PhraseTable& phrases, std::span<const Token> words, bool stemmed) {
  std::string key;
  for (int count = 0; const Token& word : words) {
    if (count++ >= max_unindexed_length) phrases.try_emplace(key);
    append_to_key(key, word, stemmed);
  }
  for (std::size_t size = 1; size <= max_prefix_length; ++size)
    phrases.prefix_filter.set(hash_prefix(std::string_view(key).substr(0, size)));
  Entry& entry = phrases[key];
  entry.words = std::max<int>(entry.words, words.size());
  entry.pauses |= std::ranges::any_of(words.subspan(1), [](const Token& word) { return word.pause != Pause::none; });
  return entry;
}

void Lexicon::add(std::span<const Token> words, Sense sense, bool with_inflections) {
  if (words.empty() || words.size() > max_phrase_tokens) return;
  const bool is_letter_size = sense.requirement == Requirement::no_noun && contains_phrase("s, m, l", words[0].text);
  if (const Requirement requirement = get_requirement(words); requirement != Requirement::nothing && !is_letter_size)
    sense.requirement = requirement;
  add_spellings(words);
  for (const bool stemmed : {false, true}) {
    if (stemmed && !with_inflections) return;
    auto& senses = insert_phrase(stemmed ? stems_ : exact_, words, stemmed).senses;
    const auto rival = std::ranges::find_if(
        senses, [&](const Sense& other) { return other.kind == sense.kind && other.slot == sense.slot; });
    if (rival == senses.end())
      senses.push_back(sense);
    else if (rival->source < sense.source)
      *rival = sense;
  }
}

void Lexicon::add_list(std::string_view list, Sense sense) {
  for (const std::string_view phrase : split(list)) add(tokenise(phrase), sense);
}

void Lexicon::add_labels(SlotId id, const Domain& domain, const SlotVocabulary& vocabulary) {
  const Slot& slot = domain[id];
  const std::string type = stem(fold(domain.type()));
  add(tokenise(slot.name), {Kind::slot, Source::domain, id});
  for (const std::string& label : vocabulary.labels) {
    const Tokens words = tokenise(label);
    add(words, {Kind::slot, Source::domain, id});
    if (label.starts_with("has ")) add(std::span(words).subspan(1), {Kind::slot, Source::domain, id});
    for (const Token& word : words) {
      // "100 a night" is a price per night, but "2 nights" is not.
      if (word.text == "per" && &word != &words.back()) {
        add_list(fmt::format("per {0}, a {0}, an {0}", (&word + 1)->text), {Kind::slot, Source::part, id});
        break;
      }
      if (vocabulary.is_boolean && contains_phrase("pet, pets", word.text))
        add_list("dog, puppy, cat, animal", {Kind::slot, Source::part, id});
      // Without a slot type, as in "frame size", that word is all that users say of the label.
      const bool generic = is_generic_word(word.text) && (word.text != "size" || vocabulary.type != nullptr);
      if (is_stop_word(word.text) || generic || word.text.size() < 3) continue;
      // "A red wine" asks for no wine ID.
      if (stem(word.text) == type) continue;
      add({&word, 1}, {Kind::slot, Source::part, id});
      for (const auto& [key, list] : get_synonym_lists())
        if (slot.yes != no_value && contains_phrase(list, word.text)) add_list(list, {Kind::slot, Source::part, id});
    }
  }
  if (vocabulary.type == nullptr) return;
  add_list(vocabulary.type->words, {Kind::slot, Source::built_in, id});
  add_list(vocabulary.type->hints, {Kind::hint, Source::built_in, id});
}

void Lexicon::add_values(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary) {
  if (slot.yes != no_value) return;
  const auto make_sense = [&](Source source, int value) {
    const Requirement requirement =
        vocabulary.is_size_scale && value != dontcare ? Requirement::no_noun : Requirement::nothing;
    return Sense{Kind::value, source, id, static_cast<ValueId>(value), requirement};
  };
  for (int value = 0; value < slot.ontology_value_count; ++value) {
    add(tokenise(slot.values[value].text), make_sense(Source::domain, value));
    const std::string phrase = normalise_phrase(slot.values[value].text);
    if (vocabulary.is_size_scale && find_size_rank(phrase) >= 0)
      add_list(get_size_spellings(find_size_rank(phrase)), make_sense(Source::built_in, value));
    for (const auto& [key, list] : get_synonym_lists())
      if (contains_phrase(list, phrase)) add_list(list, make_sense(Source::built_in, value));
    add_list(find_opposites(phrase), {Kind::value, Source::part, id, static_cast<ValueId>(value), {}, Op::not_equal});
    // "Turkey" is also a dish.
    if (phrase != "turkey" || is_slot_type(vocabulary.type, "country"))
      add_list(find_nationality(phrase), make_sense(Source::built_in, value));
  }
  // Spellings that were merged into one value.
  for (const auto& [spelling, value] : slot.index)
    if (!slot.numeric() && value < slot.ontology_value_count)
      add(tokenise(spelling), make_sense(Source::domain, value));
  if (vocabulary.type != nullptr) add_list(vocabulary.type->any, make_sense(Source::built_in, dontcare));
  if (slot.numeric() && slot.ontology_value_count >= 2) add_degrees(id, slot, vocabulary);
}

// Words for the lowest, the middle and the highest range: "cheap", "medium screen", "lots of memory".
void Lexicon::add_degrees(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary) {
  std::vector<ValueId> ranges(slot.ontology_value_count);
  for (const auto [index, range] : std::views::enumerate(ranges)) range = static_cast<ValueId>(index);
  std::ranges::stable_sort(ranges, {}, [&](ValueId value) { return slot.spans[value].low; });
  const auto make_sense = [&](ValueId value) { return Sense{Kind::value, Source::built_in, id, value}; };
  std::vector<std::string_view> names(vocabulary.labels.begin(), vocabulary.labels.end());
  if (vocabulary.type != nullptr) {
    add_list(vocabulary.type->low, make_sense(ranges.front()));
    add_list(vocabulary.type->high, make_sense(ranges.back()));
    std::ranges::copy(split(vocabulary.type->names), std::back_inserter(names));
  }
  // One number out of many would be too narrow a constraint.
  const Interval& top = slot.spans[ranges.back()];
  if (slot.clock || (top.low == top.high && ranges.size() > 3)) return;
  const auto add_before_names = [&](std::string_view degrees, ValueId value) {
    for (const std::string_view degree : split(degrees)) {
      // Without other forms, since "higher price" is a comparison.
      for (const std::string_view name : names)
        add(tokenise(fmt::format("{} {}", degree, name)), make_sense(value), false);
    }
  };
  add_before_names("low, small, short", ranges.front());
  add_before_names("high, large, big, long, lots of, a lot of, plenty of", ranges.back());
  if (ranges.size() > 2) add_before_names("medium, average", ranges[ranges.size() / 2]);
}

// A name may also go without its "the", without the type after it, or without the brand before it.
void Lexicon::add_names(const Domain& domain) {
  const Slot& names = domain[domain.name_slot()];
  const std::string type = fold(domain.type());
  const auto is_brand = [&](const Token& word) {
    const auto is_other_value = [&](const Sense& sense) { return sense.kind == Kind::value && sense.slot != name_; };
    const auto found = exact_.find(word.text);
    return found != exact_.end() && std::ranges::any_of(found->second.senses, is_other_value);
  };
  std::vector<Tokens> brands;
  if (brand_ != no_slot && !names.column.empty())
    for (const Value& brand : domain[brand_].values) brands.push_back(tokenise(brand.text));
  const auto count_brand_tokens = [&](ValueId name, std::span<const Token> words) -> std::size_t {
    // A name that is sold out has no row to give its brand.
    const RowId row = domain.first_row(name);
    const std::span<const Tokens> all = brands;
    for (const Tokens& brand : row == no_row || all.empty() ? all : all.subspan(domain.column(brand_).cell(row)[0], 1))
      if (!brand.empty() && brand.size() < words.size() &&
          std::ranges::equal(brand, words.first(brand.size()), {}, &Token::text, &Token::text))
        return brand.size();
    return words[0].text == "the" ? 1 : 0;
  };
  exact_.reserve(exact_.size() + names.ontology_value_count);
  for (int value = 0; value < names.ontology_value_count; ++value) {
    const Tokens all = tokenise(names.values[value].text);
    std::span<const Token> words = all;
    Sense sense{Kind::value, Source::built_in, domain.name_slot(), static_cast<ValueId>(value)};
    add(words, sense, false);
    // Where all rows are laptops, the last word of "Pavilion Power" is no kind of thing.
    if (!brands.empty() && is_vague_type(domain.type())) add_noun(sense.value, names.values[value].text);
    // Names that were made up from the type and a number have no parts.
    if (words.size() > 1 && !names.column.empty())
      name_prefixes_.add(sense.value, words, count_brand_tokens(sense.value, words));
    if (words.size() > 1 && (words[0].text == "the" || (words.size() > 2 && is_brand(words[0]))))
      words = words.subspan(1);
    if (words.size() > 1 && words.back().text == type) words = words.first(words.size() - 1);
    sense.source = Source::part;
    if (words.size() < all.size() && (words.size() > 1 || !is_common_word(words[0].text))) add(words, sense, false);
  }
  name_prefixes_.sort();
}

std::pair<const Lexicon::Entry*, int> Lexicon::find_longest(const PhraseTable& phrases, std::span<const Token> words,
                                                            bool stemmed) {
  std::pair<const Entry*, int> best{nullptr, 0};
  std::string key;
  bool paused = false;
  bool joinable = true;  // "Sea food" is "seafood", but "me at" is not "meat".
  for (int count = 1; count <= std::ssize(words); ++count) {
    const Token& word = words[count - 1];
    append_to_key(key, word, stemmed);
    if (!phrases.prefix_filter[hash_prefix(key)]) break;
    paused |= count > 1 && word.pause != Pause::none;
    joinable &= word.text.size() > 2 || word.number();
    const auto found = phrases.find(key);
    if (found == phrases.end()) {
      if (count >= max_unindexed_length) break;
      continue;
    }
    const Entry& entry = found->second;
    if (entry.words > 0 && (count <= entry.words || joinable) && (!paused || entry.pauses)) best = {&entry, count};
  }
  return best;
}

Mention Lexicon::match(const Tokens& tokens, int begin, bool with_name_prefixes) const {
  const std::span<const Token> words = std::span(tokens).subspan(begin);
  auto [entry, length] = find_longest(exact_, words, false);
  const auto [form, form_length] = find_longest(stems_, words, true);
  const bool inflected = form_length > length && (form_length > 1 || !is_stop_word(words[0].text));
  if (inflected) std::tie(entry, length) = std::pair(form, form_length);
  Mention mention{begin, begin + length};
  NamePrefixIndex::Match run;
  if (with_name_prefixes && !is_stop_word(words[0].text)) run = name_prefixes_.find_longest(words);
  if (run.length > length && is_name_prefix(tokens, begin, begin + run.length)) {
    mention.end = begin + run.length;
    for (const ValueId owner : run.value_ids) mention.containing_values.push_back(item(name_, owner));
    mention.candidates.push_back({name_, {mention.containing_values[0]}});
    return mention;
  }
  if (entry == nullptr) {
    const auto noun = with_name_prefixes && !nouns_.empty() ? nouns_.find(stem(words[0].text)) : nouns_.end();
    if (noun == nouns_.end()) return mention;
    mention.end = begin + 1;
    mention.containing_values = noun->second;
    mention.is_noun = true;
    mention.candidates.push_back({name_, {mention.containing_values[0]}});
    return mention;
  }
  mention.inflected = inflected;
  mention.cue = entry->cue;
  Source best = Source::part;
  for (const Sense& sense : entry->senses) best = sense.kind == Kind::slot ? std::max(best, sense.source) : best;
  for (const Sense& sense : entry->senses) {
    if (sense.kind == Kind::hint) mention.hinted.push_back(sense.slot);
    if (sense.kind == Kind::slot) (sense.source == best ? mention.named : mention.weakly_named).push_back(sense.slot);
    if (sense.kind != Kind::value) continue;
    const bool is_cue = entry->cue != Cue::none && entry->cue != Cue::type && entry->cue != Cue::transaction;
    const Requirement requirement = is_cue && length == 1 ? Requirement::neighbour : sense.requirement;
    mention.candidates.push_back(
        {sense.slot, {{sense.slot, sense.op, sense.value}}, static_cast<double>(sense.source), requirement});
    const bool is_vague = sense.source == Source::built_in && length == 1 && is_common_word(words[0].text);
    mention.candidates.back().is_inferred =
        sense.slot != name_ && sense.op == Op::equal && (sense.source == Source::part || is_vague);
  }
  if (!mention.candidates.empty()) mention.containing_values.assign_range(find_containing_values(words.first(length)));
  return mention;
}

}  // namespace gpdial::language
