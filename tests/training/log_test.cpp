#include "dialogue/log.hpp"

#include <string>
#include <vector>

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

// `members` is empty or begins with a comma.
std::string format_dialogue(const std::string& members = "") {
  return R"x({"turns": [{"system": "hello()", "text": "thai"}])x" + members + "}\n";
}

std::string format_id(int number) { return fmt::format(R"("dialogue_id": "ff{:030x}")", number); }

std::string format_label(int number, bool success) {
  return fmt::format("{{{}, \"success\": {}}}\n", format_id(number), success);
}

Log read_texts(const std::vector<std::string>& texts) {
  const testing::TemporaryDirectory directory;
  std::vector<std::string> paths;
  paths.reserve(texts.size());
  for (const std::string& text : texts) paths.push_back(directory.write(fmt::format("log{}", paths.size()), text));
  return read_logs(*testing::town(), paths);
}

TEST_CASE("a label rates its dialogue in any file, and the last label counts") {
  const Log log = read_texts({format_label(1, true) + format_label(9, true), "",
                              format_dialogue("," + format_id(1)) + format_dialogue("," + format_id(2)) +
                                  format_dialogue(R"(, "success": true,)" + format_id(3)) + format_label(3, true),
                              format_label(3, false)});
  REQUIRE(log.dialogues.size() == 3);
  CHECK((log.dialogues[0].id == DialogueId{0xff00000000000000, 1}));
  CHECK((log.dialogues[0].success == true));
  CHECK_FALSE(log.dialogues[1].success.has_value());
  CHECK((log.dialogues[2].success == false));
  CHECK(log.unmatched_labels == 1);
}

TEST_CASE("a dialogue with an id is read once") {
  const std::string line = format_dialogue("," + format_id(1));
  const Log log = read_texts({line + line, format_dialogue(R"(, "success": true,)" + format_id(1))});
  REQUIRE(log.dialogues.size() == 1);
  CHECK((log.dialogues[0].success == true));
  CHECK(log.repeated_dialogues == 2);
}

TEST_CASE("equal lines without an id each count within a file, and not again in its copy") {
  const std::string reformatted = R"x({"turns":[{"text":"thai","system":"hello()"}]})x"
                                  "\r\n";
  const Log log = read_texts({format_dialogue() + format_dialogue(), reformatted + reformatted + reformatted});
  CHECK(log.dialogues.size() == 3);
  CHECK(log.repeated_dialogues == 2);
}

TEST_CASE("a truncated label is skipped, and an invalid one is an error with its line") {
  CHECK(read_texts({format_dialogue() + "{\"dialogue_id\":\"ff0\n{\"dia"}).cut_lines == 2);
  CHECK_THROWS_WITH(read_texts({format_dialogue() + R"({"dialogue_id": "7", "success": true})"}),
                    mentions("log0:2") && mentions("32 hexadecimal digits"));
  CHECK_THROWS_WITH(read_texts({"{" + format_id(1) + "}"}), mentions(R"("turns" or "success")"));
  CHECK_THROWS_WITH(read_texts({format_label(1, true)}), mentions("only labels"));
}

}  // namespace
}  // namespace gpdial::dialogue
