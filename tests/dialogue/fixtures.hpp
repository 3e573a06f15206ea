// Small domains, and acts as text.
#pragma once

#include <memory>
#include <string>

#include "dialogue/act_syntax.hpp"
#include "dialogue/search/search_task.hpp"
#include "tests/testing.hpp"

namespace gpdial::testing {

inline std::shared_ptr<const catalogue::Domain> make_domain(std::string_view spec, std::string_view catalogue) {
  return std::make_shared<catalogue::Domain>(parse_yaml(spec, "domain.yaml"),
                                             read_table(TemporaryDirectory().write("items.csv", catalogue)));
}

// Six restaurants. Ann and Bob differ in no search slot, and nothing greek is in the east.
inline const std::shared_ptr<const catalogue::Domain>& town() {
  static const auto domain = make_domain("{type: restaurant, search: [area, food, price]}",
                                         "name,area,food,price,phone,address\n"
                                         "Ann,north,thai,cheap,101,1 Elm Road\n"
                                         "Bob,north,thai,cheap,102,2 Elm Road\n"
                                         "Cat,north,greek,dear,103,3 Elm Road\n"
                                         "Dan,south,thai,dear,104,4 Oak Road\n"
                                         "Eve,south,greek,,105,5 Oak Road\n"
                                         "Fay,east,indian,fair,,6 Ash Road\n");
  return domain;
}

// Throws if the domain lacks a slot or a value, so that a typo in a test cannot pass unseen.
inline dialogue::Act act(std::string_view text, const catalogue::Domain& domain = *town()) {
  std::vector<std::string> ignored;
  const dialogue::Acts acts = dialogue::parse_acts(domain, text, &ignored);
  if (!ignored.empty()) fail("the domain lacks {}", ignored.front());
  return acts.front();
}

inline catalogue::SlotValue constraint(std::string_view text, const catalogue::Domain& domain = *town()) {
  return act(fmt::format("inform({})", text), domain).items.front();
}

// An act of the town without its quotes: inform(food=thai).
inline std::string plain(const auto& value) {
  std::string text = to_text(*town(), value);
  std::erase(text, '"');
  return text;
}

}  // namespace gpdial::testing
