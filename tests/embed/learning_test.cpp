// User context, value estimates, and learning from a served log.
#include "app/jobs/loaded_policy.hpp"
#include "app/jobs/train.hpp"
#include "dialogue/act_syntax.hpp"
#include "support/text.hpp"
#include "tests/embed/fixtures.hpp"
#include "training/replay.hpp"
#include "training/rollout.hpp"

namespace gpdial::testing {
namespace {

std::string train(app::TrainRequest request, Json* result = nullptr) {
  request.settings.emplace_back("outlook.dialogues=100");
  app::TrainingRun run(request);
  run.train([](int, int, double) { return true; });
  if (result != nullptr) *result = Json::parse(run.result().dump());
  return request.out;
}

// The log of simulated users who talk to an agent, and rate it.
std::string generate_log(const Agent& agent, const training::Config& config, int dialogues) {
  std::string log;
  Client client(agent, {.log = [&](std::string_view line) { (log += line) += '\n'; }});
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  simulator::Environment user(environment_model);
  for (int number = 0; number < dialogues; ++number) {
    user.reset(Random(number));
    Json context = Json::object();
    for (const auto& [name, value] : config.bot.manager.context.describe(user.context())) context[name] = value;
    client.send({{"id", "a"}, {"start", true}, {"context", context}});
    while (!user.done()) {
      Json message = {{"id", "a"}};
      for (const auto& [acts, score] : user.nbest())
        message["acts"].push_back({{"act", to_text(*environment_model.domain, acts)}, {"score", score}});
      user.step(dialogue::parse_acts(*environment_model.domain, client.send(message).at("act").get<std::string>()));
    }
    client.send({{"id", "a"},
                 {"end", true},
                 {"success", user.get_termination_reason() == simulator::TerminationReason::success}});
  }
  return log;
}

// The turns of each dialogue of a log, without the ids, which differ from run to run.
Json parse_turns(std::string_view log) {
  Json turns;
  for (const std::string_view line : split(log, "\n")) {
    if (const Json parsed = Json::parse(line); parsed.contains("turns")) turns.push_back(parsed.at("turns"));
  }
  return turns;
}

TEST_CASE("context reaches the policy through every interface, and an unknown value equals no context") {
  const TemporaryDirectory directory;
  const Agent agent(train({.config = "personal", .out = directory / "p.gpd", .dialogues = 60}));
  Client client(agent);
  const auto get_q_values = [&](const std::string& context) {
    client.turn(R"("start": true, "context": )" + context);
    return client.turn(R"("text": "a light one")").at("q");
  };
  const Json expert = get_q_values(R"({"Group": "EXPERT", "other": [1]})");
  CHECK(expert != get_q_values(R"({"group": "layperson"})"));
  CHECK(get_q_values(R"({"group": "martian"})") == get_q_values("null"));
  CHECK(expert != get_q_values("null"));
  get_q_values(R"({"group": "expert"})");
  for (const char* ending : {R"("text": "start over")", R"("text": "goodbye")"}) {
    client.turn(ending);
    CHECK(client.turn(R"("text": "a light one")").at("q") == expert);
  }
  const Json state = client.send({{"state", nullptr}, {"start", true}, {"context", {{"group", "expert"}}}}).at("state");
  const Json reply = client.send({{"state", state}, {"text", "a light one"}, {"explain", true}});
  CHECK(reply.at("q") == expert);

  Conversation conversation(agent);
  conversation.set_context({{"group", "expert"}});
  conversation.start();
  conversation.explain(true);
  const Explanation explanation = conversation.hear("a light one").explanation;
  CHECK(explanation.actions.front().mean == expert.at(0).at("mean"));
  CHECK(explanation.outlook.value().mean == reply.at("outlook").at("mean"));
  CHECK(explanation.outlook.value().deviation > 0);
}

TEST_CASE("a served log reproduces the simulator's episodes") {
  const TemporaryDirectory directory;
  const app::LoadedPolicy loaded =
      app::LoadedPolicy::load({train({.config = "personal", .out = directory / "p.gpd", .dialogues = 60})});
  const training::Config& config = loaded.config;
  const dialogue::Manager manager = config.manager();
  training::LogCounts counts;
  const auto episodes = replay_log(
      dialogue::read_logs(*config.domain, {directory.write("log", generate_log(loaded.agent(), config, 60))}), manager,
      loaded.learned->encoder(), config.reward, counts);
  REQUIRE(counts.learned == 60);
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  training::Rollout rollout(manager, environment_model);
  for (int number = 0; number < 60; ++number) {
    const rl::Episode expected = record_episode(rollout, Random(number), *loaded.policy, loaded.learned->encoder());
    CHECK((episodes[number].features == expected.features));
    CHECK(episodes[number].action_indices == expected.action_indices);
    CHECK(episodes[number].rewards == expected.rewards);
  }
}

TEST_CASE("every dialogue logged with an updated catalogue is learned from, given that catalogue") {
  const TemporaryDirectory directory;
  const auto rows = [&](const std::string& name, int step) {
    std::string text = "name,colour,size\n";
    for (int row = 0; row < 30; ++row) text += fmt::format("{} {},c{},s{}\n", name, row, row % 6, row / step);
    return directory.write(name + ".csv", text).string();
  };
  rows("old", 5);
  const std::string policy =
      train({.config = directory.write("train.yaml", "domain: {catalogue: old.csv, search: [colour, size]}"),
             .out = directory / "p.gpd",
             .dialogues = 50});
  const std::string updated_catalogue = rows("new", 3);
  const app::LoadedPolicy loaded = app::LoadedPolicy::load({.policy = policy, .catalogue = updated_catalogue});
  const std::string log = directory.write("log", generate_log(loaded.agent(), loaded.config, 30));
  Json result;
  train({.resume = policy, .log = log, .catalogue = updated_catalogue, .dialogues = 0}, &result);
  CHECK(result["log"]["learned"] == 30);
  CHECK(result["log"]["unknown_items"] == 0);
}

TEST_CASE("learning from a log counts what it skips, and rehearses only if the log is noisier than training was") {
  const TemporaryDirectory directory;
  const std::string noiseless_policy = train(
      {.config = "restaurants", .out = directory / "quiet.gpd", .dialogues = 200, .settings = {"noise.error_rate=0"}});
  const app::LoadedPolicy loaded =
      app::LoadedPolicy::load({.policy = noiseless_policy, .settings = {"noise.error_rate=0.3"}});
  const std::string rated = generate_log(loaded.agent(Random(1)), loaded.config, 200);
  CHECK((parse_turns(rated) != parse_turns(generate_log(loaded.agent(), loaded.config, 200))));
  const std::string truncated_line = GENERATE(as<std::string>(), std::string("{\"tu\0\0", 6),
                                              "{\"turns\":[{\"system\":\"hello()\",\"text\":\"caf\xc3");
  const std::string log = directory.write(
      "log", rated +
                 R"x({"turns": [{"system": "hello()", "text": "thai"}]})x"
                 "\n" +
                 R"x({"turns": [{"system": "hello()", "text": "thai"}], "last": {"system": "bye()"}, "success": true})x"
                 "\n" +
                 truncated_line);

  Json result;
  const std::string next = train(
      {.out = directory / "next.gpd", .resume = noiseless_policy, .log = log, .settings = {"dialogues=100"}}, &result);
  CHECK(result["dialogues"] == 500);
  // Four standard errors, since another processor's rounding trains another policy, which gives another log.
  CHECK_THAT(result["log"]["error_rate"].get<double>(), WithinAbs(0.3, 0.12));
  result["log"].erase("error_rate");
  CHECK(result["log"] == Json({{"learned", 200},
                               {"repeated", 0},
                               {"unrated", 1},
                               {"unusable", 1},
                               {"cut_lines", 1},
                               {"unmatched_labels", 0},
                               {"unknown_items", 0}}));
  const app::LoadedPolicy low_noise = app::LoadedPolicy::load({.policy = next, .settings = {"noise.error_rate=0.1"}});
  train({.resume = next, .log = directory.write("calm", generate_log(low_noise.agent(), low_noise.config, 100))},
        &result);
  CHECK(result["log"]["learned"] > 50);
  CHECK(result["dialogues"] == 500 + result["log"]["learned"].get<int>());
  train({.out = next, .resume = noiseless_policy, .log = log, .dialogues = 0});
  CHECK(app::LoadedPolicy::load({next}).config.training.noise.error_rate.high == 0);
  CHECK_THROWS_WITH(train({.config = "classic", .resume = noiseless_policy, .log = log}), mentions("rules differ"));
  CHECK_THROWS_WITH(train({.config = "laptops", .out = noiseless_policy, .resume = noiseless_policy}),
                    mentions("another domain"));
  CHECK_THROWS_WITH(train({.resume = next, .log = directory.write("unrated", R"({"turns": []})")}),
                    mentions("1 have no \"success\""));
}

TEST_CASE("the log records each context at the turn where it took effect") {
  Json line;
  Client client(make_eager_agent(), {.log = [&](std::string_view text) { line = Json::parse(text); }});
  client.turn(R"("text": "thai", "context": {"group": "a"})");
  client.turn(R"("text": "cheap", "context": {"group": "b"})");
  client.turn(R"("end": true, "context": {"ticket": 5})");
  CHECK(line.at("context").at("group") == "a");
  CHECK_FALSE(line.at("turns").at(0).contains("context"));
  CHECK(line.at("turns").at(1).at("context").at("group") == "b");
  CHECK(line.at("last").at("context").at("ticket") == 5);
}

TEST_CASE("a setting of the test users reaches every group of them") {
  const auto users =
      app::LoadedPolicy::load(
          {"handcrafted", "personal", "", {"groups.expert.noise.error_rate=0.1", "noise.error_rate=0.5"}})
          .config.test;
  CHECK(users.groups.at(1).noise.error_rate.low == 0.5);
}

TEST_CASE("an act may come as a name with items, whose text stays text") {
  Client client;
  const Json reply = client.turn(R"x("acts": [{"act": "inform", "score": 0.5, "items": [
      {"slot": "food", "op": "!=", "value": "thai"}, {"slot": "area", "value": "dontcare"}, {"slot": "price", "value": "\")|bye("}]},
      {"act": "request", "score": 0.25, "items": [{"slot": "phone"}]}])x");
  CHECK(get_act_score(reply, R"(inform(food!="thai",area="dontcare"))") == 0.5);
  CHECK(get_act_score(reply, "request(phone)") == 0.25);
  CHECK(reply.at("ignored").size() == 1);
  client.check_rejects(R"({"id": "a", "acts": [{"act": "inform", "items": [{"value": 1}]}]})",
                       "acts[0].items[0].slot is missing");
}

}  // namespace
}  // namespace gpdial::testing
