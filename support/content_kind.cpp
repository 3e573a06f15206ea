#include "support/content_kind.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <string>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

std::string read_prefix(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  std::string prefix(std::size_t{1} << 20, '\0');
  prefix.resize(file.read(prefix.data(), std::ssize(prefix)).gcount());
  if (prefix.starts_with("\xEF\xBB\xBF")) prefix.erase(0, 3);
  return prefix;
}

std::string_view get_first_line(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find_first_of("\r\n"));
}

bool starts_or_is_truncated(std::string_view text, std::string_view start) {
  return !text.empty() && (text.starts_with(start) || start.starts_with(text));
}

bool is_log(std::string_view text) {
  std::string line(get_first_line(text));
  if (const auto json = try_parse_json(line, JsonMode::ordered); json && json->is_object()) {
    return std::ranges::any_of(*json, [](const JsonMember& member) {
      return fold(member.key) == "dialogue_id" || (fold(member.key) == "turns" && member.value.is_array());
    });
  }
  // A crash may have truncated the line, and padded it with NULs. A lone brace begins a JSON document instead.
  std::erase_if(line, [](char byte) { return byte == ' ' || byte == '\0'; });
  return line.size() > 1 &&
         (starts_or_is_truncated(line, R"({"turns":[)") || starts_or_is_truncated(line, R"({"dialogue_id":)"));
}

bool is_predictions(std::string_view text) {
  const std::string_view header = get_first_line(text);
  return header.ends_with(",mean,deviation,low,high,observation_deviation,observation_low,observation_high") ||
         (header.contains(",draw_1") && header.substr(header.rfind(',')).starts_with(",draw_"));
}

// Whether `text` begins as a YAML map and has one of `keys`. It need not be valid: it may be about to be regenerated.
bool has_top_level_key(std::string_view text, std::initializer_list<std::string_view> keys) {
  bool in_map = false;
  for (const std::string_view line : split(text, "\n")) {
    if (trim(line).empty() || trim(line).starts_with('#') || line.starts_with("---")) continue;
    const std::size_t colon = line.find(':');
    const bool is_key = colon != std::string_view::npos && line.find_first_of(" \t,;<{") > colon;
    if (is_key && std::ranges::contains(keys, fold(line.substr(0, colon)))) return true;
    if (!is_key && !in_map) return false;
    in_map = true;
  }
  return false;
}

bool is_catalogue(std::string_view text);

struct KindDescription {
  std::string_view name;
  bool (*matches)(std::string_view prefix);
};

// In the order of ContentKind.
constexpr KindDescription kinds[] = {
    {"policy file", [](std::string_view text) { return starts_or_is_truncated(text, "GPDIAL\x1a\n"); }},
    {"GP model", [](std::string_view text) { return starts_or_is_truncated(text, "GPDREG\x1a\n"); }},
    {"dialogue log", is_log},
    {"training report",
     [](std::string_view text) {
       return text.starts_with("<!doctype html>") && text.contains(R"(<a download="curve.csv" href="data:text/csv,)");
     }},
    {"learning curve",
     [](std::string_view text) { return text.starts_with("dialogues,success,success_low,success_high,reward,"); }},
    {"table of predictions or draws", is_predictions},
    {"plot drawn by gpdial",
     [](std::string_view text) {
       return text.starts_with("<svg ") && text.contains(R"(role="img" font-family="sans-serif" font-size="13")");
     }},
    {"config", [](std::string_view text) { return has_top_level_key(text, {"extends", "domain", "dialogues"}); }},
    {"domain file", [](std::string_view text) { return has_top_level_key(text, {"catalogue", "search"}); }},
    {"catalogue", is_catalogue},
};
static_assert(std::size(kinds) == std::to_underlying(ContentKind::catalogue) + 1);

bool is_catalogue(std::string_view text) {
  const std::string_view header = get_first_line(text);
  const auto matches = [&](const KindDescription& kind) { return kind.matches(text); };
  return !text.contains('\0') && header.find_first_of(",;\t|") != std::string_view::npos &&
         header.find_first_of("<{") != 0 &&
         std::ranges::none_of(kinds | std::views::take(std::to_underlying(ContentKind::catalogue)), matches);
}

}  // namespace

std::string_view get_kind_name(ContentKind kind) { return kinds[std::to_underlying(kind)].name; }

bool has_content_kind(const std::filesystem::path& path, ContentKind kind) {
  return kinds[std::to_underlying(kind)].matches(read_prefix(path));
}

}  // namespace gpdial
