// Private columns, the price that is paid, drafts and stock columns.
#include <string>

#include "tests/catalogue/import_fixtures.hpp"
#include "tests/catch.hpp"

namespace gpdial::dialogue {
namespace {

using namespace testing;

// Six chairs with further columns. `cells` has one entry for each, separated by bars.
std::string make_chairs(std::string_view headings, std::string_view cells) {
  std::string csv = fmt::format("name,colour,{}\n", headings);
  std::vector<std::string_view> rows = split(cells, "|");
  rows.resize(6);
  for (int row = 0; row < 6; ++row)
    csv += fmt::format("Chair {},{},{}\n", row, row % 2 == 0 ? "red" : "blue", rows[row]);
  return csv;
}

std::string make_priced_chairs(std::string_view heading, std::string_view cells) {
  constexpr int prices[] = {40, 250, 90, 25, 130, 60};
  std::vector<std::string_view> values = split(cells, "|");
  values.resize(6);
  std::vector<std::string> rows;
  rows.reserve(6);
  for (int row = 0; row < 6; ++row) rows.push_back(fmt::format("{},{}", prices[row], values[row]));
  return make_chairs(fmt::format("price,{}", heading), join(rows, "|"));
}

TEST_CASE("money, margins and notes beside the price are hidden, with or without import") {
  const auto [heading, cells] = GENERATE(table<std::string, std::string>(
      {{"Buying price", "7|3|9|8|2|5"},
       {"Nettoeinstand", "70|30|90|80|20|50"},
       {"Beszerzés", "18|140|41|15|60|33"},
       {"Outlay", "£70|£3|£9|£80|£2|£50"},
       {"Second", "7.25|3.10|9.99|8.40|2.15|5.75"},
       {"Yield", "45%|30%|52%|38%|41%|33%"},
       {"Keep", "0.45|0.3|0.52|0.38|0.41|0.33"},
       {"Paid per crate (6 pack)", "18|140|41|15|60|33"},
       {"Storage charge", "1|2|1|2|1|2"},
       {"Shifted", "900|12|340|7|1500|88"},
       {"Delivery trouble", "two came back with cracks|fine|the courier lost one again|fine|fine|fine"},
       {"Verdict", "slow mover|upsell|fine|dead stock|fine|fine"},
       {"Purchased from", "Acme|Bao|Acme|Bao|Acme|Bao"},
       {"Manager phone", "0171|0172|0173|0174|0175|0176"},
       {"Door code", "4839|1248|7471|8146|1111|2323"},
       {"GM", "45|30|52|38|41|33"},
       {"Member price", "36|225|81|22|117|54"},
       {"Shipping", "0|3|5|3|0|5"},
       {"Flag", "fine|overstock again|fine|overstock again|fine|fine"},
       {"RRP", "50|300|100|30|150|70"},
       {"Margin", "high|low|low|high|low|high"},
       {"Uwagi", "ok|stare|ok|ok|stare|ok"},
       {"Backstory", "we can go lower if asked|fine|the legs often come loose|we can go lower if asked|fine|fine"},
       {"Whiteboard", "|Call Maria first|||Damaged pallet|"}}));
  CAPTURE(heading);
  const std::string csv = make_priced_chairs(heading, cells);
  CHECK(list_shown_columns(import_domain(csv)) == "name,colour,price");
  const DomainPointer written = read_written_domain("search: [colour]", csv);
  CHECK(list_shown_columns(written) == "name,colour,price");
  CHECK_THAT(serialise_domain(written), !mentions(heading));
  CHECK(list_shown_columns(read_written_domain("search: [colour]\ndetails: [" + heading + "]", csv)) ==
        "name,colour," + heading);
}

TEST_CASE("a column that is empty at training time stays hidden in an update") {
  const DomainPointer domain = read_written_domain("search: [colour]", make_priced_chairs("Jottings", ""));
  CHECK(list_shown_columns(update_catalogue(domain, make_priced_chairs("Jottings", "it leaks"))) ==
        "name,colour,price");
}

TEST_CASE("import lists unrecognised public columns, and saves no guessed encoding or unsupported type") {
  const TemporaryDirectory directory;
  const auto source = directory.write("exports.csv", make_priced_chairs("Wood", "oak|ip\xEA|oak|ash|ash|oak"));
  const ImportResult imported = import_catalogue(source, directory / "out", {}, false);
  CHECK_THAT(join(imported.plan.assumptions, "\n"), mentions("may see \"Wood\"."));
  CHECK(get_encoding(imported.domain->spec()).empty());
  CHECK(imported.domain->type() == "item");
}

TEST_CASE("import stops at a lone trade price, and if every row is sold out") {
  const std::string csv = make_chairs("Purchase price", "7|3|9|8|2|5");
  CHECK_THROWS_WITH(import_domain(csv), mentions("--price"));
  CHECK(list_shown_columns(import_domain(csv, {.price = "none"})) == "name,colour");
  CHECK_THROWS_WITH(import_domain(make_priced_chairs("Available", "no|no|no|no|no|no")),
                    mentions("every row") && mentions("Available"));
}

TEST_CASE("a stored domain loses its drafts on load") {
  const std::string bytes = serialise_domain(
      make_domain("search: [colour]\npublished: Status", "name,colour,Status\nAsh,red,active\nSecret,mauve,draft\n"));
  Reader reader(bytes, "policy");
  CHECK_THAT(serialise_domain(load_domain(reader)), !mentions("Secret") && !mentions("mauve"));
}

TEST_CASE("measures and descriptions beside the price stay public") {
  const auto [heading, cells] = GENERATE(table<std::string, std::string>(
      {{"Weight", "4|25|9|2.5|13|6"},
       {"Load", "40 kg|250 kg|90 kg|25 kg|130 kg|60 kg"},
       {"Designed", "1958|2004|1999|2020|1971|1987"},
       {"Internal storage", "64|512|128|32|256|64"},
       {"Number of seats", "5|0|4|5|0|4"},
       {"Endurance (hours)", "4|25|9|2|13|6"},
       {"Finish", "brushed steel|oiled oak|oiled oak|brushed steel|raw|raw"},
       {"ABV", "4.5%|12%|5%|40%|4%|6%"},
       {"Tasting notes", "ripe plum and some oak|dry|dry|a hint of lime peel|dry|sweet"},
       {"Description", "folds flat for the winter|seats two at a pinch|soft|made from one oak plank|tall|low"}}));
  const std::string csv = make_priced_chairs(heading, cells);
  CHECK(list_shown_columns(import_domain(csv)) == "name,colour,price," + heading);
  CHECK(list_shown_columns(read_written_domain("search: [colour]", csv)) == "name,colour,price," + heading);
}

// The first is higher in each row but the last.
constexpr std::string_view two_prices = "80,40|106,53|86,43|150,120|130,65|70,70";

TEST_CASE("a former price is only a former price") {
  const auto [former, paid] = GENERATE(table<std::string, std::string>({{"initial_price", "final_price"},
                                                                        {"Was", "Now"},
                                                                        {"Old price", "Price"},
                                                                        {"Alter Preis", "Preis"},
                                                                        {"Original price", "Discounted price"}}));
  const std::string csv = make_chairs(former + ',' + paid, two_prices);
  for (const DomainPointer& domain : {import_domain(csv), read_written_domain("search: [colour]", csv)}) {
    CHECK(list_shown_columns(domain) == "name,colour," + paid);
    CHECK(list_offered_cells(domain, paid) == "40|53|43|120|65|70");
    CHECK(domain->inventory().get_price_before_sale(RowId{0}, domain->find_slot(paid).value()) == "80");
    CHECK(domain->inventory().get_price_before_sale(RowId{5}, domain->find_slot(paid).value()).empty());
  }
}

TEST_CASE("import stops where it is unclear which price is paid, and --price resolves it") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({{"Price A", "Price B"},
                                                                         {"Price (EUR)", "Price (GBP)"},
                                                                         {"Retail price", "Price"},
                                                                         {"Sale price", "List price"},
                                                                         {"Buy now price", "Buy price"},
                                                                         {"Ticket", "Cost"}}));
  const std::string csv = make_chairs(first + ',' + second, two_prices);
  CHECK_THROWS_WITH(import_domain(csv), mentions("--price") && mentions(first) && mentions(second));
  CHECK(list_shown_columns(import_domain(csv, {.price = first})) == "name,colour," + first);
  CHECK(list_shown_columns(import_domain(csv, {.price = second})) == "name,colour," + second);
  CHECK(list_shown_columns(import_domain(csv, {.search = {"colour", second}})) == "name,colour," + second);
  CHECK(list_shown_columns(import_domain(csv, {.price = "none"})) == "name,colour");
  CHECK(list_shown_columns(read_written_domain("search: [colour]", csv)) == "name,colour");
}

TEST_CASE("import stops at two proportional columns with unknown headings") {
  CHECK_THROWS_WITH(import_domain(make_chairs("Theirs,Ours", "80,40|106,53|86,43|150,75|130,65|70,35")),
                    mentions("--price"));
}

TEST_CASE("a level from 1 to 4 is not the price") {
  const std::string band = GENERATE("Price level", "price");
  const DomainPointer domain = import_domain(make_chairs("Typical cost," + band, "55,2|75,3|70,3|30,1|60,2|95,4"));
  CHECK(domain->is_search(domain->find_slot("Typical cost").value()));
  CHECK_FALSE(domain->is_search(domain->find_slot(band).value()));
  const Yaml& slots = *domain->spec().find("slots");
  CHECK(slots.find("Typical cost")->find("label")->text == "price");
  CHECK(slots.find(band)->find("label")->text == "price band");
}

TEST_CASE("a draft's name and values are in no domain") {
  const auto [heading, live, draft] =
      GENERATE(table<std::string, std::string, std::string>({{"Status", "active", "draft"},
                                                             {"Visible", "yes", "no"},
                                                             {"Hidden", "no", "yes"},
                                                             {"Live?", "yes", "no"},
                                                             {"Show in shop", "Y", "N"},
                                                             {"Status", "Active", "Coming soon"},
                                                             {"Status", "Live", "Draft (needs photos)"},
                                                             {"Stage", "live", "Entwurf"}}));
  CAPTURE(heading);
  const std::string published = fmt::format("name,colour,price,{0}\nAsh,red,10,{1}\nElm,blue,20,{1}\n", heading, live);
  const std::string with_draft = published + "Secret,mauve,30," + draft + '\n';
  const DomainPointer once_published = import_domain(published + "Secret,mauve,30," + live + '\n');
  for (const DomainPointer& domain :
       {import_domain(with_draft), read_written_domain("search: [colour]", with_draft),
        read_written_domain("search: [colour]\ndetails: [price]", with_draft),
        update_catalogue(import_domain(published), with_draft), update_catalogue(once_published, with_draft),
        update_catalogue(make_domain("search: [colour]\npublished: " + heading, with_draft), published)}) {
    CHECK(list_offered_cells(domain, "name") == "Ash|Elm");
    CHECK_THAT(serialise_domain(domain), !mentions("Secret") && !mentions("mauve"));
  }
}

TEST_CASE("an option that only a draft has is in no domain") {
  const std::string csv =
      "Handle,Title,Option1 Name,Option1 Value,Variant Price,Status\n"
      "a,Ash,Size,S,5,active\na,,,M,6,\nb,Secret,Medal,Gold,9,draft\nb,,,Silver,9,\n";
  CHECK_THAT(serialise_domain(import_domain(csv)), !mentions("Medal") && !mentions("Silver"));
  CHECK_THAT(serialise_domain(read_written_domain("name: Title\nsearch: [Size]", csv)),
             !mentions("Medal") && !mentions("Silver"));
}

TEST_CASE("a status may mark both drafts and sold-out rows, and a draft beer is published") {
  const DomainPointer domain =
      import_domain(make_priced_chairs("Status", "active|draft|sold out|active|active|active"));
  CHECK(list_offered_cells(domain, "price") == "40|25|130|60");
  CHECK(domain->inventory().sold_out_count() == 1);
  CHECK(import_domain(make_priced_chairs("State", "live|hidden|clearance|live|live|live"))->row_count() == 5);
  CHECK(import_domain(make_priced_chairs("Stage", "Ready|Draft|Ready|Ready|Ready|Ready"))->row_count() == 5);
  CHECK(import_domain(make_priced_chairs("Serving", "draft|can|can|draft|bottle|can"))->row_count() == 6);
}

TEST_CASE("a stock column counts in an update though it marked no row at import") {
  const auto [heading, before, after] = GENERATE(table<std::string, std::string, std::string>(
      {{"Quantity", "3|3|3|3|3|3", "0|3|3|3|3|3"},
       {"Qty", "3|8|1|4|9|2", "0|8|1|4|9|2"},
       {"Stock", "|||||", "0|8|1|4|9|2"},
       {"Stock", "0|0|0|0|0|0", "0|8|1|4|9|2"},
       {"Status", "available|available|available|available|available|available", "sold|available|new|new|new|new"}}));
  CAPTURE(heading, before);
  const DomainPointer domain = import_domain(make_priced_chairs(heading, before));
  CHECK(domain->row_count() == 6);
  CHECK(list_offered_cells(update_catalogue(domain, make_priced_chairs(heading, after)), "price") ==
        "250|90|25|130|60");
}

TEST_CASE("counts that a shop's export gains after import count") {
  const std::string headings = "Handle,Title,Option1 Name,Option1 Value,Variant Price";
  const DomainPointer domain = import_domain(headings + "\na,Ash,Size,S,5\nb,Elm,Size,M,6\n");
  const std::string update = headings + ",Variant Inventory Qty\na,Ash,Size,S,5,0\nb,Elm,Size,M,6,2\n";
  CHECK(list_offered_cells(update_catalogue(domain, update), "Title") == "Elm");
}

}  // namespace
}  // namespace gpdial::dialogue
