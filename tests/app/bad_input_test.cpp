#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

TEST_CASE_METHOD(QuickProgram,
                 "a missing, truncated or altered policy file is refused by every command that reads one") {
  run_successfully("train quick.yaml");
  std::string bytes = read("quick.gpd");
  write("cut.gpd", bytes.substr(0, bytes.size() / 2));
  bytes[bytes.size() / 2] ^= 1;
  write("altered.gpd", bytes);
  for (const std::string command : {"eval ", "inspect ", "train quick.yaml --json --resume "}) {
    check_rejects(command + "absent.gpd", {"absent.gpd", "No such file"});
    check_rejects(command + "cut.gpd", {"cut.gpd", "cut short"});
    check_rejects(command + "altered.gpd", {"altered.gpd", "checksum"});
    check_rejects(command + "quick.yaml", {"quick.yaml", "not a"});
  }
}

TEST_CASE_METHOD(Program, "a config error reports its line and the nearest key") {
  const auto config_refused = [&](const std::string& lines, const std::vector<std::string>& causes) {
    write("bad.yaml", "extends: classic\n" + lines);
    check_rejects("train bad.yaml", causes);
  };
  config_refused("dialogs: 5", {"bad.yaml:2", "\"dialogs\"", "Did you mean \"dialogues\"?"});
  config_refused("noise:\n  eror_rate: 0.1", {"bad.yaml:3", "Did you mean \"error_rate\"?"});
  config_refused("seed: 1\nmasks: true\nseed: 2", {"bad.yaml:4", "duplicate key \"seed\"", "line 2"});
  config_refused("noise:\n  error_rate: 1.5", {"bad.yaml:3", "error_rate", "1.5"});
  config_refused("user:\n  say_thanks: [0.4, 0.2]", {"bad.yaml:3", "say_thanks"});
  config_refused("learner:\n  kernel:\n    linear: {over: [beleif]}", {"bad.yaml:4", "beleif", "\"belief\""});
  config_refused("domain: nowhere.yaml", {"bad.yaml:2", "nowhere.yaml"});
  config_refused("goals: {from: values, matches: 1000, constraints: 1}", {"no goal can be drawn"});
  config_refused("goals: {slots: [fod]}", {"\"fod\"", "Did you mean \"food\"?"});
  CHECK_FALSE(std::filesystem::exists(*this / "bad.gpd"));
}

TEST_CASE_METHOD(Program, "a slot that the catalogue lacks is named with the nearest column") {
  write("items.csv", "name,food,area\nAnn,thai,north\n");
  write("domain.yaml", "catalogue: items.csv\nsearch: [food, aera]\n");
  check_rejects("train classic --set domain=domain.yaml",
                {"domain.yaml:2", "items.csv", "aera", "Did you mean \"area\"?"});
}

TEST_CASE_METHOD(Program, "a command-line error names the argument") {
  check_rejects("trian classic", {"Did you mean \"train\"?"});
  check_rejects("train", {"CONFIG"});
  check_rejects("train clasic", {"clasic", "classic"});
  check_rejects("train classic --dialogs 5", {"--dialogs"});
  check_rejects("train classic --dialogues -1", {"--dialogues", "-1"});
  check_rejects("train classic --threads 0", {"--threads"});
  check_rejects("train classic --set noise.error_rate", {"KEY=VALUE"});
  check_rejects("train classic --set noise.error_rate=2", {"--set noise.error_rate=2"});
  check_rejects("eval handcrafted", {"--config"});
  check_rejects("eval random --config classic --set learner.noise=1", {"only affects training"});
  check_rejects("benchmark --data . --rules benchmark --tasks env7-CR", {"env7-CR"});
  check_rejects("benchmark --data . --rules benchmark --tasks env1-CR", {"CamRestaurants-rules.json"});
}

TEST_CASE_METHOD(QuickProgram, "an output that cannot be written fails before training") {
  const std::string long_training = "train quick.yaml --dialogues 100000000 --out ";
  check_rejects(long_training + "absent/bot.gpd", {"cannot write absent/bot.gpd"});
  check_rejects(long_training + ".", {"cannot write", "directory"});
  check_rejects(long_training + "quick.yaml", {"quick.yaml", "not a policy file"});
}

}  // namespace
}  // namespace gpdial::testing
