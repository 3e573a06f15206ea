#include "catalogue/import/import.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

double day(std::string_view text) { return parse_date(text).value_or(0); }

// Each row costs 20, and 10 in its sale.
Domain shop(const std::string& dates, std::string_view today, std::string_view columns = "sale_from: a, sale_to: b") {
  std::string csv = "name,price,sale,a,b\n";
  for (const std::string_view row : split(dates, "|")) csv += fmt::format("K,20,10,{}\n", row);
  return {parse_yaml(fmt::format("search: [price]\nslots: {{price: {{ranges: auto, sale: sale, {}}}}}", columns), "d"),
          read_table(testing::TemporaryDirectory().write("items.csv", csv)), day(today)};
}

std::string list_prices(const Domain& domain) {
  std::vector<std::string> all;
  domain.all_rows().for_each([&](RowId row) { all.emplace_back(domain.inventory().get_cell_text(row, 1)); });
  return join(all, " ");
}

TEST_CASE("a sale price holds from its first moment to the end of its last day") {
  const auto [today, expected] = GENERATE(table<std::string, std::string>({{"2021-03-04 23:59", "20 20 20 10 10 10"},
                                                                           {"2021-03-05", "10 10 10 10 10 10"},
                                                                           {"2021-03-20 23:59", "10 20 10 10 10 10"},
                                                                           {"2021-03-21", "20 20 10 20 10 10"}}));
  CHECK(list_prices(shop("2021-03-05,2021-03-20 00:00:00|2021-03-05 0:00:00,2021-03-20 12:00|5 Mar 2021,|,20/03/2021|,|"
                         "0000-00-00,n/a",
                         today)) == expected);
}

TEST_CASE("a sale's period may stand in one cell, with a zone") {
  const std::string period = "2021-03-05T13:00-0800/2021-03-09T00:00Z,";
  const auto [today, expected] = GENERATE(table<std::string, std::string>(
      {{"2021-03-05 20:59", "20"}, {"2021-03-05 21:01", "10"}, {"2021-03-09 00:01", "20"}}));
  CHECK(list_prices(shop(period, today, "sale_from: a, sale_to: a")) == expected);
}

TEST_CASE(
    "the order of day and month comes from other dates, and matters only if one interpretation is in the future") {
  CHECK(list_prices(shop("1/1/21,3/4/21|,3/20/21", "2021-03-10")) == "20 10");
  CHECK(list_prices(shop("1/1/21,3/4/21|20/1/21,", "2021-03-10")) == "10 10");
  CHECK(list_prices(shop("1/1/21,3/4/21", "2021-05-01")) == "20");
  CHECK_THROWS_WITH(shop("1/1/21,3/4/21", "2021-03-10"), mentions("items.csv:2:") && mentions("day or the month"));
  CHECK(list_prices(shop("1/1/21,3/4/21", "2021-03-10", "sale_to: b, dates: day_first")) == "10");
  CHECK(list_prices(shop("1/1/21,3/4/21", "2021-03-10", "sale_to: b, dates: month_first")) == "20");
  CHECK_THROWS_WITH(shop(",Mar 2021", "2021-03-10"), mentions("is not a date"));
  CHECK_THROWS_WITH(shop(",|,week 3", "2021-03-10"), mentions(R"(items.csv:3: "week 3" in the column "b")"));
}

TEST_CASE("an end with a zone, or in seconds since 1970, is exact") {
  CHECK(list_prices(shop(",2021-03-09T19:00-05:00|,2021-03-10T00:00-05:00|,1615334400|,1615420800",
                         "2021-03-10 01:00")) == "20 10 20 10");
}

TEST_CASE("an invalid sale price is rejected before the sale starts") {
  const auto [row, column] = GENERATE(
      table<std::string, std::string>({{"20,2 for 1,2999-01-01,", "sale"}, {"2 for 1,10,,2999-01-01", "price"}}));
  CHECK_THROWS_WITH(
      testing::make_domain("search: [price]\nslots: {price: {ranges: auto, sale: sale, sale_from: a, sale_to: b}}",
                           "name,price,sale,a,b\nK," + row + "\n"),
      mentions(fmt::format(R"("2 for 1" in the column "{}")", column)));
}

TEST_CASE("a stored domain opens with the prices that it was saved with, and knows when they end") {
  const auto [today, end] = GENERATE(table<std::string, std::string>({{"2021-03-01", "2021-03-05"},  //
                                                                      {"2021-03-10", "2021-03-21"}}));
  const Domain saved = shop("2021-03-05,2021-03-20", today);
  Writer out;
  save_domain(out, saved);
  Reader in(out.bytes(), "the test");
  const auto opened = load_domain(in);
  CHECK(list_prices(*opened) == list_prices(saved));
  CHECK(opened->inventory().validity_interval().high == day(end));
}

TEST_CASE("import finds the dates of a sale") {
  const auto [heading, over, on] = GENERATE(table<std::string, std::string, std::string>(
      {{"Date sale price starts,Date sale price ends", "2020-01-01 0:00:00,2020-02-01 23:59:59", "2020-01-01,"},
       {"special_price_from_date,special_price_to_date", "2999-01-01,", ",2999-01-01"},
       {"sale_price_effective_date,Sale to trade", "2020-01-01/2020-02-01,a", "2020-01-01/2999-01-01,a"},
       {"Sale ends,Available from", "1 Feb 2020,2999-01-01", ",2999-01-01"}}));
  const testing::TemporaryDirectory directory;
  const std::string csv = fmt::format("name,price,sale price,{}\nA,20,10,{}\nB,30,15,{}\nC,40,,,\n", heading, over, on);
  CHECK(list_prices(*import_catalogue(directory.write("kettles.csv", csv), directory / "shop", {}, false).domain) ==
        "20 15 40");
}

TEST_CASE("import takes Magento's 2, and a status of disabled, for unpublished") {
  const auto [heading, on, off] =
      GENERATE(table<std::string, std::string, std::string>({{"product_online", "1", "2"},  //
                                                             {"Status", "Enabled", "Disabled"}}));
  const testing::TemporaryDirectory directory;
  const std::string csv = fmt::format("name,price,{0}\nA,20,{1}\nB,30,{2}\nC,40,{1}\n", heading, on, off);
  CHECK(list_prices(*import_catalogue(directory.write("kettles.csv", csv), directory / "shop", {}, false).domain) ==
        "20 40");
}

}  // namespace
}  // namespace gpdial::dialogue
