#include "dialogue/act_syntax.hpp"
#include "embed/gpdial.h"
#include "tests/embed/fixtures.hpp"
#include "training/transcript.hpp"

using namespace gpdial;
using namespace gpdial::testing;

namespace {

using CBot = std::unique_ptr<gpdial_bot, void (*)(gpdial_bot*)>;

CBot open_bot(const std::filesystem::path& path) {
  gpdial_bot* bot = nullptr;
  REQUIRE(gpdial_open(path.c_str(), &bot) == GPDIAL_OK);
  return {bot, gpdial_close};
}

Json send_in_c(const CBot& bot, const Json& message, gpdial_status expected = GPDIAL_OK) {
  char* reply = nullptr;
  REQUIRE(gpdial_send(bot.get(), message.dump().c_str(), &reply) == expected);
  return Json::parse(std::unique_ptr<char, void (*)(char*)>(reply, gpdial_free).get());
}

}  // namespace

TEST_CASE("the same hypotheses give the same acts in the simulator, C++, C and the stateless mode") {
  const TemporaryDirectory directory;
  const std::filesystem::path path = train_briefly(directory);
  const policies::PolicyFile file = policies::read_policy(path);
  const training::Config config = load_config("restaurants");
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  const Agent agent(path);
  const CBot bot = open_bot(path);
  for (int number = 0; number < 40; ++number) {
    Conversation conversation(agent);
    Json state;
    for (const auto& turn :
         training::transcribe(config.manager(), *file.policy, environment_model, Random(number)).turns) {
      std::vector<Scored> scored;
      Json acts = Json::array();
      for (const auto& [hypothesis_acts, score] : turn.nbest) {
        scored.push_back({to_text(*file.domain, hypothesis_acts), score});
        acts.push_back({{"act", scored.back().text}, {"score", score}});
      }
      const std::string expected = to_text(*file.domain, turn.reply);
      CAPTURE(number, acts);
      REQUIRE(conversation.hear_acts(scored).act == expected);
      conversation = Conversation(agent, conversation.save());
      REQUIRE(send_in_c(bot, {{"id", number}, {"acts", acts}}).at("act") == expected);
      const Json reply = send_in_c(bot, {{"state", state}, {"acts", acts}});
      REQUIRE(reply.at("act") == expected);
      state = reply.at("state");
    }
  }
}

TEST_CASE("an explanation ranks the allowed actions, and a learned policy takes the first") {
  const TemporaryDirectory directory;
  Conversation conversation{Agent(train_briefly(directory))};
  CHECK(Conversation(conversation).hear("thai").explanation.actions.empty());
  conversation.explain(true);
  const Reply reply = conversation.hear_acts({{"inform(food=thai)", 0.7}});
  const std::vector<Explanation::Action>& actions = reply.explanation.actions;
  REQUIRE(actions.size() > 1);
  CHECK(std::ranges::is_sorted(actions, std::greater(), &Explanation::Action::mean));
  CHECK_THAT(std::ranges::find(actions, reply.action, &Explanation::Action::name)->mean,
             WithinAbs(actions[0].mean, 1e-4));
  CHECK(actions.front().deviation > 0);
}

TEST_CASE("bad input throws and leaves a conversation unchanged, and a copy is independent") {
  Conversation conversation(make_eager_agent());
  conversation.hear("thai food");
  const std::string saved = conversation.save();
  CHECK_THROWS_WITH(conversation.hear("caf\xe9"), mentions("not valid UTF-8"));
  CHECK_THROWS_WITH(conversation.hear_texts({{"hi", std::nan("")}}), mentions("texts[0].score"));
  CHECK_THROWS_WITH(conversation.hear_acts(std::vector<Scored>(101, {"null()"})), mentions("limit is 100"));
  Conversation copy = conversation;
  copy.hear("cheap");
  CHECK(copy.save() != saved);
  CHECK(conversation.save() == saved);
  CHECK(conversation.hear("goodbye").done);
  CHECK(conversation.save() == Conversation(make_eager_agent()).save());
}

TEST_CASE("a conversation stays small and loadable over 10,000 turns") {
  const training::Config config = load_config(GENERATE("restaurants", "laptops", "classic"));
  const catalogue::Domain& domain = *config.domain;
  const Agent agent =
      make_policy_agent(config, std::make_shared<ActionPriorityPolicy>(std::vector{dialogue::ActionType::offer}));
  Conversation conversation(agent);
  Random random(1);
  const auto any_act = [&] {
    const catalogue::SlotId slot = random.sample_element(domain.tracked_slots());
    const catalogue::SlotValue item{
        slot, static_cast<catalogue::Op>(random.sample_index(2)),
        static_cast<catalogue::ValueId>(random.sample_index(domain[slot].ontology_value_count))};
    return Scored{
        fmt::format("{}({})", random.sample_index(4) == 0 ? "reqalts" : "inform", dialogue::to_text(domain, item)),
        0.5};
  };
  std::size_t largest = 0;
  for (int turn = 0; turn < 10'000; ++turn) {
    if (conversation.hear_acts({any_act(), any_act()}).done) FAIL("the dialogue ended, which empties it");
    const std::string saved = conversation.save();
    largest = std::max(largest, saved.size());
    conversation = Conversation(agent, saved);
  }
  CHECK(largest < 6000);
}

TEST_CASE("the C API reports each failure by a status and a message") {
  const TemporaryDirectory directory;
  const CBot bot = open_bot(train_briefly(directory));
  gpdial_bot* other = bot.get();
  CHECK(gpdial_open(directory.write("bad.gpd", "not a policy").c_str(), &other) == GPDIAL_BAD_FILE);
  CHECK(other == nullptr);
  CHECK_THAT(gpdial_last_error(), mentions("bad.gpd is not a gpdial policy file"));
  CHECK(gpdial_open(nullptr, &other) == GPDIAL_BAD_ARGUMENT);
  CHECK(send_in_c(bot, {{"id", "a"}, {"text", 1}}, GPDIAL_BAD_MESSAGE).at("error") == "text is not a string");
  char* reply = nullptr;
  CHECK(gpdial_send(nullptr, "{}", &reply) == GPDIAL_BAD_ARGUMENT);
  CHECK(gpdial_send(bot.get(), "{}", nullptr) == GPDIAL_BAD_ARGUMENT);
  CHECK(gpdial_say(bot.get(), "a", "\xff", &reply) == GPDIAL_BAD_MESSAGE);
  CHECK(gpdial_say(bot.get(), "", "hi", &reply) == GPDIAL_BAD_MESSAGE);
  CHECK(reply == nullptr);
  REQUIRE(gpdial_say(bot.get(), "a", nullptr, &reply) == GPDIAL_OK);
  CHECK(send_in_c(bot, {{"id", "b"}, {"start", true}}).at("text") == reply);
  gpdial_free(reply);
  gpdial_close(nullptr);
}

TEST_CASE("an agent offers from an updated catalogue without retraining") {
  const TemporaryDirectory directory;
  const auto policy = train_briefly(directory);
  const auto catalogue_path = directory.write("today.csv",
                                              "name,food,area,price,seating,address,phone,hours,speciality\n"
                                              "Altiplano,peruvian,north,cheap,garden,1 Elm Road,101,daily,ceviche\n");
  CHECK_THAT(Conversation(Agent(policy, catalogue_path)).hear("peruvian food").text, mentions("Altiplano"));
  gpdial_bot* bot = nullptr;
  CHECK(gpdial_open_with_catalogue(policy.c_str(), (directory / "none.csv").c_str(), &bot) == GPDIAL_BAD_FILE);
}
