#include "dialogue/context.hpp"

#include <algorithm>

#include "support/binary.hpp"
#include "support/text.hpp"

namespace gpdial::dialogue {
namespace {

ContextField read_field(const Yaml& node) {
  ContextField field{fold(node.key), UserAttribute::hash(node.key)};
  if (field.name == "known") node.fail("a context field cannot be called \"known\": kernels use that name");
  if (node.kind == Yaml::Kind::map) {
    Settings::read(node, [&](Settings& section) { section.range("range", field.range, -1e15, 1e15); });
    if (field.range.low == field.range.high) node.fail("\"{}\" needs a range, such as {{range: [18, 90]}}", node.key);
    return field;
  }
  if (node.kind != Yaml::Kind::list || node.children.empty() || node.children.size() > ContextSchema::max_categories) {
    node.fail("\"{}\" must list from 1 to {} categories, or be a number such as {{range: [18, 90]}}", node.key,
              ContextSchema::max_categories);
  }
  field.categories = node.as_texts();
  for (const std::string& category : field.categories) {
    if (std::ranges::contains(field.hashes, UserAttribute::hash(category)))
      node.fail("\"{}\" lists \"{}\" twice", node.key, category);
    field.hashes.push_back(UserAttribute::hash(category));
  }
  return field;
}

}  // namespace

std::uint64_t UserAttribute::hash(std::string_view text) { return checksum(fold(text)); }

UserAttribute UserAttribute::from_text(std::string_view name, std::string_view value) {
  const std::optional<double> number = parse_number(trim(value));
  return {hash(name), hash(value), number.has_value(), number.value_or(0)};
}

double ContextField::encode_value(const Context& context) const {
  const auto attribute = std::ranges::find(context, key, &UserAttribute::name);
  if (attribute == context.end()) return -1;
  if (categories.empty())
    return attribute->is_number ? std::clamp((attribute->number - range.low) / (range.high - range.low), 0.0, 1.0) : -1;
  const auto found = std::ranges::find(hashes, attribute->category);
  return found == hashes.end() ? -1 : static_cast<double>(found - hashes.begin());
}

void ContextSchema::read(Settings& settings) {
  const Yaml* node = settings.take("context");
  if (node == nullptr || node->kind == Yaml::Kind::empty) return;
  if (node->kind != Yaml::Kind::map || node->children.size() > max_fields) {
    node->fail("\"context\" must name up to {} fields, such as {{group: [expert, novice], age: {{range: [18, 90]}}}}",
               max_fields);
  }
  for (const Yaml& child : node->children) fields.push_back(read_field(child));
  settings.record("context", *node);
}

Context ContextSchema::select(const ContextText& attributes) const {
  Context context;
  for (const auto& [name, value] : fields.empty() ? ContextText() : attributes) {
    const UserAttribute attribute = UserAttribute::from_text(name, value);
    if (std::ranges::count(fields, attribute.name, &ContextField::key) >
        std::ranges::count(context, attribute.name, &UserAttribute::name))
      context.push_back(attribute);
  }
  return context;
}

ContextText ContextSchema::describe(const Context& context) const {
  ContextText text;
  for (const ContextField& field : fields) {
    const double value = field.encode_value(context);
    if (value < 0) continue;
    text.emplace_back(field.name,
                      field.categories.empty()
                          ? fmt::format("{}", std::ranges::find(context, field.key, &UserAttribute::name)->number)
                          : field.categories[static_cast<std::size_t>(value)]);
  }
  return text;
}

}  // namespace gpdial::dialogue
