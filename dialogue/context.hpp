// User attributes that are known before the dialogue, such as group or age.
#pragma once

#include <string>
#include <vector>

#include "support/settings.hpp"

namespace gpdial::dialogue {

// Names and categories are hashes of their case-folded text, so a stored attribute is valid for every policy.
struct UserAttribute {
  static UserAttribute from_text(std::string_view name, std::string_view value);
  static std::uint64_t hash(std::string_view text);

  std::uint64_t name = 0;
  std::uint64_t category = 0;
  bool is_number = false;
  double number = 0;
};

using Context = std::vector<UserAttribute>;
// Unparsed names and values.
using ContextText = std::vector<std::pair<std::string, std::string>>;

// One attribute that a policy may read. It is numeric if `categories` is empty.
struct ContextField {
  std::string name;
  std::uint64_t key;
  std::vector<std::string> categories;
  std::vector<std::uint64_t> hashes;
  Range range;

  // The category's index, or the number scaled by `range` to [0, 1]. −1 if the attribute is absent or unknown.
  double encode_value(const Context& context) const;
};

struct ContextSchema {
  static constexpr std::size_t max_fields = 16;
  static constexpr std::size_t max_categories = 100;

  std::vector<ContextField> fields;

  // Reads the key `context`.
  void read(Settings& settings);
  // Parses the attributes that have a field, and drops the others.
  Context select(const ContextText& attributes) const;
  // The inverse of `select`.
  ContextText describe(const Context& context) const;
};

}  // namespace gpdial::dialogue
