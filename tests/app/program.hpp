// Runs the built program in a temporary directory, as a user's shell would.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial::testing {

struct RunResult {
  int code;  // As in a shell: 128 plus the signal number if a signal ended the program.
  std::string out;
  std::string err;
};

inline int to_exit_code(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

class Program : public TemporaryDirectory {
 public:
  // The limit on CPU time ends a run that should have been refused at once.
  std::string build_script(std::string_view arguments, std::string_view setup_command = ":") const {
    return fmt::format("cd '{}' && ulimit -c 0 && ulimit -t 120 && {} && exec '{}' {}", (*this / "").string(),
                       setup_command, GPDIAL_PROGRAM, arguments);
  }

  // `setup_command` runs first, in the same shell.
  RunResult run(std::string_view arguments, std::string_view setup_command = ":") const {
    const int status = std::system((build_script(arguments, setup_command) + " >.out 2>.err </dev/null").c_str());
    return {to_exit_code(status), read(".out"), read(".err")};
  }

  // Standard output of a run that must succeed.
  std::string run_successfully(std::string_view arguments) const {
    const RunResult outcome = run(arguments);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.code == 0);
    return outcome.out;
  }

  // Checks that the run exits 2, prints no result, and prints each of `causes` to standard error.
  void check_rejects(std::string_view arguments, const std::vector<std::string>& causes) const {
    const RunResult outcome = run(arguments);
    CAPTURE(arguments);
    CHECK(outcome.code == 2);
    CHECK(outcome.out.empty());
    for (const std::string& cause : causes) CHECK_THAT(outcome.err, mentions(cause));
  }

  std::string read(std::string_view name) const { return read_file(*this / name, 1 << 30); }
};

// A program with the config quick.yaml, which trains on 20 dialogues and tests on 50.
struct QuickProgram : Program {
  QuickProgram() { write("quick.yaml", "extends: classic\ndialogues: 20\ntest: {dialogues: 50}\n"); }
};

}  // namespace gpdial::testing
