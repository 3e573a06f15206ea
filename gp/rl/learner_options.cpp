#include "gp/rl/learner_options.hpp"

namespace gpdial::rl {

Yaml read_kernel_spec(Settings& settings, std::string_view default_spec) {
  const Yaml* given = settings.take("kernel");
  Yaml spec = given != nullptr ? *given : parse_yaml(default_spec, "the default kernel");
  settings.record("kernel", spec);
  return spec;
}

void LearnerOptions::read(Settings& settings, std::string_view default_model_kernel) {
  settings.integer("tune", tune, 0, 5000);
  settings.number("noise", noise, 1e-3, 1e4);
  settings.number("margin", margin, 0, 1e4);
  settings.number("discount", discount, 0, 1);
  settings.section("dictionary", [&](Settings& section) {
    enum class Selection { online, pivoted };
    Selection selection = dictionary.pivoted ? Selection::pivoted : Selection::online;
    section.choice("method", selection, {"online", "pivoted"});
    dictionary.pivoted = selection == Selection::pivoted;
    section.number("threshold", dictionary.threshold, 0, 1e4);
    section.integer("size", dictionary.size, 1, 4000);
    section.integer("shared_size", dictionary.shared_size, 1, 4000);
  });
  const auto require_refit = [&](Settings& section, const char* key, std::string_view purpose_and_remedy) {
    if (schedule.method == Schedule::Method::incremental)
      section.get_source_node(key).fail("an incremental schedule keeps no turns to {}", purpose_and_remedy);
  };
  settings.section("schedule", [&](Settings& section) {
    section.choice("method", schedule.method, {"incremental", "refit"});
    section.integer("least_dialogues", schedule.min_episodes, 1, 1'000'000);
    section.number("growth", schedule.growth, 0, 10);
    section.integer("sweeps", schedule.sweeps, 1, 100);
    section.integer("memory", schedule.memory, 1000, 2'000'000);
    if (dictionary.pivoted) require_refit(section, "method", "pivot over: set dictionary.method to online");
    if (tune > 0) require_refit(section, "method", "tune the kernel on: set tune to 0");
  });
  settings.section("target", [&](Settings& section) {
    section.choice("backup", target.backup, {"sarsa", "greedy"});
    section.number("lambda", target.lambda, 0, 1);
    section.number("trace_regret", target.trace_regret, 1e-3, 1e9);
    section.number("max_regret", target.max_regret, 0, 1e4);
  });
  settings.section("exploration", [&](Settings& section) {
    section.choice("method", exploration.method, {"independent", "joint"});
    section.number("scale", exploration.scale, 0, 100);
    section.integer("guided", exploration.guided_episodes, 0, 100'000'000);
  });
  settings.section("model", [&](Settings& section) {
    section.integer("imagined", model.imagined, 0, 100'000);
    section.number("trust", model.trust, 0, 100);
    model.kernel = read_kernel_spec(section, default_model_kernel);
    section.number("noise", model.noise, 1e-3, 1e4);
    section.integer("size", model.size, 1, 2000);
    section.integer("turns", model.max_steps, 100, 100'000);
    if (model.imagined > 0) require_refit(section, "imagined", "plan from: set imagined to 0");
  });
}

}  // namespace gpdial::rl
