// No output flag destroys an input, or a file of another kind.
#include <filesystem>
#include <map>
#include <string>

#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

struct LampProject : Program {
  LampProject() {
    write("lamps.csv", "name,colour,size\nAra,red,small\nBel,blue,small\nCor,red,large\nDun,blue,large\n");
    write("domain.yaml", "catalogue: lamps.csv\nsearch: [colour, size]\n");
    write("base.yaml", "domain: domain.yaml\ndialogues: 10\ntest: {dialogues: 20}\noutlook: {dialogues: 0}\n");
    write("lamps.yaml", "extends: base.yaml\n");
    write("calls.jsonl", R"x({"turns": [{"system": "hello()", "text": "red", "goal": {"colour": "red"}}]})x");
  }
};

TEST_CASE_METHOD(LampProject, "each output flag replaces a file of its own kind, and no other") {
  const std::map<std::string, std::string> commands = {
      {"p.gpd", "train lamps.yaml --out "},         {"r.html", "train lamps.yaml --report "},
      {"c.csv", "train lamps.yaml --curve "},       {"fitted.yaml", "calibrate lamps.yaml calls.jsonl --force --out "},
      {"draws.csv", "gp sample --points 3 --out "}, {"draws.svg", "gp sample --points 3 --plot "}};
  std::map<std::string, std::string> contents;
  for (const auto& [name, command] : commands) {
    run_successfully(command + name);
    run_successfully(command + name);
    contents[name] = read(name);
  }
  for (const char* name : {"lamps.csv", "domain.yaml", "calls.jsonl"}) contents[name] = read(name);
  for (const auto& [name, content] : contents) {
    const std::string copy = name + ".svg";  // An extension that every flag accepts, so that the content decides.
    write(copy, content);
    for (const auto& [command_output, command] : commands) {
      if (name != command_output) check_rejects(command + copy, {copy, "left as it is"});
    }
    CHECK((read(copy) == content));
  }
}

TEST_CASE_METHOD(LampProject, "an input of the output's own kind is refused, also behind extends and a link") {
  const std::string base = read("base.yaml");
  std::filesystem::create_hard_link(*this / "base.yaml", *this / "hard.yaml");
  for (const std::string name : {"lamps.yaml", "base.yaml", "hard.yaml"})
    check_rejects("calibrate lamps.yaml calls.jsonl --force --out " + name, {name, "is an input"});
  CHECK(read("base.yaml") == base);
  run_successfully("train lamps.yaml");
  std::filesystem::create_symlink("lamps.gpd", *this / "latest.gpd");
  check_rejects("train --resume lamps.gpd --out latest.gpd", {"is an input"});
  write("points.csv", "x,y\n1,1\n2,4\n3,9\n4,16\n");
  run_successfully("gp fit points.csv --y y --out m.gp");
  run_successfully("gp predict m.gp points.csv --out predicted.csv");
  check_rejects("gp predict m.gp predicted.csv --out predicted.csv", {"is an input"});
}

TEST_CASE_METHOD(LampProject, "the default output path is guarded before training") {
  const std::string long_training = "train lamps.yaml --dialogues 100000000";
  check_rejects(long_training + " --curve lamps.gpd", {"named twice"});
  write("lamps.gpd", "my notes");
  check_rejects(long_training, {"lamps.gpd", "not a policy file"});
}

TEST_CASE_METHOD(LampProject, "an output may be a redirected standard stream") {
  CHECK_THAT(run_successfully("train lamps.yaml --out /dev/null --report /dev/null --curve /dev/stdout"),
             mentions("dialogues,success,") && mentions("Saved /dev/null"));
}

}  // namespace
}  // namespace gpdial::testing
