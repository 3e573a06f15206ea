#include "app/jobs/loaded_policy.hpp"

#include <filesystem>
#include <utility>

#include "dialogue/state_codec.hpp"
#include "embed/bot.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "training/value_diagnostics.hpp"

namespace gpdial::app {
namespace {

void apply_settings(Yaml& document, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    const std::string key = training::get_top_level_key(setting);
    if (key == "learner" || key == "dialogues" || key == "context")
      fail("--set {}: this setting only affects training", setting);
  }
  training::apply_for_test(document, settings);
}

// The config that the policy in `file` runs under, before any catalogue update.
training::Config build_config(const policies::PolicyFile& file, const PolicyRequest& request) {
  Yaml document = request.config.empty() ? file.config : training::read_config(request.config);
  for (const std::string_view key : {"rules", "masks", "tracker", "context", "learner", "outlook"}) {
    if (const Yaml* stored = file.config.find(key)) {
      document.set(key, *stored);
    } else {
      document.erase(key);
    }
  }
  apply_settings(document, request.settings);
  // Only test users may be from groups that the policy's context lacks.
  document.erase("groups");
  return training::Config(document, document.find("domain") != nullptr ? nullptr : file.domain);
}

// Equal for two configs under which a policy has the same value function. It lists what is ignored, so that a new
// setting counts by default.
std::pair<std::string, std::uint64_t> get_outlook_conditions(const training::Config& config) {
  Yaml settings = config.resolved;
  settings.erase("seed");
  settings.erase("dialogues");
  settings["test"].erase("dialogues");
  return {to_text(settings), dialogue::compute_fingerprint(*config.domain)};
}

// A learned policy is only refitted when it is given other conditions, and then for the test users that they describe.
std::shared_ptr<const policies::ValueFunction> refit_outlook(const LoadedPolicy& loaded_policy,
                                                             const training::Config& config) {
  return fit_value_function(config, *loaded_policy.policy,
                            loaded_policy.learned ? config.make_test_environment() : config.make_training_environment(),
                            count_available_threads());
}

JsonValue describe_diagnostics(const training::ValueDiagnostics& diagnostics) {
  JsonValue result = {{"failures", diagnostics.failures},
                      {"foresight",
                       {{"outlook", diagnostics.value_auc},
                        {"matches", diagnostics.match_count_auc},
                        {"top_belief", diagnostics.top_belief_auc}}}};
  for (const auto& [predicted, actual] : diagnostics.quintiles)
    result["fifths"].push_back({{"predicted", predicted}, {"actual", actual}});
  return result;
}

}  // namespace

LoadedPolicy LoadedPolicy::load(const PolicyRequest& request) {
  namespace fs = std::filesystem;
  std::error_code code;
  if (!policies::make_fixed_policy(request.policy, {}) || fs::is_regular_file(request.policy, code)) {
    if (!fs::exists(request.policy, code) && std::ranges::contains(training::list_bundled_configs(), request.policy)) {
      fail("{0} is a config, not a policy: `gpdial train {0}` makes {0}.gpd from it", request.policy);
    }
    return from_file(policies::read_policy(request.policy), request);
  }
  if (request.config.empty()) fail("the {} policy needs a domain: add --config CONFIG", request.policy);
  Yaml document = training::read_config(request.config);
  apply_settings(document, request.settings);
  training::Config config(document);
  config.replace_catalogue(request.catalogue);
  return {config, policies::make_fixed_policy(request.policy, config.bot.manager.rules)};
}

LoadedPolicy LoadedPolicy::from_file(const policies::PolicyFile& file, const PolicyRequest& request) {
  training::Config config = build_config(file, request);
  const bool outlook_applies = (request.config.empty() && request.settings.empty()) ||
                               get_outlook_conditions(config) == get_outlook_conditions(build_config(file, {}));
  config.replace_catalogue(request.catalogue);
  if (config.bot.manager.rules != file.options.manager.rules)
    fail("{} only works under the rules it was trained with", file.source);
  for (const training::Config& domain_config : config.split_by_domain()) file.require_compatible(*domain_config.domain);
  return {config, file.policy, file.policy, outlook_applies ? file.outlook : nullptr, file.dialogues, file.learned_ids};
}

std::shared_ptr<const policies::ValueFunction> LoadedPolicy::get_outlook() const {
  return stored_outlook ? stored_outlook : refit_outlook(*this, config);
}

Agent LoadedPolicy::agent(std::optional<Random> exploring) const {
  if (exploring && !learned) fail("only a learned policy can explore");
  const auto acting =
      exploring ? learned->make_exploring_policy(config.bot.learner.exploration.scale, *exploring) : policy;
  return Agent(std::make_shared<embed::Bot>(config.manager(), acting, get_outlook()));
}

JsonValue LoadedPolicy::evaluate(std::optional<int> dialogues, std::optional<std::uint64_t> seed, int threads,
                                 bool with_outlook, std::vector<training::Score>* scores) const {
  constexpr int max_checked_dialogues = 1'000'000;
  const int count = dialogues.value_or(config.test_dialogues);
  const Random stream = training::make_test_stream(seed.value_or(config.seed));
  JsonValue domains;
  for (const training::Config& domain_config : config.split_by_domain()) {
    std::shared_ptr<const policies::ValueFunction> values;
    if (with_outlook) values = domains.is_null() ? get_outlook() : refit_outlook(*this, domain_config);
    if (with_outlook && !values) fail("this policy has no outlook, since its outlook.dialogues is 0");
    const simulator::EnvironmentModel environment_model = domain_config.make_test_environment();
    const Stopwatch watch;
    const training::Score score =
        training::evaluate(domain_config.manager(), *policy, environment_model, count, stream, threads);
    JsonValue& result = domains.push_back(to_json(score));
    result["test_seconds"] = watch.seconds();
    if (scores != nullptr) scores->push_back(score);
    if (!values) continue;
    result["outlook"] = describe_diagnostics(training::check_value_function(
        domain_config.manager(), *policy, *values, environment_model, std::min(max_checked_dialogues, count), stream));
  }
  return merge_domain_results(domains);
}

std::string LoadedPolicy::encode() const {
  return policies::encode_policy({.config = config.resolved,
                                  .domain = config.domain,
                                  .policy = learned,
                                  .outlook = stored_outlook,
                                  .dialogues = trained_dialogues,
                                  .learned_ids = learned_ids});
}

}  // namespace gpdial::app
