#include <pty.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

// Parsing fails if anything stands before or after the object.
nlohmann::json run_json(const Program& program, const std::string& arguments) {
  nlohmann::json object = nlohmann::json::parse(program.run_successfully(arguments + " --json"));
  REQUIRE(object.is_object());
  return object;
}

// Runs a script on a terminal of its own, and types Ctrl-C once `trigger_text` is shown.
RunResult interrupt_at(const std::string& trigger_text, const std::string& script) {
  int terminal = -1;
  const pid_t child = forkpty(&terminal, nullptr, nullptr, nullptr);
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", script.c_str(), nullptr));
  REQUIRE(child > 0);
  std::string shown;
  char letter = 0;
  bool typed = false;
  while (read(terminal, &letter, 1) == 1) {
    shown += letter;
    if (!typed && shown.ends_with(trigger_text)) typed = write(terminal, "\x03", 1) == 1;
  }
  int status = 0;
  waitpid(child, &status, 0);
  close(terminal);
  return {to_exit_code(status), shown};
}

TEST_CASE_METHOD(Program, "the help of every command has an example") {
  const std::string help = run_successfully("--help");
  CHECK_THAT(help, mentions("Example:\n  gpdial "));
  std::istringstream lines(help.substr(help.find('\n', help.find("Subcommands:"))));
  int commands = 0;
  for (std::string line; std::getline(lines, line) && line != "Example:";) {
    if (line.find_first_not_of(' ') != 2) continue;
    const std::string name = line.substr(2, line.find(' ', 2) - 2);
    CHECK_THAT(run_successfully(name + " --help"), mentions("Example:\n  gpdial " + name));
    ++commands;
  }
  CHECK(commands >= 4);
}

TEST_CASE_METHOD(QuickProgram, "train shows a dialogue, and its score beside the handcrafted policy's") {
  CHECK_THAT(run_successfully("train quick.yaml"), mentions("hello()") && mentions("\nlearned ") &&
                                                       mentions("\nhandcrafted ") && mentions("Saved quick.gpd"));
}

TEST_CASE_METHOD(QuickProgram, "a policy file alone gives the score that training reported") {
  const auto trained = run_json(*this, "train quick.yaml --seed 5");
  CHECK(trained.at("train_seconds").is_number());
  CHECK(run_json(*this, "eval handcrafted --config quick.yaml --seed 5").at("reward") ==
        trained.at("handcrafted").at("reward"));
  std::filesystem::remove(*this / "quick.yaml");
  const auto scored = run_json(*this, "eval quick.gpd");
  for (const char* field : {"success", "reward", "turns"}) CHECK(scored.at(field) == trained.at(field));
  CHECK(run_json(*this, "eval quick.gpd --seed 6").at("reward") != trained.at("reward"));
  CHECK(run_json(*this, "inspect quick.gpd").at("dialogues") == 20);
}

TEST_CASE_METHOD(QuickProgram, "a policy over one domain's belief is refused on another") {
  run_successfully("train quick.yaml");
  check_rejects("eval quick.gpd --config laptops", {"cannot run on this domain"});
}

TEST_CASE_METHOD(QuickProgram, "a policy file's bytes depend on the seed, not on the thread count or on resuming") {
  run_successfully("train quick.yaml --seed 3 --threads 1 --out straight.gpd");
  run_successfully("train quick.yaml --seed 3 --threads 3 --dialogues 12 --out paused.gpd");
  run_successfully("train quick.yaml --resume paused.gpd --dialogues 8");
  CHECK((read("paused.gpd") == read("straight.gpd")));
  CHECK(run_json(*this, "train quick.yaml --seed 4").at("reward") !=
        run_json(*this, "eval straight.gpd --seed 4").at("reward"));
}

TEST_CASE_METHOD(QuickProgram, "Ctrl-C saves what was learned") {
  const RunResult outcome = interrupt_at("Training [", build_script("train quick.yaml --dialogues 100000000"));
  CHECK(outcome.code == 128 + SIGINT);
  CHECK_THAT(outcome.out, mentions("--resume quick.gpd"));
  const int done = run_json(*this, "inspect quick.gpd").at("dialogues");
  CHECK(done > 0);
  run_successfully(fmt::format("train quick.yaml --dialogues {} --out whole.gpd", done));
  CHECK((read("quick.gpd") == read("whole.gpd")));
}

// A limit on file size stops the program in the middle of its write: by a signal, or by an error if that is ignored.
TEST_CASE_METHOD(QuickProgram, "a kill or a failed write during saving leaves the old file intact") {
  run_successfully("train quick.yaml");
  const std::string old = read("quick.gpd");
  CHECK(run("train quick.yaml --seed 2", "ulimit -f 8").code == 128 + SIGXFSZ);
  const RunResult failed = run("train quick.yaml --seed 2", "ulimit -f 8 && trap '' XFSZ");
  CHECK(failed.code == 2);
  CHECK_THAT(failed.err, mentions("cannot write quick.gpd"));
  CHECK((read("quick.gpd") == old));
}

TEST_CASE_METHOD(Program, "benchmark reports each task, and saves policies that score the same again",
                 "[.shared-data]") {
  const auto data = get_shared_path("data/pydial");
  const auto results = run_json(*this, fmt::format("benchmark --data '{}' --tasks env1-CR,env5-LAP --policy classic "
                                                   "--rules benchmark --train 20 --test 50 --save saved",
                                                   data.string()))
                           .at("results");
  REQUIRE(results.size() == 2);
  CHECK(results[1].at("task") == "env5-LAP");
  for (const char* field : {"success", "turns", "train_seconds", "test_seconds"}) CHECK(results[1].contains(field));
  CHECK(run_json(*this, "eval saved/env5-LAP.gpd").at("reward") == results[1].at("reward"));
}

TEST_CASE("eval scores each domain of a list as it would alone") {
  const Program program;
  const auto reward = [&](const std::string& domain) {
    return run_json(program, "eval handcrafted --config restaurants --dialogues 50 --set 'domain=" + domain + "'");
  };
  const auto both = reward("[restaurants, laptops]");
  CHECK(both["reward"] == reward("restaurants")["reward"]);
  CHECK(both["domains"][1]["reward"] == reward("laptops")["reward"]);
}

}  // namespace
}  // namespace gpdial::testing
