#include "training/calibration.hpp"

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"
#include "training/benchmark.hpp"
#include "training/transcript.hpp"

namespace gpdial::training {
namespace {

using namespace dialogue;

Log parse_log(std::string_view text) {
  return read_logs(*testing::town(), {testing::TemporaryDirectory().write("log.jsonl", text)});
}

TEST_CASE("joint goal accuracy counts the turns in which every slot is right") {
  Log log = parse_log(
      R"json({"turns": [{"system": "hello()", "text": "thai food please", "goal": {"food": "Thai"}},)json"
      R"json({"system": "request(area)", "acts": [{"act": "inform(area=south)"}], "goal": {"food": "thai", "area": "north"}},)json"
      R"json({"system": "confirm(area=south)", "acts": [{"act": "negate()"}], "goal": {"food": "thai"}},)json"
      R"json({"system": "request(area)", "acts": []}]})json");
  const Manager manager = dialogue::make_manager(testing::town(), {});
  parse_texts(manager, log);
  const TrackingScore score = evaluate_tracker(manager, log.dialogues, 1);
  CHECK(score.joint.count == 3);
  CHECK(score.joint.sum == 2);
}

TEST_CASE("an invalid log names its line, and a truncated line is skipped") {
  const std::string good = "{\"turns\": [{\"system\": \"hello()\", \"text\": \"hi\"}]}\r\n";
  CHECK(parse_log(good + "\n" + good + "{\"turns\":[{\"sys").cut_lines == 1);
  CHECK_THROWS_WITH(parse_log(good + "{turns}\n"), mentions("log.jsonl:2"));
  CHECK_THROWS_WITH(parse_log(good + "{\"turns\": [{\"system\": \"hello(\", \"text\": \"\"}]}"),
                    mentions("log.jsonl:2: turn 1"));
  CHECK_THROWS_WITH(parse_log("\n"), mentions("no whole dialogue"));
}

TEST_CASE("the noise that is fitted to simulated dialogues is the noise that made them") {
  Yaml document = read_config("restaurants");
  apply_setting(document, "test.noise={error_rate: 0.35, set: B}");
  const Config config(document);
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  Log log;
  for (int index = 0; index < 1500; ++index) {
    const Transcript transcript =
        transcribe(config.manager(), policies::FormPolicy(), environment_model, Random(index));
    log.dialogues.emplace_back();
    for (const auto& turn : transcript.turns)
      log.dialogues.back().turns.push_back({.nbest = turn.nbest, .truth = Acts{turn.said}});
  }
  const FittedNoise noise = fit_noise(log).value();
  CHECK_THAT(noise.error_rate, WithinAbs(0.35, 0.015));
  CHECK_THAT(noise.settings.find("score_means")->children[0].as_number(0, 1), WithinAbs(0.8, 0.03));
  document.set("noise", noise.settings);
  CHECK(Config(document).training.noise.error_rate.low > 0.3);
}

TEST_CASE("on real calls the fitted tracker beats the focus tracker on dialogues that it has not seen",
          "[.shared-data]") {
  const auto data = testing::get_shared_path("data");
  const Manager manager = make_task_config("env1-CR", {.data = data / "pydial"}).manager();
  const Log log = read_logs(manager.domain(), {data / "dialogues/dstc2-train.jsonl"});
  CHECK(cross_validate(manager, log.dialogues, 2, 2).joint.mean() > 0.717 + 0.025);
}

}  // namespace
}  // namespace gpdial::training
