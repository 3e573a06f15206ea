// A YAML document as a value type whose nodes record their source file and line.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace gpdial {

struct Yaml {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string key;   // Set in the children of a map.
  std::string text;  // Set in a scalar.
  std::vector<Yaml> children;
  std::shared_ptr<const std::string> source;
  int line = 0;

  static Yaml scalar(std::string text) { return {.kind = Kind::scalar, .text = std::move(text)}; }
  static Yaml list(const std::vector<std::string>& texts = {});
  static Yaml map() { return {.kind = Kind::map}; }

  // Keys are compared without regard to case.
  const Yaml* find(std::string_view name) const;
  // Returns the child with key `name`, inserting it if it is absent.
  Yaml& operator[](std::string_view name);
  void set(std::string_view name, Yaml value);
  void erase(std::string_view name);

  // These read the node as a type, or throw.
  const std::string& as_text() const;
  double as_number(double low, double high) const;
  bool as_flag() const;
  // A list of scalars. A single scalar counts as a list of one.
  std::vector<std::string> as_texts() const;
  // A path, taken as relative to the file that holds this node.
  std::filesystem::path as_path() const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw_error(format_location(), format, fmt::make_format_args(args...));
  }
  // "file:line: ", to begin a message.
  std::string format_location() const;
};

// Refuses duplicate keys, a second document, and documents past these limits once aliases are expanded.
inline constexpr std::size_t max_yaml_bytes = 16 << 20;
inline constexpr int max_yaml_nodes = 500'000;
inline constexpr int max_yaml_depth = 64;
Yaml parse_yaml(std::string_view text, std::string source);
Yaml read_yaml(const std::filesystem::path& path);

enum class YamlStyle { block, one_line };
std::string to_text(const Yaml& node, YamlStyle style = YamlStyle::block);

}  // namespace gpdial
