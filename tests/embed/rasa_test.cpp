// Rasa's parse results and its REST channel.
#include <string>
#include <utility>
#include <vector>

#include "tests/dialogue/fixtures.hpp"
#include "tests/embed/fixtures.hpp"

using namespace gpdial;
using namespace gpdial::testing;

namespace {

const std::string rasa_thai_message = R"(inform(food="thai"))";

Agent make_tour_agent() {
  const auto domain = make_domain(
      "type: tour\nsearch: [price, distance_km, luggage, leaves, origin, destination, seats]\n"
      "slots: {price: {ranges: [100]}, distance_km: {ranges: [50]}, luggage: {ranges: [10]}, leaves: {ranges: "
      "['12:00']}}\n"
      "rasa: {entities: {city.from: origin}}",
      "name,price,distance_km,luggage,leaves,origin,destination,seats\n"
      "Dawn,£45,12,5 kg,07:15,Bath,York,2\n"
      "Noon,£95,48,12 kg,12:30,York,Bath,4\n"
      "Dusk,£180,90,20 kg,19:45,Bath,Hull,8\n");
  using enum dialogue::ActionType;
  return Agent(std::make_shared<embed::Bot>(dialogue::make_manager(domain, {}),
                                            std::make_shared<ActionPriorityPolicy>(std::vector{bye, offer})));
}

Json send_entities(Client& client, const std::string& entities) {
  return client.turn(R"("start": true, "rasa": {"intent": {"name": "inform"}, "entities": [)" + entities + "]}");
}

}  // namespace

TEST_CASE("Rasa's parse results become scored acts") {
  Client client;
  const auto parse = [&](const std::string& result) { return client.turn(R"("start": true, "rasa": )" + result); };
  const auto entities = [&](const std::string& list) {
    return parse(R"({"intent": {"name": "inform", "confidence": 0.5}, "entities": [)" + list + "]}");
  };
  const std::string food = R"({"entity": "food", "value": "Thai", "start": 0, "end": 4)";
  CHECK(get_act_score(entities(food + "}"), rasa_thai_message) == 0.5);
  CHECK(get_act_score(entities(food + R"(, "confidence": 0.25})"), rasa_thai_message) == 0.125);
  CHECK(get_act_score(entities(food + R"(, "confidence": 0.25, "confidence_entity": 0.5})"), rasa_thai_message) ==
        0.25);
  CHECK(get_act_score(entities(food + R"(, "confidence": 0.5}, )" + food + "}"), rasa_thai_message) == 0.5);
  CHECK(get_act_score(entities(food + R"(}, {"entity": "food", "value": "greek", "start": 1, "end": 3})"),
                      rasa_thai_message) == 0.25);
  CHECK(get_act_score(entities(food + R"(, "role": "not"})"), R"(inform(food!="thai"))") == 0.5);
  const std::string greek = R"({"entity": "food", "value": "greek", "start": 6, "end": 12})";
  const std::string north = R"({"entity": "area", "value": "north", "start": 0, "end": 5})";
  const std::string wide = R"({"entity": "food", "value": "thai", "start": 0, "end": 12})";
  for (const std::string& list : {north + ',' + greek + ',' + wide, wide + ',' + greek + ',' + north})
    CHECK(get_act_score(entities(list), rasa_thai_message) == 0.5 / 3);
  CHECK(entities(R"({"entity": "food", "value": null})").at("ignored") == Json::array({R"(food="null")"}));
  CHECK(entities(R"({"entity": "stars", "value": 5})").at("ignored") == Json::array({R"(stars="5")"}));
  const Json ranked = parse(R"({"intent": {"name": "nlu_fallback", "confidence": 0.9}, "intent_ranking": [
      {"name": "nlu_fallback", "confidence": 0.9}, {"name": "ask_phone", "confidence": 0.5},
      {"name": "deny", "confidence": 0.25}]})");
  CHECK(get_act_score(ranked, "request(phone)") == 0.25);
  CHECK(get_act_score(ranked, "negate()") == 0.125);
  CHECK_FALSE(ranked.contains("ignored"));
  CHECK(parse(R"({"intent": {"name": "dance"}})").at("ignored") == Json::array({"dance"}));
  CHECK(get_act_score(parse(R"({"intent_ranking": [], "entities": []})"), "null()") == 1);
}

TEST_CASE("the domain file maps Rasa's names, and an invalid map is refused") {
  const TemporaryDirectory directory;
  directory.write("lamps.csv", "name,colour\nAlder,red\nBirch,blue\n");
  const auto agent = [&](const std::string& map) {
    return make_eager_agent(
        directory.write("lamps.yaml", "domain: {catalogue: lamps.csv, search: [colour], rasa: " + map + "}"));
  };
  Client client(agent("{intents: {more: reqalts}, entities: {shade: colour}}"));
  const Json reply =
      client.turn(R"("rasa": {"intent": {"name": "more"}, "entities": [{"entity": "shade", "value": "red"}]})");
  CHECK(get_act_score(reply, R"(reqalts(colour="red"))") == 1);
  CHECK_THROWS_WITH(agent("{entities: {shade: hue}}"), mentions("no slot \"hue\""));
  CHECK_THROWS_WITH(agent("{intents: {more: request(hue)}}"), mentions("has no hue"));
}

TEST_CASE("the webhook answers as Rasa's REST channel, and needs a sender") {
  Client client;
  const auto post = [&](std::string_view body) { return Json::parse(client.service.handle_webhook(body).body); };
  const Json expected = {{"recipient_id", "u"}, {"text", client.turn(R"("text": "thai food")").at("text")}};
  CHECK(post(R"({"sender": "u", "message": "thai food", "metadata": {}})") == Json::array({expected}));
  CHECK(has_value_hypotheses(client.turn(R"("acts": [])", "u"), "food"));
  CHECK(post(R"({"sender": "u", "message": "/greet"})").at(0).at("text") == client.turn(R"("start": true)").at("text"));
  CHECK_THAT(post(R"({"message": "hi"})").at("error").get<std::string>(), mentions("sender is missing"));
  CHECK_THAT(post(R"({"sender": "u"})").at("error").get<std::string>(), mentions("message is missing"));
}

TEST_CASE("Rasa's intervals, units, roles and amounts in words become bounds") {
  Client client(make_tour_agent());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"entity": "price", "value": {"from": 50, "to": 120}})", "price>=50,price<=120"},
      {R"({"entity": "price", "value": {"from": 50, "to": null}})", "price>=50"},
      {R"({"entity": "price", "value": "less than £70"})", "price<70"},
      {R"({"entity": "price", "value": "between 20 and 70 pounds"})", "price>=20,price<=70"},
      {R"({"entity": "price", "value": "about 200"})", "price>=180,price<=220"},
      {R"({"entity": "price", "value": "over 70", "role": "not"})", "price<=70"},
      {R"({"entity": "price", "value": 30, "role": "min"}, {"entity": "price", "value": "70", "role": "max"})",
       "price>=30,price<=70"},
      {R"({"entity": "amount-of-money", "text": "under £70", "value": {"from": null, "to": 70},
           "additional_info": {"type": "interval", "to": {"value": 70, "unit": "£"}}})",
       "price<70"},
      {R"({"entity": "luggage", "value": 7500, "additional_info": {"value": 7500, "unit": "gram"}})", "luggage=7.5"},
      {R"({"entity": "quantity", "value": {"from": 100}, "additional_info": {"from": {"unit": "pound"}}})",
       "luggage>=45.359237"},
      {R"({"entity": "distance", "value": {"to": 10}, "additional_info": {"to": {"unit": "mile"}}})",
       "distance_km<=16.09344"},
      {R"({"entity": "time", "value": {"from": "2030-05-01T18:00:00.000+01:00", "to": "2030-05-02T00:00:00.000+01:00"},
           "additional_info": {"from": {"grain": "hour"}, "to": {"grain": "hour"}}})",
       R"(leaves>="18:00")"},
      {R"({"entity": "leaves", "value": "before 9 am"})", R"(leaves<"09:00")"},
      {R"({"entity": "seats", "value": 5, "role": "min"})", R"(seats="8")"},
      {R"({"entity": "city", "value": "Bath", "role": "from"}, {"entity": "city", "value": "York", "role": "destination"})",
       R"(origin="Bath",destination="York")"},
      // Three extractors report the same words.
      {R"({"entity": "price", "value": "70", "start": 6, "end": 8}, {"entity": "number", "value": 70, "start": 6, "end": 8},
          {"entity": "amount-of-money", "value": {"to": 70}, "start": 0, "end": 8})",
       "price<=70"}};
  for (const auto& [entities, expected_items] : cases) {
    const Json reply = send_entities(client, entities);
    CAPTURE(entities, reply.at("heard"));
    CHECK(get_act_score(reply, "inform(" + expected_items + ")") == 1);
    CHECK_FALSE(reply.contains("ignored"));
  }
  CHECK(send_entities(client, cases[0].first).at("item").at("name") == "Noon");
}

TEST_CASE("a Rasa entity with an unknown role or an inconvertible unit is listed in ignored and sets no constraint") {
  Client client(make_tour_agent());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"entity": "price", "value": 70, "role": "deposit"})", R"(price.deposit="70")"},
      {R"({"entity": "origin", "value": "Bath", "role": "max"})", R"(origin.max="Bath")"},
      {R"({"entity": "amount-of-money", "value": 70, "additional_info": {"unit": "$"}})", R"(amount-of-money="70 $")"},
      {R"({"entity": "price", "value": "under 70 per person"})", R"(price="under 70 per person")"},
      {R"({"entity": "price", "value": "20 to 70", "role": "not"})", R"(price.not="20 to 70")"},
      {R"({"entity": "time", "value": "2030-05-01T00:00:00.000Z", "additional_info": {"grain": "day"}})",
       R"(time="2030-05-01T00:00:00.000Z")"}};
  for (const auto& [entities, expected] : cases) {
    const Json reply = send_entities(client, entities);
    CHECK(reply.value("ignored", Json()) == Json::array({expected}));
    CHECK(get_act_score(reply, "inform()") == 1);
  }
}

TEST_CASE("the confidence of a Rasa role divides the score between the hypotheses with and without it") {
  Client client;
  const Json reply =
      send_entities(client, R"({"entity": "food", "value": "thai", "role": "not", "confidence_role": 0.75})");
  CHECK(get_act_score(reply, R"(inform(food!="thai"))") == 0.75);
  CHECK(get_act_score(reply, rasa_thai_message) == 0.25);
}

TEST_CASE("an intent that Rasa rejected with nlu_fallback cannot end or restart the dialogue") {
  Client client;
  client.turn(R"("text": "thai food")");
  const Json reply = client.turn(R"("rasa": {"intent_ranking": [{"name": "nlu_fallback", "confidence": 0.3},
      {"name": "goodbye", "confidence": 0.5}, {"name": "restart", "confidence": 0.5}]})");
  CHECK(get_act_score(reply, "null()") == 1);
  CHECK(reply.at("done") == false);
  CHECK(has_value_hypotheses(reply, "food"));
}

TEST_CASE("the entities of a payload that Rasa parsed are not alternatives, though they share a span") {
  Client client;
  const Json reply = client.turn(R"("rasa": {"text": "/inform{}", "intent": {"name": "inform"}, "entities": [
      {"entity": "food", "value": "thai", "start": 7, "end": 40}, {"entity": "area", "value": "north", "start": 7, "end": 40}]})");
  CHECK(get_act_score(reply, R"(inform(food="thai",area="north"))") == 1);
}

TEST_CASE("a payload on the webhook is an intent with its confidence and entities") {
  Json line;
  Client client(make_eager_agent(), {.log = [&](std::string_view text) { line = Json::parse(text); }});
  const std::vector<std::pair<std::string, Scored>> cases = {
      {"/affirm", {"affirm()"}},
      {" /deny ", {"negate()"}},
      {"/ask_phone@0.5", {"request(phone)", 0.5}},
      {R"(/inform{"area": "dontcare", "food": ["thai", "greek"]})",
       {R"(inform(area="dontcare",food="thai",food="greek"))"}},
      {R"(/choose{"food": "thai"})", {rasa_thai_message}},
      {R"(/get_started{"food": "thai"})", {"hello()|" + rasa_thai_message}},
      {R"(/affirm{"food": )", {"affirm()"}}};
  for (const auto& [payload, expected] : cases) {
    CAPTURE(payload);
    REQUIRE(client.service.handle_webhook(Json{{"sender", "a"}, {"message", payload}}.dump()).status == Status::ok);
    client.turn(R"("end": true)");
    CHECK(line.at("turns").at(0).at("acts") == Json::array({{{"act", expected.text}, {"score", expected.score}}}));
  }
}
