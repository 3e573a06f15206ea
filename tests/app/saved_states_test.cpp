// tests/formats/states-N.jsonl holds states of format version N, each with a message and the act that it got then.
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

TEST_CASE_METHOD(Program, "a saved state of each version continues with the same act, in the order that it asked for") {
  std::filesystem::copy(source_path("tests/formats"), *this / "");
  const std::string samples = read("states-1.jsonl") + read("states-2.jsonl");
  for (const std::string_view line : split(samples, "\n")) {
    const auto sample = nlohmann::json::parse(line);
    write("message", sample.at("message").dump() + '\n');
    REQUIRE(std::system((build_script("serve policy-1.gpd --stdio") + " <message >reply").c_str()) == 0);
    CHECK(nlohmann::json::parse(read("reply")).at("act") == sample.at("act"));
  }
}

}  // namespace
}  // namespace gpdial::testing
