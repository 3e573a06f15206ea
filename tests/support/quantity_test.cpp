#include "support/table/quantity.hpp"

#include "support/table/table.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

TEST_CASE("numbers are read as people write them") {
  const auto [text, number] = GENERATE(table<std::string, double>({{"1.37kg", 1.37},
                                                                   {"£1,299.50", 1299.5},
                                                                   {"1.299,50 €", 1299.5},
                                                                   {"1 299,00 kr", 1299},
                                                                   {"0,750 l", 0.75},
                                                                   {"1339,69", 1339.69},
                                                                   {"1,234,567", 1234567},
                                                                   {"13.3\"", 13.3},
                                                                   {"-$5", -5},
                                                                   {"1'299.00", 1299},
                                                                   {"75 m2", 75},
                                                                   {"05:51", 351},
                                                                   {"12:30 am", 30},
                                                                   {"1:05 PM", 785},
                                                                   {"2e3", 2000},
                                                                   {"4.5/5", 4.5},
                                                                   {"7 out of 10", 7},
                                                                   {"1.2k", 1200},
                                                                   {"１２.５", 12.5}}));
  CAPTURE(text);
  CHECK(parse_quantity(text).value().number == number);
}

TEST_CASE("text that only holds a number is not one") {
  const std::string text = GENERATE("", "cheap", "TR7075", "128GB SSD", "1440x900", "2020-01-02", "1.2.3", "12,34,5",
                                    "01223 360966", "1/2", "24/5", "3/5/2020");
  CAPTURE(text);
  CHECK_FALSE(parse_quantity(text));
}

TEST_CASE("the other cells of a column show what 1,299 means, or nothing does") {
  const auto mark = [](const std::vector<std::string_view>& cells) { return detect_decimal_mark(cells).value_or('?'); };
  CHECK(mark({"1,299", "2,5"}) == ',');
  CHECK(mark({"1,299", "2.5"}) == '.');
  CHECK(mark({"1,299", "899"}) == '.');
  CHECK(mark({"1.299", "899"}) == ',');
  CHECK(mark({"1,299", "2"}) == ',');
  CHECK(mark({"0", "12,000", "45,300"}) == '.');
  CHECK(mark({"500 g", "1.250 kg"}) == '.');
  CHECK(mark({"12.500 €", "34.950 €"}) == ',');
  CHECK(mark({"$49", "$1,299"}) == '.');
  CHECK(mark({"1,299", "2,499"}) == '?');
}

TEST_CASE("units of one kind convert exactly, and others do not") {
  CHECK(convert_unit(1100, get_unit_factor(make_unit_key("", " g"), make_unit_key("", "Kgs")).value()) == 1.1);
  CHECK(get_unit_factor(make_unit_key("€", ""), make_unit_key("", " euros")) == 1);
  CHECK_FALSE(get_unit_factor(make_unit_key("€", ""), make_unit_key("$", "")));
}

TEST_CASE("JSON gives one table as a list, as lines and inside a wrapper") {
  const std::string rows[] = {R"({"name": "A", "at": {"town": "Ely"}, "tags": ["x", "y"]})",
                              R"({"name": "B", "open": true})"};
  const std::string text = GENERATE_COPY("[" + rows[0] + "," + rows[1] + "]", rows[0] + "\r\n\r\n" + rows[1] + "\n",
                                         "{\"count\": 2, \"items\": [" + rows[0] + "," + rows[1] + "]}");
  const Table table = read_any_table(testing::TemporaryDirectory().write("a.json", text));
  REQUIRE(table.columns() == std::vector<std::string>{"name", "at town", "tags", "open"});
  CHECK(table.cell(0, 2) == "x, y");
  CHECK(table.cell(1, 1).empty());
  CHECK(table.cell(1, 3) == "yes");
}

TEST_CASE("JSON that is no table is refused with the cause") {
  const auto [text, cause] =
      GENERATE(table<std::string, std::string>({{"", "empty"},
                                                {"[1, 2]", "list of objects"},
                                                {"[{\"a\": 1},\n{", "line 2"},
                                                {std::string(100, '['), "nested"},
                                                {R"({"a": [{"x": 1}], "b": [{"x": 1}]})", "--table"}}));
  CHECK_THROWS_WITH(read_any_table(testing::TemporaryDirectory().write("a.json", text)), mentions(cause));
}

}  // namespace
}  // namespace gpdial
