// Open conversations across a catalogue update.
#include "catalogue/loading/domain_file.hpp"
#include "tests/embed/fixtures.hpp"
#include "tests/language/fixtures.hpp"

namespace gpdial::testing {
namespace {

constexpr std::string_view lamp_spec =
    "type: lamp\nsearch: [colour, price]\nstock: left\nslots: {price: {ranges: auto}}\n";
const std::string header_row = "name,colour,price,left,phone\n";

SharedDomain make_lamps(const std::string& rows) {
  static const SharedDomain first = make_domain(
      lamp_spec, header_row + "Alder,red,£10,1,101\nBirch,red,£30,1,102\nCedar,blue,£5,1,103\nDamson,red,£20,1,104\n");
  return rows.empty()
             ? first
             : replace_catalogue(*first, read_table(TemporaryDirectory().write("updated.csv", header_row + rows)));
}

Agent make_lamp_agent(const SharedDomain& domain, std::shared_ptr<const policies::Policy> policy = nullptr) {
  using enum dialogue::ActionType;
  if (!policy) policy = std::make_shared<ActionPriorityPolicy>(std::vector{bye, answer, offer});
  return Agent(std::make_shared<embed::Bot>(dialogue::make_manager(domain, {}), policy));
}

// A conversation by id, or a stateless one.
struct TestConversation {
  Json send_text(const std::string& text) {
    const Json reply = client.send({stateless ? Json{"state", state} : Json{"id", "a"}, {"text", text}});
    state = reply.value("state", Json());
    return reply;
  }
  std::string get_reply_text(const std::string& text) { return send_text(text).at("text"); }
  void reload(const SharedDomain& domain) { client.service.replace_agent(make_lamp_agent(domain)); }

  bool stateless;
  Client client{make_lamp_agent(make_lamps(""))};
  Json state;
};

constexpr std::string_view apology = "Sorry, the lamp that I suggested is no longer available.";

TEST_CASE("a sale that ends while a bot runs ends for open conversations too, with no reload") {
  const auto make_sale_agent = [](const std::string& last_day) {
    return make_lamp_agent(std::make_shared<catalogue::Domain>(
        parse_yaml("type: lamp\nsearch: [price]\nslots: {price: {ranges: auto, sale: sale, sale_to: until}}", "d"),
        read_table(TemporaryDirectory().write("lamps.csv",
                                              "name,price,sale,until\nAlder,£40,£10," + last_day + "\nBirch,£30,,\n")),
        parse_date("2021-03-10").value_or(0)));
  };
  Conversation before(make_sale_agent("2999-01-01"));
  CHECK(before.hear("under £20").item.at(1).second == "£10");

  const Agent expired = make_sale_agent("2021-03-20");
  CHECK_THAT(Conversation(expired, before.save()).hear("how much is it?").text,
             mentions("no longer meets your wishes"));
  CHECK(Conversation(expired).hear("Alder").item.at(1).second == "£40");
  Client client{expired};
  const Json key = GENERATE(Json::array({"id", "a"}), Json::array({"state", nullptr}));
  CHECK(client.send({key, {"text", "the cheapest"}})["item"]["name"] == "Birch");
}

TEST_CASE(
    "a conversation keeps its constraints, ranking and offer across a catalogue update, and reports the new values") {
  TestConversation conversation{GENERATE(false, true)};
  CHECK(conversation.send_text("the cheapest red one")["item"]["name"] == "Alder");
  conversation.reload(make_lamps(
      "Elm,green,£1,1,105\nDamson,red,£20,0,104\nFir,red,£25,1,106\nBirch,red,£30,1,102\nAlder,red,£12,1,999\n"));
  CHECK_THAT(conversation.get_reply_text("what is its phone?"), mentions("of Alder is 999.") && !mentions("Sorry"));
  CHECK(conversation.send_text("something else")["item"]["name"] == "Fir");
}

TEST_CASE("an offer that has sold out or gone is withdrawn once, and replaced") {
  TestConversation conversation{GENERATE(false, true)};
  conversation.send_text("the cheapest red one");
  conversation.reload(make_lamps(GENERATE(as<std::string>(), "Alder,red,£10,0,101\n", "") +
                                 "Birch,red,£30,1,102\nCedar,blue,£5,1,103\n"));
  const Json reply = conversation.send_text("thanks");
  CHECK(reply["text"].get<std::string>().starts_with(apology));
  CHECK(reply["item"]["name"] == "Birch");
  CHECK_THAT(conversation.get_reply_text("what is its phone?"), mentions("of Birch is 102.") && !mentions("Sorry"));
  CHECK(conversation.get_reply_text("Alder") == "Sorry, Alder is not available.");
}

TEST_CASE("an offer whose new price violates a constraint is withdrawn, and the user is told why") {
  TestConversation conversation{GENERATE(false, true)};
  CHECK(conversation.send_text("red, under 15")["item"]["name"] == "Alder");
  conversation.reload(make_lamps("Alder,red,£50,1,101\nBirch,red,£14,1,102\n"));
  CHECK(conversation.get_reply_text("yes please")
            .starts_with(
                "Sorry, the lamp that I suggested has changed, and no longer meets your wishes. I suggest Birch."));
}

TEST_CASE("an offer that now has an excluded value is withdrawn") {
  TestConversation conversation{GENERATE(false, true)};
  CHECK(conversation.send_text("the cheapest one that is not blue")["item"]["name"] == "Alder");
  conversation.reload(make_lamps("Alder,blue,£10,1,101\nBirch,red,£14,1,102\n"));
  CHECK_THAT(conversation.get_reply_text("thanks"), mentions("has changed") && mentions("Birch"));
}

TEST_CASE("a row is identified despite duplicate or missing names, a new price and a new index") {
  const auto [extra_spec, name] = GENERATE(std::pair("name: name", "Alder"), std::pair("name: name", ""),
                                           std::pair("name: ''\ndetails: [phone]", "Alder"));
  const auto domain = [&](const std::string& rows) {
    return make_domain(std::string(lamp_spec) + extra_spec, header_row + rows);
  };
  const auto row = [&](std::string_view cells) { return fmt::format("{},{}\n", name, cells); };
  const std::string red = row("red,£10,1,101");
  const std::string blue = row("blue,£10,1,102");
  Conversation before(make_lamp_agent(domain(GENERATE(true, false) ? red + blue : red + "Birch,blue,£5,1,103\n")));
  before.hear("a red one");
  const auto phone = [&](const std::string& rows) {
    return Conversation(make_lamp_agent(domain(rows)), before.save()).hear("what is the phone?").text;
  };
  for (const std::string& rows :
       {blue + red, red, row("red,£99,1,777") + red, row("red,£99,0,777") + red, row("red,£9,5,101")})
    CHECK_THAT(phone(rows), mentions("is 101") && !mentions("Sorry"));
  CHECK(phone(blue + row("red,£10,0,101")).starts_with(apology));
}

TEST_CASE("a count beside the stock column does not change which row it is") {
  const auto agent = [](int count) {
    return make_lamp_agent(
        make_domain("search: [colour]\nstock: available",
                    fmt::format("name,colour,available,Stock\nAlder,red,yes,{}\nAlder,blue,yes,1\n", count)));
  };
  Conversation before(agent(5));
  before.hear("red");
  CHECK_THAT(Conversation(agent(4), before.save()).hear("thanks").text, !mentions("Sorry"));
}

TEST_CASE("a variant is identified by its SKU, and can sell out while its product remains") {
  const auto agent = [](const std::string& red) {
    return make_lamp_agent(make_domain("search: [colour]\nstock: left", "name,SKU,colour,left,picture\nAlder,A1,red," +
                                                                            red + "\nAlder,A2,blue,1,b.jpg\n"));
  };
  Conversation before(agent("1,a.jpg"));
  before.hear("Alder in red");
  CHECK_THAT(Conversation(agent("1,new.jpg"), before.save()).hear("what is the picture?").text,
             mentions("new.jpg") && !mentions("Sorry"));
  CHECK_THAT(Conversation(agent("0,a.jpg"), before.save()).hear("what is the picture?").text,
             mentions("no longer available") && !mentions("Alder is not"));
}

TEST_CASE("rows that differ only in a number are never confused") {
  const std::string small = "Alder,red,£10,1,101\n";
  const std::string large = "Alder,red,£20,1,101\n";
  Conversation before(make_lamp_agent(make_lamps(small + large)));
  before.hear("the cheapest");
  CHECK(Conversation(make_lamp_agent(make_lamps(large)), before.save()).hear("thanks").text.starts_with(apology));
  CHECK_THAT(Conversation(make_lamp_agent(make_lamps("ALDER,red,£20,1,101\nALDER,red,£10,1,101\n")), before.save())
                 .hear("how much?")
                 .text,
             mentions("£10") && !mentions("Sorry"));
}

TEST_CASE("a no-match or a no-more is repeated only while it holds, and a no does not end the dialogue") {
  using enum dialogue::ActionType;
  const auto policy = std::make_shared<ActionPriorityPolicy>(std::vector{bye, repeat, decline, alternative, offer});
  const auto reply = [&](const std::vector<std::string>& texts, const std::string& rows, std::string_view last) {
    Conversation before(make_lamp_agent(make_lamps(""), policy));
    for (const std::string& text : texts) before.hear(text);
    Conversation after(make_lamp_agent(make_lamps(rows), policy), before.save());
    const Reply last_reply = after.hear(last);
    CHECK_FALSE(last_reply.done);
    after.hear("red");
    return last_reply.text;
  };
  const std::string birch = "Birch,red,£30,1,102\n";
  const std::string cedar = "Cedar,blue,£5,1,103\n";
  CHECK_THAT(reply({"blue", "something else"}, birch + cedar, "say that again"), mentions("Cedar"));
  CHECK_THAT(reply({"blue", "something else"}, birch, "say that again"), !mentions("Cedar"));
  CHECK_THAT(reply({"blue over 20"}, birch + cedar, "say that again"), mentions("no lamp"));
  CHECK_THAT(reply({"blue over 20"}, "Elm,blue,£25,1,105\n", "say that again"), !mentions("no lamp"));
  CHECK(reply({"blue"}, birch + "Elm,blue,£25,1,105\n", "no").starts_with(apology));
}

TEST_CASE("a range that the updated catalogue lacks remains a constraint, and can still be confirmed") {
  const auto prices = [](int step) {
    std::string rows;
    for (int row = 1; row <= 30; ++row) rows += fmt::format("L{},red,£{},1,1\n", row, row * step);
    return make_lamps(rows);
  };
  const SharedDomain before = prices(1);
  const std::string range = (*before)[catalogue::SlotId{1}].values[1].text;
  const auto policy = std::make_shared<ActionPriorityPolicy>(std::vector{dialogue::ActionType::confirm});
  Conversation conversation(make_lamp_agent(before, policy));
  REQUIRE(conversation.hear_acts({{fmt::format(R"(inform(price="{}"))", range), 0.5}}).action == "confirm price");
  Conversation after(make_lamp_agent(prices(3), policy), conversation.save());
  after.explain(true);
  const Scored constraint = after.hear("yes").explanation.belief[1].values.at(0);
  CHECK(constraint.text == range);
  CHECK(constraint.score > 0.9);
}

TEST_CASE("across random turns and reloads, only current rows are offered and the state always imports") {
  const std::vector<std::string> texts = {"red", "not blue", "teal", "under 20",       "the cheapest",      "yes",
                                          "no",  "L3",       "L5",   "something else", "what is its phone", "repeat",
                                          "20",  "any",      "help", "is it in stock"};
  Random random(5);
  std::vector<std::pair<std::string, Agent>> catalogues;
  for (int version = 0; version < 8; ++version) {
    std::string rows = "Last,red,£1,1,0\n";
    for (int row = 0; row < 3 * version; ++row) {
      rows += fmt::format("L{},{},£{},{},{}\n", random.sample_index(12),
                          random.sample_element(std::array{"red", "blue", "teal"}), 10 + random.sample_index(30),
                          random.sample_index(2), row);
    }
    catalogues.emplace_back(rows, make_lamp_agent(make_lamps(rows), std::make_shared<policies::RandomPolicy>()));
  }
  int offers = 0;
  for (int dialogue = 0; dialogue < 1000; ++dialogue) {
    std::string state = Conversation(catalogues[0].second).save();
    for (int turn = 0; turn < 15; ++turn) {
      const auto& [rows, agent] = catalogues[random.sample_index(catalogues.size())];
      Conversation conversation(agent, state);
      const Reply reply = conversation.hear(random.sample_element(texts));
      state = conversation.save();
      if (reply.item.empty()) continue;
      ++offers;
      const auto cell = [&](int column) { return reply.item.at(column).second; };
      REQUIRE(rows.contains(fmt::format("{},{},{},1,{}\n", cell(0), cell(1), cell(2), cell(4))));
    }
  }
  CHECK(offers > 1000);
}

TEST_CASE("a corrupted state from another catalogue is rejected or still runs") {
  Conversation conversation(make_lamp_agent(make_lamps("")));
  for (const char* text : {"red, not blue, under 25", "something else", "what is its price and phone?"})
    conversation.hear(text);
  const std::string body = strip_checksum(conversation.save());
  const Agent updated_agent = make_lamp_agent(make_lamps("Elm,green,£1,1,105\nDamson,red,£21,1,104\n"));
  int rejected_count = 0;
  for (std::size_t offset = 0; offset < body.size(); ++offset) {
    for (const char byte : {'\0', '\1', '\2', '\x7f', '\xfc', '\xfe'}) {
      std::string forged = body;
      forged[offset] = byte;
      std::optional<Conversation> restored;
      try {
        restored.emplace(updated_agent, append_checksum(forged));
      } catch (const Error&) {
        ++rejected_count;
        continue;
      }
      REQUIRE_FALSE(restored->hear("say that again").text.empty());
    }
  }
  CHECK(rejected_count > 0);
}

}  // namespace
}  // namespace gpdial::testing
