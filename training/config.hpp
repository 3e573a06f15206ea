// A training config: the domain, the bot's rules and learner, and the users that it trains and is tested with.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "policies/policy_file.hpp"
#include "simulator/environment.hpp"

namespace gpdial::training {

struct Config {
  // Reads the domain that the document names, unless one is given.
  explicit Config(const Yaml& document, std::shared_ptr<const catalogue::Domain> given_domain = nullptr);

  std::shared_ptr<const catalogue::Domain> domain;
  std::vector<std::shared_ptr<const catalogue::Domain>> other_domains;  // The rest of a list, to train on as well.
  std::uint64_t seed = 1;
  int dialogues = 4000;
  policies::BotOptions bot;
  simulator::RewardOptions reward;
  simulator::UserPopulationOptions training;
  simulator::UserPopulationOptions test;
  int test_dialogues = 5000;
  Yaml resolved;  // Every setting, and no path.

  // Replaces the domain's rows by those of this file, unless the path is empty.
  void replace_catalogue(const std::string& catalogue);
  // A hash of every setting and of the domains, catalogues included.
  std::uint64_t compute_digest() const;
  // The same config for each of its domains alone.
  std::vector<Config> split_by_domain() const;
  dialogue::Manager manager() const { return dialogue::make_manager(domain, bot.manager); }
  simulator::EnvironmentModel make_training_environment() const { return {domain, training, reward}; }
  simulator::EnvironmentModel make_test_environment() const { return {domain, test, reward}; }
};

inline constexpr int max_dialogues = 100'000'000;

std::vector<std::string> list_bundled_configs();

// A config file, or a bundled config by its name, merged over all that it extends.
Yaml read_config(const std::string& name);

// The folded key before an assignment's first dot.
std::string get_top_level_key(const std::string& assignment);
// Whether an assignment is to `user`, `goals` or `noise`, which `test` has too.
bool is_user_setting(const std::string& assignment);

// Applies `key.subkey=value`, where the value is YAML.
void apply_setting(Yaml& document, const std::string& assignment);

// The same for a setting of `user`, `goals` or `noise`, in a section that has those, and in each of its groups.
void apply_to_all_users(Yaml& section, const std::string& assignment);

// For commands that simulate only test users: settings of `user`, `goals`, `noise` and `groups` apply under `test`.
// Without `test.groups`, the training users' groups are copied there first.
void apply_for_test(Yaml& document, const std::vector<std::string>& assignments);

}  // namespace gpdial::training
