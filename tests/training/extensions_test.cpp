#include "dialogue/act_syntax.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"
#include "training/calibration.hpp"
#include "training/evaluation.hpp"
#include "training/gym_environment.hpp"
#include "training/report.hpp"
#include "training/rollout.hpp"
#include "training/value_diagnostics.hpp"

namespace gpdial::training {
namespace {

Config make_config(const std::string& name, const std::vector<std::string>& settings = {}) {
  Yaml document = read_config(name);
  for (const std::string& setting : settings) apply_setting(document, setting);
  return Config(document);
}

double evaluate_reward(const Config& config, const policies::Policy& policy) {
  return evaluate(config.manager(), policy, config.make_test_environment(), 4000, make_test_stream(7), 2).reward.mean();
}

std::shared_ptr<const policies::GpPolicy> train_policy(const Config& config, int dialogues) {
  Trainer trainer(config);
  trainer.train(dialogues);
  return trainer.policy();
}

TEST_CASE("the handcrafted policy's outlook is calibrated, and is the best predictor of failure") {
  const Config config = make_config("laptops");
  const policies::FormPolicy policy;
  const auto values = fit_value_function(config, policy, config.make_training_environment(), 2);
  const ValueDiagnostics check = check_value_function(config.manager(), policy, *values, config.make_test_environment(),
                                                      8000, make_test_stream(7));
  for (const auto& [predicted, actual] : check.quintiles) CHECK_THAT(predicted, WithinAbs(actual, 1));
  CHECK(check.quintiles[4].actual > check.quintiles[0].actual + 5);
  CHECK(check.value_auc > std::max(check.match_count_auc, check.top_belief_auc));
  CHECK_THROWS_WITH(make_config("laptops", {"outlook.kernel=rbf"}), mentions("cannot read an action"));
}

TEST_CASE("groups have their own share, slots, noise and context, and inherit the rest") {
  const Config config = make_config(
      "restaurants", {"context={kind: [a, b], age: {range: [0, 100]}}", "test.goals.questions=0",
                      "groups={young: {share: 3, context: {kind: A, age: {range: [10, 20]}}, goals: {slots: "
                      "[area]}, noise: {error_rate: 0}},"
                      "        old: {context: {kind: b}}}"});
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  simulator::Environment environment(environment_model);
  const auto& fields = config.bot.manager.context.fields;
  int young = 0;
  for (int i = 0; i < 400; ++i) {
    environment.reset(Random(i));
    const bool is_young = fields[0].encode_value(environment.context()) == 0;
    young += is_young ? 1 : 0;
    CHECK_THAT(fields[1].encode_value(environment.context()), is_young ? WithinAbs(0.15, 0.05) : WithinAbs(-1, 0));
    CHECK(environment.goal().constraints.size() == (is_young ? 1 : 3));
    CHECK(environment.goal().requests.empty());
    CHECK((environment.nbest().front().score == 1) == is_young);
  }
  CHECK(std::abs(young - 300) < 30);
  CHECK_THROWS_WITH(make_config("personal", {"groups.exprt={}"}), mentions("Did you mean \"expert\""));
  CHECK_THROWS_WITH(make_config("personal", {"test.groups={a: {context: {grup: expert}}}"}),
                    mentions("mean \"group\""));
  CHECK_NOTHROW(make_config("personal", {"test.groups={a: {context: {Group: martian, age: 7}}}"}));
  CHECK_THROWS_WITH(make_config("personal-blind", {"context.segment=[a]"}), mentions("needs a context of its own"));
  CHECK_THROWS_WITH(make_config("personal", {"context.age=7"}), mentions("range: [18, 90]"));
}

TEST_CASE("a policy that knows the group beats one that does not, and copes with an unknown group") {
  const Config personal = make_config("personal");
  const Config blind = make_config("personal-blind");
  const auto policy = train_policy(personal, 1000);
  CHECK(evaluate_reward(personal, *policy) > evaluate_reward(blind, *train_policy(blind, 1000)) + 0.2);
  const Config unknown_group = make_config("personal", {"test.groups={stranger: {}}"});
  CHECK(evaluate_reward(unknown_group, *policy) > evaluate_reward(unknown_group, policies::FormPolicy()) - 0.6);
}

TEST_CASE("the transition model beats simpler ones, and planning does no harm and resumes exactly") {
  const Config config = make_config("model-based", {"outlook.dialogues=0"});
  Trainer trainer(config);
  trainer.train(350);
  Trainer resumed(config);
  resumed.resume(policies::decode_policy(trainer.encode(trainer.policy()), "file", policies::Purpose::resume));
  for (Trainer* each : {&trainer, &resumed}) each->train(50);
  const auto policy = trainer.policy();
  CHECK((trainer.encode(policy) == resumed.encode(resumed.policy())));
  const std::vector<TransitionErrors> errors = check_model(trainer, *policy, 1000);
  CHECK(errors[0].features < std::min(errors[1].features, 0.7 * errors[2].features));
  CHECK(errors[0].end < std::min(errors[1].end, 0.5 * errors[2].end));
  const double planned = evaluate_reward(config, *policy);
  const double plain = evaluate_reward(config, *train_policy(make_config("restaurants"), 400));
  CHECK(planned > plain - 0.2);
  CHECK(planned != plain);
}

TEST_CASE("a list of domains is trained on round-robin, and needs a kernel that fits them all") {
  const Config config = make_config("restaurants", {"domain=[restaurants, laptops]", "rules=benchmark", "masks=false"});
  Trainer trainer(config);
  trainer.train(4);
  // Only a laptop dialogue can have more legal actions than the 4 search slots of restaurants allow.
  const auto get_max_action_count = [&](int parity) {
    int count = 0;
    for (std::size_t index = parity; index < trainer.learner().episodes().size(); index += 2) {
      const rl::Episode& episode = *trainer.learner().episodes()[index];
      for (int step = 0; step < episode.step_count(); ++step)
        count = std::max(count, episode.get_decision(step).action_count);
    }
    return count;
  };
  CHECK(get_max_action_count(0) <= dialogue::action_count(4));
  CHECK(get_max_action_count(1) > dialogue::action_count(4));
  CHECK_THROWS_WITH(make_config("classic", {"domain=[restaurants, laptops]"}),
                    mentions(R"(reads "belief" and "action" fits one domain alone)"));
}

TEST_CASE("a policy is the prior on another domain, where training then resumes exactly") {
  Trainer source(make_config("restaurants", {"outlook.dialogues=0"}));
  source.train(300);
  const auto reload = [](const Trainer& trainer) {
    return policies::decode_policy(trainer.encode(trainer.policy()), "file", policies::Purpose::resume);
  };
  const Config config = make_config("laptops", {"outlook.dialogues=0"});
  Trainer moved(config);
  moved.resume(reload(source));
  moved.train(20);
  CHECK(evaluate_reward(config, *moved.policy()) > evaluate_reward(config, policies::FormPolicy()) - 0.3);
  Trainer resumed(config);
  resumed.resume(reload(moved));
  for (Trainer* each : {&moved, &resumed}) each->train(60);
  CHECK((moved.encode(moved.policy()) == resumed.encode(resumed.policy())));
}

TEST_CASE("the noise of unlabelled dialogues is found to within a step") {
  const auto [rate, set] = GENERATE(table<double, std::string>({{0, "A"}, {0.3, "A"}, {0.15, "B"}, {0.45, "single"}}));
  const Config config = make_config("restaurants", {fmt::format("test.noise={{error_rate: {}, set: {}}}", rate, set)});
  const auto policy = train_policy(config, 0);  // It follows the baseline, so no rounding can change what it does.
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  const dialogue::Manager manager = config.manager();
  Rollout rollout(manager, environment_model);
  std::vector<rl::Episode> episodes(1000);
  for (int number = 0; number < 1000; ++number)
    episodes[number] = record_episode(rollout, Random(number), *policy, policy->encoder());
  const MatchedNoise matched = match_noise(config, *policy, episodes, 2);
  CHECK_THAT(matched.error_rate, WithinAbs(rate, 0.051));
  CHECK(matched.set == set);
}

TEST_CASE("the gym environment accepts or rejects any action index or act, and keeps its features within bounds") {
  const Config config = make_config("laptops", {GENERATE("rules=default", "rules=benchmark")});
  GymEnvironment gym(config, false, {"belief", "dialogue", "action.slot"});
  const catalogue::Domain& domain = *config.domain;
  Random random(1);
  const auto random_act = [&] {
    dialogue::Act act{static_cast<dialogue::ActType>(random.sample_index(std::size(dialogue::act_names)))};
    if (random.sample_bernoulli(0.5))
      act = {dialogue::ActType::inform, {{domain.name_slot(), catalogue::Op::equal, catalogue::no_entity}}};
    if (random.sample_bernoulli(0.3))
      act.items = {item(domain.name_slot(),
                        domain.get_entity(static_cast<catalogue::RowId>(random.sample_index(domain.row_count()))))};
    for (int left = random.sample_index(3); left > 0; --left) {
      const catalogue::SlotId slot = random.sample_element(domain.slots());
      act.items.push_back({slot, static_cast<catalogue::Op>(random.sample_bernoulli(0.1)),
                           static_cast<catalogue::ValueId>(random.sample_index(domain[slot].values.size() + 2) - 2)});
    }
    return to_text(domain, act);
  };
  int accepted_count = 0;
  float largest = 0;
  for (int dialogue = 0; dialogue < 500; ++dialogue) {
    for (gym.start(1, dialogue); !gym.rollout().done();) {
      try {
        if (random.sample_bernoulli(0.5)) {
          gym.step(random.sample_index(gym.mask().size()));
        } else {
          gym.step(random_act());
          ++accepted_count;
        }
      } catch (const Error& error) {
        CHECK_THAT(error.what(), mentions("cannot say") || mentions("has no"));
      }
      largest = std::max(largest, std::ranges::max(gym.features()));
    }
  }
  CHECK(accepted_count > 1000);
  CHECK(largest <= GymEnvironment::max_feature);
  CHECK_THROWS_WITH(gym.step(0), mentions("reset"));
}

}  // namespace
}  // namespace gpdial::training
