// The options of GP-SARSA. The classic and the default learner differ only in these and in the kernel.
#pragma once

#include "gp/basis.hpp"
#include "support/settings.hpp"

namespace gpdial::rl {

struct LearnerOptions {
  struct Schedule {
    enum class Method { incremental, refit };
    Method method = Method::refit;
    int min_episodes = 5;  // A refit needs this many new episodes,
    double growth = 0.15;  // and the number of stored steps to have grown by this fraction.
    int sweeps = 4;        // Iterations of computing the targets and solving, in each refit.
    int memory = 50'000;   // The capacity of the replay memory, in steps.
  };
  // See compute_lambda_returns.
  struct Target {
    enum class Backup { sarsa, greedy };
    Backup backup = Backup::greedy;
    double lambda = 0.9;
    double max_regret = 0.5;
    double trace_regret = 1;
  };
  struct Exploration {
    enum class Method { independent, joint };
    Method method = Method::joint;
    double scale = 1;          // Multiplies the posterior standard deviation.
    int guided_episodes = 30;  // In this many first episodes, most actions are the baseline's.
  };
  // See TransitionModel and simulate_transitions.
  struct Model {
    int imagined = 0;    // Simulated transitions in each refit; 0 disables planning.
    double trust = 0.5;  // The weight of one, relative to a real step, where the model is certain.
    Yaml kernel;
    double noise = 0.7;
    int size = 96;         // Of each dictionary.
    int max_steps = 4000;  // The model is fitted to this many of the latest steps.
  };

  int tune = 0;  // If not 0, the kernel's parameters are fitted to this many steps whenever dictionaries are chosen.
  double noise = 3.5;  // The standard deviation of a target around Q.
  double discount = 1;
  double margin = 0.5;  // See choose_greedy_action.
  gp::DictionaryOptions dictionary{.threshold = 1e-3, .size = 96, .shared_size = 192, .pivoted = true};
  Schedule schedule;
  Target target;
  Exploration exploration;
  Model model;

  void read(Settings& settings, std::string_view default_model_kernel);
};

// Reads and records the key "kernel". `default_spec` is YAML text.
Yaml read_kernel_spec(Settings& settings, std::string_view default_spec);

}  // namespace gpdial::rl
