// Unicode text: decoding, folding, distances and plain numbers. Every string in gpdial is UTF-8.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpdial {

// A text file's bytes as UTF-8 without a byte-order mark, whatever their encoding. `source` is for messages.
std::string decode(std::string_view bytes, std::string_view source);

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view trim(std::string_view text);

// The canonical form for comparison: NFKC case folding, trimmed, with each run of white space collapsed to a space.
std::string fold(std::string_view text);

// Levenshtein distance, in code points.
int edit_distance(std::string_view a, std::string_view b);

// A suffix for an error about an unknown `word`: ` Did you mean "x"?` with the nearest choice, then the list of
// `choices` if it is short or none is similar.
std::string suggest(std::string_view word, std::span<const std::string> choices);

std::string join(std::span<const std::string> parts, std::string_view separator);

// The parts between separators. An empty last part is left out.
std::vector<std::string_view> split(std::string_view list, std::string_view separator = ", ");

// A finite number as C writes it, which must fill the whole text.
std::optional<double> parse_number(std::string_view text);

}  // namespace gpdial
