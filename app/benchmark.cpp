#include "training/benchmark.hpp"

#include "app/commands.hpp"
#include "app/output.hpp"
#include "app/terminal.hpp"
#include "gp/linalg.hpp"

namespace gpdial::app {
namespace {

using namespace training;

struct BenchmarkArguments : CommonArguments {
  BenchmarkOptions options;
  std::string data;
  std::string save;
  std::optional<std::uint64_t> seed;
};

JsonValue describe_task(const TaskResult& result) {
  JsonValue json = {{"task", result.task}};
  json.update(to_json(result.score));
  json["train_seconds"] = result.train_seconds;
  json["test_seconds"] = result.test_seconds;
  for (const Score& seed : result.seeds) json["seed_rewards"].push_back(seed.reward.mean());
  return json;
}

void print_row(const TaskResult& result, std::string_view seeds) {
  fmt::print("{:<10}{:>7.1f}%{:>8.2f}  {:<16}{:>6.1f}{:>9.3f}{:>9.3f}\n", result.task,
             100 * result.score.success.mean(), result.score.reward.mean(), seeds, result.score.turns.mean(),
             result.train_seconds, result.test_seconds);
}

int benchmark(const BenchmarkArguments& arguments) {
  BenchmarkOptions options = arguments.options;
  options.data = arguments.data;
  options.save = arguments.save;
  options.threads = arguments.threads;
  options.first_seed = arguments.seed.value_or(options.first_seed);
  std::optional<ProgressBar> bar("Runs");
  const std::vector<TaskResult> results = run_benchmark(options, [&](int done, int total) { bar->show(done, total); });
  bar.reset();

  TaskResult mean{"mean"};
  for (const TaskResult& result : results) {
    mean.score += result.score;
    mean.train_seconds += result.train_seconds / static_cast<double>(results.size());
    mean.test_seconds += result.test_seconds / static_cast<double>(results.size());
  }
  if (arguments.json) {
    JsonValue json = {{"policy", options.policy}, {"rules", options.rules}, {"machine", gp::describe_machine()}};
    for (const TaskResult& result : results) json["results"].push_back(describe_task(result));
    json["mean"] = describe_task(mean);
    return print_json(json);
  }
  fmt::print("{:<10}{:>8}{:>8}  {:<16}{:>6}{:>9}{:>9}\n", "task", "success", "reward", "over the seeds", "turns",
             "train s", "test s");
  for (const TaskResult& result : results) {
    const auto reward = [](const Score& score) { return score.reward.mean(); };
    const auto [worst, best] = std::ranges::minmax(result.seeds, {}, reward);
    print_row(result, options.seeds > 1 ? fmt::format("{:.2f} to {:.2f}", reward(worst), reward(best)) : "");
  }
  if (results.size() > 1) print_row(mean, "");
  fmt::print("\n{} policy, {} rules; {}\n", options.policy, options.rules, gp::describe_machine());
  return 0;
}

}  // namespace

void add_benchmark(Command& root) {
  Command command =
      root.add_subcommand("benchmark", "Run the 18 tasks of the PyDial benchmark",
                          "gpdial benchmark --data pydial --tasks env3-CR --policy classic --rules benchmark");
  BenchmarkArguments& arguments = command.set_action(benchmark);
  BenchmarkOptions& options = arguments.options;
  command.add_text("--data", "DIR", arguments.data, "The directory of PyDial's *-rules.json and *-dbase.db files",
                   true);
  command.add_texts("--tasks", "A,B", options.tasks, "From env1-CR to env6-LAP; by default all", true);
  command.add_choice("--policy", options.policy, {"default", "classic", "handcrafted", "random"},
                     "The learner or fixed policy");
  command.add_choice("--rules", options.rules, {"default", "benchmark"}, "Whose tracker, actions and masks to use");
  command.add_integer("--train", options.train, 0, max_dialogues, "Training dialogues in each run");
  command.add_integer("--test", options.test, 1, max_dialogues, "Test dialogues in each run");
  command.add_integer("--seeds", options.seeds, 1, 10'000, "Runs of each task");
  command.add_seed(arguments.seed, "The first run's seed; by default 1");
  command.add_texts("--set", "KEY=VALUE", options.settings, "Change a setting in every task, such as learner.noise=4");
  command.add_text("--save", "DIR", arguments.save, "Save each task's policy of the first seed as DIR/TASK.gpd");
  command.add_threads(arguments);
  command.add_json(arguments);
}

}  // namespace gpdial::app
