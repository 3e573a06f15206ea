#include "support/table/table.hpp"

#include <algorithm>
#include <tuple>

#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

Table read(std::string_view bytes) { return read_table(testing::TemporaryDirectory().write("t.csv", bytes)); }

// The table in a file, with "/" between cells and " // " between rows.
std::string parse_and_format(std::string_view bytes) {
  const Table table = read(bytes);
  std::string result = join(table.columns(), "/");
  for (int row = 0; row < table.row_count(); ++row) {
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
      result += column == 0 ? " // " : "/";
      result += table.cell(row, column);
    }
  }
  return result;
}

constexpr const char* plain = "name/food/area // Ann/thai/north // Bob/greek/";

TEST_CASE("every separator and line ending gives the same table") {
  const char separator = GENERATE(',', ';', '\t', '|');
  const std::string end = GENERATE("\n", "\r\n", "\r", "\r\r\n");
  std::string text = "name,food,area" + end + "\"Ann\",thai,north" + end + "Bob,greek,";
  std::ranges::replace(text, ',', separator);
  CHECK(parse_and_format(text) == plain);
  CHECK(parse_and_format(text + end) == plain);
  CHECK(parse_and_format(std::string("sep=") + separator + end + text) == plain);
}

TEST_CASE("titles above the header are left out") {
  const std::string title = GENERATE("Places\n", "\n\nPlaces,,\nMay,,\n,,\n", "Places, by area\n\n", ",Places,\n",
                                     "# one, two, three, four\n", "\"Places, by area\"\n");
  CHECK(parse_and_format(title + "name,food,area\nAnn,thai,north\nBob,greek,\n") == plain);
}

TEST_CASE("empty rows, empty columns, row numbers, padding and repeated headers are left out") {
  CHECK(parse_and_format(GENERATE(
            "name,food,area\n\nAnn,thai,north\n,,\n  \nBob,greek,\n,\n",
            "name,food,area,,\nAnn,thai,north,,\nBob,greek,,,\n", "name,food,area\nAnn,thai,north,\nBob,greek,,\n",
            "name,food,area,\nAnn,thai,north\nBob,greek,\n", ",,name,,food,area\n,,Ann,,thai,north\n,,Bob,,greek,\n",
            ",name,food,area\n0,Ann,thai,north\n1,Bob,greek,\n",
            " name , food\t,area\n \" Ann \" ,thai\u00A0, north\nBob,greek, \n",
            "name,food,area\nAnn,thai,north\nname,food,area\nBob,greek,\n")) == plain);
}

TEST_CASE("a nameless first column of labels is kept") {
  CHECK(parse_and_format(",food\nAnn,thai\nBob,greek\n") == "column 1/food // Ann/thai // Bob/greek");
}

TEST_CASE("a table may have one column") {
  CHECK(parse_and_format("name\nAnn\n\"Bob, Jr\"\n") == "name // Ann // Bob, Jr");
  CHECK(parse_and_format(",x\n0,1.5\n1,2.5\n") == "x // 1.5 // 2.5");
}

TEST_CASE("other separators inside cells do not mislead") {
  CHECK(parse_and_format("name;cost\nAnn;1,5\nBob;2,5\n") == "name/cost // Ann/1,5 // Bob/2,5");
  CHECK(parse_and_format("name,tags\nAnn,a;b;c\nBob,d;e;f\n") == "name/tags // Ann/a;b;c // Bob/d;e;f");
}

TEST_CASE("a file that reads well with two separators must declare one") {
  CHECK_THROWS_WITH(read("name;cost, net\nAnn;1,5\n"), mentions("t.csv:1:") && mentions("sep=;"));
  CHECK(parse_and_format("sep=;\nname;cost, net\nAnn;1,5\n") == "name/cost, net // Ann/1,5");
}

TEST_CASE("quoted cells hold separators, quotes and line breaks, and rows know their lines") {
  const Table table = read("sep=,\r\nname,note\r\nAnn,\"a, \"\"b\"\"\r\n\r\nc\"\r\n\r\nBob,d\r\n");
  REQUIRE(table.row_count() == 2);
  CHECK(table.cell(0, 1) == "a, \"b\"\n\nc");
  CHECK(table.line(0) == 3);
  CHECK(table.line(1) == 7);
}

TEST_CASE("a quote inside an unquoted cell is text") {
  CHECK(parse_and_format("screen,name\n13.3\",the \"Air\"\n15\" wide,b\n") ==
        "screen/name // 13.3\"/the \"Air\" // 15\" wide/b");
}

TEST_CASE("a ragged row is refused with its line") {
  CHECK_THROWS_WITH(read("a,b,c\n1,2,3\n4,5\n"), mentions("t.csv:3: the row has 2 cells"));
  CHECK_THROWS_WITH(read("a,b\n1,2\n3,4,5\n"), mentions("t.csv:3: the row has 3 cells"));
  CHECK_THROWS_WITH(read("name,note\nAnn,\nBob, Jr,\nCy,\n"), mentions("t.csv:3: the row has 3 cells"));
  CHECK_THROWS_WITH(read("name,note\nAnn,\nBob, Jr,\n"), mentions("t.csv:3: the row has 3 cells"));
}

TEST_CASE("a header that lacks names is refused, not taken for a title") {
  CHECK_THROWS_WITH(read("a,b\nc,d,e,f,g\nh,i,j,k,l\n"), mentions("t.csv:2:") && mentions("header on line 1 has 2"));
  CHECK_THROWS_WITH(read("a,,c\nd,e,f\n"), mentions("t.csv:2: column 2") && mentions("no name"));
  CHECK_THROWS_WITH(read("1,2\n3,4\n"), mentions("t.csv:1:") && mentions("Add a header"));
}

TEST_CASE("broken quoting is refused at the line where the cell opens") {
  CHECK_THROWS_WITH(read("a,b\nc,\"d\ne,f\n"), mentions("t.csv:2:") && mentions("never closed"));
  CHECK_THROWS_WITH(read("a,b\nc,\"d\ne,\"f\"\n"), mentions("t.csv:2:") && mentions("not closed"));
  CHECK_THROWS_WITH(read("a,b\n\"c\" d,e\n\"f\",g\n"), mentions("t.csv:2:") && mentions("after its closing quote"));
}

TEST_CASE("rows of units and of totals are refused, and items that resemble them are not") {
  CHECK_THROWS_WITH(read("name,mass\n,kg\nAnn,1\nBob,2\n"), mentions("t.csv:2:") && mentions("units"));
  CHECK_THROWS_WITH(read("name,mass,sale\n,kg,$\nAnn,1,\nBob,2,5\n"), mentions("t.csv:2:") && mentions("units"));
  CHECK_THROWS_WITH(read("name,mass\nAnn,1\nBob,2\nTotal:,3\n"), mentions("t.csv:4:") && mentions("totals"));
  CHECK(read("name,mass\nCy,unknown\nAnn,1\nBob,2\n").row_count() == 3);
  CHECK(read("name,area,mass\nAnn,east,1\nBob,west,2\nTotal,north,3\n").row_count() == 3);
}

TEST_CASE("duplicate column names are refused") {
  CHECK_THROWS_WITH(read("\nname,food, name\na,b,c\n"), mentions("t.csv:2: two columns are named \"name\""));
}

TEST_CASE("a file without rows is refused") {
  CHECK_THROWS_WITH(read(GENERATE("", "\n \n", ",,\n", "sep=;\n")), mentions("t.csv:1: the file is empty"));
  CHECK_THROWS_WITH(read("Places\nname,food\n\n"), mentions("t.csv:2: the header has no rows"));
}

TEST_CASE("a table may reach the column limit but not pass it") {
  std::string header = "c0";
  for (int i = 1; i < max_table_columns; ++i) header += ",c" + std::to_string(i);
  const std::string row = "x" + std::string(max_table_columns - 1, ',');
  CHECK(read(header + "\n" + row).columns().size() == max_table_columns);
  CHECK_THROWS_WITH(read(header + ",more\n" + row + ","), mentions("more than 1000 columns"));
}

TEST_CASE("a file past the size limit is refused") {
  const testing::TemporaryDirectory directory;
  const auto path = directory.write("t.csv", "a,b\n");
  std::filesystem::resize_file(path, max_table_bytes + 1);
  CHECK_THROWS_WITH(read_table(path), mentions("t.csv") && !mentions("binary"));
}

TEST_CASE("a column is found by its exact name first, then by its folded name") {
  const Table table("t", {"X", "x", "Price  Range"});
  CHECK(table.find_column("x") == 1);
  CHECK(table.find_column("price range") == 2);
  CHECK_FALSE(table.find_column("y"));
}

TEST_CASE("real tables are read whole", "[.shared-data]") {
  const auto [name, rows, columns] =
      GENERATE(std::tuple("catalogues/alko.csv", 5289, 30), std::tuple("catalogues/diamonds.csv", 53940, 10),
               std::tuple("catalogues/laptops.csv", 1303, 13), std::tuple("catalogues/wines.csv", 100, 17),
               std::tuple("series/apple-stock.csv", 506, 11));
  const auto path = testing::get_shared_path(std::string("data/") + name);
  const Table table = read_table(path);
  CHECK(table.row_count() == rows);
  CHECK(std::ssize(table.columns()) == columns);
}

TEST_CASE("a real table whose header is one name short is refused", "[.shared-data]") {
  const auto path = testing::get_shared_path("data/series/mauna-loa-co2.csv");
  CHECK_THROWS_WITH(read_table(path), mentions(":2: the row has 7 cells, but the header on line 1 has 6"));
}

}  // namespace
}  // namespace gpdial
