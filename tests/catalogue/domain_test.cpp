// Domains, and the text of their acts.
#include "catalogue/import/source.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

using testing::act;
using testing::constraint;
using testing::make_domain;
using testing::town;

std::string reformat_acts(std::string_view text, const Domain& domain = *town()) {
  return to_text(domain, parse_acts(domain, text));
}

// The names of the rows that satisfy a constraint, on which the predicate and the index must agree.
std::string list_matching_names(const Domain& domain, std::string_view text) {
  const SlotValue required = constraint(text, domain);
  RowSet rows = domain.all_rows();
  domain.filter_rows(rows, required);
  std::string names;
  domain.all_rows().for_each([&](RowId row) {
    CHECK(domain.row_satisfies(row, required) == rows.contains(row));
    if (rows.contains(row)) names += domain[domain.name_slot()].values[domain.get_entity(row)].text;
  });
  return names;
}

TEST_CASE("any text survives as a slot name and as a value") {
  const std::string text =
      GENERATE("two words", "snake_case", "5\" disk", "a, b", "back\\slash", "ends\\", "x=y|z(!)", "<3", "line\nbreak",
               "\\n", "寿司", "Ελληνικά", "none", "dontcare", "DontCare", "type");
  CAPTURE(text);
  Table table("items", {"name", text, "note"});
  table.add_row(std::vector<std::string_view>{"Ann", "other", "other"}, 2);
  table.add_row(std::vector<std::string_view>{text, text, text}, 3);
  Yaml spec = Yaml::map();
  spec.set("search", Yaml::list({text}));
  const Domain domain(spec, table);
  for (const SlotId slot : domain.slots()) {
    const ValueId value = domain.column(slot).cell(RowId{1}).front();
    REQUIRE(domain[slot].values[value].text == text);
    const Act original{ActType::inform,
                       {item(slot, value), {slot, Op::not_equal, value}, item(slot, dontcare), item(slot)}};
    CAPTURE(to_text(domain, original));
    CHECK(act(to_text(domain, original), domain).items == original.items);
  }
}

TEST_CASE("the benchmark's forms of act print as they are read") {
  const std::string text = GENERATE("hello()", "request(phone,name=\"Ann\")", "inform(=\"dontcare\")",
                                    "inform(type=\"restaurant\",food=\"dontcare\")",
                                    "inform(name=none,name!=\"Ann\",name!=\"Bob\",food=\"thai\")",
                                    "deny(food=\"thai\",food=\"greek\")", "affirm()|request(address)");
  CHECK(reformat_acts(text) == text);
}

TEST_CASE("quotes, case and spaces are optional in an act") {
  CHECK(reformat_acts(" Inform ( FOOD = Thai , address=1 Elm Road ) ") ==
        "inform(food=\"thai\",address=\"1 Elm Road\")");
  CHECK(reformat_acts("inform(name=\"none\",food=thai)") == "inform(name=none,food=\"thai\")");
}

TEST_CASE("acts are equal whatever the order of their items") {
  CHECK(act("inform(food=thai,area=north)") == act("inform(area=north,food=thai)"));
  CHECK(act("inform(food=thai,area=north)") != act("inform(food=thai,food=thai)"));
  CHECK(act("inform(food=thai)") != act("confirm(food=thai)"));
}

TEST_CASE("a column called type is told from the entity type by its value") {
  const auto domain = make_domain("{type: car, search: [type]}", "name,type\nA,estate\nB,saloon\n");
  CHECK(constraint("type=saloon", *domain).slot == domain->find_slot("type"));
  CHECK(constraint("type=car", *domain).slot == type_slot);
}

TEST_CASE("slots and values that the domain lacks are skipped and listed") {
  std::vector<std::string> ignored;
  const Acts acts = parse_acts(*town(), "inform(colour=red, food=\"martian\",area=north)|request(fax)", &ignored);
  CHECK(to_text(*town(), acts) == "inform(area=\"north\")|request()");
  CHECK(ignored == std::vector<std::string>{"colour=red", "food=\"martian\"", "fax"});
}

TEST_CASE("a malformed act is an error") {
  const std::string text =
      GENERATE("", "inform", "inform(", "inform(food=thai", "inform(food=\"thai)", "inform(food=)", "inform(,)",
               "inform(food=thai,)", "inform(food=\"thai\"x)", "hello() there", "hello()|", "inform(food=\"thai\\");
  CAPTURE(text);
  CHECK_THROWS_WITH(reformat_acts(text), mentions("malformed act"));
}

TEST_CASE("an unknown act is refused with the nearest one") {
  CHECK_THROWS_WITH(reformat_acts("infrom(food=thai)"), mentions("\"inform\""));
}

TEST_CASE("a turn holds a bounded number of acts and items") {
  const auto many = [](std::size_t count, const char* part, const char* between) {
    return join(std::vector<std::string>(count, part), between);
  };
  CHECK(parse_acts(*town(), many(max_acts, "ack()", "|")).size() == max_acts);
  CHECK_THROWS_WITH(reformat_acts(many(max_acts + 1, "ack()", "|")), mentions("at most"));
  CHECK_THROWS_WITH(reformat_acts("request(" + many(max_act_items + 1, "phone", ",") + ")"), mentions("at most"));
}

TEST_CASE("a mistake in a domain file is named with its line") {
  const auto check_rejected = [](std::string_view spec, const std::string& line, const std::string& cause) {
    CHECK_THROWS_WITH(make_domain(spec, "name,food,area,notes\nAnn,thai,north,\nBob,greek,south,\n"),
                      mentions("domain.yaml:" + line) && mentions(cause));
  };
  check_rejected("type: cafe\nsearch: [fod]", "2", "no column \"fod\". Did you mean \"food\"?");
  check_rejected("search: [food]\nname: title", "2", "no column \"title\"");
  check_rejected("search: [food]\ndetails: [food]", "2", "named twice");
  check_rejected("type: cafe\nsearch: []", "2", "must list from 1");
  check_rejected("search: [food]\ndetials: [area]", "2", "Did you mean \"details\"?");
  check_rejected("search: [food]\nslots:\n  food: {seperator: x}", "3", "Did you mean \"separator\"?");
  check_rejected("search: [food]\ndetails: []\nslots:\n  area: {values: [east]}", "4", "\"area\" is not in");
  check_rejected("search: [notes]", "1", "empty in every row");
}

TEST_CASE("a list cell satisfies a constraint if it has the required value, and no excluded one") {
  const auto domain = make_domain("{search: [food], slots: {food: {separator: '/', values: [nordic]}}}",
                                  "name,food\nA,thai / greek\nB,Thai\nC,greek/indian/greek\nD,\n");
  CHECK(list_matching_names(*domain, "food=thai") == "AB");
  CHECK(list_matching_names(*domain, "food=greek") == "AC");
  CHECK(list_matching_names(*domain, "food!=greek") == "BD");
  CHECK(list_matching_names(*domain, "food=dontcare") == "ABCD");
  CHECK(list_matching_names(*domain, "food=nordic").empty());
}

TEST_CASE("matching folds case, display keeps it, and a blank is no wildcard") {
  const auto domain = make_domain("{search: [food], blanks: [Not Available]}",
                                  "name,food\nA,Crêpes\nB,CRÊPES\nC,not available\nD,thai\n");
  CHECK(list_matching_names(*domain, "food=crêpes") == "AB");
  CHECK(reformat_acts("inform(food=crêpes)", *domain) == "inform(food=\"Crêpes\")");
  CHECK((*domain)[SlotId{0}].ontology_value_count == 2);
}

TEST_CASE("rows of one name are different entities unless the domain shares names") {
  constexpr std::string_view rows = "name,area\nChain,north\nSolo,north\nChain,south\n";
  const auto unshared = make_domain("{search: [area]}", rows);
  CHECK(unshared->get_entity(RowId{0}) != unshared->get_entity(RowId{2}));
  const auto shared = make_domain("{search: [area], shared_names: true}", rows);
  CHECK(shared->first_row(shared->get_entity(RowId{2})) == RowId{0});
  CHECK(shared->next_row(RowId{0}) == RowId{2});
}

TEST_CASE("acts call the name slot name, though a heading begins with that word") {
  const auto domain = testing::make_domain("{name: Name (EN), search: [area]}", "Name (EN),area\nAnt,north\n");
  CHECK((*domain)[domain->name_slot()].name == "name");
}

TEST_CASE("rows without a name are numbered") {
  CHECK(list_matching_names(*make_domain("{type: flat, search: [area]}", "area,rent\nnorth,5\nsouth,6\n"),
                            "area=south") == "flat 2");
}

TEST_CASE("a stored domain needs no file") {
  Writer out;
  save_domain(out, *make_domain("{search: [food], slots: {food: {separator: '/'}}}", "name,food\nA,x/y\nB,y\nC,z\n"));
  Reader in(out.bytes(), "stored");
  CHECK(list_matching_names(*load_domain(in), "food=y") == "AB");
  CHECK(in.at_end());
}

TEST_CASE("PyDial's domains have the published sizes", "[.shared-data]") {
  const auto data = testing::get_shared_path("data/pydial");
  const auto sizes = [&](const std::string& name) {
    const auto domain = read_pydial(data / (name + "-rules.json"));
    std::string text = fmt::format("{} rows, {} slots:", domain->row_count(), domain->slot_count());
    for (const SlotId slot : domain->tracked_slots()) text += fmt::format(" {}", (*domain)[slot].ontology_value_count);
    return text;
  };
  CHECK(sizes("CamRestaurants") == "110 rows, 9 slots: 5 91 3 113");
  CHECK(sizes("SFRestaurants") == "271 rows, 11 slots: 2 155 59 4 9 3 242 96");
  CHECK(sizes("Laptops11") == "123 rows, 21 slots: 3 3 4 2 5 3 10 7 7 3 3 123");
}

TEST_CASE("a broken PyDial domain names the invalid file") {
  const testing::TemporaryDirectory directory;
  CHECK_THROWS_WITH(read_pydial(directory.write("A-rules.json", "{\"type\": 1")), mentions("A-rules.json"));
  const auto rules = directory.write(
      "B-rules.json", R"({"type": "x", "system_requestable": ["food"], "requestable": [], "informable": {}})");
  CHECK_THROWS_WITH(read_pydial(rules), mentions("B-dbase.db"));
  directory.write("B-dbase.db", "This is a text, and not a database.");
  CHECK_THROWS_WITH(read_pydial(rules), mentions("B-dbase.db"));
}

}  // namespace
}  // namespace gpdial::dialogue
