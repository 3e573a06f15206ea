// Whole conversations in text, for what no single act can carry.
#include "tests/embed/fixtures.hpp"
#include "tests/language/fixtures.hpp"

namespace gpdial::testing {
namespace {

Agent shop(const SharedDomain& domain = make_kettles()) {
  using enum dialogue::ActionType;
  return Agent(std::make_shared<embed::Bot>(dialogue::make_manager(domain, {}),
                                            std::make_shared<ActionPriorityPolicy>(std::vector{bye, answer, offer})));
}

std::string offered(Conversation& conversation, std::string_view text) {
  const Reply reply = conversation.hear(text);
  return reply.item.empty() ? "" : reply.item.front().second;
}

TEST_CASE("The cheapest is the cheapest row that meets the other constraints, in later turns too") {
  Conversation conversation(shop());
  CHECK(offered(conversation, "the cheapest kettle") == "K2");
  CHECK(offered(conversation, "something else") == "K1");
  CHECK(offered(conversation, "in red") == "K4");
  CHECK(offered(conversation, "the most expensive") == "K3");
}

TEST_CASE("minimise and maximise order the offers as a typed superlative does") {
  Conversation conversation(shop());
  const auto offer_after = [&](const std::string& acts) {
    return conversation.hear_acts({{acts, 1}}).item.at(0).second;
  };
  CHECK(offer_after("inform(kind=kettle)|minimise(price)") == "K2");
  CHECK(offer_after("reqalts()") == "K1");
  CHECK(offer_after("inform(colour=red)") == "K4");
  CHECK(offer_after("maximise(price)") == "K3");
}

TEST_CASE("A ranking does not replace an offer that the user named") {
  Conversation conversation(shop());
  CHECK(offered(conversation, "the cheapest kettle") == "K2");
  CHECK(offered(conversation, "K3") == "K3");
  CHECK(offered(conversation, "thanks") != "K2");
}

TEST_CASE("A bound that is heard as a price band keeps the ranking") {
  Conversation conversation(shop(make_tents()));
  conversation.hear("the most expensive one");
  CHECK(offered(conversation, "under 700 pounds") == "Bee");
}

TEST_CASE("A typed superlative reaches the policy and the log as an act") {
  std::string log;
  Client client(shop(), {.log = [&](std::string_view line) { log += line; }});
  client.send({{"id", 1}, {"text", "the cheapest kettle"}});
  client.send({{"id", 1}, {"end", true}});
  CHECK_THAT(log, mentions("|minimise(price)"));
}

TEST_CASE("A row that is sold out is never offered, and is said not to be available") {
  const Agent agent = shop(make_domain("search: [colour, price]\nstock: left\nslots: {price: {ranges: auto}}",
                                       "name,colour,price,left\nAlder,red,£10,0\nBirch,red,£30,2\nCedar,blue,£5,0\n"
                                       "Damson,red,£20,1\nBirch,green,£40,0\n"));
  Conversation conversation(agent);
  CHECK(offered(conversation, "the cheapest") == "Damson");
  CHECK(offered(conversation, "something else") == "Birch");
  CHECK(Conversation(agent).hear("Birch").item.back().second == "2");
  CHECK(Conversation(agent).hear("how much is Alder?").text == "Sorry, Alder is not available.");
  CHECK(Conversation(agent).hear("a blue one").item.empty());
}

TEST_CASE("Stock is a question about a row, and never a constraint") {
  const Agent agent = shop(make_domain("search: [brand]\nstock: on sale",
                                       "name,brand,on sale\nTrek Marlin 7,Trek,no\nTrek Domane,Trek,yes\n"));
  CHECK(Conversation(agent).hear("is the marlin in stock?").text == "Sorry, Trek Marlin 7 is not available.");
  Conversation conversation(agent);
  CHECK(conversation.hear("a trek that is in stock").text.starts_with("I suggest Trek Domane."));
  CHECK(conversation.hear("is it available?").text.starts_with("Trek Domane is available."));
  CHECK_THAT(conversation.hear("is delivery available?").text, !mentions("is available"));
}

TEST_CASE("A shop's flag of stock and its path of categories are said in words") {
  Conversation conversation(
      shop(make_domain("search: [Categories]\nstock: In stock?", "name,Categories,In stock?\nAnt,Shoes > Boots,1\n")));
  CHECK(conversation.hear("boots").text == "I suggest Ant. It is listed under Shoes > Boots.");
  CHECK(conversation.hear("is it in stock?").text.starts_with("Ant is available."));
}

TEST_CASE("Whether the offer is in stock is answered even if the stock column is hidden, but not without one") {
  const auto answer = [](const std::string& more, std::string_view question) {
    Conversation conversation(shop(make_domain("search: [brand]\n" + more, "name,brand,units\nAlder,Trek,7\n")));
    conversation.hear("a trek");
    return conversation.hear(question).text;
  };
  for (const char* question : {"is it sold out?", "Is that one still available", "and is it in stock?"}) {
    CHECK(answer("stock: units\ndetails: []", question) == "Alder is available.");
    CHECK(answer("published: units\ndetails: []", question) == "Alder is available.");
    CHECK_THAT(answer("details: []", question), !mentions("is available"));
  }
  Conversation torn(
      shop(make_domain("search: [brand]\nstock: units\ndetails: []", "name,brand,units\nAlder,Trek,7\n")));
  torn.hear("a trek");
  CHECK_THAT(torn.hear_texts({{"is it sold out?", 0.5}, {"start over", 0.49}}).text, !mentions("is available"));
  CHECK(answer("stock: units", "is it sold out?") == "Alder is available.");
  CHECK_THAT(answer("stock: units\ndetails: []", "is it available in Paris?"), !mentions("is available"));
}

SharedDomain shoes() {
  return make_domain(
      "search: [brand, colour, gender, kind, price]\ndetails: []\nslots: {price: {ranges: auto, sale: sale}}",
      "name,brand,colour,gender,kind,price,sale\n"
      "Tarn Ridge Men's - Red,Tarn,Red,Men's,Walking Boots,200,90\n"
      "Fell Swift 9 Men's - Navy,Fell,Navy,Men's,Road Running Shoes,110,\n"
      "Fell Swift 8 Men's - Red,Fell,Red,Men's,Trail Running Shoes,100,0.00\n"
      "Fell Swift 9 Women's - Red,Fell,Red,Women's,Road Running Shoes,110,\n"
      "Fell Swift 9 Men's - Red,Fell,Red,Men's,Road Running Shoes,110,\n"
      "Tarn Ridge Women's - Teal,Tarn,Teal,Women's,Walking Boots,210,\n");
}

TEST_CASE("A constraint about a row that was asked for by name goes to that product's variant, if it has one") {
  Conversation conversation(shop(shoes()));
  CHECK(offered(conversation, "fell swift 9") == "Fell Swift 9 Men's - Navy");
  CHECK(offered(conversation, "in red") == "Fell Swift 9 Men's - Red");
  CHECK(offered(conversation, "do you have it for ladies") == "Fell Swift 9 Women's - Red");
  CHECK(offered(conversation, "in teal") == "Tarn Ridge Women's - Teal");
}

TEST_CASE("Asked whether its offer comes in another colour, the bot gives that variant or a no") {
  Conversation conversation(shop(shoes()));
  CHECK(offered(conversation, "a navy one") == "Fell Swift 9 Men's - Navy");
  CHECK(Conversation(conversation).hear("is it red?").text.starts_with("No. "));
  CHECK(Conversation(conversation).hear("does it come in teal?").text.starts_with("No. "));
  CHECK(Conversation(conversation).hear("does it come in navy?").text.starts_with("Yes. "));
  for (const char* question : {"do they come in red", "is it also available in red?", "have you got that one in red"}) {
    const Reply reply = Conversation(conversation).hear(question);
    CHECK(reply.item.front().second == "Fell Swift 9 Men's - Red");
    CHECK_THAT(reply.text, !mentions("No"));
  }
}

SharedDomain clothes() {
  return make_domain(
      "search: [type, vendor, colour, size, shoe size, price]\ndetails: [Weight (kg)]\nstock: left\n"
      "slots: {price: {ranges: [50]}, shoe size: {ranges: auto}}",
      "name,type,vendor,colour,size,shoe size,price,Weight (kg),left\n"
      "Plain Tee,T-Shirts,Fell,Black,S,,20,0.2,1\n"
      "Plain Tee,T-Shirts,Fell,Black,M,,20,0.2,1\n"
      "Plain Tee,T-Shirts,Fell,Black,L,,20,0.2,0\n"
      "Plain Tee,T-Shirts,Fell,Forest Green,S,,20,0.2,1\n"
      "Plain Tee,T-Shirts,Fell,Forest Green,L,,24,0.2,1\n"
      "Pocket Tee,T-Shirts,Tarn,Black,S,,30,0.3,1\n"
      "Pocket Tee,T-Shirts,Tarn,Navy,M,,30,0.3,1\n"
      "Storm Shell,Jackets,Tarn,Navy,M,,90,0.6,1\n"
      "Ridge Brogue,Footwear,Fell,Black,,10,80,1.1,1\n"
      "Ridge Brogue,Footwear,Fell,Black,,11,80,1.1,1\n"
      "Commuter Backpack,Bags,Tarn,Navy,,,60,0.9,1\n");
}

// The name, the colour and the size or shoe size.
std::string variant(Conversation& conversation, std::string_view text) {
  const Reply reply = conversation.hear(text);
  if (reply.item.empty()) return "";
  return fmt::format("{}, {}, {}{}", reply.item[0].second, reply.item[3].second, reply.item[4].second,
                     reply.item[5].second);
}

TEST_CASE("A change of size or colour stays with the product, and something else leaves it") {
  Conversation conversation(shop(clothes()));
  CHECK(variant(conversation, "a t-shirt from Tarn in black") == "Pocket Tee, Black, S");
  CHECK(variant(conversation, "any vendor, any colour, size M") == "Pocket Tee, Navy, M");
  Conversation browsing(shop(clothes()));
  CHECK(variant(browsing, "a black t-shirt") == "Plain Tee, Black, S");
  CHECK(variant(browsing, "something else") == "Pocket Tee, Black, S");
  CHECK(variant(browsing, "something else") == "Plain Tee, Black, M");
}

TEST_CASE("A size may be a bare letter, or a number of the only slot that has it") {
  for (const char* text : {"in M", "M then", "ok, M please", "I take an M", "what about M", "M in black"}) {
    Conversation conversation(shop(clothes()));
    conversation.hear("Plain Tee");
    CHECK(variant(conversation, text) == "Plain Tee, Black, M");
  }
  Conversation conversation(shop(clothes()));
  CHECK(variant(conversation, "Ridge Brogue in size 11") == "Ridge Brogue, Black, 11");
  CHECK(variant(conversation = Conversation(shop(clothes())), "a green t-shirt") == "Plain Tee, Forest Green, S");
}

TEST_CASE("The bot lists the variants of a product, and says which one it lacks") {
  Conversation conversation(shop(clothes()));
  conversation.hear("Plain Tee");
  CHECK_THAT(Conversation(conversation).hear("how much is it?").text, mentions("Its variants cost from 20 to 24."));
  CHECK(conversation.hear("which colours does it come in?").text ==
        "For the colour of Plain Tee, I have Black and Forest Green.");
  conversation.hear("black");
  CHECK(Conversation(conversation).hear("how much is it?").text == "Plain Tee costs 20.");
  CHECK(conversation.hear("what sizes do you have?").text == "For the size of Plain Tee, I have S and M.");
  CHECK_THAT(conversation.hear("in L").text, mentions("I have no Plain Tee that") && mentions("I have S and M."));
  CHECK(variant(conversation, "M") == "Plain Tee, Black, M");
}

TEST_CASE("The last word of a product's name finds it, or the kind that all such products are") {
  const auto first = [](std::string_view text) { return Conversation(shop(clothes())).hear(text); };
  for (const char* text : {"a backpack", "can I have a backpack", "I'm looking for a backpack"})
    CHECK(first(text).item.at(0).second == "Commuter Backpack");
  CHECK_THAT(first("brogues in navy").text, mentions("I have no Ridge Brogue that is Navy"));
  Conversation conversation(shop(clothes()));
  conversation.hear("do you have tees?");
  CHECK(offered(conversation, "navy") == "Pocket Tee");
  for (const char* text : {"I have a backpack already, I need a jacket", "a jacket to match the brogues"})
    CHECK(first(text).item.at(0).second == "Storm Shell");
  for (const char* text : {"something black to go with my backpack", "something black for a backpack"})
    CHECK(first(text).item.at(0).second == "Plain Tee");
}

TEST_CASE("Letters and numbers in one column are both sizes") {
  const Agent agent = shop(make_domain("search: [size, price]\nslots: {price: {ranges: [15]}}",
                                       "name,size,price\nA,S,9\nB,M,10\nC,XL,12\nD,8,20\nE,9,20\nF,10,20\nG,11,20\n"));
  for (const auto& [text, name] : {std::pair("one in medium", "B"), {"have you one in a 10", "F"}, {"UK 9", "E"}})
    CHECK(Conversation(agent).hear(text).item.at(0).second == name);
  CHECK(Conversation(agent).hear("size 12?").ignored == std::vector<std::string>{"size=12"});
  for (const char* text : {"over 15, i m not fussy", "over 15, it s for me"})
    CHECK(Conversation(agent).hear(text).item.at(0).second == "D");
}

TEST_CASE("A list of variants heeds the budget, and leaves the rest of the turn to be heard") {
  const auto after = [](std::string_view constraint, std::string_view text) {
    Conversation conversation(shop(clothes()));
    conversation.hear(constraint);
    return conversation.hear(text);
  };
  CHECK(after("Plain Tee under 22", "what sizes do you have?").text == "For the size of Plain Tee, I have S and M.");
  CHECK_THAT(after("Plain Tee", "what sizes does it come in and how much is it?").text,
             mentions("I have S, M and L.") && mentions("costs 20"));
  CHECK(after("Plain Tee", "what sizes does it come in in green?").item.at(3).second == "Forest Green");
  CHECK(after("Plain Tee", "what sizes do you have? goodbye").done);
  CHECK_THAT(after("hello", "Plain Tee in L under 22").text, mentions("I have no Plain Tee that"));
  CHECK(after("Plain Tee", "I want something navy").item.at(3).second == "Navy");
}

TEST_CASE("Variants have one brand, and may be many") {
  std::string rows = "name,brand,colour,serial\nClassic,Oriel,red,0\n";
  for (int row = 0; row < 400; ++row) rows += fmt::format("Classic,Calder,{},{}\n", row < 399 ? "black" : "grey", row);
  Conversation conversation(shop(make_domain("search: [brand, colour]", rows)));
  conversation.hear("a black one");
  CHECK(conversation.hear("what colours does it come in?").text == "For the colour of Classic, I have black and grey.");
  CHECK(conversation.hear("does it come in grey?").text.starts_with("Classic is"));
}

TEST_CASE("What follows a row that was asked for by name is about it, though it breaks earlier constraints") {
  Conversation conversation(shop(clothes()));
  conversation.hear("a navy jacket");
  conversation.hear("I also need the Plain Tee");
  CHECK(Conversation(conversation).hear("how much is it?").text.starts_with("Plain Tee costs 20."));
  CHECK(variant(conversation, "green") == "Plain Tee, Forest Green, S");
}

TEST_CASE("Where all rows are of one kind, the last word of a name is no constraint for it") {
  Conversation conversation(
      shop(make_domain("type: laptop\nsearch: [brand]", "name,brand\nPavilion Turbine,HP\nLatitude 5,Dell\n")));
  conversation.explain(true);
  CHECK_THAT(conversation.hear("a dell with a turbine").explanation.heard.at(0).text, !mentions("Pavilion"));
}

TEST_CASE("A slot that no row has is not listed") {
  const SharedDomain domain =
      make_domain("search: [colour, size]\nslots: {size: {values: [S]}}", "name,colour,size\nA,red,\n");
  CHECK(Conversation(shop(domain)).hear("what sizes do you have?").text.starts_with("I cannot search by size."));
}

TEST_CASE("A detail takes its unit from its heading") {
  CHECK_THAT(Conversation(shop(clothes())).hear("what is the weight of the Storm Shell?").text, mentions("0.6 kg"));
}

TEST_CASE("A sale price is the price, in a search and in the reply") {
  Conversation conversation(shop(shoes()));
  const Reply reply = conversation.hear("95 quid tops");
  CHECK(reply.item.front().second == "Tarn Ridge Men's - Red");
  CHECK(reply.item.back().second == "90");
  CHECK_THAT(conversation.hear("how much is it?").text, mentions("costs 90. It is on sale, down from 200."));
  CHECK_THAT(Conversation(shop(shoes())).hear("how much is the fell swift 9?").text,
             mentions("110") && !mentions("sale"));
  CHECK(Conversation(shop(shoes())).hear("trail running shoes").item.back().second == "100");
}

TEST_CASE("A description in HTML is said as words, and is whole in the reply's item") {
  Conversation conversation(
      shop(make_domain("search: [colour]",
                       "name,colour,description\nAnt,red,<p>Small &amp; <b>light</b>.</p>\nBee,blue,<p>&nbsp;</p>\n")));
  CHECK(conversation.hear("red").item.back().second == "<p>Small &amp; <b>light</b>.</p>");
  CHECK(conversation.hear("what is the description?").text == "The description of Ant is Small & light.");
  conversation.hear("blue");
  CHECK_THAT(conversation.hear("what is the description?").text, mentions("do not know"));
}

TEST_CASE("A bound after a sum in quid stays with the amount that follows it") {
  Conversation conversation(shop(make_computers()));
  conversation.explain(true);
  CHECK_THAT(conversation.hear("900 quid max 2 kg").explanation.heard.at(0).text, mentions("Weight<=2"));
}

TEST_CASE("Words that end a few values stand for each of them") {
  Conversation conversation(shop(shoes()));
  conversation.explain(true);
  const std::vector<Scored> heard = conversation.hear("running shoes").explanation.heard;
  REQUIRE(heard.size() == 2);
  CHECK_THAT(heard[0].text + heard[1].text, mentions("Road Running") && mentions("Trail Running"));
}

TEST_CASE("To waive one value keeps the others that were requested") {
  Conversation conversation(shop(make_hotels()));
  CHECK(offered(conversation, "a spa and wifi") == "Viking");
  CHECK(offered(conversation, "forget the spa") == "Viking");
  CHECK(offered(conversation, "in London") == "Rose");
  CHECK(offered(conversation, "it doesn't have to be York") == "Rose");
  CHECK(offered(conversation, "with wifi and parking") == "Rose");
  CHECK(offered(conversation, "forget the wifi and the parking, I want five stars") == "Grand");
}

TEST_CASE("The best rated goes by the finer of two ratings, and the second best is the next") {
  const Agent agent = shop(make_domain("search: [stars, rating]\nslots: {stars: {ranges: auto}, rating: {ranges: [4]}}",
                                       "name,stars,rating\nA,5,4.1/5\nB,3,4.9/5\nC,4,4.5/5\nD,2,3/5\n"));
  for (const char* text : {"any stars, the best rated", "any stars, the highest rating"}) {
    Conversation conversation(agent);
    CHECK(offered(conversation, text) == "B");
    CHECK(offered(conversation, "the second best rated") == "C");
    CHECK(offered(conversation, "the third best rated") == "A");
  }
}

TEST_CASE("A sum without a currency is a price, though a size could be as large") {
  Conversation conversation(shop(make_domain("type: laptop\nsearch: [price, storage]",
                                             "name,price,storage,cost\nA,premium,256 GB,£1800\nB,budget,1 TB,£450\n"
                                             "C,budget,512 GB,£700\nD,premium,512 GB,£2100\n")));
  CHECK(conversation.hear("a laptop for less than 800").act.contains("budget"));
}

TEST_CASE("Money is said with two decimals, and a converted measure with few") {
  const SharedDomain domain =
      make_domain("search: [price, weight]\nslots: {price: {ranges: [10]}, weight: {ranges: [5]}}",
                  "name,price,weight\nA,$19.10,4 lb\nB,$5,10 kg\nC,$7,3 lb\n");
  CHECK_THAT(Conversation(shop(domain)).hear("over $10").text, mentions("$19.10"));
  CHECK_THAT(Conversation(shop(domain)).hear("over 5 lb").text, mentions("22.05 lb"));
}

TEST_CASE("A superlative chooses among the rows that the start of a name finds") {
  CHECK(Conversation(shop(make_bikes())).hear("the most expensive trek marlin").item.front().second ==
        "Trek Marlin 7 Pro");
  CHECK(Conversation(shop(make_bikes())).hear("the cheapest trek marlin").item.front().second == "Trek Marlin 5 Sport");
}

TEST_CASE("A mistyped currency keeps its sum") {
  for (const char* text : {"a red kettle under 70 pouns", "a red kettle, my budget is 70 pouns"}) {
    Conversation conversation(shop());
    CHECK(offered(conversation, text) == "K4");
  }
}

TEST_CASE("A superlative keeps an earlier bound") {
  Conversation conversation(shop());
  conversation.hear("a kettle under 70");
  CHECK(offered(conversation, "the most expensive") == "K4");
}

TEST_CASE("A ranking is saved with the conversation, until it is taken back") {
  const Agent agent = shop();
  Conversation first(agent);
  CHECK(offered(first, "the most expensive toaster") == "T2");
  Conversation resumed(agent, first.save());
  CHECK(offered(resumed, "a kettle") == "K3");
  for (const char* text : {"start over", "any price"}) {
    Conversation ranked(agent);
    Conversation plain(agent);
    ranked.hear("the cheapest");
    plain.hear_acts({{"inform(price=dontcare)"}});
    CHECK(ranked.save() != plain.save());
    ranked.hear(text);
    plain.hear(text);
    CHECK(offered(ranked, "a red one") == offered(plain, "a red one"));
  }
}

TEST_CASE("A ranking by the sums behind a price in words states the sum") {
  Conversation conversation(shop(make_tents()));
  CHECK_THAT(conversation.hear("the most expensive light one").text, mentions("Elk") && mentions("£2500"));
}

TEST_CASE("A superlative keeps a price band, unless a word named the opposite end") {
  const Agent agent = shop(make_tents());
  const auto then = [&](std::string_view constraint, std::string_view superlative) {
    Conversation first(agent);
    first.hear(constraint);
    Conversation resumed(agent, first.save());
    return offered(resumed, superlative);
  };
  CHECK(then("under 700 pounds", "the most expensive one") == "Bee");
  CHECK(then("under 1000 pounds", "the most expensive one") == "Cod");
  CHECK(then("over 1500 pounds", "the cheapest one") == "Doe");
  CHECK(then("mid-range", "the cheapest one") == "Cod");
  CHECK(then("a cheap one", "the most expensive one") == "Elk");
}

TEST_CASE("A question whether the offer comes first gets a yes or a no") {
  Conversation conversation(shop());
  conversation.hear("the most expensive kettle");
  CHECK(conversation.hear("is that the cheapest?").text.starts_with("No. I suggest K2."));
  CHECK(conversation.hear("is that the cheapest?").text.starts_with("Yes, of those that meet your wishes. "));
}

TEST_CASE("A question before any offer, and a no after a no-match, are understood") {
  Conversation conversation(shop());
  CHECK(conversation.hear("how much is it").text.starts_with("I have not suggested an item yet."));
  using enum dialogue::ActionType;
  Conversation stuck(
      Agent(std::make_shared<embed::Bot>(dialogue::make_manager(make_kettles(), {}),
                                         std::make_shared<ActionPriorityPolicy>(std::vector{decline, offer}))));
  REQUIRE(stuck.hear("a glass toaster").text.starts_with("Sorry, I have no"));
  CHECK(stuck.hear("no thanks").text.starts_with("All right."));
}

TEST_CASE("Another row of the same name is a new offer") {
  Conversation conversation(
      shop(make_domain("shared_names: true\nsearch: [colour]", "name,colour\nAnt,red\nAnt,blue\n")));
  conversation.hear("red");
  CHECK(conversation.hear("blue").text == "I suggest Ant. It is blue.");
}

TEST_CASE("A reply apologises once") {
  using enum dialogue::ActionType;
  Conversation conversation(
      Agent(std::make_shared<embed::Bot>(dialogue::make_manager(make_kettles(), {}),
                                         std::make_shared<ActionPriorityPolicy>(std::vector{decline, offer}))));
  conversation.hear("a glass toaster");
  for (int turn = 0; turn < 6; ++turn) {
    const std::string text = conversation.hear("blah").text;
    CHECK(text.find("Sorry") == text.rfind("Sorry"));
  }
}

TEST_CASE("What the shop lacks is named in the reply, and listed as ignored") {
  Conversation conversation(shop());
  const Reply goods = conversation.hear("do you sell microwaves?");
  CHECK_THAT(goods.text, mentions("\"microwaves\"") && mentions("kettle and toaster"));
  CHECK(goods.ignored == std::vector<std::string>{"kind=microwaves"});
  const Reply feature = conversation.hear("any cordless kettles?");
  CHECK(feature.text.starts_with("I cannot search for \"cordless\". I suggest K"));
  CHECK(feature.ignored == std::vector<std::string>{"cordless"});
}

}  // namespace
}  // namespace gpdial::testing
