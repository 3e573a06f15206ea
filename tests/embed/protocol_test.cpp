#include <memory>
#include <set>
#include <thread>

#include "tests/dialogue/fixtures.hpp"
#include "tests/embed/fixtures.hpp"

using namespace gpdial;
using namespace gpdial::testing;
using namespace std::chrono_literals;

namespace {

const std::string thai = R"x("acts": [{"act": "inform(food=thai)"}])x";
const std::string silence = R"("acts": [])";
const std::string goodbye = R"x("acts": [{"act": "bye()"}])x";
const std::string thai_act = R"(inform(food="thai"))";

struct LogCollector {
  std::vector<Json> lines;
  embed::ServiceOptions options() {
    return {.log = [this](std::string_view line) { lines.push_back(Json::parse(line)); }};
  }
};

}  // namespace

TEST_CASE("start greets and resets the state, and end closes the conversation") {
  Client client;
  CHECK(has_value_hypotheses(client.turn(thai), "food"));
  CHECK(has_value_hypotheses(client.turn(silence), "food"));
  CHECK_FALSE(has_value_hypotheses(client.turn(silence, "b"), "food"));
  const Json greeting = client.turn(R"("start": true)");
  CHECK(greeting.at("id") == "a");
  CHECK(greeting.at("act") == "hello()");
  CHECK(greeting.at("done") == false);
  CHECK_FALSE(has_value_hypotheses(client.turn(silence), "food"));
  CHECK(client.turn(R"("end": true)").at("done") == true);
  CHECK(client.service.conversations() == 1);
}

TEST_CASE("scores are scaled down to 1, default to 1, and leave the rest on null()") {
  Client client;
  const Json large =
      client.turn(R"x("acts": [{"act": "inform(food=thai)", "score": 3}, {"act": "inform(food=greek)"}])x");
  CHECK(get_act_score(large, thai_act) == 0.75);
  CHECK(get_act_score(large, R"(inform(food="greek"))") == 0.25);
  const std::string part = R"x("acts": [{"act": "inform(food=thai)", "score": 0.5})x";
  const Json implied = client.turn(part + "]", "b");
  CHECK(get_act_score(implied, thai_act) == 0.5);
  CHECK(implied.at("belief") == client.turn(part + R"x(, {"act": "null()", "score": 0.5}])x", "c").at("belief"));
  CHECK(implied.at("belief") != client.turn(thai, "d").at("belief"));
  CHECK(client.turn(silence, "e").at("act") == client.turn(R"x("acts": [{"act": "null()"}])x", "f").at("act"));
  const Json texts = client.turn(R"("texts": [{"text": "thai food", "score": 0.5}, {"text": "zzz", "score": 0.25}])");
  CHECK_THAT(get_act_score(texts, thai_act),
             WithinAbs(get_act_score(client.turn(R"("text": "thai food")", "g"), thai_act) / 2, 1e-9));
  CHECK(get_act_score(texts, thai_act) > 0.4);
}

TEST_CASE("a reply carries the row it names, and lists what the domain lacks") {
  Client client;
  const Json reply = client.turn(
      R"x("acts": [{"act": "inform(name=\"Aoi Tsubame\",food=klingon,stars=5)|request(phone)|inform(area!=north)"}])x");
  CHECK(reply.at("item").at("name") == "Aoi Tsubame");
  CHECK(reply.at("item").at("phone") == "01632 960808");
  CHECK(reply.at("item").size() == 9);
  CHECK(reply.at("ignored") == Json::array({"food=klingon", "stars=5"}));
  CHECK(reply.at("belief").at("area").at("ruled_out").at(0).at("value") == "north");
  const Json plain = client.send({{"id", "b"}, {"start", true}});
  for (const char* key : {"item", "ignored", "belief", "q", "state"}) CHECK_FALSE(plain.contains(key));
}

TEST_CASE("bad messages get a clear error and change no conversation") {
  Client client;
  client.turn(thai);
  client.turn(thai, "twin");
  const std::vector<std::pair<std::string, std::string>> fields = {
      {R"("text": )", "not valid JSON"},
      {"\"text\": \"\xff\"", "not valid JSON"},
      {R"("text": "\ud800")", "not valid JSON"},
      {R"("text": 5)", "text is not a string"},
      {R"("acts": {})", "acts is not a list"},
      {R"("acts": [1])", "acts[0] is not an object"},
      {R"("acts": [{}])", "acts[0].act is missing"},
      {R"x("acts": [{"act": "bye()", "score": "1"}])x", "acts[0].score is not a number"},
      {R"x("acts": [{"act": "bye()", "score": -1}])x", "acts[0].score is negative"},
      {R"x("acts": [{"act": "bye()", "score": 1e999}])x", "not valid JSON"},
      {R"x("start": true, "acts": [{"act": "inform(food=greek)"}, {"act": "inform(food"}])x", "malformed act"},
      {R"("end": true, "acts": [{"act": "dance"}])", "act"},
      {R"("start": 1)", "start is not true or false"},
      {R"("txet": "hi")", R"(Did you mean "text")"},
      {R"("text": "hi", "acts": [])", "only one of"},
      {R"("text": "hi", "success": true)", "success goes with"},
      {R"("explain": true)", "needs one of"},
      {R"("rasa": [])", "rasa is not an object"},
      {R"("rasa": {"entities": [{"entity": "food"}]})", "rasa.entities[0].value is missing"},
      {R"("start": true, "context": 1)", "context is not an object"},
      {R"("start": true, "context": {"a": ")" + repeat_text("a", 5000) + "\"}", "limit of 4096"},
      {R"("text": ")" + repeat_text("a", 10'001) + '"', "limit of 10000"},
      {R"("texts": [{})" + repeat_text(",{}", 80'000) + "]", "the limit is 100"},
      {R"("context": )" + repeat_text("[", 100'000), "nested more than 32"}};
  for (const auto& [field, cause] : fields) client.check_rejects(R"({"id": "a", )" + field + "}", cause);
  client.check_rejects("", "not valid JSON");
  client.check_rejects(std::string(R"({"id": "a", "text": "thai"})") + '\0' + "more", "not valid JSON");
  client.check_rejects("[]", "not a JSON object");
  client.check_rejects(R"({"text": "hi"})", "needs an id");
  client.check_rejects(R"({"id": [], "text": "hi"})", "id is not a string");
  client.check_rejects(Json({{"id", repeat_text("a", 257)}, {"text", "hi"}}).dump(), "256 bytes");
  client.check_rejects(repeat_text(" ", embed::max_message_bytes + 1), "larger than the limit", Status::too_large);
  CHECK(Json::parse(client.service.handle(R"({"id": "a", "text": 5})").body).at("id") == "a");
  CHECK(client.service.conversations() == 2);
  Json reference = client.turn(silence, "twin");
  reference["id"] = "a";
  CHECK(client.turn(silence) == reference);
}

TEST_CASE("nesting counts up to its limit, and not inside strings") {
  Client client;
  const auto nested = [](int levels) {
    return R"({"id": "a", "start": true, "context": {"a": )" + repeat_text("[", levels - 2) +
           repeat_text("]", levels - 2) + "}}";
  };
  CHECK(client.service.handle(nested(32)).status == Status::ok);
  client.check_rejects(nested(33), "nested");
  client.send({{"id", "a"}, {"text", "\\\"" + repeat_text("[", 50)}});
}

TEST_CASE("an id comes back as it was sent, with its control characters escaped") {
  Client client;
  const std::string id = "é£\"\\\n\x1b\x7f\xc2\x9b.";
  const std::string body = client.service.handle(Json({{"id", id}, {"start", true}}).dump()).body;
  CHECK(Json::parse(body).at("id") == id);
  CHECK(body.find_first_of("\n\x1b\x7f\x9b") == std::string::npos);
  CHECK(client.send({{"id", 7}, {"start", true}}).at("id") == 7);
}

TEST_CASE("a state resumes in any service of its domain, and is refused when corrupt or from another domain") {
  Client first;
  Client second;
  const std::string state = first.send({{"state", nullptr}, {"text", "thai food"}}).at("state");
  const auto make_message = [](const std::string& encoded_state) {
    return Json({{"state", encoded_state}, {"text", "north"}, {"explain", true}});
  };
  CHECK(has_value_hypotheses(second.send(make_message(state)), "food"));
  CHECK(first.service.conversations() + second.service.conversations() == 0);
  CHECK(second.send({{"state", state}, {"end", true}}).at("state").is_null());
  for (std::size_t i = 0; i < state.size(); i += 7) {
    std::string altered = state;
    altered[i] = altered[i] == 'A' ? 'B' : 'A';
    second.check_rejects(make_message(altered).dump(), "damaged");
    if (i > 0) second.check_rejects(make_message(state.substr(0, i)).dump(), "damaged");
  }
  Client(make_eager_agent("laptops")).check_rejects(make_message(state).dump(), "another domain");
  const std::string bytes = make_eager_agent().bot().import_state(state);
  const std::string body = strip_checksum(state);
  const std::string head = body.substr(0, body.size() - bytes.size());
  second.send(make_message(append_checksum(head + bytes)));
  for (const std::string& forged : {bytes + '\0', bytes.substr(1), std::string(bytes.size(), '\xff')}) {
    second.check_rejects(make_message(append_checksum(head + forged)).dump(), "damaged");
  }
}

TEST_CASE("a log line pairs each system act with the user's reply") {
  LogCollector log;
  Client client(make_eager_agent(), log.options());
  client.turn(R"("start": true, "context": {"group": "expert"})");
  const Json first = client.turn(thai);
  client.check_rejects(R"({"id": "a", "acts": [{"act": "("}]})", "act");
  const Json last = client.turn(R"("text": "goodbye")");
  REQUIRE(last.at("done") == true);
  REQUIRE(log.lines.size() == 1);
  const Json dialogue_id = log.lines[0].at("dialogue_id");
  client.turn(R"("end": true, "success": false)");
  const Json turns = {
      {{"system", "hello()"}, {"acts", Json::array({{{"act", thai_act}, {"score", 1}}})}},
      {{"system", first.at("act")}, {"action", first.at("action")}, {"text", "goodbye"}, {"acts", last.at("heard")}}};
  const Json line = {{"turns", turns},
                     {"last", {{"system", "bye()"}, {"action", "bye"}}},
                     {"context", {{"group", "expert"}}},
                     {"dialogue_id", dialogue_id}};
  const Json label = {{"dialogue_id", dialogue_id}, {"success", false}};
  CHECK(log.lines == std::vector{line, label});
}

TEST_CASE("identical dialogues get distinct ids, and a label sent with the goodbye is on the dialogue's line") {
  LogCollector log;
  for (int i = 0; i < 3; ++i)
    Client(make_eager_agent(), log.options()).turn(goodbye + R"(, "end": true, "success": true)");
  REQUIRE(log.lines.size() == 3);
  std::set<std::string> ids;
  for (const Json& line : log.lines) {
    const std::string id = line.at("dialogue_id");
    CHECK(id.size() == 32);
    CHECK(id.find_first_not_of("0123456789abcdef") == std::string::npos);
    CHECK(line.at("success") == true);
    ids.insert(id);
  }
  CHECK(ids.size() == 3);
}

TEST_CASE("new_conversation marks exactly the turns whose id had no open conversation") {
  Client client;
  const auto is_new = [&](const std::string& fields, const std::string& id = "a") {
    const Json reply = client.turn(fields, id);
    CHECK(reply.value("new_conversation", true));
    return reply.contains("new_conversation");
  };
  CHECK(is_new(thai));
  CHECK_FALSE(is_new(thai));
  CHECK_FALSE(is_new(goodbye));
  CHECK(is_new(thai));
  CHECK_FALSE(is_new(silence));
  client.service.expire(std::chrono::steady_clock::now() + 31min);
  CHECK(is_new(thai));
  CHECK_FALSE(is_new(R"("start": true)", "b"));
  CHECK_FALSE(is_new(thai, "b"));
  CHECK_FALSE(is_new(R"("start": true, )" + thai, "c"));
  CHECK_FALSE(is_new(R"("end": true)", "d"));
  client.check_rejects(R"({"id": "e", "acts": [{"act": "("}]})", "act");
  CHECK(is_new(thai, "e"));
  CHECK_FALSE(client.send({{"state", nullptr}, {"text", "thai"}}).contains("new_conversation"));
}

TEST_CASE("dialogues are logged when they restart, expire or are open at shutdown, and long ones are truncated") {
  LogCollector log;
  {
    Client client(make_eager_agent(), log.options());
    client.turn(thai);
    client.turn(R"("start": true)");
    CHECK(log.lines.size() == 1);
    client.turn(thai);
    client.service.expire(std::chrono::steady_clock::now() + 20min);
    CHECK(client.service.conversations() == 1);
    client.service.expire(std::chrono::steady_clock::now() + 31min);
    CHECK(client.service.conversations() == 0);
    CHECK(log.lines.size() == 2);
    CHECK_FALSE(has_value_hypotheses(client.turn(silence), "food"));
    for (int i = 0; i < 2000; ++i) client.service.say("a", "thai food");
  }
  REQUIRE(log.lines.size() == 3);
  CHECK(log.lines.back().at("cut") == true);
  CHECK(log.lines.back().dump().size() < 66'000);
}

TEST_CASE("a finished dialogue keeps its label through a last thank-you, until a timeout") {
  LogCollector log;
  Client client(make_eager_agent(), log.options());
  const auto finish = [&] {
    client.turn(R"("text": "thai food", "context": {"group": "expert"})");
    CHECK_FALSE(client.turn(R"("text": "help")").contains("action"));
    REQUIRE(client.turn(R"("text": "goodbye")").at("done") == true);
  };
  finish();
  client.turn(R"("text": "thanks")");
  client.turn(R"("end": true, "success": true)");
  REQUIRE(log.lines.size() == 2);
  CHECK(log.lines[0].at("turns").size() == 2);
  CHECK(log.lines[1] == Json{{"dialogue_id", log.lines[0].at("dialogue_id")}, {"success", true}});
  finish();
  client.turn(thai);
  client.turn(R"("text": "goodbye")");
  client.service.expire(std::chrono::steady_clock::now() + 6min);
  REQUIRE(log.lines.size() == 4);
  CHECK(log.lines[3].at("context").at("group") == "expert");
  client.check_rejects(R"({"id": "a", "end": true, "success": true})", "no dialogue to label");
}

TEST_CASE("a finished dialogue is evicted from a full service") {
  Client client(make_eager_agent(), {.max_conversations = 1});
  client.turn(R"("text": "goodbye")");
  CHECK(has_value_hypotheses(client.turn(thai, "b"), "food"));
}

TEST_CASE("a full service refuses new conversations and keeps the open ones") {
  LogCollector log;
  Client client(make_eager_agent(), {.max_conversations = 1, .log = log.options().log});
  client.turn(thai);
  client.check_rejects(R"({"id": "b", "text": "goodbye"})", "the limit", Status::full);
  CHECK(log.lines.empty());
  client.send({{"state", nullptr}, {"text", "hi"}});
  CHECK(has_value_hypotheses(client.turn(silence), "food"));
  client.turn(R"("end": true)");
  client.turn(thai, "b");
}

TEST_CASE("open conversations follow a reload on their domain, and survive a reload on another") {
  const Agent requesting_agent = make_policy_agent(
      load_config("restaurants"), std::make_shared<ActionPriorityPolicy>(std::vector{dialogue::ActionType::request}));
  Client client(requesting_agent);
  CHECK_FALSE(client.turn(thai).contains("item"));
  client.service.replace_agent(make_eager_agent());
  CHECK(client.turn(R"("text": "cheap")").at("item").at("food") == "thai");
  client.service.replace_agent(make_eager_agent("laptops"));
  CHECK(has_value_hypotheses(client.turn(silence), "food"));
  CHECK(client.turn(silence, "b").at("belief").contains("brand"));
  CHECK(client.turn(R"("start": true)").at("belief").contains("brand"));
}

TEST_CASE("idle conversations keep no replaced catalogue in memory, and continue on the newest") {
  Client client;
  std::vector<std::weak_ptr<const embed::Bot>> bots;
  const auto reload = [&](const std::string& type, const std::string& rows) {
    const auto domain = make_domain("search: [colour]\ntype: " + type, "name,colour\nZinc,blue\n" + rows);
    const auto bot =
        std::make_shared<embed::Bot>(dialogue::make_manager(domain, {}),
                                     std::make_shared<ActionPriorityPolicy>(std::vector{dialogue::ActionType::offer}));
    bots.push_back(bot);
    client.service.replace_agent(Agent(bot));
  };
  const auto count_live_bots = [&] {
    return std::ranges::count(bots, false, &std::weak_ptr<const embed::Bot>::expired);
  };
  for (int i = 0; i < 4; ++i) {
    reload("lamp", fmt::format("Lamp {},red\n", i));
    client.turn(R"x("acts": [{"act": "inform(colour=red)"}])x", std::to_string(i));
    client.turn(R"("start": true)", fmt::format("greeted {}", i));
    client.turn(goodbye, fmt::format("finished {}", i));
    CHECK(count_live_bots() == 1);
  }
  // A constraint survives an intermediate catalogue that lacks its value.
  reload("lamp", "Moss,green\n");
  reload("lamp", "Moss,green\nRuby,red\n");
  const Json reply = client.turn(silence, "0");
  CHECK(reply.at("belief").at("colour").at("values").at(0).at("value") == "red");
  CHECK_FALSE(reply.contains("new_conversation"));

  for (const char* type : {"desk", "sofa", "rug"}) {
    reload(type, "Ruby,red\n");
    client.turn(R"x("acts": [{"act": "inform(colour=red)"}])x", type);
    CHECK(count_live_bots() == 2);
  }
  CHECK_FALSE(client.turn(silence, "sofa").contains("new_conversation"));
  CHECK(client.turn(silence, "desk").contains("new_conversation"));
}

TEST_CASE("threads get the replies that one thread gets, and lose no turn of a shared conversation") {
  constexpr int threads = 4;
  constexpr int rounds = 20;
  const Agent agent = make_eager_agent();
  LogCollector log;
  Client client(agent, log.options());
  const auto run_dialogue = [&](const std::string& id) {
    std::string acts;
    for (int round = 0; round < rounds; ++round) {
      for (const char* text : {"thai food", "not north", "something else"}) acts += client.service.say(id, text).act;
      if (id != "alone") client.service.say("shared", "cheap");
      client.service.replace_agent(agent);
    }
    return acts;
  };
  std::vector<std::string> results(threads);
  std::vector<std::thread> workers(threads);
  for (int i = 0; i < threads; ++i) workers[i] = std::thread([&, i] { results[i] = run_dialogue(std::to_string(i)); });
  for (std::thread& worker : workers) worker.join();
  CHECK(results == std::vector(threads, run_dialogue("alone")));
  client.turn(R"("end": true)", "shared");
  CHECK(log.lines.at(0).at("turns").size() == threads * rounds);
}
