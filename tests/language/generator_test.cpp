#include "language/nlg/template_generator.hpp"

#include "dialogue/manager.hpp"
#include "tests/catch.hpp"
#include "tests/language/fixtures.hpp"

namespace {

using namespace gpdial;
using namespace gpdial::dialogue;
using namespace gpdial::language;
using namespace gpdial::testing;

std::string render_act(const SharedDomain& domain, std::string_view system) {
  return TemplateGenerator(domain).generate_text(make_state_after(*domain, system));
}

std::string answered(const SharedDomain& domain, std::string_view system, std::string_view asked) {
  State state = make_state_after(*domain, system, ActionType::answer);
  state.frame().belief.slots[*domain->find_slot(asked)].requested_probability = 1;
  return TemplateGenerator(domain).generate_text(state);
}

}  // namespace

TEST_CASE("Every system act has a text") {
  const SharedDomain domain = make_restaurants();
  const std::pair<std::string, std::string> cases[] = {
      {"hello()", "find a restaurant by area, food or price range"},
      {"bye()", "Goodbye"},
      {"reqmore()", "anything else?"},
      {"repeat()", "say that again?"},
      {"null()", "listening"},
      {"request(food)", "What kind of food would you like? For example, thai, "},
      {"confirm(food=thai)", "You want a restaurant that serves thai food, right?"},
      {"confirm(food=dontcare)", "you do not mind about the food"},
      {"select(area=east,area=west)", "east or west?"},
      {"confreq(food=thai,area)", "serves thai food. Which area"},
      {"inform(name=Ask,food=north african,area=east)",
       "I suggest Ask. It is in the east and serves north african food."},
      {"inform(name=none,food!=thai,area=centre)", "no restaurant that does not serve thai food and is in the centre."},
      {"inform(name=none,name=Ask)", "Ask is not available."},
      {"inform(name=none,name=Ask,food=thai)", "Ask is not a restaurant that serves thai food."},
      {"inform(name=none,name!=\"Ask\",area=east)", "Apart from Ask, I have no restaurant that is in the east."}};
  for (const auto& [system, words] : cases) CHECK_THAT(render_act(domain, system), mentions(words));
}

TEST_CASE("A value that the user has ruled out is no example") {
  const SharedDomain domain = make_restaurants();
  State state = make_state_after(*domain, "request(food)");
  const SlotId food = domain->find_slot("food").value();
  state.frame().belief.slots[food].ruled_out = {{{(*domain)[food].find("thai").value()}, 0.9}};
  CHECK_THAT(TemplateGenerator(domain).generate_text(state), mentions("italian") && !mentions("thai"));
}

TEST_CASE("An offer that is made again says so") {
  const SharedDomain domain = make_restaurants();
  State state = make_state_after(*domain, "inform(name=Ask,area=east)");
  record_search_turn(*domain, state, {ActionType::offer}, state.system_acts);
  CHECK(TemplateGenerator(domain).generate_text(state) == "Ask is my best match: it is in the east.");
}

TEST_CASE("An answer leads with what was asked, gives a whole list, and reports a blank") {
  const SharedDomain domain = make_restaurants();
  CHECK(answered(domain, "inform(name=The Lantern,food=thai,addr=1 Elm Road)", "addr") ==
        "The address of The Lantern is 1 Elm Road. To recap: thai.");
  CHECK(answered(domain, "inform(name=The Lantern,area=centre,food=thai)", "food") ==
        "The Lantern serves thai food. To recap: centre.");
  CHECK(answered(domain, "inform(name=The Lantern,dishes=soup)", "dishes") ==
        "The dishes of The Lantern are soup, rice and tea.");
  CHECK(answered(domain, "inform(name=Café Olé,phone=\"\")", "phone") == "I do not know the phone number of Café Olé.");
}

TEST_CASE("Numbers, times, yes/no slots and made-up names read as English") {
  CHECK_THAT(render_act(make_computers(), "confirm(Weight>=1,Weight<=2)"), mentions("weighs between 1kg and 2kg"));
  CHECK_THAT(render_act(make_computers(), "confirm(\"Price (Euros)\"<800)"), mentions("costs under 800 euros"));
  CHECK_THAT(render_act(make_trains(), "confirm(leaveAt>09:30)"), mentions("leaves after 09:30"));
  CHECK(render_act(make_computers(), "request(isforbusinesscomputing)") ==
        "Do you want a laptop that is for business computing?");
  CHECK(answered(make_computers(), "inform(name=laptop 2,isforbusinesscomputing=0)", "isforbusinesscomputing") ==
        "Laptop 2 is not for business computing.");
}

TEST_CASE("A turn that was not understood gets an apology and real examples, never the same twice running") {
  const SharedDomain domain = make_restaurants();
  const TemplateGenerator generator(domain);
  const Manager manager = dialogue::make_manager(domain, {});
  State state(*domain);
  SummaryState summary;
  const auto reply = [&](const NBestList& nbest) {
    manager.process_user_turn(state, nbest, summary);
    manager.apply_action(state, summary, {ActionType::request, *domain->find_slot("food")});
    return generator.generate_text(state);
  };
  std::string last;
  for (int turn = 0; turn < 8; ++turn) {
    const std::string words = reply({});
    CHECK_THAT(words, (mentions("Sorry") || mentions("afraid")) && mentions("italian"));
    CHECK(words != std::exchange(last, words));
  }
  CHECK_THAT(reply({{{act("inform(area=east)", *domain)}}}), !mentions("Sorry") && !mentions("afraid"));
}

TEST_CASE("The domain file overrides templates, phrases and questions") {
  const SharedDomain domain = make_restaurants(
      "texts: {offer: 'A {type} {{new}}: {name} {description}!', phrases: {food: 'has a {value} menu'}}\n"
      "slots: {area: {question: 'Whereabouts?'}}");
  CHECK(render_act(domain, "inform(name=Café Olé,food=italian)") ==
        "A restaurant {new}: Café Olé has an italian menu!");
  CHECK(render_act(domain, "request(area)") == "Whereabouts?");
}

TEST_CASE("A shop's headings read as English") {
  CHECK(render_act(make_bikes(), "request(\"Electric?\")") == "Do you want a bike that is electric?");
  CHECK(render_act(make_bikes(), "request(\"Accessories Included\")").starts_with("What accessories would you like?"));
  CHECK_THAT(render_act(make_bikes(), "confirm(\"Accessories Included\"=bell)"),
             mentions("has bell among its accessories"));
  CHECK_THAT(render_act(make_pet_foods(), "confirm(\"Food Type\"=Treats,Vendor=Iams)"),
             mentions("is listed under Treats and is from Iams"));
}

TEST_CASE("Braces in the catalogue stay text") {
  CHECK(render_act(make_restaurants(), "inform(name=\"{type} {0}\")") == "I suggest {type} {0}.");
}

TEST_CASE("An invalid template or vocabulary entry is rejected with its line and a suggestion") {
  const std::pair<std::string, std::string> cases[] = {
      {"texts: {helo: Hi}", "Did you mean \"hello\"?"},
      {"texts: {offer: '{nam}'}", "Did you mean \"name\"?"},
      {"texts: {bye: 'a { b'}", "lone brace"},
      {"texts: {bye: []}", "is empty"},
      {"texts: {phrases: {fod: x}}", "Did you mean \"food\"?"},
      {"slots: {food: {synonyms: {tai: [x]}}}", "Did you mean \"thai\"?"},
      {"slots: {food: {synonyms: [x]}}", "must hold a value"},
      {"slots: {food: {label: '?'}}", "must be a word"}};
  for (const auto& [line, suggestion] : cases) {
    const SharedDomain domain = make_restaurants(line);
    CHECK_THROWS_WITH(TemplateGenerator(domain), mentions("domain.yaml:3") && mentions(suggestion));
  }
}

TEST_CASE("Lists, counts and yes/no details read as English") {
  const SharedDomain domain = make_gadgets();
  CHECK_THAT(render_act(domain, "confirm(features=pool,features=spa)"), mentions("that offers pool and spa,"));
  CHECK(answered(domain, "inform(name=Yon,in_stock=1)", "in_stock") == "Yon is in stock.");
  CHECK(answered(domain, "inform(name=Yon,petsAllowed=no)", "petsAllowed") == "Yon does not allow pets.");
}

TEST_CASE("A constraint that cannot be searched is reported first") {
  const SharedDomain domain = make_gadgets();
  const ParseAnnotations annotations{.unsearchable = {{*domain->find_slot("pages"), "under 300"}}};
  CHECK(TemplateGenerator(domain).generate_text(make_state_after(*domain, "inform(name=Yon)"), annotations) ==
        "I cannot search by pages. I suggest Yon.");
}

TEST_CASE("An answer does not recap the offer that was just made") {
  const SharedDomain domain = make_restaurants();
  State state = make_state_after(*domain, "inform(name=Ask,area=east)");
  record_search_turn(*domain, state, {ActionType::answer}, {act("inform(name=Ask,area=east,phone=103)", *domain)});
  CHECK(TemplateGenerator(domain).generate_text(state) == "The phone number of Ask is 103.");
}

TEST_CASE("Counts, cities and kinds read as English, and ranges keep their order") {
  const SharedDomain domain = make_hotels();
  CHECK_THAT(render_act(domain, "request(Stars)"), mentions("How many stars would you like?"));
  CHECK(render_act(domain, "inform(name=Bunks,City=York,Type=hostel,Stars=1)") ==
        "I suggest Bunks. It is a hostel, is in York and has 1 star.");
  CHECK(answered(domain, "inform(name=Viking,Stars=4)", "Stars") == "Viking has 4 stars.");
  CHECK_THAT(answered(domain, "inform(name=Viking,City=York,Type=hotel,Stars=4,Amenities=spa)", "Amenities"),
             mentions("To recap: York, hotel and 4 stars."));
  State state = make_state_after(*domain, "request(Price per night)");
  state.repeats = 1;
  CHECK_THAT(TemplateGenerator(domain).generate_text(state), mentions("under £50, £120 to £150 or £150 or more"));
}

TEST_CASE("The answer to a yes/no question begins with a yes or a no") {
  const SharedDomain domain = make_hotels();
  const auto reply = [&](std::string_view system, const SlotValue& check) {
    return TemplateGenerator(domain).generate_text(make_state_after(*domain, system, ActionType::answer),
                                                   {.checks = {check}});
  };
  const SlotValue wifi = act("confirm(Amenities=wifi)", *domain).items[0];
  CHECK(reply("inform(name=Rose,Amenities=wifi)", wifi).starts_with("Yes. "));
  CHECK(reply("inform(name=Grand,Amenities=pool)", wifi).starts_with("No. "));
  CHECK(reply("inform(name=Grand,Pets allowed=no)", item(*domain->find_slot("Pets allowed"))) ==
        "No. Grand does not allow pets.");
}

TEST_CASE("A value that is missing is reported, with those that there are") {
  const SharedDomain domain = make_hotels();
  CHECK(TemplateGenerator(domain).generate_annotation_text(
            make_state_after(*domain, "request(City)"),
            {.unknown = {{*domain->find_slot("City"), "paris", ParseAnnotations::UnknownPhrase::Role::value}}}) ==
        "I know no city called \"paris\". I have York and London. What city would you like?");
}

TEST_CASE("An offer says first what the row is") {
  CHECK(render_act(make_kettles(), "inform(name=K3,price=£80,kind=kettle,colour=red,material=steel)") ==
        "I suggest K3. It is a red kettle, costs £80 and is made of steel.");
  CHECK_THAT(render_act(make_kettles(), "inform(name=none,kind!=kettle,colour!=red,colour!=white)"),
             mentions("no item that is not a kettle and is not red or white."));
  CHECK(render_act(make_wines(), "inform(name=Uno,Type=Red,Body=Full-bodied,Acidity=High,Pairing=Light Stews)") ==
        "I suggest Uno. It is a Red wine, is Full-bodied, has High acidity and goes with Light Stews.");
  const SharedDomain clothes = make_domain("type: item\nsearch: [category, color, size]",
                                           "name,category,color,size\nAnt,Shirts,Dusk,S\nBee,Hats,Sand,M\n");
  CHECK(render_act(clothes, "inform(name=Ant,category=Shirts,color=Dusk,size=S)") ==
        "I suggest Ant. It is listed under Shirts, comes in Dusk and comes in size S.");
}
