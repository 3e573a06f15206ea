// What `train --resume` keeps, skips and plots, and the outlook of a policy under other conditions.
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

using Json = nlohmann::json;

struct TrainedPolicy : Program {
  TrainedPolicy() {
    write("bot.yaml", "extends: restaurants\ndialogues: 60\ntest: {dialogues: 100}\noutlook: {dialogues: 200}\n");
    run_successfully("train bot.yaml");
  }

  Json run_json(const std::string& arguments) const { return Json::parse(run_successfully(arguments + " --json")); }

  // The cells of each row after the header.
  std::vector<std::vector<double>> read_curve(const std::string& name) const {
    const std::string text = read(name);
    std::vector<std::vector<double>> rows;
    for (const std::string_view line : split(std::string_view(text).substr(text.find('\n') + 1), "\n")) {
      rows.emplace_back();
      for (const std::string_view cell : split(line, ",")) rows.back().push_back(parse_number(cell).value());
    }
    return rows;
  }
};

constexpr std::size_t reward_column = 4;

std::string format_dialogue(const std::string& members) {
  return R"x({"turns": [{"system": "hello()", "acts": [{"act": "inform(food=thai)"}]}], )x"
         R"x("last": {"system": "request(area)"}, )x" +
         members + "}\n";
}

TEST_CASE_METHOD(TrainedPolicy, "a resumed policy that tests worse is saved beside the old one, over no other file") {
  std::string log;
  // These dialogues teach that a needless confirmation ends in success at once.
  for (int index = 0; index < 200; ++index) {
    log += R"x({"turns": [{"system": "hello()", "acts": [{"act": "inform(food=thai)", "score": 0.8}]}], )x"
           R"x("last": {"system": "confirm(food=thai)"}, "success": true})x"
           "\n";
  }
  write("misleading.jsonl", log);
  const std::string degrading_resume = "train --resume bot.gpd --from-log misleading.jsonl --dialogues 0";
  const std::string original = read("bot.gpd");
  write("bot.candidate.gpd", "my notes");
  const Json result = run_json(degrading_resume);
  CHECK(result.at("out") == "bot.candidate-2.gpd");
  const Json& resumed = result.at("resumed");
  CHECK(resumed.at("replaced") == false);
  const auto evaluate_reward = [&](const std::string& name) {
    return run_json("eval --dialogues 1000 " + name).at("reward").get<double>();
  };
  CHECK_THAT(resumed.at("reward_change").get<double>(),
             WithinAbs(evaluate_reward("bot.candidate-2.gpd") - evaluate_reward("bot.gpd"), 1e-9));
  CHECK_THAT(resumed.at("reason").get<std::string>(), mentions("significantly worse"));
  CHECK_THAT(run_successfully(degrading_resume), mentions("Kept bot.gpd") && mentions("Saved bot.candidate-3.gpd"));
  CHECK((read("bot.gpd") == original));
  CHECK(read("bot.candidate.gpd") == "my notes");
  run_successfully(degrading_resume + " --out bot.gpd");
  CHECK((read("bot.gpd") == read("bot.candidate-2.gpd")));
}

TEST_CASE_METHOD(TrainedPolicy, "a resumed policy that tests no worse replaces the old one") {
  const Json result = run_json("train --resume bot.gpd --dialogues 0 --set test.dialogues=7");
  CHECK(result.at("resumed").at("reward_change") == 0);
  CHECK(result.at("resumed").at("replaced") == true);
  CHECK(run_json("inspect bot.gpd").at("config").at("test").at("dialogues") == 7);
}

TEST_CASE_METHOD(TrainedPolicy, "a logged dialogue is learned from once, when its label is there") {
  const std::string id = R"("dialogue_id": "0123456789abcdef0123456789abcdef")";
  const std::string without_id = format_dialogue(R"("success": true)");
  write("old.jsonl", without_id + without_id + format_dialogue(id));
  write("new.jsonl", "{" + id + R"(, "success": false})");
  const auto check_counts = [&](const std::string& arguments, int learned, int repeated, int unrated) {
    const Json counts = run_json("train --resume bot.gpd --out bot.gpd " + arguments).at("log");
    CAPTURE(arguments);
    CHECK(counts.at("learned") == learned);
    CHECK(counts.at("repeated") == repeated);
    CHECK(counts.at("unrated") == unrated);
  };
  check_counts("--dialogues 0 --from-log old.jsonl --from-log old.jsonl", 2, 3, 1);
  run_successfully("train --resume bot.gpd --out bot.gpd --dialogues 5");
  check_counts("--dialogues 0 --from-log new.jsonl --from-log old.jsonl", 1, 2, 0);
  const std::string learned = read("bot.gpd");
  check_counts("--from-log old.jsonl", 0, 3, 0);
  CHECK((read("bot.gpd") == learned));
  const Json stored = run_json("inspect bot.gpd");
  CHECK(stored.at("dialogues") == 68);
  CHECK(stored.at("logged_dialogues") == 3);
}

TEST_CASE_METHOD(TrainedPolicy, "every point of a curve has the score that eval gives with the same users") {
  const std::string train = "train bot.yaml --set test.dialogues=2100 --set outlook.dialogues=0 ";
  run_successfully(train + "--dialogues 12 --curve curve.csv");
  const auto rows = read_curve("curve.csv");
  REQUIRE(rows.size() == 2);
  for (const std::vector<double>& row : rows) {
    const double expected = run_json(fmt::format("{}--dialogues {}", train, row[0])).at("reward");
    CHECK_THAT(row[reward_column], WithinAbs(expected, 1e-4));
  }
}

TEST_CASE_METHOD(TrainedPolicy, "a resumed run's curve begins at the old policy, and has a point for each tenth") {
  run_successfully("train --resume bot.gpd --dialogues 30 --out next.gpd --curve curve.csv");
  const auto rows = read_curve("curve.csv");
  REQUIRE(rows.size() == 11);
  for (int index = 0; index < 11; ++index) CHECK(rows[index][0] == 60 + 3 * index);
  CHECK_THAT(rows[0][reward_column], WithinAbs(run_json("eval bot.gpd").at("reward").get<double>(), 1e-4));
}

TEST_CASE_METHOD(TrainedPolicy, "the outlook is refitted under other rewards or users, and only then") {
  const auto get_fifths = [&](const std::string& arguments) {
    return run_json("eval bot.gpd --outlook --dialogues 300 " + arguments).at("outlook").at("fifths");
  };
  const auto compute_bias = [&](const std::string& arguments) {
    double bias = 0;
    for (const Json& fifth : get_fifths(arguments))
      bias += (fifth.at("predicted").get<double>() - fifth.at("actual").get<double>()) / 5;
    return bias;
  };
  write("rich.yaml", "extends: bot.yaml\nreward: {success: 100}\n");
  CHECK_THAT(compute_bias("--set reward.success=100"), WithinAbs(0, 8));
  CHECK_THAT(compute_bias("--config rich.yaml"), WithinAbs(0, 8));
  CHECK_THAT(compute_bias("--set noise.error_rate=0.7"), WithinAbs(0, 3));
  CHECK(get_fifths("--config bot.yaml --set test.dialogues=9") == get_fifths(""));
  check_rejects("eval bot.gpd --outlook --set outlook.dialogues=0", {"no outlook"});
}

}  // namespace
}  // namespace gpdial::testing
