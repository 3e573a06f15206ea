// Tokenisation, stemming and phrase-list matching.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace gpdial::language {

enum class Pause : std::uint8_t { none, comma, stop };

// A folded word without accents or apostrophes, a number as it was written, or a sign such as £.
struct Token {
  std::string text;
  Pause pause = Pause::none;  // What stands before it.
  bool is_attached = false;   // It follows a word with no space: the "7" of "i7", the "free" of "nut-free".

  bool number() const { return text[0] >= '0' && text[0] <= '9'; }
};

using Tokens = std::vector<Token>;

Tokens tokenise(std::string_view text);

// A token's text. Empty beyond either end.
inline std::string_view get_token_text(const Tokens& tokens, int index) {
  return index >= 0 && index < std::ssize(tokens) ? std::string_view(tokens[index].text) : "";
}
// The words on either side of the gap before a token. Empty where a pause or an end lies there.
inline std::string_view get_word_after(const Tokens& tokens, int index) {
  const std::string_view word = get_token_text(tokens, index);
  return word.empty() || tokens[index].pause != Pause::none ? "" : word;
}
inline std::string_view get_word_before(const Tokens& tokens, int index) {
  return get_word_after(tokens, index).empty() ? "" : get_token_text(tokens, index - 1);
}

// The end of the longest of `phrases` that begins at `index` and has no pause before or within it, or 0.
int find_phrase_end(std::span<const Token> tokens, int index, std::string_view phrases);

// Whether a token follows a pause, or a conjunction that joins two clauses: "and I want", "so just".
bool begins_clause(const Tokens& tokens, int index);

std::string join_tokens(std::span<const Token> tokens, std::string_view separator = " ");
// The text's tokens with spaces between them, as the built-in lists write a phrase.
std::string normalise_phrase(std::string_view text);

// `word` without a final "s". Snowball leaves that on "menus" and "ssds".
inline std::string_view remove_plural(std::string_view word) {
  return word.size() > 3 && word.ends_with('s') && !word.ends_with("ss") ? word.substr(0, word.size() - 1) : word;
}
// The key that the inflected forms of a lower-case `word` share: "price", "prices" and "priced" all give "pric".
std::string stem(std::string_view word);

// Whether a list such as "cheap, low cost" has this phrase.
bool contains_phrase(std::string_view list, std::string_view phrase);
inline bool contains_any_word(std::span<const Token> tokens, std::string_view list) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return contains_phrase(list, token.text); });
}

}  // namespace gpdial::language
