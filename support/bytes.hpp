// UTF-8 validation and base64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpdial {

inline bool is_ascii(std::string_view bytes) {
  unsigned char bits = 0;
  for (const char byte : bytes) bits |= byte;
  return bits < 0x80;
}
// The size in bytes of the control character at the start of UTF-8 `text`, or 0. Its last byte is its code point.
inline std::size_t get_control_size(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < ' ' || first == 0x7f) return 1;
  return first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0 ? 2 : 0;
}
// Reads the code point at `offset` and advances `offset` past it. A malformed sequence reads as U+FFFD.
int read_code_point(std::string_view text, std::size_t& offset);

bool is_utf8(std::string_view bytes);
// Replaces each malformed sequence with U+FFFD.
std::string sanitise_utf8(std::string_view bytes);

// Base64 with the URL-safe alphabet, and without padding.
std::string to_base64(std::string_view bytes);
// Returns nullopt unless `text` is a canonical encoding, as to_base64 produces.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace gpdial
