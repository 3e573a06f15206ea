#include "support/bytes.hpp"

#include <sodium/utils.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

namespace gpdial {

constexpr int base64_variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

int read_code_point(std::string_view text, std::size_t& offset) {
  const auto* data = reinterpret_cast<const unsigned char*>(text.data());
  UChar32 code_point = 0;
  U8_NEXT_OR_FFFD(data, offset, text.size(), code_point);  // NOLINT(bugprone-*): the body of ICU's macro
  return code_point;
}

bool is_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string sanitise_utf8(std::string_view bytes) {
  std::string sanitised;
  return icu::UnicodeString::fromUTF8(bytes).toUTF8String(sanitised);
}

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), base64_variant), '\0');
  sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                    base64_variant);
  text.pop_back();  // The terminating NUL.
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  if (!is_ascii(text)) return std::nullopt;  // libsodium 1.0.18 decodes bytes above 127 as digits.
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size(), nullptr,
                        &size, nullptr, base64_variant) != 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace gpdial
