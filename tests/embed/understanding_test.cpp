// Conversations in which the parser must lower its score or report ignored words rather than misparse.
#include "policies/value_function.hpp"
#include "tests/embed/fixtures.hpp"
#include "tests/language/fixtures.hpp"
#include "training/value_diagnostics.hpp"

namespace gpdial::testing {
namespace {

using Texts = std::vector<std::string>;

Agent make_agent(const SharedDomain& domain) {
  return Agent(
      std::make_shared<embed::Bot>(dialogue::make_manager(domain, {}), std::make_shared<policies::FormPolicy>()));
}

SharedDomain load_restaurants() { return load_config("restaurants").manager().shared_domain(); }

// The explained reply to the last of the turns.
Reply run_turns(const SharedDomain& domain, const Texts& turns) {
  Conversation conversation(make_agent(domain));
  conversation.explain(true);
  Reply reply;
  for (const std::string& turn : turns) reply = conversation.hear(turn);
  return reply;
}

std::string get_top_act(const Reply& reply) {
  return reply.explanation.heard.empty() ? "" : reply.explanation.heard[0].text;
}

double get_top_score(const SharedDomain& domain, const std::string& text) {
  return run_turns(domain, {text}).explanation.heard.at(0).score;
}

SharedDomain make_films() {
  return make_domain("type: film\nsearch: [genre, source]",
                     "name,genre,source\nFamily,drama,novel\nSomething Else,drama,comic\nHeist,comedy,novel\n"
                     "Zanzibar,horror,play\n");
}

TEST_CASE("A question about an unknown subject is neither answered from the row nor searched for") {
  for (const char* question : {"how much is postage", "is postage under 5 pounds", "what is the postage cost",
                               "how much does postage cost?", "what's the price of postage"}) {
    INFO(question);
    const Reply reply = run_turns(make_kettles(), {"K1", question});
    CHECK(get_top_act(reply).empty());
    CHECK(reply.ignored == Texts{"postage"});
    CHECK(reply.text.starts_with("I have no information about \"postage\"."));
  }
  CHECK_THAT(run_turns(make_kettles(), {"K1", "is the handle glass"}).text, !mentions("Yes"));
}

TEST_CASE("The score falls with unexplained words and with an inferred slot") {
  CHECK(get_top_score(make_kettles(), "a kettle, price under 70") == 1);
  CHECK(get_top_score(make_kettles(), "a kettle under 70") < get_top_score(make_kettles(), "a kettle under £70"));
  CHECK(get_top_score(make_kettles(), "a quiet red kettle") < get_top_score(make_kettles(), "a red kettle"));
  CHECK(get_top_score(make_kettles(), "it's my birthday, so I would like a red kettle") == 1);
  const Reply reply = run_turns(make_kettles(), {"a quiet kettle with a timer"});
  CHECK(reply.ignored == Texts{"quiet", "timer"});
  CHECK(reply.text.starts_with("I cannot search for \"quiet\" or \"timer\"."));
}

TEST_CASE("A value that may describe an unknown noun has an alternative hypothesis, and is confirmed") {
  CHECK(run_turns(make_kettles(), {"I need a kettle descaler"}).action == "confirm kind");
  CHECK(run_turns(make_kettles(), {"I want postage under 30 pounds"}).action == "confirm price");
  for (const char* text :
       {"my kitchen is white", "white gives me migraines", "white is impossible", "we went for white last year"})
    CHECK(run_turns(make_kettles(), {text}).action == "confirm colour");
  CHECK(run_turns(make_kettles(), {"a toaster for my red kettle"}).explanation.belief.at(1).values.at(0).text ==
        "toaster");
  const std::vector<Scored> hypotheses = run_turns(make_kettles(), {"a toaster with a red lever"}).explanation.heard;
  REQUIRE(hypotheses.size() == 2);
  CHECK(hypotheses[1].text == "inform(kind=\"toaster\")");
}

TEST_CASE("A name that is also ordinary words counts only where it is marked as a name") {
  for (const char* text : {"a film for the family", "a heist film", "not horror, something else"}) {
    INFO(text);
    CHECK(run_turns(make_films(), {text}).action.starts_with("request"));
  }
  CHECK_THAT(run_turns(make_films(), {"a heist film"}).text, mentions("If you mean the film Heist"));
  for (const char* text : {"family", "the film called family", "I want to see Family", "what is the genre of family"}) {
    INFO(text);
    CHECK_THAT(run_turns(make_films(), {text}).act, mentions("name=\"Family\""));
  }
}

TEST_CASE("A typed yes/no question is answered, and never becomes a constraint") {
  for (const char* question : {"is it red", "is the kettle red?", "is K1 red", "do you know whether it is red",
                               "it is red, right?", "I wonder if it is red"}) {
    INFO(question);
    const Reply reply = run_turns(make_kettles(), {"a glass kettle under 50", question});
    CHECK(reply.text.starts_with("No. "));
    CHECK(reply.explanation.belief.at(2).values.empty());
  }
  const Reply early = run_turns(make_kettles(), {"is it red?"});
  CHECK(early.text.starts_with("I have not suggested an item yet."));
  CHECK(early.explanation.belief.at(2).values.empty());
}

TEST_CASE("Another kind of item after a finished search begins a new search") {
  const auto count_constraints = [](const Texts& turns) {
    return std::ranges::count_if(run_turns(make_kettles(), turns).explanation.belief,
                                 [](const auto& slot) { return !slot.values.empty(); });
  };
  const std::string first = "a white glass kettle under 50";
  CHECK(count_constraints({first, "thanks", "a toaster"}) == 1);
  CHECK(count_constraints({first, "I also need a red toaster"}) == 2);
  CHECK(count_constraints({first, "start over, a toaster please"}) == 1);
  CHECK(count_constraints({first, "a toaster instead"}) == 4);
  CHECK(run_turns(make_kettles(), {first, "thanks", "now the most expensive red steel toaster"}).item.at(0).second ==
        "T1");
}

TEST_CASE("A request to book is refused, and its details are not searched for") {
  for (const char* text : {"reserve it in the name of north", "fine, book it and bye", "I will buy that",
                           "book under north", "book it, the surname is north"}) {
    INFO(text);
    const Reply reply = run_turns(load_restaurants(), {"cheap indian in the centre", text});
    CHECK(reply.text.starts_with("I cannot book or order anything"));
    CHECK(get_top_act(reply).empty());
    CHECK(!reply.done);
  }
  CHECK(get_top_act(run_turns(load_restaurants(), {"book a table at a thai place"})) == "inform(food=\"thai\")");
  CHECK(run_turns(make_kettles(), {"I want to buy a kettle"}).ignored.empty());
}

TEST_CASE("What users say of themselves is no question and no constraint") {
  for (const char* text : {"my address is 4 Mill Lane", "our phone is 555 0100", "I had thai yesterday"}) {
    INFO(text);
    CHECK(get_top_act(run_turns(load_restaurants(), {"cheap indian in the centre", text})).empty());
  }
}

TEST_CASE("A low-confidence goodbye is confirmed before the conversation ends") {
  Conversation conversation(make_agent(load_restaurants()));
  conversation.hear("cheap indian in the centre");
  CHECK(Conversation(conversation).hear("bye").done);
  CHECK(conversation.hear_texts({{"bye", 0.6}, {"thai", 0.4}}).action == "reqmore");
  CHECK(conversation.hear("no").done);
}

TEST_CASE("A message beyond the limit is refused whole") {
  const Reply reply = run_turns(load_restaurants(), {"thai " + repeat_text("well ", 130) + "is not what I want"});
  CHECK(get_top_act(reply).empty());
  CHECK_THAT(reply.text, mentions("too long"));
}

TEST_CASE("Cancel and stop restart only as the whole message") {
  for (const char* text : {"cancel", "stop please"})
    CHECK(run_turns(make_kettles(), {"red", text}).action == "restart");
  CHECK(run_turns(make_kettles(), {"red", "one with a reset button"}).ignored == Texts{"reset button"});
}

TEST_CASE("An earlier offer can be referred to by its position") {
  const Texts offers{"a white glass kettle, any price", "any material", "something else"};
  const auto get_name = [&](const std::string& text) {
    Texts turns = offers;
    turns.push_back(text);
    return run_turns(make_kettles(), turns).item.at(0).second;
  };
  CHECK(run_turns(make_kettles(), offers).item.at(0).second == "K2");
  CHECK(get_name("how much is the first one") == "K1");
  CHECK(get_name("go back to the previous one") == "K1");
  CHECK(get_name("how much is the second one") == "K2");
}

TEST_CASE("Unknown answers never get the same reply twice in a row, and the bot moves on") {
  Conversation conversation(make_agent(load_restaurants()));
  const std::string question = conversation.hear("thai").act;
  Reply previous;
  bool has_moved_on = false;
  for (int turn = 0; turn < 6; ++turn) {
    const Reply reply = conversation.hear("zorbl");
    CHECK(reply.text != previous.text);
    has_moved_on |= reply.act != question;
    previous = reply;
  }
  CHECK(has_moved_on);
}

TEST_CASE("The outlook falls while nothing is understood") {
  const training::Config config = load_config("restaurants");
  const auto policy = std::make_shared<policies::FormPolicy>();
  Conversation conversation(Agent(std::make_shared<embed::Bot>(
      config.manager(), policy, training::fit_value_function(config, *policy, config.make_test_environment(), 1))));
  conversation.explain(true);
  const double first = conversation.hear("xq zzt").explanation.outlook->mean;
  double last = first;
  for (int turn = 0; turn < 28; ++turn) last = conversation.hear("xq zzt").explanation.outlook->mean;
  CHECK(last < first / 4);
}

TEST_CASE("A member of a list can be removed") {
  for (const char* text : {"remove the spa", "take off the spa", "leave out the spa"})
    CHECK(get_top_act(run_turns(make_hotels(), {"a spa and wifi", text})) == "inform(Amenities!=\"spa\")");
  CHECK(run_turns(make_hotels(), {"a spa and wifi", "jettison the spa"}).ignored == Texts{"jettison"});
}

TEST_CASE("Millions are read in words and as a letter") {
  const SharedDomain houses =
      make_domain("search: [price, rooms]\nslots: {price: {ranges: auto}, rooms: {ranges: auto}}",
                  "name,price,rooms\nA1,900000,2\nB1,2400000,4\nC1,5100000,6\n");
  for (const char* text : {"under 4 million", "under 4m", "price under four million"})
    CHECK(get_top_act(run_turns(houses, {text})) == "inform(price<4000000)");
}

TEST_CASE("A heading with further words is understood by its head, and is said neutrally") {
  const SharedDomain domain = make_domain(
      "search: [Guest rating, Price level, Cost for four, Source]\ndetails: [Height, has_other_flavors]\n"
      "slots: {Guest rating: {ranges: [4]}, Price level: {ranges: auto}, Cost for four: {ranges: [50]}}",
      "name,Guest rating,Price level,Cost for four,Source,Height,has_other_flavors\n"
      "Anvil,3.5,1,40,spring,70,yes\nBrazier,4.5,3,90,well,120,no\n");
  for (const char* text : {"4 stars", "rated at least 4"})
    CHECK(get_top_act(run_turns(domain, {text})) == "inform(\"Guest rating\">=4)");
  CHECK_THAT(run_turns(domain, {"Anvil"}).text, !mentions("costs") && !mentions("leaves from"));
  CHECK(run_turns(domain, {"Anvil", "how much is it for four?"}).text.starts_with("The cost for four of Anvil is 40."));
  CHECK(run_turns(domain, {"Anvil", "how tall is it?"}).text.starts_with("The height of Anvil is 70."));
  CHECK(run_turns(domain, {"under 100 cm tall"}).ignored == Texts{"Height=under 100 cm"});
  CHECK(run_turns(domain, {"Anvil", "does it have other flavours?"}).text.starts_with("Yes. Anvil"));
}

TEST_CASE("A yes/no slot is known by a synonym of its heading, and not needing it means dontcare") {
  const SharedDomain domain =
      make_domain("search: [internet, area]", "name,internet,area\nA1,yes,north\nB1,no,south\n");
  CHECK(get_top_act(run_turns(domain, {"a hotel with free wifi"})) == "inform(internet=\"yes\")");
  CHECK(get_top_act(run_turns(domain, {"I don't need wifi"})) == "inform(internet=\"dontcare\")");
  CHECK(get_top_act(run_turns(domain, {"I don't have an area preference"})) == "inform(area=\"dontcare\")");
}

}  // namespace
}  // namespace gpdial::testing
