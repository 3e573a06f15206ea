#include "support/json.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "support/bytes.hpp"
#include "support/error.hpp"

namespace gpdial {
namespace {

// The SAX handler. `stack` holds the members of the open containers, each container followed by its members.
// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): RapidJSON's concepts.
struct JsonTreeBuilder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTreeBuilder> {
  std::vector<JsonMember>& stack;
  JsonMode mode;
  std::string_view key;
  int depth = 0;
  const char* error_cause = nullptr;

  bool Null() { return push_value({}); }
  bool Bool(bool value) { return push_value(value); }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return check_utf8({text, size}) && push_value(std::string_view(text, size));
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) { return check_utf8(key = {text, size}); }
  bool StartObject() { return ++depth <= max_json_depth && push_value({}); }
  bool StartArray() { return StartObject(); }
  bool EndObject(unsigned count) { return end_container(JsonValue::Type::object, count); }
  bool EndArray(unsigned count) { return end_container(JsonValue::Type::array, count); }

  // RapidJSON 1.1's conversion reads out of bounds for some exponents, so from_chars converts the digits.
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    const std::string_view digits(text, size);
    const auto convert = [&](auto number) {
      return std::from_chars(text, text + size, number).ec == std::errc() && push_value(number);
    };
    const bool is_integer = digits.find_first_of(".eE") == std::string_view::npos;
    if (is_integer && (convert(std::int64_t{}) || convert(std::uint64_t{}))) return true;
    if (!(is_integer && mode == JsonMode::message) && convert(0.0)) return true;
    const bool is_underflow = digits.contains("e-") || digits.contains("E-");
    if (!is_underflow) error_cause = "The number is out of range.";
    return is_underflow && push_value(0.0);
  }

  // After unescaping, which also finds an unpaired low surrogate.
  bool check_utf8(std::string_view text) {
    if (!is_ascii(text) && !is_utf8(text)) error_cause = "The string is not valid UTF-8.";
    return error_cause == nullptr;
  }

  bool push_value(JsonValue value) {
    stack.emplace_back(std::string(std::exchange(key, "")), std::move(value));
    return true;
  }

  bool end_container(JsonValue::Type type, unsigned count) {
    --depth;
    std::vector<JsonMember> members;
    members.reserve(count);
    const bool is_object = type == JsonValue::Type::object;
    const bool sorts = is_object && mode == JsonMode::sorted;
    const bool merges = sorts || (is_object && mode == JsonMode::ordered && count <= 1000);
    const std::span<JsonMember> parsed = std::span(stack).last(count);
    if (sorts) std::ranges::stable_sort(parsed, {}, &JsonMember::key);
    for (JsonMember& member : parsed) {
      const auto first = sorts && !members.empty() ? members.end() - 1 : members.begin();
      const auto same = merges ? std::ranges::find(first, members.end(), member.key, &JsonMember::key) : members.end();
      if (same == members.end()) {
        members.push_back(std::move(member));
      } else {
        same->value = std::move(member.value);
      }
    }
    stack.erase(stack.end() - count, stack.end());
    stack.back().value = JsonValue(type, std::move(members));
    return true;
  }
};

struct JsonOutputStream {
  using Ch = char;
  void Put(char byte) { text += byte; }
  void Flush() {}

  std::string text;
};
// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

void write_json_value(JsonWriter& out, JsonWriter::Key key, const JsonValue& value) {
  using enum JsonValue::Type;
  switch (value.get_type()) {
    case null: out.add_raw(key, "null"); break;
    case boolean: out.add_bool(key, value.get_bool()); break;
    case signed_integer: out.add_raw(key, std::to_string(value.get_integer())); break;
    case unsigned_integer: out.add_raw(key, std::to_string(static_cast<std::uint64_t>(value.get_integer()))); break;
    case string: out.add_string(key, value.get_string()); break;
    case real: {
      const std::string digits = std::isfinite(value.get_number()) ? fmt::format("{}", value.get_number()) : "null";
      out.add_raw(key, digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits);
      break;
    }
    case array:
      out.begin_array(key);
      for (const JsonMember& element : value) write_json_value(out, {}, element.value);
      out.end_array();
      break;
    case object:
      out.begin_object(key);
      for (const JsonMember& member : value) write_json_value(out, member.key, member.value);
      out.end_object();
  }
}

}  // namespace

JsonValue::JsonValue(double value) : type_(Type::real), real_(value) {}

JsonValue::JsonValue(std::initializer_list<JsonMember> members) : type_(Type::object), members_(members) {}

JsonValue::JsonValue(Type type, std::vector<JsonMember> members) : type_(type), members_(std::move(members)) {}

JsonValue JsonValue::make_array(std::initializer_list<JsonValue> elements) { return std::vector(elements); }

JsonValue JsonValue::make_object() { return JsonValue(Type::object, {}); }

bool JsonValue::get_bool(std::string_view name) const {
  if (!is_bool()) fail("{} is not true or false", name);
  return integer_ != 0;
}

std::int64_t JsonValue::get_integer(std::string_view name) const {
  if (!is_integer()) fail("{} is not an integer", name);
  return integer_;
}

double JsonValue::get_number(std::string_view name) const {
  if (!is_number()) fail("{} is not a number", name);
  if (type_ == Type::unsigned_integer) return static_cast<double>(static_cast<std::uint64_t>(integer_));
  return type_ == Type::real ? real_ : static_cast<double>(integer_);
}

const std::string& JsonValue::get_string(std::string_view name) const {
  if (!is_string()) fail("{} is not a string", name);
  return text_;
}

const JsonValue* JsonValue::find(std::string_view key) const {
  const auto found = is_object() ? std::ranges::find(members_, key, &JsonMember::key) : members_.end();
  return found == members_.end() || found->value.is_null() ? nullptr : &found->value;
}

const JsonValue& JsonValue::operator[](std::string_view key) const {
  const auto found = std::ranges::find(members_, key, &JsonMember::key);
  if (found == members_.end()) fail("{} is missing", key);
  return found->value;
}

const JsonValue& JsonValue::get_element(std::size_t index) const { return members_.at(index).value; }
std::size_t JsonValue::size() const { return members_.size(); }
const JsonMember* JsonValue::begin() const { return members_.data(); }
const JsonMember* JsonValue::end() const { return members_.data() + members_.size(); }

JsonValue& JsonValue::operator[](std::string_view key) {
  type_ = Type::object;
  const auto found = std::ranges::find(members_, key, &JsonMember::key);
  return (found == members_.end() ? members_.emplace_back(std::string(key)) : *found).value;
}

void JsonValue::update(const JsonValue& object) {
  for (const auto& [key, value] : object) (*this)[key] = value;
}

JsonValue& JsonValue::push_back(JsonValue element) {
  type_ = Type::array;
  return members_.emplace_back(std::string(), std::move(element)).value;
}

std::string JsonValue::dump() const {
  JsonWriter out;
  write_json_value(out, {}, *this);
  return out.take_text(false);
}

void JsonError::throw_error(std::string_view source) const {
  if (is_too_deep) fail("{} is nested more than {} levels deep", source, max_json_depth);
  fail("{} is not valid JSON: {}", source, cause);
}

std::expected<JsonValue, JsonError> try_parse_json(std::string_view text, JsonMode mode) {
  using namespace rapidjson;
  thread_local std::vector<JsonMember> stack;
  stack.clear();
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string buffer(text);
  InsituStringStream stream(buffer.data());
  JsonTreeBuilder builder{{}, stack, mode};  // It stops the recursion at max_json_depth.
  const ParseResult result = rapidjson::Reader().Parse<kParseInsituFlag | kParseNumbersAsStringsFlag>(stream, builder);
  // The reader takes a NUL byte for the end of the text.
  const std::size_t offset = stream.Tell();
  if (!result.IsError() && offset == text.size()) {
    JsonValue root = std::move(stack.front().value);
    if (stack.capacity() > 1024) stack = std::vector<JsonMember>();
    return root;
  }
  stack = std::vector<JsonMember>();
  const char* cause = builder.error_cause;
  if (cause == nullptr) cause = GetParseError_En(result.IsError() ? result.Code() : kParseErrorDocumentRootNotSingular);
  const std::string_view before = text.substr(0, offset);
  return std::unexpected(JsonError{
      fmt::format("line {}, column {}: {}", std::ranges::count(before, '\n') + 1, offset - before.rfind('\n'), cause),
      offset, offset == text.size(), builder.depth > max_json_depth});
}

JsonValue parse_json(std::string_view text, std::string_view source, JsonMode mode) {
  std::expected<JsonValue, JsonError> result = try_parse_json(text, mode);
  if (!result) result.error().throw_error(source);
  return std::move(*result);
}

struct JsonWriter::Impl {
  JsonOutputStream stream;
  rapidjson::Writer<JsonOutputStream> writer{stream};

  // The writer copies byte by byte, so for text that needs no escapes it only writes the separator.
  [[gnu::flatten]] void write_string(std::string_view text) {
    unsigned char needs_escapes = 0;
    for (const char byte : text)
      needs_escapes |= (static_cast<unsigned char>(byte) < ' ') | (byte == '"') | (byte == '\\');
    if (needs_escapes != 0) {
      writer.String(text.data(), static_cast<unsigned>(text.size()));
    } else {
      writer.RawValue("\"", 1, rapidjson::kStringType);
      stream.text.append(text) += '"';
    }
  }

  rapidjson::Writer<JsonOutputStream>& write_key(Key key) {
    if (key) write_string(*key);
    return writer;
  }
};

JsonWriter::JsonWriter() : impl_(std::make_unique<Impl>()) { impl_->stream.text.reserve(512); }

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::begin_object(Key key) {
  impl_->write_key(key).StartObject();
  return *this;
}

JsonWriter& JsonWriter::end_object() {
  impl_->writer.EndObject();
  return *this;
}

JsonWriter& JsonWriter::begin_array(Key key) {
  impl_->write_key(key).StartArray();
  return *this;
}

JsonWriter& JsonWriter::end_array() {
  impl_->writer.EndArray();
  return *this;
}

JsonWriter& JsonWriter::add_string(Key key, std::string_view value) {
  impl_->write_key(key);
  impl_->write_string(value);
  return *this;
}

JsonWriter& JsonWriter::add_number(Key key, double value) {
  return add_raw(key, std::isfinite(value) ? fmt::format("{}", value) : "null");
}

JsonWriter& JsonWriter::add_raw(Key key, std::string_view json) {
  impl_->write_key(key).RawValue("", 0, rapidjson::kObjectType);
  impl_->stream.text += json;
  return *this;
}

std::string JsonWriter::take_text(bool escape_all_controls) {
  std::string text = std::move(impl_->stream.text);
  if (is_ascii(text) && !text.contains('\x7f')) return text;
  // An error message that quotes part of a user's text may have split a multi-byte character.
  if (!is_utf8(text)) text = sanitise_utf8(text);
  if (!escape_all_controls) return text;
  std::string escaped;
  std::size_t start = 0;
  for (std::size_t offset = std::min(text.find('\x7f'), text.find('\xc2')); offset < text.size(); ++offset) {
    if (text[offset] != '\x7f' && text[offset] != '\xc2') continue;  // The first bytes of DEL and the C1 controls.
    const std::size_t size = get_control_size(std::string_view(text).substr(offset));
    if (size == 0) continue;
    escaped.append(text, start, offset - start);
    start = offset + size;
    escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[start - 1]));
  }
  return start == 0 ? std::move(text) : std::move(escaped.append(text, start));
}

}  // namespace gpdial
