// Catalogues that `import` could misread: it reads them correctly, says what it guessed, or names the cause.
#include <sqlite3.h>

#include <chrono>
#include <memory>
#include <string>
#include <thread>

#include "catalogue/import/source.hpp"
#include "support/files.hpp"
#include "tests/catalogue/import_fixtures.hpp"
#include "tests/catch.hpp"

namespace gpdial::dialogue {
namespace {

using namespace testing;

TEST_CASE("a price like 1.299 is over a thousand, or import asks") {
  const auto count_cheap_rows = [](const DomainPointer& domain) {
    RowSet rows = domain->all_rows();
    domain->filter_rows(rows, constraint("Prix<2000", *domain));
    return rows.size();
  };
  CHECK(count_cheap_rows(import_domain("nom;Prix\nA;1.450\nB;2.750\nC;3.125\n")) == 1);
  const std::string ambiguous = "nom,Prix\nA,1.450\nB,2.750\nC,3.125\n";
  CHECK_THROWS_WITH(import_domain(ambiguous), mentions("--decimal"));
  CHECK(count_cheap_rows(import_domain(ambiguous, {.decimal = ","})) == 1);
  CHECK(count_cheap_rows(import_domain(ambiguous, {.decimal = "."})) == 3);
}

TEST_CASE("mixed currencies and a missing header are refused by cause") {
  CHECK_THROWS_WITH(import_domain("name,kind,price\nA,cup,€4\nB,mug,€5\nC,cup,$6\n"),
                    mentions("items.csv:4") && mentions("currencies"));
  CHECK_THROWS_WITH(
      import_domain(GENERATE("Ash,cup,red\nElm,mug,red\nFir,cup,blue\n", "Ash,vase,12\nElm,mug,9\nFir,mug,20\n")),
      mentions("header"));
}

TEST_CASE("a formula is text in the copy, and the same value in the domain") {
  const TemporaryDirectory directory;
  const auto source = directory.write("a.json", R"([{"name": "=2*3", "kind": "@x"}, {"name": "'=4", "kind": "-5"}])");
  import_catalogue(source, directory / "out", {}, false);
  CHECK(read_file(directory / "out/catalogue.csv", 100) == "name,kind\n'=2*3,'@x\n''=4,-5\n");
  const DomainPointer domain = read_domain(read_yaml(directory / "out/domain.yaml"));
  CHECK(list_offered_cells(domain, "name") == "=2*3|'=4");
  CHECK(list_offered_cells(domain, "kind") == "@x|-5");
}

TEST_CASE("control characters in cells are neutralised, and train reads what import accepts") {
  const TemporaryDirectory directory;
  const auto source = directory.write(
      "a.json", R"([{"name": "A\u0000sh", "kind": "x\u202Ey"}, {"name": "E\u001b[2Jlm\u2066", "kind": "z"}])");
  import_catalogue(source, directory / "out", {}, false);
  const DomainPointer domain = read_domain(read_yaml(directory / "out/domain.yaml"));
  CHECK(list_offered_cells(domain, "name") == "A sh|E [2Jlm");
  CHECK(list_offered_cells(domain, "kind") == "xy|z");
  const auto totals =
      directory.write("b.json", R"([{"name": "A", "n": 1}, {"name": "B", "n": 2}, {"name": "Total", "n": 3}])");
  CHECK_THROWS_WITH(import_catalogue(totals, directory / "other", {}, false), mentions("totals"));
}

TEST_CASE("import reports an encoding with a sample, and records the one that it is given") {
  const TemporaryDirectory directory;
  const auto source = directory.write("a.csv",
                                      "name,kind\n\xA3\xF3"
                                      "d\x9F,boat\nRaft,float\n");
  const ImportResult imported = import_catalogue(source, directory / "out", {.encoding = "windows-1250"}, false);
  CHECK(list_offered_cells(imported.domain, "name") == "Łódź|Raft");
  CHECK_THAT(join(imported.plan.assumptions, "\n"), mentions("windows-1250") && mentions("Łódź"));
  CHECK(get_encoding(read_domain(read_yaml(directory / "out/domain.yaml"))->spec()) == "windows-1250");
  CHECK_THROWS_WITH(import_catalogue(source, directory / "other", {.encoding = "klingon"}, false),
                    mentions("--encoding"));
}

TEST_CASE("import never overwrites its input") {
  const TemporaryDirectory directory;
  const std::string csv = "name,kind\nAsh,cup\nElm,mug\n";
  const auto source = directory.write(GENERATE("out/domain.yaml", "out/train.yaml"), csv);
  CHECK_THROWS_WITH(import_catalogue(source, directory / "out", {}, true), mentions("--out"));
  CHECK(read_file(source, 100) == csv);
}

TEST_CASE("an address is one value, whatever its heading") {
  const std::string heading = GENERATE("Postal address", "Whereabouts");
  std::string csv = "name,food," + heading + '\n';
  for (int row = 0; row < 40; ++row) {
    csv +=
        fmt::format("Inn {},{},\"{}{} Road, Weston\"\n", row, row % 3 == 0 ? "thai" : "greek",
                    row % 2 == 0 ? fmt::format("{}, ", 1 + row % 3) : "", split("Ash Elm Fir Oak Yew", " ")[row % 5]);
  }
  const DomainPointer domain = import_domain(csv);
  const Slot& slot = get_slot(domain, heading);
  const auto cell = domain->column(*domain->find_slot(heading)).cell(RowId{0});
  REQUIRE(cell.size() == 1);
  CHECK(slot.values[cell[0]].text == "1, Ash Road, Weston");
}

TEST_CASE("a long title names the rows before a model number does") {
  std::string csv = "model,title,colour\n";
  for (int row = 0; row < 10; ++row)
    csv += fmt::format("qx{},Lamp {} {},{}\n", 1000 + row, row, std::string(150, 'x'), row % 2 == 0 ? "red" : "blue");
  CHECK(get_slot(import_domain(csv), "name").column == "title");
}

TEST_CASE("labels for the intervals of a number are no search slot") {
  std::string csv = "name,food,Guest score,Score badge\n";
  for (int row = 0; row < 30; ++row) {
    const int score = row * 7 % 30;
    csv += fmt::format("Inn {},{},{},{}\n", row, row % 4 == 0 ? "thai" : "greek", 2 + score / 10.0,
                       split("bronze silver gold", " ")[score / 10]);
  }
  const DomainPointer domain = import_domain(csv);
  CHECK(domain->is_search(domain->find_slot("Guest score").value()));
  CHECK_FALSE(domain->is_search(domain->find_slot("Score badge").value()));
}

TEST_CASE("Shopify's metafields, category paths and SKUs are read as the shop shows them") {
  const DomainPointer domain = import_domain(
      "Handle,Title,Product Category,Option1 Name,Option1 Value,Variant SKU,Variant Price,"
      "Color (product.metafields.shopify.color-pattern),Bin (product.metafields.custom.bin)\n"
      "a,Ash,\"Food, Drink > Tea\",Size,S,'007,5,green; black,B1\na,,,,M,'008,6,,\n"
      "b,Elm,Home > Cups,Size,S,'009,7,white,B2\n");
  CHECK(list_offered_cells(domain, "SKU") == "007|008|009");
  CHECK(get_slot(domain, "Color").find("black").has_value());
  CHECK(get_slot(domain, "Product Category").find("Food, Drink").has_value());
  CHECK(get_slot(domain, "Product Category").find("Cups").has_value());
  CHECK_THAT(list_shown_columns(domain), !mentions("Bin"));
}

TEST_CASE("WooCommerce's escapes are removed, and a product with no price is not offered") {
  const DomainPointer domain = import_domain(
      "Type,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)\n"
      "simple,'@desk,10,,Power,'+1.50\nsimple,Elm,12,,Power,'-2.00\nsimple,Fir,,,,\ngrouped,Set,,,,\n");
  CHECK(list_offered_cells(domain, "Name") == "@desk|Elm");
  CHECK(list_offered_cells(domain, "Power") == "+1.50|-2.00");
}

TEST_CASE("Magento's slashes, inch marks and unmanaged stock are read as the shop shows them") {
  const DomainPointer domain = import_domain(
      "sku,attribute_set_code,product_type,categories,name,price,additional_attributes,is_in_stock,manage_stock\n"
      R"(A,D,simple,Default Category/AC\/DC,Ash,5,"screen=11""",0,0)"
      "\n"
      R"(B,D,bundle,Default Category/Kits,Elm,0,"screen=""12""""""",1,1)"
      "\nC,D,simple,Default Category/Kits,Fir,7,,0,1\n");
  CHECK(list_offered_cells(domain, "categories") == "AC/DC|Kits");
  CHECK(list_offered_cells(domain, "screen") == "11\"|12\"");
  CHECK(list_offered_cells(domain, "price") == "5|");
}

TEST_CASE("an SQLite file lists its user's tables, and is read once its writer commits") {
  const TemporaryDirectory directory;
  const auto path = directory / "shop.db";
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> writer(nullptr, sqlite3_close);
  const int open_status = sqlite3_open(path.c_str(), std::out_ptr(writer));
  REQUIRE(open_status == SQLITE_OK);
  const auto execute = [&](const char* sql) { return sqlite3_exec(writer.get(), sql, nullptr, nullptr, nullptr); };
  REQUIRE(execute("create table sqliteshelf (name); create virtual table words using fts5(name)") == SQLITE_OK);
  CHECK_THROWS_WITH(read_source(path, "", ""), mentions("(sqliteshelf, words)"));

  REQUIRE(execute("begin exclusive; insert into sqliteshelf values ('Ash')") == SQLITE_OK);
  const std::jthread committer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    execute("commit");
  });
  CHECK(read_source(path, "sqliteshelf", "").table.cell(0, 0) == "Ash");
}

}  // namespace
}  // namespace gpdial::dialogue
