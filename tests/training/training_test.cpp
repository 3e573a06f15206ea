#include <set>

#include "tests/catch.hpp"
#include "tests/testing.hpp"
#include "training/benchmark.hpp"
#include "training/trainer.hpp"
#include "training/transcript.hpp"

namespace gpdial::training {
namespace {

Config classic(const std::vector<std::string>& settings = {}) {
  Yaml document = read_config("classic");
  for (const char* users : {"user={temperament: standard}", "goals={from: rows, constraints: 3, unmatched: 0.1}",
                            "noise={error_rate: 0.15, set: A, perfect: 0}"}) {
    apply_setting(document, users);
  }
  for (const std::string& setting : settings) apply_setting(document, setting);
  return Config(document);
}

constexpr const char* refit =
    "learner={kernel: {sum: [{rbf: {over: [dialogue], variance: 30}}, {product: [{delta: {over: [action.type]}}, "
    "{matern32: {over: [dialogue, action.slot], variance: 10}}]}]}, "
    "dictionary: {method: pivoted, size: 16, shared_size: 24}, "
    "schedule: {method: refit, least_dialogues: 5, growth: 0.12, sweeps: 2, memory: 1000}, "
    "target: {backup: greedy, lambda: 0.6}, exploration: {method: joint, scale: 1}}";
constexpr const char* incremental = "learner.schedule.method=incremental";

std::string encode_trainer(const Trainer& trainer) { return trainer.encode(trainer.policy()); }

Score evaluate_policy(const Config& config, const policies::Policy& policy, int count, int threads = 1) {
  return evaluate(config.manager(), policy, config.make_test_environment(), count, make_test_stream(config.seed),
                  threads);
}

TEST_CASE("a config overrides its base key by key, and paths are relative to the file that holds them") {
  const testing::TemporaryDirectory directory;
  directory.write("base/items.csv", "name,food\nAnn,thai\nBob,greek\n");
  directory.write("base/base.yaml",
                  "extends: classic\ndomain: {catalogue: items.csv, search: [food]}\nreward: {success: 30, turn: -2}");
  const Config config(read_config(directory.write("own.yaml", "extends: base/base.yaml\nreward: {turn: -3}")));
  CHECK(config.domain->row_count() == 2);
  CHECK(config.reward.success == 30);
  CHECK(config.reward.turn == -3);
  CHECK(config.bot.learner.noise == 5);
}

TEST_CASE("configs that extend each other are an error") {
  const testing::TemporaryDirectory directory;
  directory.write("a.yaml", "extends: b.yaml");
  CHECK_THROWS_WITH(read_config(directory.write("b.yaml", "extends: a.yaml")), mentions("circle"));
}

TEST_CASE("every bundled config loads, and its resolved form reads back the same") {
  REQUIRE(list_bundled_configs().size() >= 3);
  for (const std::string& name : list_bundled_configs()) {
    const Config config(read_config(name));
    const std::string text = to_text(config.resolved);
    CHECK(to_text(Config(parse_yaml(text, name), config.domain).resolved) == text);
  }
}

TEST_CASE("the training users do not change the test") {
  const policies::BenchmarkHandcrafted policy;
  const double usual = evaluate_policy(classic(), policy, 200).reward.sum;
  CHECK(evaluate_policy(classic({"noise.error_rate=0.6", "user.temperament=unfriendly"}), policy, 200).reward.sum ==
        usual);
  CHECK(evaluate_policy(classic({"test.noise.error_rate=0.6"}), policy, 200).reward.sum < usual);
}

TEST_CASE("intervals are the normal one for a mean and Wilson's for a proportion") {
  RunningStatistics sample;
  for (const double value : {2, 4, 4, 4, 5, 5, 7, 9}) sample.add(value);
  CHECK_THAT(sample.interval().high, WithinAbs(5 + 1.96 * std::sqrt(32.0 / 7 / 8), 1e-3));
  const RunningStatistics all_of_ten{10, 10, 10};
  CHECK_THAT(all_of_ten.wilson_interval().low, WithinAbs(10 / (10 + 1.96 * 1.96), 1e-4));
  CHECK_THAT(all_of_ten.wilson_interval().high, WithinAbs(1, 1e-12));
}

TEST_CASE("two policies meet the same users") {
  const Config config = classic();
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  const auto opening = [&](const policies::Policy& policy, int index) {
    const Transcript transcript =
        transcribe(config.manager(), policy, environment_model, make_test_stream(1).fork(index));
    return fmt::format("{} {}", to_text(*config.domain, transcript.goal), transcript.turns[0].nbest[0].score);
  };
  std::set<std::string> openings;
  for (int index = 0; index < 20; ++index) {
    CHECK(*openings.insert(opening(policies::RandomPolicy(), index)).first ==
          opening(policies::BenchmarkHandcrafted(), index));
  }
  CHECK(openings.size() == 20);
}

TEST_CASE("evaluation is the same at any thread count") {
  const Config config = classic({"reward.turn=-0.7"});
  Trainer trainer(config);
  trainer.train(30);
  const policies::RandomPolicy random;
  const auto learned = trainer.policy();
  for (const policies::Policy* policy : std::vector<const policies::Policy*>{&random, learned.get()}) {
    const Score one = evaluate_policy(config, *policy, 450);
    const Score many = evaluate_policy(config, *policy, 450, 3);
    CHECK(one.reward.count == 450);
    CHECK(one.reward.sum == many.reward.sum);
    CHECK(one.reward.squares == many.reward.squares);
    CHECK(one.endings == many.endings);
  }
}

TEST_CASE("resumed training gives the same bytes as training straight through") {
  const Config config = classic({GENERATE(incremental, refit)});
  Trainer straight(config);
  int turns = 0;
  straight.train(300, [&](int done, const rl::Episode& finished) {
    if (done <= 220) turns += finished.step_count();
    return true;
  });
  // By the last stop, the refit schedule has evicted episodes.
  REQUIRE(turns > 1200);

  std::string bytes = encode_trainer(Trainer(config));
  for (const int further : {3, 40, 177, 80}) {
    Trainer resumed(config);
    resumed.resume(policies::decode_policy(bytes, "earlier", policies::Purpose::resume));
    resumed.train(further);
    bytes = encode_trainer(resumed);
  }
  CHECK((bytes == encode_trainer(straight)));
}

TEST_CASE("training gives the same bytes at any thread count, also when it is stopped") {
  Yaml document = read_config("laptops");
  apply_setting(document, "learner.dictionary={size: 16, shared_size: 24}");
  apply_setting(document, "outlook.dialogues=300");
  const Config config(document);
  Trainer alone(config);
  alone.train(900);
  Trainer together(config, 3);
  together.train(2000, [](int done, const rl::Episode&) { return done < 900; });
  CHECK((encode_trainer(together) == encode_trainer(alone)));
}

TEST_CASE("a file of another learner cannot be resumed") {
  const std::string bytes = encode_trainer(Trainer(classic()));
  Trainer other(classic({GENERATE(as<std::string>(), refit, "learner.kernel={linear: {over: [belief, action]}}")}));
  CHECK_THROWS_WITH(other.resume(policies::decode_policy(bytes, "old.gpd", policies::Purpose::resume)),
                    mentions("cannot resume old.gpd"));
}

TEST_CASE("testing does not disturb training") {
  const Config config = classic({GENERATE(incremental, refit)});
  Trainer quiet(config);
  quiet.train(60);
  Trainer tested(config);
  for (int round = 0; round < 3; ++round) {
    tested.train(20);
    evaluate_policy(config, *tested.policy(), 20);
  }
  CHECK((encode_trainer(tested) == encode_trainer(quiet)));
}

TEST_CASE("classic GP-SARSA learns to rival the handcrafted policy") {
  const Config config = classic();
  Trainer trainer(config);
  trainer.train(4000);
  const double handcrafted = evaluate_policy(config, policies::BenchmarkHandcrafted(), 1000).reward.mean();
  CHECK(evaluate_policy(config, *Trainer(config).policy(), 100).reward.mean() < 0);
  CHECK(evaluate_policy(config, *trainer.policy(), 1000).reward.mean() > handcrafted - 1);
}

TEST_CASE("a benchmark run does not depend on threads or on the other tasks", "[.shared-data]") {
  const auto data = testing::get_shared_path("data/pydial");
  BenchmarkOptions options{.data = data, .tasks = {"env3-CR"}, .policy = "classic", .rules = "benchmark"};
  options.train = options.test = 50;
  options.seeds = 2;
  const TaskResult alone = run_benchmark(options).front();
  options.tasks = {"env2-CR", "ENV3-cr"};
  options.threads = 3;
  const TaskResult together = run_benchmark(options).back();
  CHECK(together.task == "env3-CR");
  CHECK(together.score.reward.sum == alone.score.reward.sum);
  CHECK(alone.seeds[0].reward.squares != alone.seeds[1].reward.squares);
}

}  // namespace
}  // namespace gpdial::training
