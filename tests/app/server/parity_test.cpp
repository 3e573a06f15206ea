#include <set>

#include "dialogue/act_syntax.hpp"
#include "embed/gpdial.h"
#include "embed/gpdial.hpp"
#include "tests/app/server/client.hpp"
#include "training/config.hpp"
#include "training/transcript.hpp"

namespace gpdial::testing {
namespace {

Json send_in_c(gpdial_bot* bot, const std::string& message) {
  char* text = nullptr;
  const gpdial_status status = gpdial_send(bot, message.c_str(), &text);
  const std::unique_ptr<char, void (*)(char*)> reply(text, gpdial_free);
  REQUIRE(status == GPDIAL_OK);
  return Json::parse(reply.get());
}

}  // namespace

TEST_CASE("the same hypotheses give the same acts in the simulator, C++, C, stdio, HTTP, WebSocket and stateless") {
  const Program program;
  const std::filesystem::path path = program.write("p.gpd", get_trained_policy());
  const policies::PolicyFile file = policies::read_policy(path);
  const training::Config config(file.config, file.domain);
  const dialogue::Manager manager = config.manager();
  const simulator::EnvironmentModel environment_model = config.make_test_environment();

  const Agent agent(path);
  gpdial_bot* opened = nullptr;
  REQUIRE(gpdial_open(path.c_str(), &opened) == GPDIAL_OK);
  const std::unique_ptr<gpdial_bot, void (*)(gpdial_bot*)> bot(opened, gpdial_close);
  ServerProcess stdio(program, "p.gpd --stdio");
  const WebServer server(program, "p.gpd");
  Client http(server);
  Client websocket(server);
  REQUIRE(websocket.upgrade().status == 101);

  std::set<std::string> acts_seen;
  int uncertain_turns = 0;
  for (int number = 0; number < 40; ++number) {
    const training::Transcript transcript =
        training::transcribe(manager, *file.policy, environment_model, Random(number));
    Conversation conversation(agent);
    Json state = nullptr;
    for (const training::Transcript::Turn& turn : transcript.turns) {
      std::vector<Scored> nbest;
      Json acts = Json::array();
      for (const dialogue::Hypothesis& hypothesis : turn.nbest) {
        nbest.push_back({to_text(*file.domain, hypothesis.acts), hypothesis.score});
        acts.push_back({{"act", nbest.back().text}, {"score", hypothesis.score}});
      }
      const auto message = [&](std::string_view transport) {
        return Json{{"id", fmt::format("{}{}", transport, number)}, {"acts", acts}}.dump();
      };
      const std::string expected = to_text(*file.domain, turn.reply);
      CAPTURE(number, acts.dump());
      REQUIRE(conversation.hear_acts(nbest).act == expected);
      REQUIRE(send_in_c(bot.get(), message("c")).value("act", "") == expected);
      REQUIRE(stdio.exchange_message(message("stdio")).value("act", "") == expected);
      REQUIRE(http.post_turn(message("http")).json().value("act", "") == expected);
      REQUIRE(websocket.exchange_message(message("websocket")).value("act", "") == expected);
      // The state goes to two processes in turn, as it would behind a load balancer.
      const std::string stateless = Json{{"state", state}, {"acts", acts}}.dump();
      const Json reply = (&turn - transcript.turns.data()) % 2 == 0 ? stdio.exchange_message(stateless)
                                                                    : http.post_turn(stateless).json();
      REQUIRE(reply.value("act", "") == expected);
      state = reply.at("state");
      acts_seen.insert(expected);
      uncertain_turns += nbest.size() > 1 ? 1 : 0;
    }
  }
  CHECK(acts_seen.size() > 1);
  CHECK(uncertain_turns > 0);
}

}  // namespace gpdial::testing
