#include <nlohmann/json.hpp>

#include "tests/app/program.hpp"

using namespace gpdial::testing;

namespace {

struct InteractiveProgram : QuickProgram {
  // Standard output of a run that reads `input` and must succeed.
  std::string run_with_input(const std::string& arguments, std::string_view input) const {
    write(".in", input);
    REQUIRE(to_exit_code(std::system((build_script(arguments) + " <.in >.out 2>.err").c_str())) == 0);
    return read(".out");
  }
  nlohmann::json run_json(const std::string& arguments, std::string_view input = "") const {
    return nlohmann::json::parse(run_with_input(arguments + " --json", input));
  }
};

}  // namespace

TEST_CASE_METHOD(InteractiveProgram, "chat reads text and acts, survives a malformed act, and stops at goodbye") {
  const auto result = run_json("chat handcrafted --config restaurants --explain",
                               "thai food (please)\n\ninform(area\ninform(area=north,stars=5)\r\ngoodbye\nunread");
  const auto& turns = result.at("turns");
  REQUIRE(turns.size() == 4);
  CHECK(turns[0].at("belief").at("food").at("values").at(0).at("value") == "thai");
  CHECK_THAT(turns[1].at("error").get<std::string>(), mentions("malformed act"));
  CHECK(turns[2].at("ignored").at(0) == "stars=5");
  CHECK(result.at("done") == true);
  check_rejects("chat handcrafted", {"--config"});
}

TEST_CASE_METHOD(InteractiveProgram, "exploration is determined by the seed") {
  run_successfully("train quick.yaml");
  std::string messages;
  for (int id = 0; id < 100; ++id) messages += fmt::format("{{\"id\": \"{}\", \"text\": \"thai food\"}}\n", id);
  const std::string replies = run_with_input("serve quick.gpd --stdio --explore --seed 1", messages);
  CHECK((run_with_input("serve quick.gpd --stdio --explore --seed 1", messages) == replies));
  CHECK((run_with_input("serve quick.gpd --stdio --explore --seed 2", messages) != replies));
  check_rejects("serve quick.gpd --stdio --seed 1", {"--explore"});
}

TEST_CASE_METHOD(InteractiveProgram, "chat and simulate show belief bars and Q with its deviation") {
  run_successfully("train quick.yaml");
  for (const char* command : {"chat quick.gpd --explain", "simulate quick.gpd", "simulate quick.gpd --play system"}) {
    CHECK_THAT(run_with_input(command, "thai food\n"), mentions("█") && mentions("±") && mentions("belief"));
  }
  CHECK_THAT(run_with_input("chat quick.gpd", "thai food\n"), !mentions("±"));
}

TEST_CASE_METHOD(InteractiveProgram, "simulate samples the users that eval scores") {
  const std::string arguments = " random --config restaurants --seed 3 --dialogues 8";
  const auto dialogues = run_json("simulate" + arguments).at("dialogues");
  REQUIRE(dialogues.size() == 8);
  double total = 0;
  for (const auto& dialogue : dialogues) {
    for (const auto& turn : dialogue.at("turns")) total += turn.at("reward").get<double>();
  }
  CHECK_THAT(total / 8, WithinAbs(run_json("eval" + arguments).at("reward").get<double>(), 1e-9));
}

TEST_CASE_METHOD(InteractiveProgram, "playing the policy's actions gives the policy's reward") {
  const std::string command = "simulate handcrafted --config restaurants";
  const auto watched = run_json(command).at("dialogues").at(0);
  std::string actions = "dance\n0\n";
  for (const auto& turn : watched.at("turns")) actions += turn.at("action").get<std::string>() + '\n';
  const auto played = run_json(command + " --play system", actions).at("dialogues").at(0);
  CHECK_THAT(read(".err"), mentions("\"dance\" is not among"));
  CHECK(played.at("turns") == watched.at("turns"));
  CHECK(played.at("policy").at("reward") == watched.at("reward"));

  const auto left = run_json(command + " --play system", "1\nq\n").at("dialogues").at(0);
  CHECK(left.at("ending") == "unfinished");
  CHECK(left.at("policy") == played.at("policy"));
  REQUIRE(left.at("turns").size() == 1);
  CHECK_THAT(run_with_input(command + " --play system", ""),
             mentions("actions  1") && mentions(left.at("turns")[0].at("action").get<std::string>()));
}

TEST_CASE_METHOD(InteractiveProgram, "a catalogue's control characters never reach the terminal") {
  write("lamps.csv", "name,colour\nAlder\x1b[2J\xc2\x9b\x7f,red\nBirch\x1b[2J\xc2\x9b\x7f,blue\n");
  write("lamps.yaml", "domain: {catalogue: lamps.csv, search: [colour]}\n");
  for (const std::string command : {"chat --explain", "chat --json", "simulate", "simulate --json"}) {
    const std::string printed = run_with_input(command + " handcrafted --config lamps.yaml", "red\nyes\nred\n");
    CHECK_THAT(printed, mentions("[2J") && !mentions("\x1b") && !mentions("\xc2\x9b") && !mentions("\x7f"));
  }
}
