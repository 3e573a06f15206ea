#include "support/yaml.hpp"

#include "support/settings.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

Yaml parse(std::string_view text) { return parse_yaml(text, "f.yaml"); }

struct Example {
  enum class Colour { red, green };
  double rate = 0.5;
  int count = 3;
  std::uint64_t seed = 1;
  bool on = true;
  Colour colour = Colour::red;
  Range span{1, 2};
  std::vector<double> pair{1, 2};
  std::string title;
  Yaml resolved;

  explicit Example(std::string_view text) {
    resolved = Settings::read(parse(text), [&](Settings& settings) {
      settings.number("rate", rate, 0, 1);
      settings.integer("count", count, 1, 10);
      settings.seed("seed", seed);
      settings.flag("on", on);
      settings.choice("colour", colour, {"red", "green"});
      settings.integer_range("span", span, 0, 9);
      settings.numbers("pair", pair, 0, 9);
      settings.section("inner", [&](Settings& inner) { inner.text("Title", title); });
    });
  }
};

TEST_CASE("settings overwrite the defaults, whatever the case of their keys") {
  const Example example("RATE: 0.25\nseed: 18446744073709551615\non: no\ncolour: Green\nspan: 4\ninner: {title: x}");
  CHECK(example.rate == 0.25);
  CHECK(example.count == 3);
  CHECK(example.seed == ~std::uint64_t{0});
  CHECK_FALSE(example.on);
  CHECK(example.colour == Example::Colour::green);
  CHECK(example.title == "x");
  CHECK(to_text(example.resolved, YamlStyle::one_line) ==
        "{rate: 0.25, count: 3, seed: 18446744073709551615, on: false, colour: green, span: 4, pair: [1, 2], "
        "inner: {Title: x}}");
}

TEST_CASE("an invalid setting is refused with its line and cause") {
  const std::pair<std::string, std::string> cases[] = {
      {"rat: 1", "Did you mean \"rate\"?"},
      {"inner: {titel: x}", "unknown key \"titel\""},
      {"inner: 3", "key: value"},
      {"rate: 1.5", "from 0 to 1"},
      {"rate: 0,5", "must be a number"},
      {"rate: nan", "must be a number"},
      {"rate:", "has no value"},
      {"rate: [1]", "single value"},
      {"count: 2.5", "whole number"},
      {"seed: -1", "whole number"},
      {"seed: 18446744073709551616", "whole number"},
      {"on: maybe", "true or false"},
      {"colour: gren", "Did you mean \"green\"?"},
      {"span: [3, 2]", "low first"},
      {"span: [1, 2.5]", "whole numbers"},
      {"pair: [1, 2, 3]", "must list 2"},
  };
  for (const auto& [text, cause] : cases) {
    CAPTURE(text);
    CHECK_THROWS_WITH(Example("# A comment\n" + text), mentions("f.yaml:2: ") && mentions(cause));
  }
}

TEST_CASE("duplicate keys, second documents and broken syntax are refused") {
  CHECK_THROWS_WITH(parse("a: 1\nb: 2\nA: 3"), mentions("f.yaml:3: duplicate key \"A\", already set on line 1"));
  CHECK_THROWS_WITH(parse("a: {b: 1, b: 1}"), mentions("duplicate key"));
  CHECK_THROWS_WITH(parse("a: 1\n---\nb: 2"), mentions("second document"));
  CHECK_THROWS_WITH(parse("[a]: 1"), mentions("plain text"));
  CHECK_THROWS_WITH(parse("a: [1, 2"), mentions("not valid YAML"));
  CHECK_THROWS_WITH(parse("a: *missing"), mentions("not valid YAML"));
  CHECK(parse("---\na: 1\n---\n").find("a")->text == "1");
  CHECK(parse("# Nothing\n").kind == Yaml::Kind::empty);
}

TEST_CASE("a stray comma outside any list is refused") {
  CHECK_THROWS_WITH(parse(GENERATE(",", "{a: 1},", "[a], [b]", "\"a\",b\n", "a: 1\n---\n,")), mentions("f.yaml:"));
}

TEST_CASE("aliases expand, but not without bound") {
  CHECK(parse("a: &x [1, 2]\nb: *x").find("b")->as_texts() == std::vector<std::string>{"1", "2"});
  const auto doubling = [](const std::string& seed) {
    std::string text = "a0: &a0 " + seed + "\n";
    for (int i = 1; i < 40; ++i) text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    return text;
  };
  CHECK_THROWS_WITH(parse(doubling("[]")), mentions("once aliases are expanded"));
  CHECK_THROWS_WITH(parse(doubling(std::string(100'000, 'x'))), mentions("once aliases are expanded"));
  CHECK_THROWS_WITH(parse("&a [*a]"), mentions("levels deep"));
}

TEST_CASE("nesting is refused past its limit") {
  const auto nested = [](int depth) { return std::string(depth, '[') + "x" + std::string(depth, ']'); };
  CHECK_NOTHROW(parse(nested(max_yaml_depth)));
  CHECK_THROWS_WITH(parse(nested(GENERATE(max_yaml_depth + 1, 20'000))), mentions("levels deep"));
}

TEST_CASE("any text survives printing and parsing, as a key and as a value") {
  const YamlStyle style = GENERATE(YamlStyle::block, YamlStyle::one_line);
  for (const std::string text :
       {"",   "null", "~",   "a: b", "a, b", "# c", " x ",   "two\nlines", "tab\t", "\"'\\", "寿司",
        "*a", "-",    "- a", "---",  "[",    "a:",  "what?", "?",          "\x01",  "a\rb",  "a\xC2\xA0"}) {
    Yaml node = Yaml::map();
    node.set(text, Yaml::scalar(text));
    node.set("list", Yaml::list({text, text}));
    CAPTURE(text, to_text(node, style));
    const Yaml again = parse(to_text(node, style));
    CHECK(again.children.at(0).key == text);
    CHECK(again.children.at(0).as_text() == text);
    CHECK(again.children.at(1).as_texts() == std::vector{text, text});
  }
}

TEST_CASE("a path is relative to the file that holds it") {
  const testing::TemporaryDirectory directory;
  const Yaml node = read_yaml(directory.write("sub/a.yaml", "near: b.csv\nfar: /c.csv"));
  CHECK(node.find("near")->as_path() == directory / "sub/b.csv");
  CHECK(node.find("far")->as_path() == "/c.csv");
}

}  // namespace
}  // namespace gpdial
