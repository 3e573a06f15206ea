#include "app/commands.hpp"
#include "app/output.hpp"
#include "app/policy_arguments.hpp"

namespace gpdial::app {
namespace {

struct EvalArguments : CommonArguments {
  PolicyRequest request;
  std::optional<int> dialogues;
  std::optional<std::uint64_t> seed;
  bool outlook = false;
};

void print_outlook(const JsonValue& check) {
  fmt::print("\nThe outlook, in fifths of all turns:\n");
  for (const char* key : {"predicted", "actual"}) {
    fmt::print("{:13}", key);
    for (const auto& [unused_key, quintile] : check["fifths"]) fmt::print("{:8.2f}", quintile[key].get_number());
    fmt::print("\n");
  }
  const auto get_auc = [&](const char* key) { return check["foresight"][key].get_number(); };
  fmt::print(
      "Foreseeing {} failures at turn 4 (area under the ROC curve): outlook {:.2f}, matches {:.2f}, top belief "
      "{:.2f}.\n",
      check["failures"].get_integer(), get_auc("outlook"), get_auc("matches"), get_auc("top_belief"));
}

int eval(const EvalArguments& arguments) {
  const LoadedPolicy loaded_policy = LoadedPolicy::load(arguments.request);
  std::vector<training::Score> scores;
  const JsonValue result =
      loaded_policy.evaluate(arguments.dialogues, arguments.seed, arguments.threads, arguments.outlook, &scores);
  if (arguments.json) return print_json(result);
  for (std::size_t domain = 0; domain < scores.size(); ++domain) {
    if (domain > 0) fmt::print("\n");
    print_domain_title(loaded_policy.config, domain);
    print_score_header();
    print_score(loaded_policy.learned ? "learned" : arguments.request.policy, scores[domain]);
    fmt::print("\n");
    print_failures(scores[domain]);
    if (arguments.outlook) print_outlook((domain == 0 ? result : result["domains"].get_element(domain))["outlook"]);
  }
  return 0;
}

}  // namespace

void add_eval(Command& root) {
  Command command = root.add_subcommand("eval", "Score a policy on simulated users",
                                        "gpdial eval restaurants.gpd --set test.noise.error_rate=0.3");
  EvalArguments& arguments = command.set_action(eval);
  add_policy_arguments(command, arguments.request);
  command.add_integer("--dialogues", arguments.dialogues, 1, training::max_dialogues,
                      "Dialogues to test on; by default 5000");
  command.add_seed(arguments.seed, "The seed of the test dialogues; by default the config's");
  command.add_flag("--outlook", arguments.outlook, "Also check the state values against what then happens");
  command.add_threads(arguments);
  command.add_json(arguments);
}

}  // namespace gpdial::app
