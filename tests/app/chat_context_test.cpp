#include "tests/app/program.hpp"

using namespace gpdial::testing;

TEST_CASE_METHOD(Program, "chat warns of an unknown context key or value and suggests the nearest") {
  write("told.yaml", "extends: restaurants\ncontext: {group: [layperson, expert], age: {range: [18, 90]}}\n");
  const auto get_warning = [&](const std::string& config, const std::string& context) {
    const RunResult outcome = run("chat handcrafted --config " + config + " --context " + context);
    CHECK(outcome.code == 0);
    CHECK_THAT(outcome.out, mentions("Hello"));
    return outcome.err;
  };
  CHECK_THAT(get_warning("told.yaml", "grup=expert"), mentions("Did you mean \"group\"?"));
  CHECK_THAT(get_warning("told.yaml", "group=expret"), mentions("Did you mean \"expert\"?"));
  CHECK_THAT(get_warning("told.yaml", "age=old"), mentions("is a number"));
  CHECK_THAT(get_warning("restaurants", "group=expert"), mentions("takes no context"));
  CHECK(get_warning("told.yaml", "Group=Expert --context age=40").empty());
}
