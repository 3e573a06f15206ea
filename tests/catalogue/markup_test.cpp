#include "catalogue/markup.hpp"

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

TEST_CASE("HTML is read as a browser shows it") {
  const auto [cell, words] = GENERATE(table<std::string, std::string>(
      {{"<p>Soft <b>cot</b>ton.</p>\n<p>Wash at 30&deg;</p>", "Soft cotton. Wash at 30°"},
       {"<h2>Features:</h2><ul><li>Light</li><li>Wärm &amp; dry</li></ul>", "Features: Light. Wärm & dry"},
       {"S<M<L &amp; <info@shop.example>", "S<M<L & <info@shop.example>"},
       {"<P class=a>One<BR>Two", "One. Two"},
       {"One<br>Two<br />Three", "One. Two. Three"},
       {"Men&#8217;s&nbsp;boots", "Men’s boots"},
       {R"(<p>A\n B</p>\n)", "A B"},
       {"<style>p { color: red }</style><p>Red</p><script>alert(1)</script><!-- old -->", "Red"},
       {R"(<meta charset="latin1"><p>Café</p>)", "Café"},
       {"<table><tr><td>Weight</td><td>2 kg</td></tr><tr><th>Size</th><td>L</td></tr></table>", "Weight 2 kg. Size L"},
       {"<p>Ann&#146;s 2&#150;3 &star;</p>", "Ann’s 2–3 ☆"},
       {"<p>Under <5 kg</p></body></html><p>Folds</p>", "Under <5 kg. Folds"},
       {"a&#x202E;b", "ab"},
       {"<p>Under < 5 kg, R&D</p>", "Under < 5 kg, R&D"}}));
  CHECK(strip_markup(cell) == words);
}

TEST_CASE("text that only looks like HTML stays as it is") {
  const std::string cell =
      GENERATE("<5 kg", "a <b and c> d", "R&D; AT&T;", "Fish &chips; peas", "A  >  B", R"(C:\new)");
  CHECK(strip_markup(cell) == cell);
}

TEST_CASE("HTML with too many tags is truncated") {
  std::string cell = "<p>Start</p>";
  for (int depth = 0; depth < 200'000; ++depth) cell += "<div>";
  CHECK(strip_markup(cell) == "Start");
}

TEST_CASE("a value is the same with and without its entities") {
  const auto domain = testing::make_domain("search: [kind]\nslots: {kind: {separator: ;}}",
                                           "name,kind\nTom &amp; Co,Bags &amp; Belts;Hats\nElm,Bags & Belts\n");
  CHECK((*domain)[SlotId{}].ontology_value_count == 2);
  CHECK((*domain)[domain->name_slot()].find("tom & co").has_value());
}

}  // namespace
}  // namespace gpdial::dialogue
