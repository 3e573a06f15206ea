#include "support/text.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "support/bytes.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"

namespace gpdial {
namespace {

bool is_space(UChar32 c) { return c < 0x80 ? c == ' ' || (c >= '\t' && c <= '\r') : u_isUWhiteSpace(c) != 0; }

std::vector<UChar32> decode_code_points(std::string_view text) {
  std::vector<UChar32> result;
  for (std::size_t offset = 0; offset < text.size();) result.push_back(read_code_point(text, offset));
  return result;
}

}  // namespace

std::string decode(std::string_view bytes, std::string_view source) { return decode_text(bytes, source).text; }

std::string_view trim(std::string_view text) {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (!text.empty() && is_visible(text.front()) && is_visible(text.back())) return text;
  for (std::size_t offset = 0; !text.empty() && is_space(read_code_point(text, offset)); offset = 0)
    text.remove_prefix(offset);
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && U8_IS_TRAIL(text[last])) --last;
    std::size_t offset = last;
    if (!is_space(read_code_point(text, offset)) || offset != text.size()) break;
    text.remove_suffix(offset - last);
  }
  return text;
}

std::string fold(std::string_view text) {
  std::string normal;
  if (!is_ascii(text)) {  // On ASCII, NFKC_Casefold only lowers the case, which the loop below does.
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
    if (U_FAILURE(status) != 0) fail("ICU cannot load its Unicode data ({}). Reinstall ICU.", u_errorName(status));
    icu::StringByteSink<std::string> sink(&normal);
    normalizer->normalizeUTF8(0, {text.data(), static_cast<int>(text.size())}, sink, nullptr, status);
    text = normal;
  }
  text = trim(text);
  std::string result(text);
  std::size_t size = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const char byte = text[offset];
    if (byte > ' ' && byte <= '~') {
      result[size++] = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
      ++offset;
    } else if (!is_space(read_code_point(text, offset))) {
      size += text.copy(&result[size], offset - start, start);
    } else if (size == 0 || result[size - 1] != ' ') {
      result[size++] = ' ';
    }
  }
  result.resize(size);
  return result;
}

int edit_distance(std::string_view a, std::string_view b) {
  const std::vector<UChar32> target = decode_code_points(b);
  // row[j] is the distance from the part of `a` read so far to the first j code points of `b`.
  std::vector<int> row(target.size() + 1);
  std::ranges::iota(row, 0);
  for (const UChar32 c : decode_code_points(a)) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const int substitution = diagonal + (c == target[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  constexpr std::size_t max_listed_count = 12;                // Up to this many choices are always listed.
  constexpr std::size_t max_listed_count_without_match = 30;  // The same limit if no choice is similar to `word`.
  constexpr std::size_t compared_bytes = 200;                 // Bounds the quadratic cost on a huge word.
  if (choices.empty()) return {};
  const std::string folded = fold(word.substr(0, compared_bytes));
  const auto nearest = std::ranges::min_element(choices, {}, [&](std::string_view choice) {
    return edit_distance(folded, fold(choice.substr(0, compared_bytes)));
  });
  const std::string best = fold(nearest->substr(0, compared_bytes));
  const bool is_dissimilar =
      3 * static_cast<std::size_t>(edit_distance(folded, best)) > 2 * std::max(folded.size(), best.size());
  const bool lists_all =
      choices.size() > 1 && choices.size() <= (is_dissimilar ? max_listed_count_without_match : max_listed_count);
  std::string result = is_dissimilar && lists_all ? "" : fmt::format(" Did you mean \"{}\"?", *nearest);
  if (lists_all) result += fmt::format(" The choices are: {}.", join(choices, ", "));
  return result;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::vector<std::string_view> split(std::string_view list, std::string_view separator) {
  std::vector<std::string_view> parts;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(separator), list.size());
    parts.push_back(list.substr(0, end));
    list.remove_prefix(std::min(end + separator.size(), list.size()));
  }
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);  // from_chars takes no plus sign.
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace gpdial
