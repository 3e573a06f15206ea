// The simulator beside figures measured on PyDial itself.
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/catch.hpp"
#include "tests/testing.hpp"
#include "training/benchmark.hpp"

namespace gpdial::training {
namespace {

using namespace dialogue;

struct DialogueStatistics {
  std::map<std::string, RunningStatistics> figures;
  std::map<std::string, double> system_acts;
  std::map<std::string, double> user_acts;

  void count_system(const Domain& domain, const Act& act) {
    std::string name(act_names[static_cast<int>(act.type)]);
    if (act.type == ActType::inform && get_offered_entity(domain, act) == no_value) {
      name = std::ranges::contains(act.items, Op::not_equal, &SlotValue::op) ? "no_more" : "no_match";
    }
    ++system_acts[name];
  }

  void count_user(const Act& truth, const NBestList& nbest) {
    const auto is_true = [&](const Hypothesis& hypothesis) { return hypothesis.acts.front() == truth; };
    ++user_acts[std::string(act_names[static_cast<int>(truth.type)])];
    figures["items_per_user_act"].add(static_cast<double>(truth.items.size()));
    figures["nbest_length"].add(static_cast<double>(nbest.size()));
    figures["top_confidence"].add(nbest.front().score);
    figures["top_is_true_act"].add(is_true(nbest.front()) ? 1 : 0);
    figures["true_act_in_list"].add(std::ranges::any_of(nbest, is_true) ? 1 : 0);
  }
};

DialogueStatistics collect_statistics(const Config& config, const policies::Policy& policy, int dialogues) {
  const Manager manager = config.manager();
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  Rollout rollout(manager, environment_model);
  const simulator::Environment& environment = rollout.environment();
  DialogueStatistics collected;
  for (int index = 0; index < dialogues; ++index) {
    for (rollout.start(make_test_stream(config.seed).fork(index)); !rollout.done();) {
      collected.count_system(*config.domain, rollout.system_acts().back());
      collected.count_user(environment.true_act(), environment.nbest());
      rollout.step(policy.choose(rollout.view(), rollout.random()));
    }
    collected.figures["reward"].add(rollout.reward());
  }
  return collected;
}

void check_fractions(std::map<std::string, double> counts, const nlohmann::json& expected) {
  double total = 0;
  for (const auto& entry : counts) total += entry.second;
  for (const auto& entry : expected.items()) counts.try_emplace(entry.key());
  for (const auto& [name, count] : counts) {
    INFO(name);
    CHECK_THAT(count / total, WithinAbs(expected.value(name, 0.0), 0.02));
  }
}

TEST_CASE("The simulator is as hard as PyDial's, and talks like it", "[.shared-data]") {
  const auto reference = testing::get_shared_path("reference/simulator.jsonl");
  const auto data = testing::get_shared_path("data/pydial");
  std::ifstream lines(reference);
  int rows = 0;
  for (std::string line; std::getline(lines, line); ++rows) {
    const auto row = nlohmann::json::parse(line);
    const std::string task = fmt::format("env{}-{}", row["env"].get<int>(), row["domain"].get<std::string>());
    const std::string name = row["policy"];
    INFO(task << ", " << name);
    const Config config = make_task_config(task, {.data = data, .rules = "benchmark"});
    DialogueStatistics collected =
        collect_statistics(config, *policies::make_fixed_policy(name, ActionSpaceKind::benchmark), 10'000);
    CHECK_THAT(collected.figures["reward"].mean(),
               WithinAbs(row["reward"].get<double>(), 3 * row["reward_se"].get<double>() + 0.1));
    collected.figures.erase("reward");
    for (const auto& [figure, statistics] : collected.figures) {
      INFO(figure);
      CHECK_THAT(statistics.mean(), WithinAbs(row[figure].get<double>(), 0.02));
    }
    check_fractions(collected.system_acts, row["system_acts"]);
    check_fractions(collected.user_acts, row["user_acts"]);
  }
  CHECK(rows > 0);
}

}  // namespace
}  // namespace gpdial::training
