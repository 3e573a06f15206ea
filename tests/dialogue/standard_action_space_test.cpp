#include "dialogue/manager.hpp"
#include "dialogue/search/search_summary.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

// A conversation in the standard action space, in which the test makes the system's choices.
struct StandardDialogue {
  explicit StandardDialogue(std::shared_ptr<const Domain> searched_domain = testing::town())
      : manager(make_manager(std::move(searched_domain), {})), state(domain()) {}

  const Domain& domain() const { return manager.domain(); }
  SlotId slot(std::string_view name) const { return *domain().find_slot(name); }

  StandardDialogue& process_user_turn(std::string_view acts, double score = 1) {
    manager.process_user_turn(state, {{parse_acts(domain(), acts), score}}, summary);
    return *this;
  }
  std::string apply_action(ActionType type, std::string_view slot_name = "") {
    std::string text =
        to_text(domain(), manager.apply_action(state, summary, {type, slot_name.empty() ? no_slot : slot(slot_name)}));
    std::erase(text, '"');
    return text;
  }
  bool is_legal(ActionType type, std::string_view slot_name = "") const {
    return std::ranges::contains(summary.legal_actions,
                                 SummaryAction{type, slot_name.empty() ? no_slot : slot(slot_name)});
  }
  bool is_forced(ActionType type) const { return summary.legal_actions == std::vector<SummaryAction>{{type}}; }
  double get_probability(std::string_view constraint) const {
    const SlotValue item = testing::constraint(constraint, domain());
    return state.frame().belief.slots[item.slot].probability(GoalValue{item.value});
  }

  Manager manager;
  State state;
  SummaryState summary;
  const SearchSummary& get_search_summary() const { return std::any_cast<const SearchSummary&>(summary.task_summary); }
};

StandardDialogue make_confirmed_thai() {
  StandardDialogue session;
  session.process_user_turn("inform(food=thai)", 0.6).apply_action(ActionType::confirm, "food");
  session.process_user_turn("affirm()", 0.95).apply_action(ActionType::request, "area");
  return session;
}

TEST_CASE("agreeing evidence accumulates faster than it would if it only displaced") {
  StandardDialogue session;
  const double once = session.process_user_turn("inform(food=thai)", 0.4).get_probability("food=thai");
  session.apply_action(ActionType::request, "area");
  CHECK(session.process_user_turn("inform(food=thai)", 0.4).get_probability("food=thai") > 1 - (1 - once) * (1 - once));
}

TEST_CASE("a low-score hypothesis does not overturn a confirmed value, and a clear one does") {
  CHECK(make_confirmed_thai().get_probability("food=thai") > 0.95);
  CHECK(make_confirmed_thai().process_user_turn("inform(food=greek)", 0.55).get_probability("food=thai") > 0.6);
  CHECK(make_confirmed_thai().process_user_turn("inform(food=greek)", 0.9).get_probability("food=greek") > 0.7);
  CHECK(make_confirmed_thai().process_user_turn("inform(food=greek)").get_probability("food=greek") == 1);
}

TEST_CASE("no to a confirmation lowers the value, and the slot is open again") {
  StandardDialogue session;
  session.process_user_turn("inform(food=thai)", 0.7).apply_action(ActionType::confirm, "food");
  CHECK(session.process_user_turn("negate()", 0.9).get_probability("food=thai") < 0.2);
  CHECK(session.is_legal(ActionType::request, "food"));
}

TEST_CASE("a value that is ruled out is never offered, until it is asked for") {
  StandardDialogue session;
  session.process_user_turn("inform(area=north,food=thai)").apply_action(ActionType::offer);
  CHECK_THAT(session.process_user_turn("inform(food!=thai)").apply_action(ActionType::offer), mentions("name=Cat"));
  CHECK(session.process_user_turn("reqalts()").apply_action(ActionType::decline) ==
        "inform(name=none,name!=Cat,food!=thai,area=north)");
  CHECK_THAT(session.process_user_turn("inform(food=thai)").apply_action(ActionType::offer), mentions("food=thai"));
}

TEST_CASE("the offer is the row likeliest to meet the goal, though it lacks the top value") {
  StandardDialogue session;
  session.process_user_turn("inform(area=east)").apply_action(ActionType::request, "food");
  session.manager.process_user_turn(
      session.state, {{{testing::act("inform(food=greek)")}, 0.55}, {{testing::act("inform(food=indian)")}, 0.45}},
      session.summary);
  CHECK_THAT(session.apply_action(ActionType::offer), mentions("name=Fay"));
}

TEST_CASE("a refused entity is not offered again, and can still be asked about after a no-more") {
  StandardDialogue session;
  CHECK_THAT(session.process_user_turn("inform(food=thai,price=cheap)").apply_action(ActionType::offer),
             mentions("name=Ann"));
  CHECK_THAT(session.process_user_turn("reqalts()").apply_action(ActionType::offer), mentions("name=Bob"));
  CHECK_FALSE(session.process_user_turn("reqalts()").is_legal(ActionType::offer));
  CHECK(session.apply_action(ActionType::decline) == "inform(name=none,name!=Ann,name!=Bob,food=thai,price=cheap)");
  CHECK_FALSE(session.process_user_turn("ack()").is_legal(ActionType::decline));
  session.apply_action(ActionType::reqmore);
  CHECK(session.process_user_turn("request(phone)").is_forced(ActionType::answer));
  CHECK_THAT(session.apply_action(ActionType::answer), mentions("name=Bob,phone=102"));
}

TEST_CASE("a no-match names only the constraints that conflict") {
  StandardDialogue session;
  CHECK_FALSE(session.process_user_turn("inform(area=east,food=greek,price=dontcare)").is_legal(ActionType::offer));
  CHECK(session.apply_action(ActionType::decline) == "inform(name=none,area=east,food=greek)");
  CHECK(StandardDialogue()
            .process_user_turn("inform(area=north,food=greek,price=cheap)")
            .apply_action(ActionType::decline) == "inform(name=none,food=greek,price=cheap)");
  CHECK_FALSE(StandardDialogue().process_user_turn("inform(area=east,food=greek)", 0.2).is_legal(ActionType::decline));
}

TEST_CASE("names and questions expire with the offer that they were about") {
  StandardDialogue session;
  session.process_user_turn("inform(area=north)").apply_action(ActionType::offer);
  CHECK_THAT(session.process_user_turn("request(phone,name=Cat)").apply_action(ActionType::answer),
             mentions("name=Cat,phone=103"));
  session.process_user_turn("inform(area=south)|request(address)", 0.45).apply_action(ActionType::request, "food");
  session.process_user_turn("inform(area=south,food=thai)").apply_action(ActionType::offer);
  CHECK_FALSE(session.process_user_turn("ack()").is_legal(ActionType::answer));
  CHECK(session.state.frame().belief.slots[session.domain().name_slot()].hypotheses.empty());
}

TEST_CASE("an offer states at most five values, those that were asked for among them") {
  StandardDialogue session(testing::make_domain("{search: [a, b, c, d, e, f, g]}",
                                                "name,a,b,c,d,e,f,g\nX,p,p,p,p,p,p,p\nY,q,q,q,q,q,q,q\n"));
  CHECK_THAT(session.process_user_turn("inform(g=q)").apply_action(ActionType::offer), mentions("name=Y,g=q"));
  CHECK(session.state.last_act().items.size() == 6);
}

TEST_CASE("repeat, restart and goodbye leave the policy no choice") {
  StandardDialogue session;
  const std::string offer = session.process_user_turn("inform(food=indian)").apply_action(ActionType::offer);
  CHECK(session.process_user_turn("repeat()").is_forced(ActionType::repeat));
  CHECK(session.apply_action(ActionType::repeat) == offer);
  CHECK(StandardDialogue(session).process_user_turn("thankyou()|bye()").is_forced(ActionType::bye));
  CHECK_FALSE(StandardDialogue(session).process_user_turn("thankyou()").is_legal(ActionType::bye));
  CHECK(session.process_user_turn("restart()").is_forced(ActionType::restart));
  CHECK(session.apply_action(ActionType::restart) == "hello()");
  CHECK(session.get_probability("food=indian") == 0);
}

TEST_CASE("what was just settled is not asked again") {
  StandardDialogue session;
  session.process_user_turn("inform(food=thai)").apply_action(ActionType::request, "area");
  session.process_user_turn("inform(=dontcare)");
  for (const char* slot : {"food", "area"}) {
    CHECK_FALSE(session.is_legal(ActionType::request, slot));
    CHECK_FALSE(session.is_legal(ActionType::confirm, slot));
  }
}

TEST_CASE("no row that breaks a numeric bound is offered, and every other is") {
  std::string csv = "name,price,kind\n";
  for (int row = 0; row < 300; ++row)
    csv += fmt::format("r{0},\"{1},50 €\",{2}\n", row, row * 7 % 200, row % 2 == 0 ? "a" : "b");
  const auto domain = testing::make_domain("{search: [price, kind], slots: {price: {ranges: auto}}}", csv + "r,,a\n");
  const auto [act, low, high] =
      GENERATE(table<std::string, double, double>({{"inform(price<5.5)", 0, 5},
                                                   {"inform(price<=5.5)", 0, 5.5},
                                                   {"inform(price>190.5)", 191, 999},
                                                   {"inform(price>=38.5,price<44)", 38.5, 44}}));
  int expected = 0;
  for (int row = 0; row < 300; ++row) expected += row * 7 % 200 + 0.5 >= low && row * 7 % 200 + 0.5 <= high ? 1 : 0;
  StandardDialogue session(domain);
  int offers = 0;
  for (session.process_user_turn(act); session.is_legal(ActionType::offer);
       session.process_user_turn("reqalts()"), ++offers) {
    session.apply_action(ActionType::offer);
    const double price = find_offered_row(*domain, session.state.last_act()) * 7 % 200 + 0.5;
    CHECK((price >= low && price <= high));
  }
  CHECK(offers == expected);
}

TEST_CASE("a question about a value is answered, and does not undo what was asked for") {
  StandardDialogue session;
  session.process_user_turn("inform(food=thai,area!=south)").apply_action(ActionType::offer);
  CHECK(session.process_user_turn("confirm(food=greek,area=south)").is_forced(ActionType::answer));
  CHECK(session.get_probability("food=thai") == 1);
  CHECK(session.get_probability("area=south") == 0);
}

TEST_CASE("denying an offered value rules it out") {
  StandardDialogue session;
  CHECK_THAT(session.process_user_turn("inform(area=north)").apply_action(ActionType::offer), mentions("food=thai"));
  CHECK_THAT(session.process_user_turn("deny(food=thai)").apply_action(ActionType::offer), mentions("name=Cat"));
}

TEST_CASE("several constraints on a list must all be met, and a bound narrows a named range") {
  const auto domain =
      testing::make_domain("{search: [tags, price], slots: {tags: {separator: '|'}, price: {ranges: [5, 10]}}}",
                           "name,tags,price\nA,wide|light,20\nB,vegan,6\nC,vegan|wide,8\n");
  CHECK_THAT(StandardDialogue(domain).process_user_turn("inform(tags=vegan,tags=wide)").apply_action(ActionType::offer),
             mentions("name=C"));
  CHECK_FALSE(StandardDialogue(domain).process_user_turn("inform(tags=vegan,tags=light)").is_legal(ActionType::offer));
  StandardDialogue session(domain);
  session.process_user_turn("inform(price=\"5 to 10\")").apply_action(ActionType::request, "tags");
  CHECK(session.process_user_turn("inform(price>=7)").get_search_summary().match_count == 1);
}

TEST_CASE("giving up one member of a list keeps the others, and it can be asked for again") {
  const auto domain = testing::make_domain("{search: [tags], slots: {tags: {separator: '|'}}}",
                                           "name,tags\nA,wide\nB,vegan\nC,vegan|wide\n");
  const auto [refused, left] = GENERATE(table<std::string, std::string>({{"wide", "name=B"}, {"vegan", "name=A"}}));
  StandardDialogue session(domain);
  session.process_user_turn("inform(tags=vegan,tags=wide)").apply_action(ActionType::request, "tags");
  REQUIRE(session.process_user_turn("inform(tags!=" + refused + ")").is_legal(ActionType::offer));
  CHECK_THAT(session.apply_action(ActionType::offer), mentions(left));
  CHECK_THAT(session.process_user_turn("inform(tags=vegan,tags=wide)").apply_action(ActionType::offer),
             mentions("name=C"));
}

}  // namespace
}  // namespace gpdial::dialogue
