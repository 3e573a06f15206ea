#include "tests/catch.hpp"
#include "tests/testing.hpp"
#include "training/benchmark.hpp"
#include "training/report.hpp"
#include "training/trainer.hpp"

namespace gpdial::training {
namespace {

TEST_CASE("after 400 dialogues the default learner beats the form on tasks with noise and with masks off",
          "[.shared-data]") {
  const auto data = testing::get_shared_path("data/pydial");
  // The form's rewards, as measured on PyDial itself.
  const auto [task, form] = GENERATE(table<std::string, double>({{"env4-LAP", 9.0}, {"env6-SFR", 7.5}}));
  const std::string rules = GENERATE("default", "benchmark");
  CAPTURE(task, rules);
  const auto results =
      run_benchmark({.data = data, .tasks = {task}, .rules = rules, .train = 400, .test = 1000, .seeds = 2});
  CHECK(results.front().score.reward.mean() > form + (rules == "default" ? 2 : 0));
}

TEST_CASE("the default learner needs no guide to leave the random policy far behind") {
  Yaml document = read_config("laptops");
  apply_setting(document, "learner.exploration.guided=0");
  const Config config(document);
  Trainer trainer(config);
  trainer.train(300);
  const auto reward = [&](const policies::Policy& policy) {
    return evaluate(config.manager(), policy, config.make_test_environment(), 1000, make_test_stream(1), 2)
        .reward.mean();
  };
  CHECK(reward(*trainer.policy()) > reward(policies::RandomPolicy()) + 1.5);
}

TEST_CASE("a tuned kernel is stored with the policy, and resumes exactly") {
  Yaml document = read_config("restaurants");
  apply_setting(document, "learner={tune: 100, dictionary: {size: 16, shared_size: 16}}");
  const Config config(document);
  Trainer straight(config);
  straight.train(60);
  const auto file = policies::decode_policy(straight.encode(straight.policy()), "file", policies::Purpose::resume);
  CHECK(to_text(to_yaml(file.policy->kernel())) == to_text(to_yaml(straight.policy()->kernel())));
  CHECK(to_text(to_yaml(file.policy->kernel())) != to_text(to_yaml(file.policy->encoder().kernel())));
  Trainer resumed(config);
  resumed.resume(file);
  for (Trainer* trainer : {&straight, &resumed}) trainer->train(70);
  CHECK((straight.encode(straight.policy()) == resumed.encode(resumed.policy())));
}

TEST_CASE("the report has its parts, needs nothing from outside, and shows markup as text") {
  const testing::TemporaryDirectory directory;
  directory.write("items.csv", "name,<i>food\n<script>Ann,thai\n<script>Bob,greek\n");
  const Config config(read_config(
      directory.write("train.yaml", "domain: {catalogue: items.csv, search: [<i>food]}\ntest: {dialogues: 20}")));
  const auto policy = policies::make_fixed_policy("handcrafted", config.bot.manager.rules);
  const Score score = evaluate(config.manager(), *policy, config.make_test_environment(), 20, make_test_stream(1), 1);
  const Curve curve{{{10, score}, {30, score}}};
  const std::string page = write_report(config, *policy, curve, 1);
  for (const char* part : {"Learning curve", "misheard", "Failures by cause", "confidence", "&#60;script&#62;"})
    CHECK_THAT(page, mentions(part));
  for (const char* bad : {"<script", "<i>", "src=", "nan"}) CHECK_THAT(page, !mentions(bad));
  CHECK(std::ranges::count(curve.to_csv(), '\n') == 3);
}

}  // namespace
}  // namespace gpdial::training
