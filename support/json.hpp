// JSON input and output. RapidJSON's reader and writer are instantiated in json.cpp only.
#pragma once

#include <concepts>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpdial {

struct JsonMember;

// A JSON tree. Objects keep their key order. Iteration yields the members, whose keys are empty in an array.
class JsonValue {
 public:
  enum class Type : std::uint8_t { null, boolean, signed_integer, unsigned_integer, real, string, array, object };

  JsonValue() = default;
  JsonValue(std::initializer_list<JsonMember> members);
  JsonValue(Type type, std::vector<JsonMember> members);
  JsonValue(std::same_as<bool> auto value) : type_(Type::boolean), integer_(value) {}
  JsonValue(double value);
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  JsonValue(Integer value)
      : type_(std::signed_integral<Integer> ? Type::signed_integer : Type::unsigned_integer),
        integer_(static_cast<std::int64_t>(value)) {}
  JsonValue(const std::convertible_to<std::string_view> auto& text) : type_(Type::string), text_(text) {}
  template <class Element>
  JsonValue(const std::vector<Element>& elements) : type_(Type::array) {
    for (const Element& element : elements) push_back(element);
  }
  static JsonValue make_array(std::initializer_list<JsonValue> elements = {});
  static JsonValue make_object();

  Type get_type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }
  bool is_bool() const { return type_ == Type::boolean; }
  bool is_integer() const { return type_ == Type::signed_integer || type_ == Type::unsigned_integer; }
  bool is_number() const { return is_integer() || type_ == Type::real; }
  bool is_string() const { return type_ == Type::string; }
  bool is_array() const { return type_ == Type::array; }
  bool is_object() const { return type_ == Type::object; }
  bool is_container() const { return is_array() || is_object(); }

  // These throw "`name` is not a string", and so on, for a value of another type.
  bool get_bool(std::string_view name = "the value") const;
  std::int64_t get_integer(std::string_view name = "the value") const;
  double get_number(std::string_view name = "the value") const;
  const std::string& get_string(std::string_view name = "the value") const;

  // The first member with `key`. Returns null if there is none, if its value is null, or if this is not an object.
  const JsonValue* find(std::string_view key) const;
  bool contains(std::string_view key) const { return find(key) != nullptr; }
  // Throws if `key` is missing. A null member is not missing.
  const JsonValue& operator[](std::string_view key) const;
  const JsonValue& get_element(std::size_t index) const;
  std::size_t size() const;
  const JsonMember* begin() const;
  const JsonMember* end() const;

  // These turn a null value into an object or an array.
  JsonValue& operator[](std::string_view key);
  void update(const JsonValue& object);
  JsonValue& push_back(JsonValue element);

  // Compact JSON. A real number always has a fraction or an exponent.
  std::string dump() const;
  // A string's content, or dump() for any other type.
  std::string to_text() const { return is_string() ? text_ : dump(); }

 private:
  Type type_ = Type::null;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<JsonMember> members_;
};

struct JsonMember {
  std::string key;
  JsonValue value;
};

inline constexpr int max_json_depth = 32;

enum class JsonMode {
  message,  // Duplicate keys are kept, and an integer that needs more than 64 bits is an error.
  ordered,  // The last duplicate key wins, in objects of up to 1,000 members. Such an integer becomes a real number.
  sorted,   // The same in objects of any size, and keys are sorted.
};

struct JsonError {
  std::string cause;  // Includes the line and the column.
  std::size_t offset;
  bool is_truncated;  // The text ended inside a value.
  bool is_too_deep;   // The nesting exceeds max_json_depth.

  [[noreturn]] void throw_error(std::string_view source) const;
};

// Strings must be valid UTF-8. Numbers are rounded correctly.
std::expected<JsonValue, JsonError> try_parse_json(std::string_view text, JsonMode mode);
// Throws an Error that names `source`.
JsonValue parse_json(std::string_view text, std::string_view source, JsonMode mode);

// Writes compact JSON without building a tree. `key` is nullopt at the top level and in an array.
class JsonWriter {
 public:
  using Key = std::optional<std::string_view>;

  JsonWriter();
  ~JsonWriter();

  JsonWriter& begin_object(Key key = {});
  JsonWriter& end_object();
  JsonWriter& begin_array(Key key = {});
  JsonWriter& end_array();
  JsonWriter& add_string(Key key, std::string_view value);
  // NaN and the infinities are written as null.
  JsonWriter& add_number(Key key, double value);
  JsonWriter& add_bool(Key key, bool value) { return add_raw(key, value ? "true" : "false"); }
  JsonWriter& add_raw(Key key, std::string_view json);

  // Moves the output out, with U+FFFD for invalid UTF-8. JSON allows DEL and the C1 controls in a string, but
  // terminals interpret them.
  std::string take_text(bool escape_all_controls = true);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gpdial
