
#include "catalogue/import/source.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

constexpr std::string_view rules_suffix = "-rules.json";

std::vector<std::string> get_string_list(const JsonValue& object, std::string_view key) {
  if (!object[key].is_array()) fail("{} is not a list", key);
  const std::string element_name = fmt::format("an element of {}", key);
  std::vector<std::string> strings;
  for (const JsonMember& element : object[key]) strings.push_back(element.value.get_string(element_name));
  return strings;
}

Yaml to_spec(const JsonValue& rules) {
  std::vector<std::string> search = get_string_list(rules, "system_requestable");
  std::vector<std::string> details = get_string_list(rules, "requestable");
  std::ranges::sort(search);
  std::ranges::sort(details);
  std::erase_if(details,
                [&](const std::string& slot) { return slot == "name" || std::ranges::contains(search, slot); });
  Yaml spec = Yaml::map();
  spec.set("type", Yaml::scalar(rules["type"].get_string("type")));
  spec.set("name", Yaml::scalar("name"));
  spec.set("search", Yaml::list(search));
  spec.set("details", Yaml::list(details));
  spec.set("blanks", Yaml::list({"not available"}));
  spec.set("shared_names", Yaml::scalar("true"));
  for (const auto& [slot, values] : rules["informable"]) {
    spec["slots"][slot].set("values", Yaml::list(get_string_list(rules["informable"], slot)));
  }
  return spec;
}

}  // namespace

bool is_pydial_rules(const std::filesystem::path& path) { return path.filename().string().ends_with(rules_suffix); }

std::shared_ptr<const Domain> read_pydial(const std::filesystem::path& rules) {
  const std::string source = rules.string();
  const JsonValue json = parse_json(decode(read_file(rules, max_yaml_bytes), source), source, JsonMode::sorted);
  Yaml spec;
  try {
    spec = to_spec(json);
  } catch (const Error& error) {
    fail("{} is not a PyDial domain: {}", source, error.what());
  }
  const std::string stem = source.substr(0, source.size() - rules_suffix.size());
  Table table = read_sqlite(stem + "-dbase.db");
  try {
    return std::make_shared<Domain>(spec, std::move(table));
  } catch (const Error& error) {
    fail("{}: {}", source, error.what());
  }
}

}  // namespace gpdial::catalogue
