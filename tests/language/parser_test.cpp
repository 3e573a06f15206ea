#include "language/nlu/parser.hpp"
#include "language/words.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/language/fixtures.hpp"

namespace {

using namespace gpdial;
using namespace gpdial::dialogue;
using namespace gpdial::language;
using namespace gpdial::testing;

constexpr std::string_view lantern_offer = "inform(name=The Lantern,food=thai)";

// The hypotheses without quotes, each with its score. The score of a lone one that a policy acts on is left out.
std::string parse_to_text(const SharedDomain& domain, std::string_view system, std::string_view text) {
  std::string result;
  const NBestList nbest = TextParser(domain).parse(text, make_state_after(*domain, system));
  for (const auto& [acts, score] : nbest) {
    result += (result.empty() ? "" : ", ") + to_text(*domain, acts);
    if (nbest.size() > 1 || score < 0.6) result += fmt::format(" {:.1f}", score);
  }
  std::erase(result, '"');
  return result;
}

void check_parses(const SharedDomain& domain, std::string_view system,
                  std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK(parse_to_text(domain, system, text) == expected);
  }
}

ParseAnnotations parse_annotations(const SharedDomain& domain, std::string_view system, std::string_view text) {
  ParseAnnotations annotations;
  TextParser(domain).parse(text, make_state_after(*domain, system), annotations);
  return annotations;
}

// The unknown phrases as a reply's `ignored` lists them.
std::string list_unknown(const SharedDomain& domain, std::string_view system, std::string_view text) {
  std::vector<std::string> entries;
  for (const ParseAnnotations::UnknownPhrase& phrase : parse_annotations(domain, system, text).unknown)
    entries.push_back(phrase.slot == no_slot ? phrase.words : (*domain)[phrase.slot].name + '=' + phrase.words);
  return join(entries, ", ");
}

}  // namespace

TEST_CASE("Values are found in any form, case or spacing, and the longest wins") {
  check_parses(make_restaurants(), "hello()",
               {{"A moderately priced THAI place, please", "inform(pricerange=moderate,food=thai)"},
                {"sea food in the western part of town", "inform(food=seafood,area=west)"},
                {"north african", "inform(food=north african)"},
                {"thai, I mean italian", "inform(food=italian)"}});
}

TEST_CASE("Inflected forms share a stem, and derived words do not") {
  using Pairs = std::initializer_list<std::pair<const char*, const char*>>;
  for (const auto& [word, form] : Pairs{{"price", "priced"},
                                        {"moderate", "moderately"},
                                        {"battery", "batteries"},
                                        {"ssd", "ssds"},
                                        {"north", "northern"},
                                        {"large", "largest"},
                                        {"colour", "colors"},
                                        {"university", "universities"},
                                        {"body", "bodied"}})
    CHECK(stem(word) == stem(form));
  for (const auto& [word, other] : Pairs{{"university", "universal"},
                                         {"general", "generous"},
                                         {"organic", "organ"},
                                         {"business", "busy"},
                                         {"affordable", "afford"},
                                         {"fitted", "fit"},
                                         {"reasonable", "reason"},
                                         {"animal", "animation"}})
    CHECK(stem(word) != stem(other));
}

TEST_CASE("English synonyms apply only where the domain has the value") {
  check_parses(make_restaurants(), "hello()", {{"inexpensive and downtown", "inform(pricerange=cheap,area=centre)"}});
  check_parses(town(), "hello()", {{"inexpensive and downtown", "inform(price=cheap)"}});
}

TEST_CASE("The domain file adds synonyms and labels") {
  check_parses(make_restaurants("slots: {food: {synonyms: {thai: [siamese]}}, phone: {label: [line, blower]}}"),
               lantern_offer, {{"siamese", "inform(food=thai)"}, {"what's the blower", "request(phone)"}});
}

TEST_CASE("A typo lowers the score, and a real word is no typo") {
  check_parses(make_restaurants(), "hello()",
               {{"itallian", "inform(food=italian)"},
                {"cheap thia", "inform(pricerange=cheap,food=thai) 0.8, inform(pricerange=cheap) 0.1"},
                {"I want it easy, more than that is worth, so check", ""}});
}

TEST_CASE("A negation rules out the values that it reaches") {
  check_parses(make_restaurants(), "hello()",
               {{"something cheap, not italian", "inform(pricerange=cheap,food!=italian)"},
                {"I don't want thai or seafood", "inform(food!=thai,food!=seafood)"},
                {"anything but thai", "inform(food!=thai)"},
                {"not thai but italian", "inform(food!=thai,food=italian)"},
                {"no seafood", "inform(food!=seafood)"}});
}

TEST_CASE("A reply to a confirmation is a yes, a no or a correction") {
  check_parses(make_restaurants(), "confirm(food=italian)",
               {{"that's it", "affirm()"},
                {"nope", "negate()"},
                {"no, thai", "negate(food=thai)"},
                {"no thai", "negate(food=thai)"},
                {"yes, and cheap", "affirm()|inform(pricerange=cheap)"}});
}

TEST_CASE("Indifference is about the slot that is named, or else the one that was asked for") {
  check_parses(make_restaurants(), "request(food)",
               {{"I do not care", "inform(food=dontcare)"},
                {"any area", "inform(area=dontcare)"},
                {"price and area don't matter", "inform(pricerange=dontcare,area=dontcare)"},
                {"I don't mind as long as it's cheap", "inform(pricerange=cheap,food=dontcare)"},
                {"any cheap ones?", "inform(pricerange=cheap)"}});
}

TEST_CASE("A choice of values shares the score, and a fallback waits") {
  check_parses(make_restaurants(), "hello()",
               {{"thai or italian", "inform(food=thai) 0.6, inform(food=italian) 0.4"},
                {"thai. If not, italian", "inform(food=thai)"}});
  check_parses(make_restaurants(), "select(food=thai,food=italian)",
               {{"the second one", "inform(food=italian)"}, {"neither", "inform(food!=thai,food!=italian)"}});
}

TEST_CASE("Questions about a row name its slots") {
  check_parses(make_restaurants(), lantern_offer,
               {{"address and phone number please", "request(addr,phone)"},
                {"where is it?", "request(area,addr)"},
                {"how much?", "request(pricerange)"},
                {"is it cheap?", "request(pricerange)"},
                {"what's the number of cafe ole", "request(phone,name=Café Olé)"},
                {"I'm looking for martian food", ""}});
}

TEST_CASE("A name that is a common word counts only on its own") {
  check_parses(make_restaurants(), "hello()",
               {{"ask", "inform(name=Ask)"}, {"may I ask for thai", "inform(food=thai)"}});
}

TEST_CASE("Cue phrases give dialogue control acts") {
  check_parses(make_restaurants(), lantern_offer,
               {{"something else", "reqalts()"},
                {"another one in the west", "reqalts(area=west)"},
                {"a different area", "reqalts(area!=centre)"},
                {"thanks!", "thankyou()"},
                {"say that again", "repeat()"},
                {"let's start over", "restart()"},
                {"No, thank you, goodbye", "bye()"}});
}

TEST_CASE("Nearby words and the last question disambiguate a value of several slots") {
  check_parses(make_trains(), "hello()",
               {{"from cambridge to ely", "inform(departure=cambridge,destination=ely)"},
                {"cambridge to ely", "inform(departure=cambridge,destination=ely)"},
                {"ely", "inform(departure=ely) 0.5, inform(destination=ely) 0.5"}});
  check_parses(make_trains(), "request(destination)", {{"ely", "inform(destination=ely)"}});
}

TEST_CASE("A yes/no slot goes by its name, and a stop word is a value only in context") {
  check_parses(make_computers(), "hello()",
               {{"for business", "inform(isforbusinesscomputing=1)"},
                {"not for business", "inform(isforbusinesscomputing=0)"},
                {"a good one with 16GB", "inform(RAM=16GB)"},
                {"grade A", "inform(Grade=A)"}});
}

TEST_CASE("An amount goes to the slot that its unit or size points to") {
  check_parses(make_computers(), "hello()",
               {{"under 800", "inform(Price (Euros)<800)"},
                {"max €1,000", "inform(Price (Euros)<=1000)"},
                {"not over 900 euros", "inform(Price (Euros)<=900)"},
                {"at least 16 GB", "inform(RAM>=16)"},
                {"16 gb of ram or more", "inform(RAM>=16)"},
                {"between 2 and 3 kg", "inform(Weight>=2,Weight<=3)"},
                {"less than 1,5 kg", "inform(Weight<1.5)"},
                {"under 1100 g", "inform(Weight<1.1)"},
                {"cheap and light", "inform(Price (Euros)=under 500,Weight=under 1.5kg)"},
                {"under £800", ""},
                {"we are 2 people", ""}});
  check_parses(make_computers(), "request(Weight)", {{"at most 2", "inform(Weight<=2)"}});
}

TEST_CASE("A bound on a slot that is not numeric rules out the values beyond it") {
  check_parses(make_computers(), "hello()",
               {{"a disk of at least 500 GB", "inform(Disk!=256 GB)"}, {"over 600 GB", "inform(Disk=1 TB)"}});
}

TEST_CASE("Times of day are bounds on departure or arrival") {
  check_parses(make_trains(), "hello()",
               {{"after 9:30", "inform(leaveAt>09:30)"},
                {"by 5 pm", "inform(arriveBy<=17:00)"},
                {"at 5 p.m.", "inform(leaveAt>=17:00)"},
                {"leaving before 10 am", "inform(leaveAt<10:00)"},
                {"between 2 and 4 pm", "inform(leaveAt>=14:00,leaveAt<=16:00)"}});
}

TEST_CASE("Empty, broken and overlong text yields nothing but what it says") {
  check_parses(make_computers(), "hello()",
               {{"", ""},
                {"?!, '\"", ""},
                {"\xFF\xC3 \xE2\x82", ""},
                {"under " + std::string(400, '9'), ""},
                {"16GB, " + std::string(1000, 'x'), "inform(RAM=16GB)"}});
}

TEST_CASE("An amount keeps to the column that is named, and to a interpretation within its reach") {
  check_parses(make_gadgets(), "request(price)",
               {{"at least 1TB storage", "inform(storage=1TB HDD)"},
                {"at least 512GB SSD", "inform(storage=512GB SSD)"},
                {"after 5", ""},
                {"between 1 and 2k", "inform(price>=1000,price<=2000)"},
                {"under 15.000 €", "inform(price<15000)"}});
}

TEST_CASE("A constraint about a detail becomes an annotation, and is no question") {
  const SharedDomain domain = make_gadgets();
  const std::pair<std::string, std::string> cases[] = {{"under 300 pages", "pages"},
                                                       {"after 2018", "year"},
                                                       {"from 2008", "year"},
                                                       {"with an i7", "CPU"},
                                                       {"a 16GB processor", "CPU"}};
  for (const auto& [text, column] : cases) {
    INFO(text);
    ParseAnnotations annotations;
    CHECK(TextParser(domain).parse(text, State(*domain), annotations).empty());
    REQUIRE(annotations.unsearchable.size() == 1);
    CHECK((*domain)[annotations.unsearchable[0].slot].name == column);
  }
}

TEST_CASE("Calls for help, options and details are understood") {
  const SharedDomain domain = make_gadgets();
  const auto get_annotations = [&](std::string_view system, std::string_view text) {
    ParseAnnotations annotations;
    CHECK(TextParser(domain).parse(text, make_state_after(*domain, system), annotations).empty());
    return annotations;
  };
  CHECK(get_annotations("hello()", "help").help);
  CHECK(get_annotations("hello()", "what brands do you have?").options == domain->find_slot("make"));
  CHECK(get_annotations("request(country)", "yes").options == domain->find_slot("country"));
  check_parses(make_restaurants(), lantern_offer, {{"tell me about it", "request(area,pricerange,addr,phone)"}});
}

TEST_CASE("A part of a value goes to the slot that the context points to") {
  const SharedDomain domain = make_domain("type: train\nsearch: [departure, destination]",
                                          "name,departure,destination\n"
                                          "T1,london kings cross,stansted airport\n"
                                          "T2,stansted airport,london kings cross\n");
  check_parses(domain, "request(destination)",
               {{"stansted", "inform(destination=stansted airport)"},
                {"from kings cross", "inform(departure=london kings cross)"},
                {"to london", "inform(destination=london kings cross)"}});
}

TEST_CASE("After a no-match, indifference drops a constraint that blocks a match") {
  check_parses(make_restaurants(), "inform(name=none,area=west,food=thai,pricerange=cheap)",
               {{"any", "inform(area=dontcare)"}});
}

TEST_CASE("A list takes several values, and accents and nationalities do not hide one") {
  check_parses(make_gadgets(), "hello()",
               {{"pool and spa", "inform(features=pool,features=spa)"},
                {"skoda", "inform(make=Škoda)"},
                {"italian", "inform(country=Italy)"},
                {"not french", "inform(country!=France)"}});
}

TEST_CASE("A comparative is a bound at the offered row") {
  check_parses(make_computers(), "inform(name=laptop 2)",
               {{"something cheaper", "inform(Price (Euros)<750)"},
                {"lighter", "inform(Weight<1.8)"},
                {"more ram", "inform(RAM>16)"}});
  check_parses(
      make_domain("type: book\nsearch: [year]\nslots: {year: {ranges: [2000]}}", "name,year\nOld,1990\nNew,2010\n"),
      "inform(name=Old)", {{"a newer one", "inform(year>1990)"}});
  check_parses(make_trains(), "inform(name=T1)", {{"a later one", "inform(leaveAt>09:00)"}});
}

TEST_CASE("Of the rows that share a name, the one that meets the other constraints is meant") {
  const SharedDomain domain = make_gadgets();
  const NBestList nbest = TextParser(domain).parse("zed with 16GB", State(*domain));
  REQUIRE(nbest.size() == 1);
  CHECK(domain->first_row(nbest[0].acts[0].find(domain->name_slot())->value) == 1);
}

TEST_CASE("A price per night is a price") {
  check_parses(make_domain("type: hotel\nsearch: [pricePerNight]\nslots: {pricePerNight: {ranges: [100]}}",
                           "name,pricePerNight\nInn,80\nRitz,300\n"),
               "inform(name=Ritz)",
               {{"cheap", "inform(pricePerNight=under 100)"}, {"how much?", "request(pricePerNight)"}});
}

TEST_CASE("A complaint about an amount is a bound on the other side of it") {
  for (const char* system : {"hello()", "inform(name=laptop 3)"}) {
    check_parses(make_computers(), system,
                 {{"1.8 kg is too heavy", "inform(Weight<1.8)"},
                  {"I think 2 kg would be a bit too much", "inform(Weight<2)"},
                  {"I don't know 2 kg is too heavy", "inform(Weight<2)"},
                  {"8GB of ram is not enough", "inform(RAM>8)"},
                  {"256 GB disk isn't big enough", "inform(Disk!=256 GB)"},
                  {"8GB won't be enough", "inform(RAM>8)"},
                  {"my budget of 500 euros is not enough", "inform(Price (Euros)<=500)"},
                  {"500 is too cheap", "inform(Price (Euros)>500)"},
                  {"900 euros is too expensive, and 2 kg is too heavy", "inform(Price (Euros)<900,Weight<2)"}});
  }
  for (const char* text : {"the 600 euro laptop is too small", "the 8GB laptop is too big", "600 is too small",
                           "I don't really think that 2 kg is too heavy"}) {
    CHECK_THAT(parse_to_text(make_computers(), "hello()", text), !mentions(">") && !mentions("RAM<"));
  }
  CHECK(parse_to_text(make_computers(), "hello()", "1.8 kg is not too heavy").starts_with("inform(Weight=1.8"));
  check_parses(
      make_domain("search: [screen]\nslots: {screen: {ranges: auto}}", "screen\n13.3 inch\n15.6 inch\n17.3 inch\n"),
      "hello()", {{"15 inch is too small", "inform(screen>=16)"}, {"15 inch is too big", "inform(screen<15)"}});
}

TEST_CASE("A number is a size where it is said as one, and a category is known by each step of its path") {
  const SharedDomain shoes =
      make_domain("search: [size, price, category]\nslots: {size: {ranges: auto}, price: {ranges: [15]}}",
                  "name,size,price,category\nA,9,12,Shoes > Running > Road\nB,10,18,Shoes > Running > "
                  "Trail\nC,8,9,Shoes > Boots\n");
  check_parses(shoes, "request(price)",
               {{"do you have it in a 10?", "inform(size=10)"},
                {"I take an 8", "inform(size=8)"},
                {"uk 9", "inform(size=9)"},
                {"in a 9 or 10", "inform(size=9) 0.6, inform(size=10) 0.4"},
                {"I am on the road", ""},
                {"I have a £10 voucher", ""},
                {"let us say 10", "inform(price<=10)"},
                {"road shoes", "inform(category=Shoes > Running > Road)"},
                {"a boot", "inform(category=Shoes > Boots)"}});
}

TEST_CASE("Too much of something asks for less of it, or else for another row") {
  check_parses(make_computers(), "inform(name=laptop 2)",
               {{"too expensive", "inform(Price (Euros)<750)"},
                {"no too pricey", "inform(Price (Euros)<750)"},
                {"the price is too high", "inform(Price (Euros)<750)"},
                {"that's way too heavy", "inform(Weight<1.8)"},
                {"the ram is too small", "inform(RAM>16)"},
                {"too small", "reqalts()"},
                {"too noisy", "reqalts()"}});
  check_parses(make_tents(), "inform(name=Cod)",
               {{"too expensive", "inform(price=budget)"}, {"too heavy", "inform(weight!=heavy)"}});
  check_parses(make_restaurants(), lantern_offer,
               {{"too expensive", "reqalts(pricerange=cheap)"},
                {"too far north", "reqalts(area!=north)"},
                {"not too expensive", "inform(pricerange!=expensive)"},
                {"the phone too please", "request(phone)"}});
  check_parses(make_restaurants(), "confirm(pricerange=expensive)",
               {{"too expensive", "inform(pricerange!=expensive)"}});
}

TEST_CASE("A count of something else is no price") {
  check_parses(make_hotels(), "hello()",
               {{"2 nights in york", "inform(City=York)"}, {"100 a night", "inform(Price per night<=100)"}});
  check_parses(make_hotels(), "request(Price per night)",
               {{"2 adults", ""},
                {"at least 30 people", ""},
                {"3 suitcases", ""},
                {"90 thanks", "inform(Price per night<=90)"}});
}

TEST_CASE("A sum reaches a price in words through the detail that holds the sums") {
  check_parses(make_tents(), "hello()",
               {{"my budget is 2000", "inform(price!=premium)"},
                {"no more than 700 pounds", "inform(price=budget)"},
                {"under 500", "inform(price=budget)"},
                {"under 3000", "inform(price=dontcare)"},
                {"a budget one", "inform(price=budget)"}});
  check_parses(make_tents(), "request(price)", {{"1000", "inform(price!=premium)"}});
  check_parses(make_tents(), "inform(name=Doe)",
               {{"got anything cheaper", "inform(price!=premium)"}, {"no more than 1500 dollars", ""}});
  CHECK(parse_annotations(make_tents(), "inform(name=Doe)", "no more than 1500 dollars").currency == "£");
}

TEST_CASE("A question about a feature is about the current offer") {
  check_parses(make_hotels(), "inform(name=Rose)",
               {{"is there wifi", "request(Amenities)"},
                {"is there a pool and a spa?", "request(Amenities)"},
                {"are pets allowed?", "request(Pets allowed)"},
                {"can I bring my dog", "request(Pets allowed)"},
                {"is there one with wifi", "inform(Amenities=wifi)"},
                {"what I need is wifi", "inform(Amenities=wifi)"}});
  check_parses(make_hotels(), "hello()", {{"is there wifi", "inform(Amenities=wifi)"}});
  CHECK(parse_annotations(make_hotels(), "inform(name=Rose)", "does it have wifi?").checks.size() == 1);
  CHECK(parse_annotations(make_hotels(), "inform(name=Rose)", "does it cost much?").checks.empty());
  CHECK(parse_annotations(make_hotels(), "inform(name=Rose)", "is it in york or london?").checks.empty());
}

TEST_CASE("A value that the catalogue lacks is noted where its slot is clear") {
  const auto missing = [](const SharedDomain& domain, std::string_view system, std::string_view text) {
    const std::string phrases = list_unknown(domain, system, text);
    return phrases.contains('=') ? phrases : "";
  };
  CHECK(missing(make_hotels(), "hello()", "a hotel in Paris") == "City=paris");
  CHECK(missing(make_hotels(), "request(City)", "San Diego, please") == "City=san diego");
  CHECK(missing(make_restaurants(), "hello()", "cheap martian food") == "food=martian");
  CHECK(missing(make_trains(), "hello()", "from ely to paris") == "destination=paris");
  check_parses(make_restaurants(), lantern_offer,
               {{"martian food", ""}, {"cheap martian food", "inform(pricerange=cheap)"}});
  for (const char* text : {"hmm", "lol", "delicious food", "I am in a hurry", "in august", "not martian food",
                           "itallian food", "my uncle likes trombones", "whatever"}) {
    INFO(text);
    CHECK(missing(make_restaurants(), "request(food)", text).empty());
  }
}

TEST_CASE("Indifference, hints and past meals are understood") {
  check_parses(make_restaurants(), lantern_offer, {{"any", "ack()"}, {"any parking?", ""}});
  check_parses(make_restaurants(), "request(food)",
               {{"not sure", "inform(food=dontcare)"},
                {"dunno", "inform(food=dontcare)"},
                {"not sure, maybe thai", "inform(food=thai)"},
                {"I don't want to spend much", "inform(pricerange=cheap)"},
                {"I can't pay a lot", "inform(pricerange!=expensive)"},
                {"I had thai yesterday", ""},
                {"I had thai in mind", "inform(food=thai)"}});
  check_parses(make_tents(), "hello()", {{"outside if possible", "inform(pitch!=indoor)"}});
  check_parses(make_hotels(), "hello()", {{"dog friendly", "inform(Pets allowed=yes)"}});
}

TEST_CASE("The sign for not equal negates") {
  check_parses(make_restaurants(), "hello()",
               {{"inform(food!=\"thai\")", "inform(food!=thai)"},
                {"food != thai, area = west", "inform(food!=thai,area=west)"}});
  check_parses(make_hotels(), "hello()", {{"pets allowed != yes", "inform(Pets allowed=no)"}});
}

TEST_CASE("A value is refused by any negative verb, and by the words after it") {
  check_parses(make_kettles(), "hello()",
               {{"I won't pay more than 50", "inform(price<=50)"},
                {"it will not be made of steel", "inform(material!=steel)"},
                {"under 50 delivery included", "inform(price<50) 0.4"},
                {"over 30 minimum", "inform(price>30)"},
                {"a red one, my budget is 80 dollars", "inform(colour=red)"},
                {"I wouldn't want steel", "inform(material!=steel)"},
                {"it mustn't be red", "inform(colour!=red)"},
                {"red is not what I want", "inform(colour!=red)"},
                {"white won't do", "inform(colour!=white)"},
                {"red ones are ugly", "inform(colour!=red)"},
                {"red is not bad", "inform(colour=red)"},
                {"I wouldn't mind red", "inform(colour=red)"},
                {"I wouldn't say no to red", "inform(colour=red)"}});
}

TEST_CASE("A value that need not hold is neither requested nor ruled out") {
  check_parses(make_kettles(), "request(material)",
               {{"it doesn't have to be red", "inform(colour=dontcare)"},
                {"it doesn't have to be red or white", "inform(colour=dontcare)"},
                {"it needn't be cheap", "inform(price=dontcare)"},
                {"I'm not sure about red", "inform(colour=dontcare)"},
                {"it has to be red", "inform(colour=red)"},
                {"it must not be red", "inform(colour!=red)"}});
}

TEST_CASE("A question about other values rejects no offer") {
  check_parses(make_kettles(), "inform(name=K1)", {{"what other colours do you have?", ""}});
  CHECK(parse_annotations(make_kettles(), "inform(name=K1)", "what other colours do you have?").options != no_slot);
}

TEST_CASE("A word keeps its plain sense when it is also part of a label or a value") {
  check_parses(make_wines(), "inform(name=Due)",
               {{"a red wine", "inform(Type=Red)"},
                {"a light red", "inform(Type=Red)"},
                {"the wine id", "request(WineID)"},
                {"for stews", "inform(Pairing=Light Stews)"}});
  check_parses(make_wines(), "request(Pairing)", {{"something sweet", "inform(Pairing=Sweet Dessert)"}});
}

TEST_CASE("A word of degree before a numeric slot's name picks one of its ranges") {
  check_parses(make_wines(), "hello()",
               {{"high alcohol", "inform(ABV=14 or more)"},
                {"medium abv", "inform(ABV=12 to 14)"},
                {"low alcohol and high acidity", "inform(ABV=under 12,Acidity=High)"}});
  check_parses(make_computers(), "hello()", {{"lots of memory", "inform(RAM=32GB)"}});
}

TEST_CASE("Numbers may be spelt out, and two that share a unit are a range") {
  check_parses(make_kettles(), "hello()",
               {{"less than fifty pounds", "inform(price<50)"},
                {"under a hundred", "inform(price<100)"},
                {"up to one hundred and twenty-five", "inform(price<=125)"},
                {"between one hundred and two hundred", "inform(price>=100,price<=200)"},
                {"thanks a lot", "thankyou()"}});
  check_parses(make_computers(), "request(\"Price (Euros)\")",
               {{"8 or 16 GB", "inform(RAM>=8,RAM<=16)"},
                {"under a thousand", "inform(Price (Euros)<1000)"},
                {"over half a kilo", "inform(Weight>0.5)"},
                {"half", ""}});
  check_parses(make_trains(), "hello()",
               {{"two or three tickets", ""},
                {"at half past nine", "inform(leaveAt>=09:30)"},
                {"by quarter to 5 pm", "inform(arriveBy<=16:45)"}});
}

TEST_CASE("Sizes match in words or in letters, and have an order") {
  const auto shirts = [](std::string_view rows) {
    return make_domain("type: shirt\nsearch: [size]", "name,size\n" + std::string(rows));
  };
  check_parses(shirts("Ant,S\nBee,M\nCod,L\nDoe,XL\nElk,2XL\n"), "inform(name=Cod)",
               {{"a small one", "inform(size=S)"},
                {"I'm a medium", "inform(size=M)"},
                {"not large", "inform(size!=L)"},
                {"extra large", "inform(size=XL)"},
                {"xxl", "inform(size=2XL)"},
                {"a smaller one", "inform(size!=L,size!=XL,size!=2XL)"}});
  check_parses(shirts("Ant,Small\nBee,Large\nCod,Extra Large\n"), "hello()", {{"XL", "inform(size=Extra Large)"}});
  check_parses(make_domain("search: [grade]", "name,grade\nAnt,J\nBee,K\nCod,L\nDoe,M\n"), "hello()", {{"large", ""}});
}

TEST_CASE("A superlative ranks the rows, and bounds nothing") {
  const auto ranking = [](const SharedDomain& domain, std::string_view text) {
    const Ranking result = parse_annotations(domain, "hello()", text).ranking;
    return result.slot == no_slot ? "" : (result.highest ? "most " : "least ") + (*domain)[result.slot].name;
  };
  CHECK(ranking(make_kettles(), "the cheapest kettle") == "least price");
  CHECK(ranking(make_kettles(), "the most expensive") == "most price");
  CHECK(ranking(make_kettles(), "the longest warranty") == "most warranty");
  CHECK(ranking(make_computers(), "the one with the most memory") == "most RAM");
  CHECK(ranking(make_computers(), "the biggest disk") == "most Disk");
  CHECK(ranking(make_trains(), "the last train") == "most leaveAt");
  CHECK(ranking(make_tents(), "the cheapest") == "least cost");
  CHECK(ranking(make_trains(), "by 10:00 at the latest").empty());
  CHECK(ranking(make_kettles(), "the most I'd pay is 50").empty());
  CHECK(ranking(make_kettles(), "not the cheapest").empty());
  check_parses(make_kettles(), "hello()",
               {{"the cheapest kettle", "inform(kind=kettle,price=dontcare)"},
                {"the cheapest over 40", "inform(price>40)"},
                {"not the cheapest", "inform(price!=under £50)"}});
  check_parses(make_computers(), "hello()",
               {{"the cheapest and lightest", "inform(Weight=under 1.5kg,Price (Euros)=dontcare)"}});
  check_parses(make_restaurants(), "hello()", {{"the cheapest", "inform(pricerange=cheap)"}});
}

TEST_CASE("Goods that the catalogue lacks are noted, and are not indifference") {
  const SharedDomain domain = make_kettles();
  const std::pair<std::string, std::string> cases[] = {{"do you sell microwaves?", "kind=microwaves"},
                                                       {"have you got a microwave", "kind=microwave"},
                                                       {"any purple ones?", "colour=purple"},
                                                       {"any in green?", "colour=green"},
                                                       {"any cordless ones?", "cordless"},
                                                       {"do you stock bosch?", "bosch"},
                                                       {"do you have any recommendations?", ""},
                                                       {"I have a headache", ""},
                                                       {"I don't want a microwave", "microwave"}};
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK(list_unknown(domain, "request(material)", text) == expected);
    CHECK(parse_to_text(domain, "request(material)", text).empty());
  }
  check_parses(domain, "request(material)", {{"any substance", "inform(material=dontcare)"}});
  check_parses(make_restaurants(), "request(area)", {{"any martian food?", ""}});
}

TEST_CASE("A refusal after a value does not reach the next, and under an if it is none") {
  check_parses(make_restaurants(), "hello()",
               {{"thai isn't for me I'd like italian", "inform(food!=thai,food=italian)"},
                {"thai won't do so italian", "inform(food!=thai,food=italian)"},
                {"thai won't do and not italian", "inform(food!=thai,food!=italian)"},
                {"if thai isn't an option then italian", "inform(food=thai)"}});
  check_parses(make_restaurants(), "inform(name=none,food=thai)",
               {{"if thai isn't an option then italian", "inform(food=italian)"}});
}

TEST_CASE("Won't and wouldn't refuse unless their verb does, and two negations cancel") {
  for (const char* text : {"wouldn't italian be nice", "I wouldn't object to italian", "I would not turn down italian",
                           "I won't be long italian please", "I don't hate italian",
                           "I don't want anything but italian", "he won't eat anything but italian"})
    check_parses(make_restaurants(), "hello()", {{text, "inform(food=italian)"}});
  for (const char* text : {"I won't eat italian", "I will not order italian", "I would not settle for italian",
                           "I would not really like italian", "I won't be having italian", "one that won't be italian",
                           "I don't I don't want italian", "forget italian"})
    check_parses(make_restaurants(), "hello()", {{text, "inform(food!=italian)"}});
}

TEST_CASE("A refusal rules out every value that holds its words") {
  const std::string chicken = "inform(Flavor!=Chicken,Flavor!=Chicken & Rice)";
  check_parses(make_pet_foods(), "hello()",
               {{"no chicken", chicken},
                {"allergic to chicken", chicken},
                {"chicken free", chicken},
                {"allergic to rice", "inform(Flavor!=Chicken & Rice,Flavor!=Lamb & Rice)"},
                {"my dog hates salmon", "inform(Pet=Dog,Flavor!=Salmon)"},
                {"he dislikes salmon", "inform(Flavor!=Salmon)"},
                {"she refuses salmon", "inform(Flavor!=Salmon)"},
                {"salmon-free dog food", "inform(Flavor!=Salmon,Pet=Dog)"},
                {"chicken", "inform(Flavor=Chicken)"},
                {"rice", ""},
                {"chicken free range", "inform(Flavor=Chicken)"},
                {"salmon free delivery", "inform(Flavor=Salmon)"},
                {"chicken and rice, not chicken", "inform(Flavor=Chicken & Rice,Flavor!=Chicken)"}});
  check_parses(make_hotels(), "hello()",
               {{"london free wifi", "inform(City=London,Amenities=wifi)"},
                {"parking free of charge", "inform(Amenities=parking)"}});
  check_parses(make_domain("search: [city]", "name,city\nAnt,York\nBee,New York\n"), "hello()",
               {{"not york", "inform(city!=York)"}});
}

TEST_CASE("A remark or a limit is no ranking") {
  for (const char* text : {"price matters most", "I care most about price", "thanks, that's the best one",
                           "the cheapest isn't always the best", "the lowest rating I would accept"}) {
    INFO(text);
    CHECK(parse_annotations(make_pet_foods(), "inform(name=P1)", text).ranking.slot == no_slot);
  }
  for (const char* text : {"the lowest price I can get", "one that's the cheapest", "as long as it's the cheapest",
                           "the cheapest is fine", "the highest rating"}) {
    INFO(text);
    CHECK(parse_annotations(make_pet_foods(), "inform(name=P1)", text).ranking.slot != no_slot);
  }
  check_parses(make_pet_foods(), "hello()",
               {{"the lowest rating I would accept is 3", "inform(Rating>=3)"},
                {"the highest price I'd pay is 20", "inform(Price<=20)"}});
}

TEST_CASE("Spelt thousands and fractions are read whole") {
  check_parses(make_bikes(), "hello()",
               {{"under two thousand five hundred pounds", "inform(Price (inc VAT)<2500)"},
                {"between five hundred and one thousand", "inform(Price (inc VAT)>=500,Price (inc VAT)<=1000)"},
                {"between one thousand and two thousand", "inform(Price (inc VAT)>=1000,Price (inc VAT)<=2000)"},
                {"under a thousand and nine kilos", "inform(Price (inc VAT)<1000,Weight=9)"},
                {"under one and a half kg", "inform(Weight<1.5)"},
                {"two and a half kilos", "inform(Weight=2.5)"},
                {"under two kilos and a half", "inform(Weight<2.5)"},
                {"under nine point five kg", "inform(Weight<9.5)"}});
}

TEST_CASE("Two numbers with a value between them are a choice") {
  check_parses(make_computers(), "hello()", {{"8 or 32 GB of ram", "inform(RAM=8GB) 0.5, inform(RAM=32GB) 0.5"}});
}

TEST_CASE("Ordinary words are not reported missing") {
  for (const char* text : {"I need a computer", "a notebook", "I need a machine"})
    CHECK(parse_annotations(make_computers(), "hello()", text).empty());
  check_parses(make_restaurants(), "hello()", {{"I want an eatery", "hello()"}});
  for (const char* text : {"my name is Mr Green", "I'm a gold member"})
    CHECK(list_unknown(make_kettles(), "hello()", text).empty());
  check_parses(make_kettles(), "hello()", {{"this is Mrs White, a kettle please", "inform(kind=kettle)"}});
}

TEST_CASE("A comparative that has a slot is no form of a value") {
  check_parses(make_bikes(), "hello()",
               {{"the lightest", "inform(Weight=dontcare)"},
                {"something lighter", "inform(Weight=under 10 kg)"},
                {"with lights", "inform(Accessories Included=lights)"}});
}

TEST_CASE("A number that is about something else is no bound") {
  for (const char* text :
       {"how much is BK-1002", "at least 18 speed", "at least 4 stars", "rated 4.5 or higher", "I weigh 90 kg"})
    check_parses(make_bikes(), "hello()", {{text, ""}});
  for (const char* text :
       {"under 800 ideally", "under 800 quid", "under 800 overall", "under 800 delivered", "under800", "under 800 pls"})
    check_parses(make_bikes(), "hello()", {{text, "inform(Price (inc VAT)<800)"}});
  check_parses(make_bikes(), "hello()",
               {{"under 800 brands don't matter", "inform(Price (inc VAT)<800,Brand=dontcare)"}});
  check_parses(make_pet_foods(), "hello()",
               {{"I have a 15 lb dog", "inform(Pet=Dog)"},
                {"a 15 lb bag", "inform(Bag Size=15)"},
                {"my 15 lb bag should be good", "inform(Bag Size=15)"}});
}

TEST_CASE("A rating out of five is a lower bound") {
  for (const char* text : {"4 stars", "at least 4 stars", "rated 4", "4 out of 5", "4/5"})
    check_parses(make_pet_foods(), "hello()", {{text, "inform(Rating>=4)"}});
}

TEST_CASE("The start of a name names the row that best meets the constraints") {
  check_parses(make_bikes(), "hello()",
               {{"how much is the Giant Contend 7 Pro?", "request(Price (inc VAT),name=Giant Contend 7 Pro 2024)"},
                {"Trek Marlin", "inform(name=Trek Marlin 5 Sport)"},
                {"do you have a marlin in red", "inform(name=Trek Marlin 7 Pro,Colour=Red)"},
                {"van moor quick 3", "inform(name=Van Moor Quick 3 Disc)"},
                {"not a marlin", "inform(name!=Trek Marlin 5 Sport,name!=Trek Marlin 7 Pro)"},
                {"a trek", "inform(Brand=Trek)"},
                {"I used to have a marlin, now I want a giant", "inform(Brand=Giant)"},
                {"a trek marlin under 500", "inform(Brand=Trek,Price (inc VAT)<500)"},
                {"a quick one", ""},
                {"I have hills to contend with", ""}});
  check_parses(make_domain("search: [area]", "name,area\nCurry Garden,north\nAnt,south\n"), "hello()",
               {{"I want a curry", ""}});
}

TEST_CASE("A slot can be forgotten, and a feature allowed beside its opposite") {
  check_parses(make_bikes(), "hello()",
               {{"forget the brand", "inform(Brand=dontcare)"},
                {"don't forget the brand", ""},
                {"non-electric is fine too", "inform(Electric?=dontcare)"},
                {"non-electric is fine", "inform(Electric?=no)"}});
}

TEST_CASE("A negation refuses only what it is about") {
  for (const char* text : {"I won't lie I love thai", "I wouldn't have a problem with thai", "I wouldn't pass up thai",
                           "nobody hates thai", "I'm allergic to nuts and want thai", "I hate queues so just thai",
                           "I can't find a thai place", "I couldn't resist thai", "I couldn't go wrong with thai",
                           "I don't think thai is bad", "one that won't disappoint on thai"})
    check_parses(make_restaurants(), "hello()", {{text, "inform(food=thai)"}});
  for (const char* text : {"I won't eat thai", "I couldn't eat thai", "one that won't serve thai", "not so much thai",
                           "I don't want anything so very thai"})
    check_parses(make_restaurants(), "hello()", {{text, "inform(food!=thai)"}});
  for (const char* text : {"forget thai I want italian", "forget thai try italian", "he hates thai and wants italian"})
    check_parses(make_restaurants(), "hello()", {{text, "inform(food!=thai,food=italian)"}});
  check_parses(make_restaurants(), "hello()",
               {{"I don't want thai or maybe italian", "inform(food!=thai,food!=italian)"},
                {"he hates thai and italian", "inform(food!=thai,food!=italian)"},
                {"it doesn't have to be in the centre", "inform(area=dontcare)"}});
  check_parses(
      make_bikes(), "hello()",
      {{"my old bike was a Trek but I can't stand it, something different", "inform(Brand=Trek) 0.4, reqalts() 0.5"},
       {"something different from Trek", "inform(Brand!=Trek)"},
       {"my old bike was red, what else do you have in red", "inform(Colour=Red)"}});
}

TEST_CASE("A sum that is refused is an upper bound") {
  for (const char* text : {"my budget won't stretch past 600", "I couldn't pay over 600", "over 600 is too much"})
    check_parses(make_bikes(), "hello()", {{text, "inform(Price (inc VAT)<=600)"}});
  for (const char* text :
       {"I won't pay 600", "under 600 ladies bike", "a bike under 600 is too dear", "under 6 hundred"})
    check_parses(make_bikes(), "hello()", {{text, "inform(Price (inc VAT)<600)"}});
}

TEST_CASE("Two numbers share a hundred, or are alternatives") {
  check_parses(make_bikes(), "hello()",
               {{"between six and nine hundred", "inform(Price (inc VAT)>=600,Price (inc VAT)<=900)"},
                {"I'm 20kg", ""},
                {"I wouldn't turn down 14 kg", "inform(Weight=14)"}});
  check_parses(make_hotels(), "hello()", {{"three or four stars", "inform(Stars=3) 0.6, inform(Stars=4) 0.4"}});
}

TEST_CASE("A yes/no slot is waived and refused as a value is") {
  for (const char* text : {"electric won't do", "electric is not for me"})
    check_parses(make_bikes(), "hello()", {{text, "inform(Electric?=no)"}});
  check_parses(make_bikes(), "hello()",
               {{"it doesn't have to be electric", "inform(Electric?=dontcare)"},
                {"no need for electric", "inform(Electric?=dontcare)"},
                {"non-electric won't do", "inform(Electric?=yes)"}});
  for (const char* text : {"pet-free", "pets are not allowed", "a place that won't accept pets"})
    check_parses(make_hotels(), "hello()", {{text, "inform(Pets allowed=no)"}});
}

TEST_CASE("A word for a size may be about something else") {
  const SharedDomain domain =
      make_domain("type: bike\nsearch: [size, colour]", "name,size,colour\nA,S,red\nB,M,blue\nC,L,red\n");
  for (const char* text : {"large", "a large frame on a small budget", "a large ladies bike", "a large mtb",
                           "size large wheels aside", "large looks right", "large for my small flat"})
    check_parses(domain, "hello()", {{text, "inform(size=L)"}});
  check_parses(domain, "hello()",
               {{"large colour red", "inform(size=L,colour=red)"},
                {"a large red one", "inform(size=L,colour=red)"},
                {"red with large wheels", "inform(colour=red) 0.6, inform(colour=red,size=L) 0.3"}});
}
