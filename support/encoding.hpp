// Converts the bytes of a text file to UTF-8, and removes characters that control a terminal or the text direction.
#pragma once

#include <string>
#include <string_view>

namespace gpdial {

struct DecodedText {
  std::string text;      // UTF-8, without a byte-order mark.
  std::string encoding;  // The encoding that the bytes were converted from. Empty for UTF-8.
};

// Valid UTF-8 is returned unchanged. Other bytes are converted from `encoding`, or from the encoding that uchardet
// detects if `encoding` is empty. Throws for an unknown `encoding` and for binary data. `source` is for messages.
DecodedText decode_text(std::string_view bytes, std::string_view source, const std::string& encoding = "");

// Whether neutralise_controls would change `text`.
bool has_controls(std::string_view text);

// Removes Unicode's Bidi_Control characters, and replaces each other control character except tab and line feed
// with a space.
std::string neutralise_controls(std::string_view text);

}  // namespace gpdial
