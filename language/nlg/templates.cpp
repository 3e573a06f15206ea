

#include "language/nlg/lexicaliser.hpp"
#include "language/words.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

bool takes_an(std::string_view word) {
  const std::string start = fold(word.substr(0, 3));
  if (start.empty() || start.starts_with("eu") || contains_phrase("one, uni, use, usa, usb, uti", start)) return false;
  return std::string_view("aeiou8").contains(start[0]) || contains_phrase("11, 18, hou", start);
}

// Calls `on_text` and `placeholder` for the pieces of `pattern` in order. {{ and }} are literal braces. Returns false
// for an unmatched brace.
template <class OnText, class OnPlaceholder>
bool scan_template(std::string_view pattern, const OnText& on_text, const OnPlaceholder& placeholder) {
  const auto is_brace = [](char letter) { return letter == '{' || letter == '}'; };
  for (std::size_t brace = 0; (brace = std::ranges::find_if(pattern, is_brace) - pattern.begin()) < pattern.size();) {
    const bool doubled = brace + 1 < pattern.size() && pattern[brace + 1] == pattern[brace];
    on_text(pattern.substr(0, brace + (doubled ? 1 : 0)));
    const std::size_t end = doubled ? brace + 1 : pattern.find('}', brace);
    if (end == std::string_view::npos || end == brace) return false;
    if (!doubled) placeholder(pattern.substr(brace + 1, end - brace - 1));
    pattern.remove_prefix(end + 1);
  }
  on_text(pattern);
  return true;
}

void validate_template(const Yaml& node, std::string_view pattern, std::string_view placeholders) {
  const auto check_placeholder = [&](std::string_view placeholder) {
    if (contains_phrase(placeholders, placeholder)) return;
    const std::vector<std::string_view> names = split(placeholders);
    node.fail("the template \"{}\" has no placeholder {{{}}}.{}", node.key, placeholder,
              suggest(placeholder, std::vector<std::string>(names.begin(), names.end())));
  };
  if (!scan_template(pattern, [](std::string_view) {}, check_placeholder))
    node.fail("the template \"{}\" has a lone brace: close it, or double it to show a brace", node.key);
}

void read_phrase_templates(const Yaml& node, const Domain& domain, std::vector<std::string>& phrases) {
  if (node.kind != Yaml::Kind::map)
    node.fail("\"phrases\" must hold a column's name, then a phrase, such as food: \"serves {{value}} food\"");
  for (const Yaml& entry : node.children) {
    validate_template(entry, entry.as_text(), "value, label");
    if (trim(entry.text).empty()) entry.fail("the phrase for \"{}\" is empty: write one, or remove the key", entry.key);
    phrases[get_slot_by_key(domain, entry)] = trim(entry.text);
  }
}

}  // namespace

std::string fill(std::string_view pattern, TemplateArguments arguments, std::string_view type) {
  std::string result;
  std::size_t size = pattern.size() + type.size();
  for (const auto& argument : arguments) size += argument.second.size();
  result.reserve(size);
  bool after_placeholder = false;
  const auto on_text = [&](std::string_view piece) {
    // Avoids double punctuation after a cell that ends in some.
    if (after_placeholder && piece.starts_with('.') && (result.ends_with('.') || result.ends_with(',')))
      result.pop_back();
    result += piece;
  };
  scan_template(pattern, on_text, [&](std::string_view placeholder) {
    const auto* found = std::ranges::find_if(arguments, [&](const auto& entry) { return entry.first == placeholder; });
    const std::string_view argument = found == arguments.end() ? type : found->second;
    const bool after_a = result.ends_with(" a ") || result == "A ";
    if (after_a && takes_an(argument)) result.insert(result.size() - 1, "n");
    // A cell's line breaks and terminal escapes do not reach the user.
    result += argument;
    for (char& c : std::span(result).last(argument.size()))
      c = static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? ' ' : c;
    after_placeholder = true;
  });
  return result;
}

Templates::Templates(const Domain& domain) : type_(domain.type()), phrases_(domain.slot_count()) {
  const Yaml* overrides = domain.spec().find("texts");
  Settings::read(overrides == nullptr ? Yaml::map() : *overrides, [&](Settings& settings) {
    for (const auto& [signature, default_texts] : get_sections("templates")[0]) {
      const std::string_view key = signature.substr(0, signature.find('('));
      const std::string_view placeholders = signature.substr(key.size() + 1, signature.size() - key.size() - 2);
      Template& entry = templates_[key];
      const Yaml* node = settings.take(key);
      if (node == nullptr) {
        for (const std::string_view text : split(default_texts, " | ")) entry.texts.emplace_back(text);
        continue;
      }
      entry = {node->as_texts(), true};
      const bool optional = contains_phrase(get_list<"optional_templates">(), key);
      if (entry.texts.empty() || (!optional && std::ranges::contains(entry.texts, "")))
        node->fail("the template \"{}\" is empty: write one, or remove the key", key);
      for (const std::string& text : entry.texts) validate_template(*node, text, "type, " + std::string(placeholders));
    }
    if (const Yaml* phrases = settings.take("phrases")) read_phrase_templates(*phrases, domain, phrases_);
  });
}

std::string Templates::render(std::string_view key, int variant, TemplateArguments arguments) const {
  const std::vector<std::string>& texts = templates_.at(key).texts;
  return fill(texts[variant % texts.size()], arguments, type_);
}

}  // namespace gpdial::language
