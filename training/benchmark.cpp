#include "training/benchmark.hpp"

#include <algorithm>
#include <mutex>

#include "support/files.hpp"
#include "support/output_guard.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "training/trainer.hpp"

namespace gpdial::training {
namespace {

using simulator::EnvironmentModel;

struct Conditions {
  double error_rate;
  std::string_view set;
  bool masks;
  std::string_view temperament;
};
constexpr Conditions environments[] = {
    {0, "A", true, "standard"},     {0, "A", false, "standard"},     {0.15, "A", true, "standard"},
    {0.15, "A", false, "standard"}, {0.15, "A", true, "unfriendly"}, {0.3, "B", true, "standard"},
};
constexpr std::string_view domains[][2] = {{"CR", "CamRestaurants"}, {"SFR", "SFRestaurants"}, {"LAP", "Laptops11"}};

std::size_t find_task_index(const std::string& task) {
  const std::vector<std::string> all = list_benchmark_tasks();
  const auto found = std::ranges::find(all, fold(task), fold);
  if (found == all.end())
    fail("there is no task \"{}\": they run from env1-CR to env6-LAP.{}", task, suggest(task, all));
  return found - all.begin();
}

struct Task {
  std::string name;
  Config config;
  std::shared_ptr<EnvironmentModel> training = std::make_shared<EnvironmentModel>(config.make_training_environment());
  std::shared_ptr<EnvironmentModel> test = std::make_shared<EnvironmentModel>(config.make_test_environment());
};

Run run_task(const Task& task, int seed_index, int threads, const BenchmarkOptions& options) {
  Run run;
  Config config = task.config;
  config.seed = options.first_seed + seed_index;
  config.resolved.set("seed", Yaml::scalar(std::to_string(config.seed)));
  auto policy = policies::make_fixed_policy(options.policy, config.bot.manager.rules);
  if (!policy) {
    Trainer trainer(config, task.training, threads);
    const Stopwatch watch;
    trainer.train(options.train);
    const auto learned = trainer.policy();
    run.train_seconds = watch.seconds();
    if (seed_index == 0 && !options.save.empty())
      write_file(options.save / (task.name + ".gpd"), trainer.encode(learned));
    policy = learned;
  }
  const Stopwatch watch;
  run.score = evaluate(config.manager(), *policy, *task.test, options.test, make_test_stream(config.seed), threads);
  run.test_seconds = watch.seconds();
  return run;
}

std::vector<Task> prepare_tasks(const BenchmarkOptions& options) {
  std::vector<Task> tasks;
  for (const std::string& given : options.tasks.empty() ? list_benchmark_tasks() : options.tasks)
    tasks.push_back({list_benchmark_tasks()[find_task_index(given)], make_task_config(given, options)});
  if (options.save.empty()) return tasks;
  if (policies::make_fixed_policy(options.policy, {}))
    fail("the {} policy learns nothing, so there is nothing to save", options.policy);
  make_directories(options.save);
  std::vector<OutputFile> outputs;
  outputs.reserve(tasks.size());
  for (const Task& task : tasks)
    outputs.push_back({"--save", options.save / (task.name + ".gpd"), ContentKind::policy});
  // No input of the benchmark is a policy file, so the guard may come after they are read.
  const OutputGuard guard(outputs);
  return tasks;
}

}  // namespace

Run run_once(const Config& config, std::uint64_t seed, int dialogues, int test_dialogues) {
  return run_task({"", config}, 0, 1, {.train = dialogues, .test = test_dialogues, .first_seed = seed});
}

std::vector<std::string> list_benchmark_tasks() {
  std::vector<std::string> tasks;
  for (std::size_t env = 1; env <= std::size(environments); ++env) {
    for (const auto& domain : domains) tasks.push_back(fmt::format("env{}-{}", env, domain[0]));
  }
  return tasks;
}

Config make_task_config(const std::string& task, const BenchmarkOptions& options) {
  const std::size_t index = find_task_index(task);
  const Conditions& conditions = environments[index / std::size(domains)];
  Yaml document = parse_yaml(
      fmt::format("{{user: {{temperament: {}}}, goals: {{from: values, constraints: 3}}, "
                  "noise: {{error_rate: {}, set: {}, perfect: 0, ties: {}}}}}",
                  conditions.temperament, conditions.error_rate, conditions.set, simulator::NoiseOptions().ties),
      task);
  document.set("test", Yaml(document));
  document["test"].set("dialogues", Yaml::scalar(std::to_string(options.test)));
  document.set("rules", Yaml::scalar(options.rules));
  document.set("masks", Yaml::scalar(conditions.masks ? "true" : "false"));
  document.set("domain",
               Yaml::scalar(options.data / fmt::format("{}-rules.json", domains[index % std::size(domains)][1])));
  if (options.policy == "classic") document.set("learner", read_config("bundled:/classic.yaml")["learner"]);
  for (const std::string& setting : options.settings) {
    const std::string key = fold(setting.substr(0, setting.find('=')));
    if (key == "dialogues" || key == "seed" || key == "test.dialogues")
      fail("--set {}: a task's dialogues and seeds are set apart, as by --train, --test and --seed", setting);
    apply_setting(document, setting);
    if (is_user_setting(setting)) apply_setting(document, "test." + setting);
  }
  return Config(document);
}

std::vector<TaskResult> run_benchmark(const BenchmarkOptions& options, const std::function<void(int, int)>& progress) {
  const std::vector<Task> tasks = prepare_tasks(options);
  const int count = static_cast<int>(tasks.size()) * options.seeds;
  std::vector<Run> runs(count);
  std::mutex mutex;
  int done = 0;
  parallel_for(count, options.threads, [&](int index) {
    runs[index] =
        run_task(tasks[index / options.seeds], index % options.seeds, std::max(1, options.threads / count), options);
    const std::lock_guard lock(mutex);
    if (progress) progress(++done, count);
  });
  std::vector<TaskResult> results;
  for (int index = 0; index < count; ++index) {
    if (index % options.seeds == 0) results.push_back({tasks[index / options.seeds].name});
    TaskResult& result = results.back();
    result.seeds.push_back(runs[index].score);
    result.score += runs[index].score;
    result.train_seconds += runs[index].train_seconds / options.seeds;
    result.test_seconds += runs[index].test_seconds / options.seeds;
  }
  return results;
}

}  // namespace gpdial::training
