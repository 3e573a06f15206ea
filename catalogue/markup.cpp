#include "catalogue/markup.hpp"

#include <gumbo.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <span>
#include <vector>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

constexpr std::size_t max_entity_bytes = 33;
// Gumbo's stack use is linear in the nesting depth, and its time quadratic. The text after this many tags is dropped.
constexpr int max_tag_count = 1000;

bool has_tag_name(const GumboElement& element, std::string_view names) {
  return std::ranges::contains(split(names, " "), std::string_view(gumbo_normalized_tagname(element.tag)));
}

// Collects text, with one space between words and a full stop between block elements.
class TextCollector {
 public:
  void add(const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE) add_text(node.v.text.text);
    if (node.type != GUMBO_NODE_ELEMENT || has_tag_name(node.v.element, "script style head")) return;
    const GumboElement& element = node.v.element;
    const bool is_block = has_tag_name(element, "p div br li dt tr h1 h2 h3 h4 h5 h6 ul ol table section blockquote");
    ends_block_ |= is_block;
    ends_word_ |= has_tag_name(element, "td th dd");
    for (const void* child : std::span(element.children.data, element.children.length))
      add(*static_cast<const GumboNode*>(child));
    ends_block_ |= is_block;
  }
  std::string take() && { return std::move(text_); }

 private:
  void add_text(std::string_view text) {
    // WooCommerce writes a line break as a backslash and an n.
    constexpr std::string_view spaces[] = {" ", "\n", "\r", "\t", "\u00A0", "\\n"};
    while (!text.empty()) {
      const auto* space =
          std::ranges::find_if(spaces, [&](std::string_view prefix) { return text.starts_with(prefix); });
      const bool is_space = space != std::end(spaces);
      ends_word_ |= is_space;
      if (!is_space) add_letter(text.front());
      text.remove_prefix(is_space ? space->size() : 1);
    }
  }

  void add_letter(char letter) {
    if (!text_.empty() && ends_block_ && !std::string_view(".!?:;,").contains(text_.back())) text_ += '.';
    if (!text_.empty() && (ends_block_ || ends_word_)) text_ += ' ';
    ends_block_ = ends_word_ = false;
    text_ += letter;
  }

  std::string text_;
  bool ends_word_ = false;
  bool ends_block_ = false;
};

std::string render_html(std::string_view html) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const auto destroy_output = [&](GumboOutput* output) { gumbo_destroy_output(&options, output); };
  const std::unique_ptr<GumboOutput, decltype(destroy_output)> page(
      gumbo_parse_with_options(&options, html.data(), html.size()), destroy_output);
  TextCollector collector;
  collector.add(*page->root);
  return neutralise_controls(std::move(collector).take());
}

bool starts_entity(std::string_view text) {
  const std::size_t end = text.substr(0, max_entity_bytes).find(';');
  if (end == std::string_view::npos || end < 3) return false;
  if (text[1] == '#') return true;
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return std::ranges::all_of(text.substr(1, end - 1), is_alphanumeric) &&
         !render_html(text.substr(0, end + 1)).ends_with(';');
}

// False for "S<M<L" and "<info@shop.example>".
bool has_tag(std::string_view cell) {
  static const std::vector<std::string_view> starts = split("</|<br>|<br/|<br |<p>|<p |<img |<li>|<div", "|");
  for (std::size_t offset = 0; (offset = cell.find('<', offset)) != std::string_view::npos; ++offset) {
    const auto lower = [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); };
    const auto starts_tag = [&](std::string_view tag) {
      return std::ranges::equal(cell.substr(offset, tag.size()), tag, {}, lower);
    };
    if (std::ranges::any_of(starts, starts_tag)) return true;
  }
  return false;
}

bool has_entity(std::string_view cell) {
  for (std::size_t offset = 0; (offset = cell.find('&', offset)) != std::string_view::npos; ++offset) {
    if (starts_entity(cell.substr(offset))) return true;
  }
  return false;
}

}  // namespace

bool ends_with_entity(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), max_entity_bytes));
  const std::size_t start = text.rfind('&');
  return start != std::string_view::npos && text.find(';', start) == text.size() - 1 &&
         starts_entity(text.substr(start));
}

std::string strip_markup(std::string_view cell) {
  const bool is_tagged = has_tag(cell);
  if (!is_tagged && !has_entity(cell)) return std::string(cell);
  std::string html;
  for (int tag_count = 0; const char letter : cell) {
    if (letter == '<' && is_tagged && ++tag_count > max_tag_count) break;
    html += letter == '<' && !is_tagged ? "&lt;" : std::string_view(&letter, 1);
  }
  return render_html(html);
}

}  // namespace gpdial::catalogue
