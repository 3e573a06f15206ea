// The files in tests/formats are named for their format version, and must give the same answers in every later release.
// Never write them again: add new ones beside them.
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

using Json = nlohmann::json;

struct Stored : Program {
  Stored() { std::filesystem::copy(source_path("tests/formats"), *this / ""); }

  // Everything in `expected` must be there, with numbers to within what another processor's rounding does.
  static void check(const Json& actual, const Json& expected) {
    const Json found = actual.flatten();
    const Json expected_fields = expected.flatten();
    for (const auto& [pointer, value] : expected_fields.items()) {
      CAPTURE(pointer);
      if (!value.is_number()) CHECK(found.at(pointer) == value);
      if (value.is_number()) CHECK_THAT(found.at(pointer).get<double>(), WithinRel(value.get<double>(), 1e-6));
    }
  }

  Json answers() const { return Json::parse(read("answers.json")); }
};

TEST_CASE_METHOD(Stored, "a stored policy gives the same acts and values, and can be resumed") {
  REQUIRE(std::system((build_script("serve policy-1.gpd --stdio") + " <messages.jsonl >replies").c_str()) == 0);
  const std::string lines = read("replies");
  Json replies;
  for (const std::string_view line : split(lines, "\n")) replies.push_back(Json::parse(line));
  check(replies, answers().at("replies"));
  CHECK(Json::parse(run_successfully("train --resume policy-1.gpd --dialogues 3 --json")).at("dialogues") == 15);
}

TEST_CASE_METHOD(Stored, "stored models give the same predictions") {
  for (const std::string name : {"exact-1.gp", "sparse-1.gp"}) {
    check(Json::parse(run_successfully("gp predict " + name + " --to 2023-02-01 --points 3 --json")),
          answers().at(name));
  }
}

TEST_CASE_METHOD(Stored, "a stored log is learned from, whole") {
  check(Json::parse(run_successfully("train --resume policy-1.gpd --from-log log-1.jsonl --dialogues 0 --json"))
            .at("log"),
        {{"learned", 1}, {"unusable", 0}, {"unknown_items", 0}});
}

TEST_CASE_METHOD(Stored, "a stored log with ids and a later label is learned from, whole") {
  check(Json::parse(run_successfully("train --resume policy-1.gpd --from-log log-2.jsonl --dialogues 0 --json"))
            .at("log"),
        {{"learned", 2}, {"unrated", 0}, {"unmatched_labels", 0}});
}

TEST_CASE_METHOD(Stored, "a stored policy still recognises the stored logs that it learned from") {
  check(Json::parse(run_successfully("inspect policy-2.gpd --json")), {{"format_version", 2}, {"dialogues", 15}});
  check(
      Json::parse(run_successfully("train --resume policy-2.gpd --from-log log-1.jsonl --from-log log-2.jsonl --json"))
          .at("log"),
      {{"learned", 0}, {"repeated", 3}});
}

}  // namespace
}  // namespace gpdial::testing
