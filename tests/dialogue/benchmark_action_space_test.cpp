// The benchmark's focus tracker, masks and full acts.
#include "dialogue/manager.hpp"
#include "dialogue/search/search_summary.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

class BenchmarkDialogue {
 public:
  explicit BenchmarkDialogue(bool masks = true, const std::shared_ptr<const Domain>& domain = testing::town())
      : state(*domain), manager_(make_manager(domain, options(masks))) {}

  BenchmarkDialogue& process_user_turn(const std::vector<std::pair<std::string, double>>& scored) {
    NBestList nbest;
    for (const auto& [text, score] : scored) nbest.push_back({{testing::act(text, manager_.domain())}, score});
    manager_.process_user_turn(state, nbest, summary);
    return *this;
  }
  BenchmarkDialogue& process_user_turn(const std::string& text, double score = 1) {
    return process_user_turn({{text, score}});
  }

  // Takes a summary action such as "request food", and returns the full act.
  std::string apply_action(std::string_view name) {
    const int slots = manager_.domain().search_count();
    for (int index = 0; index < action_count(slots); ++index) {
      const SummaryAction action = get_action_by_index(index, slots);
      if (to_text(manager_.domain(), action) == name)
        return testing::plain(manager_.apply_action(state, summary, action));
    }
    fail("there is no action {}", name);
  }

  // All but the requests, which are always allowed.
  std::string list_legal_actions() const {
    std::vector<std::string> names;
    for (const SummaryAction action : summary.legal_actions) {
      if (action.type != ActionType::request) names.push_back(to_text(manager_.domain(), action));
    }
    CHECK(summary.legal_actions.size() == names.size() + manager_.domain().search_count());
    return join(names, ", ");
  }

  const SlotBelief& slot(std::string_view name) const {
    return state.frame().belief.slots[*manager_.domain().find_slot(name)];
  }
  double get_probability(std::string_view text) const {
    const SlotValue constraint = testing::constraint(text, manager_.domain());
    const auto& hypotheses = state.frame().belief.slots[constraint.slot].hypotheses;
    const auto found = std::ranges::find(hypotheses, constraint.value, &ValueHypothesis::value);
    return found == hypotheses.end() ? 0 : found->probability;
  }

  State state;
  SummaryState summary;
  const SearchSummary& get_search_summary() const { return std::any_cast<const SearchSummary&>(summary.task_summary); }

 private:
  static ManagerOptions options(bool masks) {
    ManagerOptions read;
    Settings::read(parse_yaml(fmt::format("{{rules: benchmark, masks: {}}}", masks), "test"),
                   [&](Settings& settings) { read_manager_options(settings, read); });
    return read;
  }

  Manager manager_;
};

auto is_close_to(double value) { return WithinAbs(value, 1e-12); }

TEST_CASE("a turn's evidence for a slot displaces as much of the old belief") {
  BenchmarkDialogue session;
  session.process_user_turn({{"inform(food=thai)", 0.6}, {"inform(food=greek,area=north)", 0.1}, {"null()", 0.3}});
  session.process_user_turn({{"inform(food=greek)", 0.3}, {"negate(food=greek)", 0.1}, {"inform(food=dontcare)", 0.1}});
  CHECK_THAT(session.get_probability("food=thai"), is_close_to(0.5 * 0.6));
  CHECK_THAT(session.get_probability("food=greek"), is_close_to(0.5 * 0.1 + 0.4));
  CHECK_THAT(session.get_probability("food=dontcare"), is_close_to(0.1));
  CHECK_THAT(session.slot("food").unmentioned, is_close_to(0.5 * 0.3));
  CHECK_THAT(session.get_probability("area=north"), is_close_to(0.1));
}

TEST_CASE("a reply is read in the light of the system's act") {
  // The belief in food=thai is 0.5 before the reply.
  const auto after = [](const char* action, const char* reply, const char* value) {
    BenchmarkDialogue session;
    session.process_user_turn("inform(food=thai)", 0.5).apply_action(action);
    return session.process_user_turn(reply).get_probability(value);
  };
  CHECK(after("confirm food", "affirm()", "food=thai") == 1);
  CHECK(after("confirm food", "affirm(area=north)", "food=thai") == 1);
  CHECK(after("confirm food", "affirm(food=greek)", "food=thai") == 0);
  CHECK(after("confirm food", "negate()", "food=thai") == 0.5);
  CHECK(after("request food", "affirm()", "food=thai") == 0.5);
  CHECK(after("request food", "inform(=dontcare)", "food=dontcare") == 1);
  CHECK(after("select food", "inform(=dontcare)", "food=dontcare") == 0);
  CHECK(after("reqmore", "deny(food=thai,food=greek)", "food=greek") == 1);
  CHECK(after("reqmore", "deny(food=dontcare,food=greek)", "food=greek") == 0);
  CHECK(after("reqmore", "confirm(food=greek)", "food=greek") == 0);
  CHECK(after("reqmore", "inform(food=greek,food=indian)", "food=indian") == 1);
}

TEST_CASE("a bare yes or no answers a request for a yes/no slot") {
  BenchmarkDialogue session(true, testing::make_domain("{search: [kids]}", "name,kids\nA,0\nB,1\n"));
  session.process_user_turn("hello()").apply_action("request kids");
  session.process_user_turn({{"affirm()", 0.7}, {"negate()", 0.2}});
  CHECK_THAT(session.get_probability("kids=1"), is_close_to(0.7));
  CHECK_THAT(session.get_probability("kids=0"), is_close_to(0.2));
}

TEST_CASE("the method's none is 1/(k+1) after k informative turns") {
  BenchmarkDialogue session;
  for (int k = 1; k <= 4; ++k) {
    CHECK_THAT(session.process_user_turn("inform(food=thai)").state.frame().belief.method[Method::none],
               is_close_to(1.0 / (k + 1)));
  }
  // Before it is normalised: none 0.2, by constraints 0.4 × 0.8, by alternatives 0.6.
  session.process_user_turn({{"reqalts()", 0.6}, {"ack()", 0.4}});
  CHECK_THAT(session.state.frame().belief.method[Method::by_constraints], is_close_to(0.32 / 1.12));
  CHECK(session.get_search_summary().mode == Mode::alternatives);
}

TEST_CASE("the discourse belief has no memory") {
  BenchmarkDialogue session;
  CHECK(session.process_user_turn({{"thankyou()", 0.6}, {"ack()", 0.3}}).get_search_summary().acknowledged);
  CHECK_FALSE(session.process_user_turn({{"thankyou()", 0.4}, {"ack()", 0.4}}).get_search_summary().acknowledged);
  CHECK_THAT(session.state.frame().belief.discourse[Discourse::none], is_close_to(0.2));
}

TEST_CASE("a question adds up to 1, and stays open until it is answered") {
  BenchmarkDialogue session;
  session.process_user_turn("inform(food=indian)").apply_action("offer");
  CHECK_THAT(session.process_user_turn("request(address)", 0.4)
                 .process_user_turn("request(address)", 0.3)
                 .slot("address")
                 .requested_probability,
             is_close_to(0.7));
  CHECK(session.process_user_turn("request(address,phone)").slot("address").requested_probability == 1);
  CHECK(session.apply_action("answer") == "inform(name=Fay,phone=,address=6 Ash Road)");
  CHECK(session.process_user_turn("ack()").slot("address").requested_probability == 0);
}

TEST_CASE("a value is accepted once it is the most probable entry and passes 1/(N − 0.1)") {
  CHECK(BenchmarkDialogue().process_user_turn("inform(food=thai)", 0.49).get_search_summary().match_count == 6);
  CHECK(BenchmarkDialogue().process_user_turn("inform(food=thai)", 0.51).get_search_summary().match_count == 3);
  const auto matches_at = [](double thai) {
    return BenchmarkDialogue()
        .process_user_turn({{"inform(food=thai)", thai}, {"inform(food=greek)", 0.33}, {"inform(food=indian)", 0.32}})
        .get_search_summary()
        .match_count;
  };
  CHECK(matches_at(0.34) == 6);
  CHECK(matches_at(0.35) == 3);
}

TEST_CASE("masks allow only the actions that make sense") {
  BenchmarkDialogue session;
  CHECK(session.process_user_turn("hello()").list_legal_actions().empty());
  CHECK(session.process_user_turn({{"inform(food=thai)", 0.9}, {"inform(food=greek)", 0.1}}).list_legal_actions() ==
        "confirm food, select food");
  CHECK(session.process_user_turn("inform(food=indian)").list_legal_actions() == "confirm food, offer");
  session.apply_action("offer");
  CHECK(session.process_user_turn("request(phone)").list_legal_actions() == "confirm food, answer, reqmore");
  CHECK(session.process_user_turn("reqalts()").list_legal_actions() == "confirm food, alternative, reqmore");
  CHECK(session.process_user_turn("request(phone)").list_legal_actions() ==
        "confirm food, answer, alternative, reqmore");
  session.apply_action("alternative");
  CHECK(session.process_user_turn("bye()").list_legal_actions() == "confirm food, reqmore, bye");
}

TEST_CASE("with masks off, only bye is held back") {
  BenchmarkDialogue session(false);
  CHECK(session.process_user_turn("hello()").summary.legal_actions.size() == 13);
  CHECK(session.process_user_turn("inform(food=thai)").process_user_turn("bye()").summary.legal_actions.size() == 14);
}

TEST_CASE("confirm and select name the best values, or real ones if none was observed") {
  BenchmarkDialogue session;
  session.process_user_turn({{"inform(food=greek)", 0.2}, {"inform(food=indian)", 0.1}});
  CHECK(session.apply_action("confirm food") == "confirm(food=greek)");
  CHECK(session.apply_action("select food") == "select(food=greek,food=indian)");
  CHECK(session.apply_action("select area") == "select(area=north,area=south)");
}

TEST_CASE("an offer states the row's values for the accepted slots, but no blank") {
  CHECK(BenchmarkDialogue().process_user_turn("inform(food=greek,area=dontcare)").apply_action("offer") ==
        "inform(name=Cat,area=north,food=greek)");
  CHECK(BenchmarkDialogue().process_user_turn("inform(food=greek,area=south,price=dontcare)").apply_action("offer") ==
        "inform(name=Eve,area=south,food=greek)");
}

TEST_CASE("a no-match lists the accepted values except dontcare") {
  CHECK(BenchmarkDialogue()
            .process_user_turn("inform(food=greek,area=east,price=dontcare)")
            .apply_action(GENERATE("offer", "alternative")) == "inform(name=none,area=east,food=greek)");
}

TEST_CASE("alternatives go through the matches and end in a no-more") {
  BenchmarkDialogue session;
  CHECK(session.process_user_turn("inform(price=cheap)").apply_action("offer") == "inform(name=Ann,price=cheap)");
  CHECK(session.process_user_turn("reqalts()").apply_action("alternative") == "inform(name=Bob,price=cheap)");
  CHECK(session.process_user_turn("ack()").apply_action("offer") == "inform(name=Bob,price=cheap)");
  CHECK(session.process_user_turn("reqalts(area=dontcare)").apply_action("alternative") ==
        "inform(name=none,name!=Ann,name!=Bob,area=dontcare,price=cheap)");
  CHECK(session.process_user_turn("reqalts()").apply_action("alternative") ==
        "inform(name=Ann,area=north,price=cheap)");
}

TEST_CASE("an answer is about the entity that the user named, even after another offer") {
  BenchmarkDialogue session;
  session.process_user_turn("inform(name=Dan,food=indian)").apply_action("offer");
  CHECK(session.process_user_turn("request(phone)").apply_action("answer") == "inform(name=Dan,phone=104)");
}

}  // namespace
}  // namespace gpdial::dialogue
