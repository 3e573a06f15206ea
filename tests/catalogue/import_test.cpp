#include "catalogue/import/import.hpp"

#include "catalogue/loading/domain_file.hpp"
#include "dialogue/state_codec.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

std::string make_bike_catalogue() {
  constexpr std::string_view kinds[] = {"Road", "road. ", "Gravel", "City Bike", "citybike"};
  constexpr std::string_view extras[] = {"lights, rack", "rack, bell", "bell, lights", "lights", ""};
  std::string csv = "Spring prices;;;;;;;;\nSKU;Model;Kind;Price;Weight;Electric;Extras;Link;About\n";
  Random random(1);
  for (int row = 0; row < 60; ++row) {
    csv += fmt::format(
        "{};Swift {};{};{},50 €;{};{};{};https://example.org/{};A bicycle that is as good as bicycle number {} ever "
        "was\n",
        9000 + row, row / 2, kinds[row % 5], 300 + random.sample_index(900),
        row == 7 ? "9500 g" : (row == 8 ? "n/a" : fmt::format("{} kg", 10 + random.sample_index(20))),
        random.sample_bernoulli(0.5) ? "Yes" : "No", extras[random.sample_index(5)], row, row);
  }
  return csv;
}

int matches(const Domain& domain, std::string_view constraint) {
  RowSet rows = domain.all_rows();
  domain.filter_rows(rows, testing::constraint(constraint, domain));
  return rows.size();
}

TEST_CASE("import finds the name and the search slots, and reads the columns as they come") {
  const testing::TemporaryDirectory directory;
  import_catalogue(directory.write("bikes.csv", make_bike_catalogue()), directory / "shop", {}, false);
  const auto domain = read_domain(read_yaml(directory / "shop/domain.yaml"));
  const auto slot = [&](std::string_view name) -> const Slot& { return (*domain)[domain->find_slot(name).value()]; };
  CHECK(domain->type() == "bike");
  CHECK(domain->row_count() == 60);
  CHECK(slot("name").column == "Model");
  CHECK(domain->get_entity(RowId{0}) != domain->get_entity(RowId{1}));
  for (const char* name : {"Kind", "Price", "Weight", "Electric", "Extras"})
    CHECK(domain->is_search(*domain->find_slot(name)));
  CHECK(domain->search_count() == 5);
  CHECK(slot("Kind").ontology_value_count == 3);
  CHECK(matches(*domain, "Kind=\"CITY BIKE\"") == 24);
  CHECK(slot("Extras").ontology_value_count == 3);
  CHECK(slot("Electric").yes != no_value);
  CHECK(matches(*domain, "Weight<10") == 1);
  CHECK(matches(*domain, "Weight>=\"9500 g\"") == 59);
  CHECK_THAT(slot("Price").values.front().text, mentions("under ") && mentions(" €"));
}

TEST_CASE("import is not misled by headings, grouped prices or rare lists") {
  std::string csv = "name;Price per night;Headphone type;Tags\n";
  for (int row = 0; row < 40; ++row) {
    csv += fmt::format("Inn {};{},{};{};{}\n", row, 1 + row % 3, 101 + row, row % 2 == 0 ? "open" : "closed",
                       row == 5 ? "spa, gym" : (row % 7 < 3 ? "spa" : "bar"));
  }
  const testing::TemporaryDirectory directory;
  const auto domain = import_catalogue(directory.write("inns.csv", csv), directory / "out", {}, false).domain;
  CHECK(domain->search_count() == 3);
  CHECK(matches(*domain, "\"Price per night\">3000") == 13);
  CHECK(matches(*domain, "Tags=gym") == 1);
}

TEST_CASE("other columns resolve an ambiguous decimal mark, a non-number is named, and spellings of yes are merged") {
  const testing::TemporaryDirectory directory;
  const auto [plan, domain] = import_catalogue(
      directory.write("cars.csv",
                      "name;Mileage;Price;Diesel\nA;152.314 km;19,50 €;Y\n"
                      "B;8.127 km;20 €;TRUE\nC;31.905 km;ask;no\nD;77.001 km;22 €;N\nE;9.555 km;23 €;yes\n"),
      directory / "out", {}, false);
  CHECK(matches(*domain, "Mileage<50000") == 3);
  CHECK(matches(*domain, "Diesel=yes") == 3);
  CHECK(matches(*domain, "Price>19") == 4);
  CHECK_THAT(plan.to_text("x"), mentions("taken as unknown: ask") && mentions("# 2 values"));
}

TEST_CASE("ratings out of five are numbers, and a heading's note need not be typed") {
  const testing::TemporaryDirectory directory;
  const auto [plan, domain] = import_catalogue(
      directory.write("inns.csv",
                      "name,Rating (guests),Pool?\nA,4.5/5,yes\nB,3/5,no\nC,4 out of 5,no\nD,2.5 / 5,yes\n"),
      directory / "out", {}, false);
  CHECK(matches(*domain, "rating>=4") == 2);
  CHECK(matches(*domain, "pool=yes") == 2);
}

TEST_CASE("import overwrites nothing without --force, and writes nothing when it fails") {
  const testing::TemporaryDirectory directory;
  const auto source = directory.write("bikes.csv", make_bike_catalogue());
  directory.write("shop/domain.yaml", "search: [mine]");
  CHECK_THROWS_WITH(import_catalogue(source, directory / "shop", {}, false), mentions("--force"));
  CHECK_THROWS_WITH(import_catalogue(source, directory / "shop", {.search = {"Knid"}}, true), mentions("\"Kind\""));
  CHECK(read_file(directory / "shop/domain.yaml", 100) == "search: [mine]");
  CHECK_FALSE(std::filesystem::exists(directory / "shop/catalogue.csv"));
}

TEST_CASE("a numeric slot names the line of a cell that it cannot read") {
  const std::string spec = "{search: [size], slots: {size: {ranges: auto}}}";
  CHECK_THROWS_WITH(testing::make_domain(spec, "name,size\nA,1 kg\nB,2 kg\nC,3 l\n"),
                    mentions("items.csv:4") && mentions("unit"));
  CHECK_THROWS_WITH(testing::make_domain(spec, "name;size\nA;1,250\nB;2,500\n"), mentions("decimal"));
}

TEST_CASE("the index of a numeric slot filters as the predicate does") {
  Random random(2);
  std::string csv = "name,size\n";
  for (int row = 0; row < 700; ++row)
    csv += fmt::format("r,{}\n", row % 50 == 0 ? "" : std::to_string(random.sample_index(90)));
  const auto domain = testing::make_domain("{search: [size], slots: {size: {ranges: auto}}}", csv);
  for (int trial = 0; trial < 300; ++trial) {
    const SlotValue bound{SlotId{}, static_cast<Op>(trial % 6), numeric_literal, random.sample_index(200) / 2.0 - 5};
    RowSet rows = domain->all_rows();
    domain->filter_rows(rows, bound);
    CHECK(domain->all_rows().find([&](RowId row) { return rows.contains(row) != domain->row_satisfies(row, bound); }) ==
          no_row);
  }
}

TEST_CASE("a catalogue update brings new values, and keeps those that are sold out") {
  const testing::TemporaryDirectory directory;
  const auto updated = replace_catalogue(
      *testing::town(),
      read_table(directory.write("new.csv", "Food,Name,Area,Price,Phone,Address\nkorean,Gus,north,cheap,1,x\n")));
  CHECK(matches(*updated, "food=korean") == 1);
  CHECK(matches(*updated, "food=thai") == 0);
  CHECK_THROWS_WITH(
      replace_catalogue(*testing::town(), read_table(directory.write("bad.csv", "name,food\nGus,korean\n"))),
      mentions("no column \"area\""));
}

TEST_CASE("import finds the column that marks rows as sold out, and takes no other for it") {
  const auto [heading, cells, left] = GENERATE(table<std::string, std::string, int>(
      {{"Stock", "3|0|-1|", 2},
       {"In stock?", "Yes|no|Y|TRUE", 3},
       {"qty_on_hand", "1|0.0|0|12", 2},
       {"availability", "in_stock|out_of_stock|preorder|in_stock", 3},
       {"availability", "https://schema.org/OutOfStock|a|b|c", 3},
       {"StockLevel", "0 in stock|10 in stock|Sold out!|low", 2},
       {"Status", "Sold|for sale|for sale|new", 3},
       {"Sold out", "yes|no|no|", 3},
       {"Sold", "SOLD||x|", 2},
       {"g:availability", "in stock|Not currently in stock|Almost sold out|0 - 2 days", 3},
       {"Tickets left", "0|4|0|9", 2},
       {"In stock?,Stock", "1,0|1,0|0,|1,4", 3},
       {"Stock in,Stock", "0,5|10,9|0,0|0,2", 3},
       {"Inventory Policy,Inventory Qty", "deny,0|deny,3|deny,0|deny,1", 2},
       {"Inventory Policy,Inventory Qty", "continue,0|deny,3|deny,2|deny,1", 4},
       {"Inventory Tracker,Inventory Qty", ",0|shop,3|shop,2|shop,1", 4},
       {"Availability", "Mon|F|T|Sat", 4},
       {"Stock", "chicken|none|beef|fish", 4},
       {"Left hand", "yes|no|no|no", 4},
       {"Sold", "0|1|7|20", 4},
       {"Status", "0|1|2|1", 4},
       {"Stock", "0|0|0|0", 4},
       {"Stock number", "0|1|2|3", 4},
       {"Parking available", "yes|no|no|yes", 4},
       {"Price,Published,Stock", "5,1,0|5,-1,3|5,0,3|5,1,3", 1},
       {"Price,Published", "5,1.0|5,-1.0|5,0.0|5,", 2},
       {"Price,Published,Status,Inventory Qty", "5,TRUE,active,0|5,TRUE,archived,3|5,TRUE,Draft,3|5,,,3", 1},
       {"Published", "yes|no|no|yes", 4},
       {"Price,Published", "5,1999|5,0|5,1|5,2004", 4},
       {"Price,Published", "5,no|5,no|5,no|5,no", 4},
       {"Price,Warranty status", "5,active|5,no|5,pending|5,active", 4},
       {"Price,Status", "5,active|5,seasonal|5,dormant|5,active", 4}}));
  CAPTURE(heading, cells);
  std::string csv = fmt::format("name,colour,{}\n", heading);
  std::vector<std::string_view> stock = split(cells, "|");
  stock.resize(4);
  for (int row = 0; row < 4; ++row) csv += fmt::format("K{},{},{}\n", row, row % 2 == 0 ? "red" : "blue", stock[row]);
  const testing::TemporaryDirectory directory;
  import_catalogue(directory.write("kettles.csv", csv), directory / "shop", {}, false);
  const auto domain = read_domain(read_yaml(directory / "shop/domain.yaml"));
  CHECK(domain->row_count() == left);
}

TEST_CASE("import takes a sale price for the price only where it surely is one") {
  const auto [heading, cells, prices] = GENERATE(table<std::string, std::string, std::string>(
      {{"Sale price,Regular price", "5,10|,20|0,30|35,40", "5 20 30 35"},
       {"price,special_price", "£10,|£20,£15|£30,n/a|£40,", "£10 £15 £30 £40"},
       {"Price,Sale price per kg", "10,1|20,2|30,3|40,4", "10 20 30 40"},
       {"Price,Price discount", "10,1|20,2|30,3|40,4", "10 20 30 40"},
       {"Price,Discount price", "10,1%|20,2%|30,3%|40,4%", "10 20 30 40"},
       {"Price,Last sale price", "10,1|20,2|30,3|40,4", "10 20 30 40"},
       {"Price (INR),Sale price (USD)", "10,1|20,2|30,3|40,4", "10 20 30 40"},
       {"Price,Sale price", "10,-1|20,2|30,3|40,-1", "10 2 3 40"},
       {"Price,Offer price", "10,2 for 1|20,|30,|40,", "10 20 30 40"}}));
  CAPTURE(heading, cells);
  std::string csv = fmt::format("name,colour,{}\n", heading);
  for (int row = 0; row < 4; ++row)
    csv += fmt::format("K{},{},{}\n", row, row % 2 == 0 ? "red" : "blue", split(cells, "|")[row]);
  const testing::TemporaryDirectory directory;
  import_catalogue(directory.write("kettles.csv", csv), directory / "shop", {}, false);
  CHECK(read_file(directory / "shop/catalogue.csv", 1000) == csv);
  const auto domain = read_domain(read_yaml(directory / "shop/domain.yaml"));
  std::vector<std::string> found;
  domain->all_rows().for_each([&](RowId row) {
    found.emplace_back(domain->inventory().get_cell_text(row, heading.starts_with("Sale") ? 3 : 2));
  });
  CHECK(join(found, " ") == prices);
}

TEST_CASE("a sale column that is empty at import is stored, and counts in a catalogue update") {
  const testing::TemporaryDirectory directory;
  const std::string heading = "name,colour,Price,Sale price\n";
  Writer out;
  save_domain(out, *import_catalogue(directory.write("a.csv", heading + "A,red,10,\nB,blue,20,\n"), directory / "shop",
                                     {}, false)
                        .domain);
  Reader in(out.bytes(), "the test");
  const auto updated =
      replace_catalogue(*load_domain(in), read_table(directory.write("b.csv", heading + "A,red,10,\nB,blue,20,8\n")));
  CHECK(matches(*updated, "Price<9") == 1);
  CHECK_THROWS_WITH(
      replace_catalogue(*updated, read_table(directory.write("c.csv", heading + "A,red,10,\nB,blue,20,2 for 1\n"))),
      mentions(R"(c.csv:3: "2 for 1" in the column "Sale price")"));
}

TEST_CASE("the further rows of a draft are drafts too") {
  const auto domain = testing::make_domain("search: [size]\npublished: status",
                                           "name,size,status\nA,s,draft\nA,m,\n,l,\nB,s,\nC,s,active\nC,m,\n");
  CHECK(domain->row_count() == 3);
}

TEST_CASE("a stock column is found before anything is sold out, and a blank is never sold out") {
  const testing::TemporaryDirectory directory;
  const auto file = directory.write("a.csv", "name,colour,Availability\nA,red,In stock\nB,blue,Pre-order\n");
  CHECK(import_catalogue(file, directory / "shop", {}, false).plan.stock == "Availability");
  CHECK(testing::make_domain("search: [colour]\nstock: n\nsold_out: ['-']", "colour,n\nred,-\nblue,\n")->row_count() ==
        1);
}

TEST_CASE("a hidden stock column is stored, and counts again in a catalogue update") {
  const auto original = testing::make_domain(
      "search: [ports]\ndetails: []\nstock: state\nsold_out: [On hold]\n"
      "slots: {ports: {separator: /}}",
      "ports,state\nusb/sd,on-hold\nusb/hdmi,new\nusb,0\n");
  Writer out;
  save_domain(out, *original);
  Reader in(out.bytes(), "the test");
  const auto domain = load_domain(in);
  CHECK(domain->inventory().public_columns().size() == 1);
  CHECK(matches(*domain, "ports=usb") == 2);
  CHECK(matches(*domain, "ports=hdmi") == 1);
  CHECK(matches(*domain, "ports=sd") == 0);
  CHECK((*domain)[domain->name_slot()].values[domain->get_entity(RowId{})].text == "item 2");

  const testing::TemporaryDirectory directory;
  const auto apply_update = [&](std::string_view csv) {
    return replace_catalogue(*domain, read_table(directory.write("new.csv", csv)));
  };
  const auto swapped = apply_update("ports,state\nusb/sd,new\nusb/hdmi,on hold\nusb,new\n");
  CHECK(matches(*swapped, "ports=sd") == 1);
  CHECK(compute_fingerprint(*swapped) != compute_fingerprint(*domain));
  CHECK_THROWS_WITH(apply_update("ports,state\nusb,on hold\n"), mentions("every row") && mentions("state"));
  CHECK_THROWS_WITH(apply_update("ports,colour\nusb,red\n"), mentions("no column \"state\""));
}

TEST_CASE("each real catalogue imports with no flags, and is searched by what matters in it", "[.shared-data]") {
  const auto [file, rows, expected_slot] =
      GENERATE(table<std::string, int, std::string>({{"alko.csv", 5289, "Hinta"},
                                                     {"diamonds.csv", 53940, "carat"},
                                                     {"laptops.csv", 1303, "RAM"},
                                                     {"wines.csv", 100, "Grapes"},
                                                     {"multiwoz-restaurants.json", 110, "food"},
                                                     {"multiwoz-trains.json", 2828, "leaveAt"}}));
  const auto path = testing::get_shared_path("data/catalogues/" + file);
  const testing::TemporaryDirectory directory;
  import_catalogue(path, directory / "out", {}, false);
  const auto domain = read_domain(read_yaml(directory / "out/domain.yaml"));
  CHECK(domain->row_count() == rows);
  CHECK(domain->is_search(domain->find_slot(expected_slot).value()));
}

}  // namespace
}  // namespace gpdial::dialogue
