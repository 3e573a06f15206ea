#include "support/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace gpdial {
namespace {

std::vector<double> parse_numbers(const Yaml& node, double low, double high) {
  if (node.kind != Yaml::Kind::list) return {node.as_number(low, high)};
  std::vector<double> numbers;
  for (Yaml child : node.children) {
    child.key = node.key;
    numbers.push_back(child.as_number(low, high));
  }
  return numbers;
}

}  // namespace

Yaml to_yaml_list(const std::vector<double>& numbers) {
  Yaml list = Yaml::list();
  for (const double number : numbers) list.children.push_back(to_yaml(number));
  return list;
}

Yaml to_yaml(double number) { return Yaml::scalar(fmt::format("{}", number)); }

Yaml Settings::read(const Yaml& node, const Reader& reader) {
  if (node.kind != Yaml::Kind::map && node.kind != Yaml::Kind::empty) {
    node.fail("{} must hold lines of the form \"key: value\"", node.key.empty() ? "this" : '"' + node.key + '"');
  }
  Settings settings(node);
  reader(settings);
  for (const Yaml& child : node.children) {
    if (!std::ranges::contains(settings.keys_, fold(child.key), fold)) {
      child.fail("unknown key \"{}\".{}", child.key, suggest(child.key, settings.keys_));
    }
  }
  return std::move(settings.resolved_);
}

const Yaml* Settings::take(std::string_view key) {
  if (!std::ranges::contains(keys_, key)) keys_.emplace_back(key);
  return node_.find(key);
}

const Yaml& Settings::get_source_node(std::string_view key) const {
  const Yaml* node = node_.find(key);
  return node != nullptr ? *node : node_;
}

void Settings::number(std::string_view key, double& field, double low, double high) {
  if (const Yaml* node = take(key)) field = node->as_number(low, high);
  record(key, to_yaml(field));
}

void Settings::integer(std::string_view key, int& field, int low, int high) {
  double value = field;
  number(key, value, low, high);
  if (value != std::floor(value)) get_source_node(key).fail("\"{}\" must be a whole number, not {}", key, value);
  field = static_cast<int>(value);
}

void Settings::seed(std::string_view key, std::uint64_t& field) {
  if (const Yaml* node = take(key)) {
    const std::string& digits = node->as_text();
    const auto [end, code] = std::from_chars(digits.data(), digits.data() + digits.size(), field);
    if (code != std::errc() || *end != '\0') node->fail("\"{}\" must be a whole number from 0, not {}", key, digits);
  }
  record(key, Yaml::scalar(std::to_string(field)));
}

void Settings::flag(std::string_view key, bool& field) {
  if (const Yaml* node = take(key)) field = node->as_flag();
  record(key, Yaml::scalar(field ? "true" : "false"));
}

void Settings::text(std::string_view key, std::string& field) {
  if (const Yaml* node = take(key)) field = node->as_text();
  if (!field.empty()) record(key, Yaml::scalar(field));
}

void Settings::texts(std::string_view key, std::vector<std::string>& field) {
  const Yaml* node = take(key);
  if (node != nullptr) field = node->as_texts();
  if (node != nullptr || !field.empty()) record(key, Yaml::list(field));
}

void Settings::range(std::string_view key, Range& field, double low, double high) {
  if (const Yaml* node = take(key)) {
    const std::vector<double> ends = parse_numbers(*node, low, high);
    if (ends.empty() || ends.size() > 2 || ends.front() > ends.back()) {
      node->fail("\"{}\" must be one number, or a range [low, high] with low first", key);
    }
    field = {ends.front(), ends.back()};
  }
  record(key, field.low == field.high ? to_yaml(field.low) : to_yaml_list({field.low, field.high}));
}

void Settings::integer_range(std::string_view key, Range& field, int low, int high) {
  range(key, field, low, high);
  if (field.low != std::floor(field.low) || field.high != std::floor(field.high)) {
    get_source_node(key).fail("\"{}\" must hold whole numbers", key);
  }
}

void Settings::numbers(std::string_view key, std::vector<double>& field, double low, double high) {
  if (const Yaml* node = take(key)) {
    std::vector<double> values = parse_numbers(*node, low, high);
    if (!field.empty() && values.size() != field.size()) node->fail("\"{}\" must list {} numbers", key, field.size());
    field = std::move(values);
  }
  if (!field.empty()) record(key, to_yaml_list(field));
}

void Settings::section(std::string_view key, const Reader& reader) {
  const Yaml* node = take(key);
  record(key, read(node != nullptr ? *node : Yaml{.source = node_.source, .line = node_.line}, reader));
}

int Settings::choose(std::string_view key, int index, const std::vector<std::string>& names) {
  if (const Yaml* node = take(key)) {
    const auto found = std::ranges::find(names, fold(node->as_text()), fold);
    if (found == names.end()) node->fail("\"{}\" cannot be \"{}\".{}", key, node->text, suggest(node->text, names));
    index = static_cast<int>(found - names.begin());
  }
  record(key, Yaml::scalar(names[index]));
  return index;
}

}  // namespace gpdial
