// Maps the phrases of a domain to values, slots and cues.
#pragma once

#include <algorithm>
#include <bitset>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "dialogue/act.hpp"
#include "language/nlu/mention.hpp"
#include "language/slot_vocabulary.hpp"
#include "language/words.hpp"

namespace gpdial::language {

// The names that begin with a run of words.
class NamePrefixIndex {
 public:
  static constexpr std::size_t max_names = 256;

  struct Match {
    int length = 0;                  // In tokens.
    std::vector<ValueId> value_ids;  // The names that begin so, or a few hundred of them.
  };

  // The name is found by its first word, and by the one at `second_offset`.
  void add(ValueId name, std::span<const Token> words, std::size_t second_offset) {
    std::size_t end = text_.size();
    for (const Token& word : words) end += word.text.size() + 1;
    for (std::size_t index = 0; index < words.size(); ++index) {
      if ((index == 0 || index == second_offset) && !words[index].number())
        prefixes_[words[index].text].push_back({text_.size(), end - text_.size(), name});
      (text_ += words[index].text) += ' ';
    }
  }

  // Once, after all names have been added.
  void sort() {
    const auto line = [&](const Prefix& prefix) { return std::string_view(text_).substr(prefix.offset, prefix.size); };
    for (auto& [word, prefixes] : prefixes_) std::ranges::stable_sort(prefixes, {}, line);
  }

  // The longest run from the first word on.
  Match find_longest(std::span<const Token> words) const {
    Match match;
    const auto found = prefixes_.find(words[0].text);
    if (found == prefixes_.end()) return match;
    std::span<const Prefix> prefixes = found->second;
    std::string typed;
    for (const Token& word : words) {
      if (match.length > 0 && word.pause != Pause::none) break;
      (typed += word.text) += ' ';
      const auto same = std::ranges::equal_range(prefixes, std::string_view(typed), {}, [&](const Prefix& prefix) {
        return std::string_view(text_).substr(prefix.offset, std::min(prefix.size, typed.size()));
      });
      if (same.empty()) break;
      prefixes = same;
      ++match.length;
    }
    for (const Prefix& prefix : prefixes.first(std::min(prefixes.size(), max_names)))
      match.value_ids.push_back(prefix.name);
    std::ranges::sort(match.value_ids);
    return match;
  }

 private:
  struct Prefix {
    std::size_t offset;  // In `text_`.
    std::size_t size;    // To the end of the name.
    ValueId name;
  };

  std::string text_;  // Each word with a space after it.
  std::unordered_map<std::string, std::vector<Prefix>> prefixes_;
};

class Lexicon {
 public:
  Lexicon(const Domain& domain, Vocabularies vocabularies);

  // Replaces each unknown word by a known one within a small edit distance, and returns whether any changed. Words
  // within `mentions` count as known.
  bool correct_spelling(Tokens& tokens, const Mentions& mentions) const;
  // The longest phrase that starts at token `begin`. The mention is empty if there is none.
  Mention match(const Tokens& tokens, int begin, bool with_name_prefixes) const;
  // The same for a word that occurs in too many values to be requested, but can be negated: "no rice".
  Mention match_shared(const Tokens& tokens, int begin) const;

 private:
  enum class Kind : std::uint8_t { value, slot, hint };
  // The origin of a sense, in ascending priority: part of a value or label, language/english/, or the domain.
  enum class Source : std::uint8_t { part, built_in, domain };
  struct Sense {
    Kind kind;
    Source source;
    SlotId slot;
    ValueId value = no_value;
    Requirement requirement = Requirement::nothing;
    Op op = Op::equal;
  };
  struct Entry {
    SmallVector<Sense, 1> senses;
    Cue cue = Cue::none;
    int words = 0;        // 0 if it is only the start of a longer phrase.
    bool pauses = false;  // It has punctuation within it.
  };
  // By a phrase's words without spaces, so that "post code" finds "postcode".
  struct PhraseTable : std::unordered_map<std::string, Entry> {
    std::bitset<1 << 16> prefix_filter;  // Bloom filter of key prefixes, which avoids most failing look-ups.
  };
  struct Spelling {
    std::uint32_t letters;  // A bit for each letter in the word.
    std::string word;
  };

  static Entry& insert_phrase(PhraseTable& phrases, std::span<const Token> words, bool stemmed);
  static std::pair<const Entry*, int> find_longest(const PhraseTable& phrases, std::span<const Token> words,
                                                   bool stemmed);
  void add_spellings(std::span<const Token> words);
  void add(std::span<const Token> words, Sense sense, bool with_inflections = true);
  void add_list(std::string_view list, Sense sense);
  void add_labels(SlotId id, const Domain& domain, const SlotVocabulary& vocabulary);
  void add_values(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary);
  void add_degrees(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary);
  void add_path_segments(SlotId id, const Slot& slot);
  void add_parts(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary);
  void add_containing_values(SlotId id, const Slot& slot, const SlotVocabulary& vocabulary);
  std::span<const SlotValue> find_containing_values(std::span<const Token> words) const;
  void add_detail(SlotId id, const Domain& domain, const SlotVocabulary& vocabulary);
  // Whether a phrase has no sense yet, except as a part of values.
  bool is_unused(std::span<const Token> words) const;
  bool is_value(const Token& word, Source min_source) const;
  void add_names(const Domain& domain);
  void add_noun(ValueId name, std::string_view text);
  void add_category_nouns(SlotId id, const Domain& domain);
  // Whether words that begin a name are more than ordinary words and values.
  bool is_name_prefix(const Tokens& tokens, int begin, int end) const;
  const std::string* find_nearest_word(const std::string& word) const;

  PhraseTable exact_;
  PhraseTable stems_;
  // The values that contain a phrase, by its stems.
  std::unordered_map<std::string, std::vector<SlotValue>> containing_values_;
  NamePrefixIndex name_prefixes_;
  std::unordered_map<std::string, std::vector<SlotValue>> nouns_;  // The names that end in a word, by its stem.
  SlotId name_ = no_slot;
  SlotId brand_ = no_slot;
  std::unordered_set<std::string> known_;
  std::unordered_map<int, std::vector<Spelling>> spellings_;  // By first letter and length.
};

}  // namespace gpdial::language
