// The act parser: whatever it accepts prints to a text that it reads back the same.
#include "dialogue/act_syntax.hpp"
#include "tests/fuzz/harness.hpp"

void gpdial::fuzz::run(std::string_view input) {
  dialogue::Acts acts;
  std::vector<std::string> ignored;
  if (!succeeds([&] { acts = dialogue::parse_acts(*get_shop(), input, &ignored); })) return;
  const std::string text = to_text(*get_shop(), acts);
  require(to_text(*get_shop(), dialogue::parse_acts(*get_shop(), text)) == text, text);
}
