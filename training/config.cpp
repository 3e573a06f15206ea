#include "training/config.hpp"

#include <algorithm>

#include "catalogue/import/source.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpdial::training {
namespace {

namespace fs = std::filesystem;

constexpr int max_extends = 16;
constexpr std::size_t max_domains = 64;

std::vector<std::string> list_bundled_names(const fs::path& directory) {
  std::vector<std::string> names;
  for (const BundledFile& file : bundled_files()) {
    const fs::path path = file.path;
    if (path.parent_path() == directory && path.extension() == ".yaml") names.push_back(path.stem());
  }
  return names;
}

// The file at `path` if there is one, or else the bundled file called `name`.
fs::path locate_file(const fs::path& path, const std::string& name, const fs::path& directory, std::string_view kind,
                     const Yaml& source_node) {
  std::error_code code;
  const bool bundled_path = std::ranges::contains(bundled_files(), path.native(), &BundledFile::path);
  if (bundled_path || (fs::exists(path, code) && !fs::is_directory(path, code))) return path;
  const std::vector<std::string> names = list_bundled_names(directory);
  if (std::ranges::contains(names, fold(name))) return directory / (fold(name) + ".yaml");
  source_node.fail("there is no {} file {}, and no bundled {} of that name ({})", kind, path.string(), kind,
                   join(names, ", "));
}

// Maps are merged key by key. A kernel and a domain are each one value, and replace the base's whole.
void merge(Yaml& base, const Yaml& over) {
  const std::string key = fold(over.key);
  if (base.kind != Yaml::Kind::map || key == "kernel" || key == "domain" ||
      (over.kind != Yaml::Kind::map && over.kind != Yaml::Kind::empty)) {
    base = over;
    return;
  }
  for (const Yaml& child : over.children) merge(base[child.key], child);
  base.source = over.source;
  base.line = over.line;
}

Yaml read_with_bases(const fs::path& path, int depth) {
  Yaml document = read_yaml(path);
  if (document.kind != Yaml::Kind::map)
    document.fail("a config holds lines of the form \"key: value\", such as \"domain: restaurants\"");
  const Yaml* extends = document.find("extends");
  if (extends == nullptr) return document;
  if (depth == max_extends)
    extends->fail("\"extends\" goes round in a circle, or more than {} files deep", max_extends);
  Yaml base =
      read_with_bases(locate_file(extends->as_path(), extends->text, "bundled:", "config", *extends), depth + 1);
  document.erase("extends");
  merge(base, document);
  return base;
}

std::shared_ptr<const catalogue::Domain> find_domain(const Yaml& node) {
  if (node.kind == Yaml::Kind::map) return catalogue::read_domain(node);
  const fs::path path = locate_file(node.as_path(), node.text, "bundled:/domains", "domain", node);
  return catalogue::is_pydial_rules(path) ? catalogue::read_pydial(path) : catalogue::read_domain(read_yaml(path));
}

// A broad population, so that the policy does not overfit one kind of user.
simulator::UserPopulationOptions make_varied_users() {
  return {.user_parameters = simulator::UserParameterRanges(simulator::UserPreset::mixed),
          .goals = {.constraints = {1, 5}, .peak = 0.8},
          .noise = {.error_rate = {0, 0.3}, .perfect = 0.15, .sets = {"A", "B"}, .ties = 0}};
}

// Groups are recorded as they were written, since the training and the test users each fill in the rest.
const Yaml* read_groups(Settings& settings, const Yaml* inherited, simulator::UserPopulationOptions& environment_model,
                        const dialogue::ContextSchema& schema, bool allow_unknown_context) {
  const Yaml* given = settings.take("groups");
  if (given != nullptr) settings.record("groups", *given);
  const Yaml* groups = given != nullptr ? given : inherited;
  if (groups != nullptr) environment_model.read_groups(*groups, schema, allow_unknown_context);
  return groups;
}

void mark_source(Yaml& node, const std::shared_ptr<const std::string>& source) {
  node.source = source;
  node.line = 0;
  for (Yaml& child : node.children) mark_source(child, source);
}

}  // namespace

Config::Config(const Yaml& document, std::shared_ptr<const catalogue::Domain> given_domain)
    : domain(std::move(given_domain)), training(make_varied_users()) {
  const Yaml* named_domain = nullptr;
  resolved = Settings::read(document, [&](Settings& settings) {
    settings.take("extends");
    named_domain = settings.take("domain");
    settings.seed("seed", seed);
    settings.integer("dialogues", dialogues, 0, max_dialogues);
    bot.read(settings);
    settings.section("reward", [&](Settings& section) { reward.read(section); });
    training.read(settings);
    const Yaml* groups = read_groups(settings, nullptr, training, bot.manager.context, false);
    settings.section("test", [&](Settings& section) {
      section.integer("dialogues", test_dialogues, 1, max_dialogues);
      test.read(section);
      read_groups(section, groups, test, bot.manager.context, true);
    });
  });
  if (!domain && named_domain == nullptr) document.fail("a config needs a domain, such as \"domain: domain.yaml\"");
  if (!domain) {
    const bool is_list = named_domain->kind == Yaml::Kind::list;
    if (is_list && (named_domain->children.empty() || named_domain->children.size() > max_domains))
      named_domain->fail("a list of domains must have from 1 to {}", max_domains);
    const auto nodes = is_list ? std::span(named_domain->children) : std::span(named_domain, 1);
    domain = find_domain(nodes.front());
    for (const Yaml& node : nodes.subspan(1)) other_domains.push_back(find_domain(node));
  }
  const policies::Encoder encoder = policies::make_q_encoder(manager(), bot.q_kernel);
  for (const auto& other : other_domains) {
    if (!encoder.is_compatible(*domain, *other))
      bot.q_kernel.fail("a kernel that reads {} fits one domain alone, not a list",
                        encoder.describe_domain_specific_groups());
  }
  if (bot.learner.model.imagined > 0) gp::parse_kernel(bot.learner.model.kernel, encoder.inputs());
  policies::make_value_encoder(manager(), bot.outlook.kernel);
  resolved["learner"].set("kernel", gp::to_yaml(encoder.kernel()));
}

void Config::replace_catalogue(const std::string& catalogue) {
  if (!catalogue.empty())
    domain = catalogue::replace_catalogue(
        *domain, catalogue::read_source(catalogue, "", catalogue::get_encoding(domain->spec())).table);
}

std::uint64_t Config::compute_digest() const {
  Writer out;
  out.put(to_text(resolved));
  for (const Config& config : split_by_domain()) save_domain(out, *config.domain);
  return checksum(out.bytes());
}

std::vector<Config> Config::split_by_domain() const {
  std::vector<Config> all(1 + other_domains.size(), *this);
  for (Config& config : all) config.other_domains.clear();
  for (std::size_t i = 1; i < all.size(); ++i) all[i].domain = other_domains[i - 1];
  return all;
}

std::vector<std::string> list_bundled_configs() { return list_bundled_names("bundled:"); }

Yaml read_config(const std::string& name) {
  const fs::path extension = fold(fs::path(name).extension().native());
  std::error_code code;
  if (extension == ".csv" || extension == ".tsv")
    fail("{0} is a catalogue, not a config: `gpdial import {0} --out DIR` makes one from it", name);
  if (fs::is_regular_file(fs::path(name) / "train.yaml", code) &&
      !std::ranges::contains(list_bundled_configs(), fold(name)))
    fail("{} is a directory: its config is {}", name, (fs::path(name) / "train.yaml").string());
  return read_with_bases(locate_file(name, name, "bundled:", "config", {}), 0);
}

std::string get_top_level_key(const std::string& assignment) {
  return fold(assignment.substr(0, assignment.find_first_of(".=")));
}

bool is_user_setting(const std::string& assignment) {
  const std::string key = get_top_level_key(assignment);
  return key == "user" || key == "goals" || key == "noise";
}

void apply_setting(Yaml& document, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0)
    fail("--set {}: write it as KEY=VALUE, such as noise.error_rate=0.3", assignment);
  for (const std::string_view whole : {"domain", "learner.kernel", "learner.model.kernel", "outlook.kernel"}) {
    if (fold(assignment).starts_with(std::string(whole) + '.'))
      fail("--set {}: {} can only be set as a whole", assignment, whole);
  }
  const auto source = std::make_shared<const std::string>("--set " + assignment);
  Yaml change = parse_yaml(assignment.substr(equals + 1), *source);
  if (change.kind == Yaml::Kind::empty) fail("--set {}: the value is missing", assignment);
  if (std::ranges::count(assignment.substr(0, equals), '.') > max_yaml_depth) fail("--set: the key is too long");
  for (std::string_view path = trim(std::string_view(assignment).substr(0, equals)); !path.empty();) {
    const std::size_t dot = path.rfind('.');
    Yaml parent = Yaml::map();
    parent.set(path.substr(dot + 1), std::move(change));
    change = std::move(parent);
    path = path.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  mark_source(change, source);
  if (change.find("extends") != nullptr) change.fail("\"extends\" belongs in a config file");
  for (const Yaml& child : change.children) merge(document[child.key], child);
}

void apply_to_all_users(Yaml& section, const std::string& assignment) {
  apply_setting(section, assignment);
  if (section.find("groups") == nullptr) return;
  for (Yaml& group : section["groups"].children) apply_setting(group, assignment);
}

void apply_for_test(Yaml& document, const std::vector<std::string>& assignments) {
  Yaml& test = document["test"];
  if (const Yaml* groups = document.find("groups"); groups != nullptr && test.find("groups") == nullptr)
    test.set("groups", *groups);
  for (const std::string& assignment : assignments) {
    if (is_user_setting(assignment)) {
      apply_to_all_users(document["test"], assignment);
    } else {
      apply_setting(get_top_level_key(assignment) == "groups" ? document["test"] : document, assignment);
    }
  }
}

}  // namespace gpdial::training
