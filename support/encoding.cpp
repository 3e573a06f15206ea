#include "support/encoding.hpp"

#include <uchardet.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>

#include "support/bytes.hpp"
#include "support/error.hpp"

namespace gpdial {
namespace {

constexpr std::string_view encoding_advice =
    "Save it as UTF-8 text (from a spreadsheet, as \"CSV UTF-8\"), or import a catalogue with --encoding, such as "
    "--encoding windows-1252.";

[[noreturn]] void fail_not_text(std::string_view source) {
  fail("{}: this is a binary or compressed file, or text with NUL bytes or in an unknown encoding. {}", source,
       encoding_advice);
}

// uchardet needs a byte-order mark for UTF-16, and has no evidence in fewer than `min_non_ascii_count` bytes.
std::string detect_encoding(std::string_view bytes) {
  constexpr int min_non_ascii_count = 10;
  const auto nul_count = std::ranges::count(bytes, '\0');
  if (bytes.size() >= 4 && 3 * nul_count > std::ssize(bytes) && (bytes[0] == 0) != (bytes[1] == 0))
    return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  if (nul_count == 0 && !bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF") &&
      std::ranges::count_if(bytes, [](unsigned char byte) { return byte > 127; }) < min_non_ascii_count)
    return "WINDOWS-1252";
  const std::unique_ptr<std::remove_pointer_t<uchardet_t>, decltype(&uchardet_delete)> detector(uchardet_new(),
                                                                                                uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  return uchardet_get_charset(detector.get());
}

// Null if ICU does not know `encoding`.
icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(encoding.empty() ? nullptr : ucnv_open(encoding.c_str(), &status));
  if (converter.isValid())
    ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  return converter;
}

std::string convert_to_utf8(std::string_view bytes, std::string_view source, const std::string& encoding) {
  const icu::LocalUConverterPointer from = open_converter(encoding);
  const icu::LocalUConverterPointer to = open_converter("UTF-8");
  if (from.isNull()) fail_not_text(source);
  std::string text;
  text.reserve(bytes.size());
  std::array<char, 16384> chunk;
  std::array<UChar, 1024> pivot;
  UChar* pivot_read = pivot.data();
  UChar* pivot_write = pivot.data();
  const char* in = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  do {
    status = U_ZERO_ERROR;
    char* out = chunk.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &out, chunk.data() + chunk.size(), &in, bytes.data() + bytes.size(),
                   pivot.data(), &pivot_read, &pivot_write, pivot.data() + pivot.size(), /*reset=*/0, /*flush=*/1,
                   &status);
    const std::string_view converted(chunk.data(), out);
    if (converted.contains('\0')) fail_not_text(source);
    text += converted;
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_FAILURE(status) != 0) {
    fail("{}:{}: this line is not valid {}: the file is binary, has another encoding, or mixes encodings. {}", source,
         1 + std::ranges::count(text, '\n'), encoding, encoding_advice);
  }
  return text;
}

bool is_terminal_control(UChar32 code_point) {
  return (code_point < ' ' && code_point != '\t' && code_point != '\n') || (code_point >= 0x7f && code_point < 0xa0);
}

bool is_bidi_control(UChar32 code_point) {
  return code_point > 0xff && u_hasBinaryProperty(code_point, UCHAR_BIDI_CONTROL) != 0;
}

}  // namespace

DecodedText decode_text(std::string_view bytes, std::string_view source, const std::string& encoding) {
  if (!encoding.empty() && open_converter(encoding).isNull())
    fail("unknown encoding \"{}\": --encoding expects a name such as windows-1252, shift_jis or utf-16le", encoding);
  DecodedText decoded;
  if (is_utf8(bytes) && !bytes.contains('\0')) {
    decoded.text = bytes;
  } else {
    decoded.encoding = encoding.empty() ? detect_encoding(bytes) : encoding;
    // As in the WHATWG Encoding Standard, this name denotes its superset.
    if (decoded.encoding == "ISO-8859-1") decoded.encoding = "WINDOWS-1252";
    decoded.text = convert_to_utf8(bytes, source, decoded.encoding);
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (decoded.text.starts_with(byte_order_mark)) decoded.text.erase(0, byte_order_mark.size());
  return decoded;
}

bool has_controls(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) {
    const UChar32 code_point = read_code_point(text, offset);
    if (is_terminal_control(code_point) || is_bidi_control(code_point)) return true;
  }
  return false;
}

std::string neutralise_controls(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const UChar32 code_point = read_code_point(text, offset);
    if (is_terminal_control(code_point)) {
      result += ' ';
    } else if (!is_bidi_control(code_point)) {
      result += text.substr(start, offset - start);
    }
  }
  return result;
}

}  // namespace gpdial
