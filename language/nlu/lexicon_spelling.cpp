// Spelling correction to the nearest word of the lexicon.
#include <algorithm>
#include <bit>

#include "language/nlu/lexicon.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

constexpr int min_typo_length = 4;
constexpr int max_typo_length = 24;

std::uint32_t compute_letter_mask(std::string_view word) {
  std::uint32_t letters = 0;
  for (const char c : word) letters |= 1U << (c & 31);
  return letters;
}

int get_bucket_key(char first, int length) { return length * 256 + static_cast<unsigned char>(first); }

// The number of typos between `typed` and `word`, or 3 if there are too many. A substitution in a short word often
// gives another valid word ("easy", "east"), and so counts as 3.
int count_typos(const std::string& typed, const std::string& word) {
  const int distance = edit_distance(typed, word);
  if (distance == 2 && std::ranges::is_permutation(typed, word)) return 1;
  if (distance == 1) return typed.size() > min_typo_length || typed.size() < word.size() ? 1 : 3;
  return distance == 2 && typed.size() >= 7 && word.size() >= 8 ? 2 : 3;
}

}  // namespace

void Lexicon::add_spellings(std::span<const Token> words) {
  for (const Token& word : words) {
    if (word.number() || word.text.size() < min_typo_length || !known_.insert(word.text).second) continue;
    spellings_[get_bucket_key(word.text[0], word.text.size())].push_back({compute_letter_mask(word.text), word.text});
  }
}

const std::string* Lexicon::find_nearest_word(const std::string& word) const {
  const std::uint32_t letters = compute_letter_mask(word);
  const int length = static_cast<int>(word.size());
  const int max_distance = length >= 7 ? 2 : 1;
  const std::string* best = nullptr;
  int min_typo_count = 3;
  int remaining_trials = 24;  // Bounds the cost in a catalogue with thousands of similar words.
  for (const int change : {0, 1, -1, 2, -2}) {
    const auto found = spellings_.find(get_bucket_key(word[0], length + change));
    if (std::abs(change) > max_distance || found == spellings_.end()) continue;
    for (const Spelling& spelling : found->second) {
      if (std::popcount(letters ^ spelling.letters) > max_distance + 1) continue;
      if (min_typo_count == 1 || --remaining_trials < 0) return best;
      if (const int count = count_typos(word, spelling.word); count < min_typo_count) {
        min_typo_count = count;
        best = &spelling.word;
      }
    }
  }
  return best;
}

bool Lexicon::correct_spelling(Tokens& tokens, const Mentions& mentions) const {
  bool corrected = false;
  for (Token& token : tokens) {
    const std::string& word = token.text;
    if (token.number() || word.size() < min_typo_length || word.size() > max_typo_length) continue;
    if (is_common_word(word) || known_.contains(word) || exact_.contains(word)) continue;
    const auto covers = [index = &token - tokens.data()](const Mention& mention) {
      return mention.begin <= index && index < mention.end && !mention.candidates.empty();
    };
    if (std::ranges::any_of(mentions, covers)) continue;
    if (find_comparative(word) != nullptr || (word.ends_with("st") && find_superlative(word) != nullptr)) continue;
    if (const std::string root = stem(word); stems_.contains(root) || is_common_word(root)) continue;
    if (const std::string* correction = find_nearest_word(word)) {
      token.text = *correction;
      corrected = true;
    }
  }
  return corrected;
}

}  // namespace gpdial::language
