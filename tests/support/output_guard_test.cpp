#include "support/output_guard.hpp"

#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/plot.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a file has at most one kind, whatever its name") {
  using enum ContentKind;
  const std::vector<std::pair<std::optional<ContentKind>, std::string>> samples = {
      {policy, std::string("GPDIAL\x1a\n\1\0\0\0", 12)},
      {gp_model, std::string("GPDREG\x1a\n\1\0\0\0", 12)},
      {log, R"({"turns":[],"success":true})"},
      {log, R"({"note": "x", "Turns": [{"system": "hello"}]})"},
      {log, R"({"dialogue_id":"0123456789abcdef0123456789abcdef","success":true})"},
      {log, "{\"turns\":[{\"sys\n{\"turns\":[]}\n"},
      {curve, "dialogues,success,success_low,success_high,reward,reward_low,reward_high,turns\n"},
      {predictions, "x,mean,deviation,low,high,observation_deviation,observation_low,observation_high\n"},
      {predictions, "x,draw_1,draw_2\n0,1,2\n"},
      {plot, Plot().to_svg()},
      {config, "# A comment, with a comma.\nextends: restaurants\n"},
      {config, "domain:\n  catalogue: items.csv\n"},
      {domain, "type: lamp\ncatalogue: items.csv\n"},
      {catalogue, "name,mean,deviation\nA,1,2\n"},
      {catalogue, "name,notes\nA,\"see\ndomain: x\"\n"},
      {catalogue, "dialogues;success\n1;2\n"},
      {std::nullopt, "<!doctype html>\n<h1>Our shop, by us</h1>"},
      {std::nullopt, R"(<svg xmlns="http://www.w3.org/2000/svg"><circle r="1"/></svg>)"},
      {std::nullopt, R"({"success": 0.9, "turns": 5.2})"},
      {std::nullopt, "{\n  \"items\": []\n}\n"},
      {std::nullopt, std::string("SQLite format 3\0,", 17)},
      {std::nullopt, "a secret token\n"},
  };
  const testing::TemporaryDirectory directory;
  for (const auto& [expected, content] : samples) {
    const fs::path path = directory.write("file.gpd", content);
    for (const ContentKind kind :
         {policy, gp_model, log, report, curve, predictions, plot, config, domain, catalogue}) {
      CAPTURE(content, get_kind_name(kind));
      CHECK(has_content_kind(path, kind) == (kind == expected));
    }
  }
}

TEST_CASE("reading an output throws under any of its names, while its guard exists") {
  const testing::TemporaryDirectory directory;
  const fs::path path = directory.write("base.yaml", "domain: restaurants\n");
  fs::create_symlink(path, directory / "symbolic");
  fs::create_hard_link(path, directory / "hard");
  for (const char* name : {"./base.yaml", "symbolic", "hard"}) {
    const OutputGuard guard({{"--out", directory / name, ContentKind::config}});
    const OutputGuard inner_guard({{"--curve", directory / "curve.csv", ContentKind::curve}});
    CHECK_THROWS_WITH(read_file(path, 100), mentions("is an input") && mentions("--out"));
    CHECK(std::async(std::launch::async, [&] { return read_file(path, 100); }).get() == "domain: restaurants\n");
  }
  const OutputGuard guard({{.flag = "--out", .path = path, .kind = ContentKind::config, .updates_input = true}});
  CHECK(read_file(path, 100) == "domain: restaurants\n");
}

TEST_CASE("two outputs may share a device but not a file, even one that does not exist yet") {
  const testing::TemporaryDirectory directory;
  const auto guard_paths = [](const fs::path& curve, const fs::path& report) {
    const OutputGuard guard({{"--curve", curve, ContentKind::curve}, {"--report", report, ContentKind::report}});
  };
  fs::create_symlink("new", directory / "dangling");
  fs::create_hard_link(directory.write("empty", ""), directory / "hard");
  CHECK_THROWS_WITH(guard_paths(directory / "new", directory / "dangling"), mentions("--curve and --report"));
  CHECK_THROWS_WITH(guard_paths(directory / "empty", directory / "hard"), mentions("--curve and --report"));
  CHECK_NOTHROW(guard_paths(directory / "empty", directory / "new"));
  CHECK_NOTHROW(guard_paths("/dev/null", "/dev/null"));
  CHECK_FALSE(fs::exists(directory / "new"));
}

}  // namespace
}  // namespace gpdial
