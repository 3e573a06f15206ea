// Strict reading of a YAML map into fields that already hold their defaults.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/yaml.hpp"

namespace gpdial {

// Both ends are included. In YAML it is `[low, high]`, or one number for both.
struct Range {
  double low = 0;
  double high = 0;
};

// Each call names a key, overwrites the field if the key is present, and records the field's final value.
class Settings {
 public:
  using Reader = std::function<void(Settings&)>;

  // Runs `reader`, throws for any key that it did not read, and returns the map with all defaults filled in.
  static Yaml read(const Yaml& node, const Reader& reader);

  void number(std::string_view key, double& field, double low, double high);
  void integer(std::string_view key, int& field, int low, int high);
  void seed(std::string_view key, std::uint64_t& field);
  void flag(std::string_view key, bool& field);
  void text(std::string_view key, std::string& field);
  void texts(std::string_view key, std::vector<std::string>& field);
  void range(std::string_view key, Range& field, double low, double high);
  void integer_range(std::string_view key, Range& field, int low, int high);
  // A list of as many numbers as the field holds, or of any length if it holds none.
  void numbers(std::string_view key, std::vector<double>& field, double low, double high);
  void section(std::string_view key, const Reader& reader);

  // `names` are in the order of the enumerators.
  template <class Enum>
  void choice(std::string_view key, Enum& field, const std::vector<std::string>& names) {
    field = static_cast<Enum>(choose(key, static_cast<int>(field), names));
  }

  // For other value types: `take` returns the key's node or null, and `record` stores its resolved value.
  const Yaml* take(std::string_view key);
  void record(std::string_view key, Yaml value) { resolved_.set(key, std::move(value)); }

  // The node at which to report an error about `key`: the key's node if present, else the map.
  const Yaml& get_source_node(std::string_view key) const;

 private:
  explicit Settings(const Yaml& node) : node_(node) {}
  int choose(std::string_view key, int index, const std::vector<std::string>& names);

  const Yaml& node_;
  Yaml resolved_ = Yaml::map();
  std::vector<std::string> keys_;
};

// The shortest text that reads back as the same number.
Yaml to_yaml(double number);
Yaml to_yaml_list(const std::vector<double>& numbers);

}  // namespace gpdial
