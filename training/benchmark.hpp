// The 18 tasks of Casanueva et al. (2017): six environments on three PyDial domains.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "training/config.hpp"
#include "training/evaluation.hpp"

namespace gpdial::training {

struct BenchmarkOptions {
  std::filesystem::path data;      // The directory of PyDial's domain files.
  std::vector<std::string> tasks;  // If empty, all.
  std::string policy = "default";  // Or classic, handcrafted, random.
  std::string rules = "default";
  std::vector<std::string> settings;  // As for apply_setting.
  int train = 4000;
  int test = 500;
  int seeds = 1;
  std::uint64_t first_seed = 1;
  int threads = 1;
  std::filesystem::path save;  // If set, the directory for each task's policy of the first seed.
};

struct Run {
  Score score;
  double train_seconds = 0;
  double test_seconds = 0;
};

// Trains with this seed and tests, on one thread, and saves nothing.
Run run_once(const Config& config, std::uint64_t seed, int dialogues, int test_dialogues);

struct TaskResult {
  std::string task;
  std::vector<Score> seeds;
  Score score;  // Of all seeds' dialogues together.
  double train_seconds = 0;
  double test_seconds = 0;
};

// env1-CR … env6-LAP.
std::vector<std::string> list_benchmark_tasks();

// A task as a config, with the options' policy, rules and settings. Training and testing use the same users.
Config make_task_config(const std::string& task, const BenchmarkOptions& options);

// `progress` gets the runs done and the runs in all, on any thread but one at a time.
std::vector<TaskResult> run_benchmark(const BenchmarkOptions& options,
                                      const std::function<void(int, int)>& progress = nullptr);

}  // namespace gpdial::training
