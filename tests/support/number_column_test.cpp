#include "support/table/number_column.hpp"

#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

using Numbers = std::vector<double>;

Numbers read_first_column(std::string_view text) {
  const testing::TemporaryDirectory directory;
  const Table table = read_table(directory.write("t.csv", text));
  return NumberColumn::from_cells(table, 0).value().read(table);
}

TEST_CASE("every usual spelling of a date gives the same day") {
  for (const char* text :
       {"2015-02-17", "2015/2/17", "17.02.2015", "17.2.15", "17/02/2015", "2/17/15", "17-02-2015", "17 Feb 2015",
        "17-FEB-15", "February 17, 2015", "feb 17 2015", "Tue, 17 Feb 2015", "2015-02-17T00:00:00Z", "2015-02-17 00:00",
        "2015-02-16T19:00:00.000-05:00", "2/17/2015 12:00:00 AM"}) {
    CAPTURE(text);
    CHECK(parse_date(text) == 16483);
  }
  CHECK(parse_date("1958-03") == -4324);
  CHECK(parse_date("1970-01-02 6:00 pm") == 1.75);
  CHECK(format_date(1.75) == "1970-01-02 18:00:00");
  CHECK(format_date(-4324) == "1958-03-01");
  for (const char* text : {"2015-02-30", "2015-13-01", "03/04/2015", "2015", "17 Feb", "2015-02-17 soon", ""}) {
    CAPTURE(text);
    CHECK_FALSE(parse_date(text));
  }
}

TEST_CASE("a column's date order is detected, or refused as ambiguous") {
  CHECK(read_first_column("d,y\n02/01/1970,1\n13/01/1970,2\n") == Numbers{1, 12});
  CHECK(read_first_column("d,y\n02/01/1970,1\n01/13/1970,2\n") == Numbers{31, 12});
  CHECK_THROWS_WITH(read_first_column("d,y\n02/01/1970,1\n03/01/1970,2\n"), mentions("day or the month first"));
  CHECK_THROWS_WITH(read_first_column("d,y\n13/01/1970,1\n01/13/1970,2\n"), mentions(":3:"));
}

TEST_CASE("numbers are read with their column's decimal mark and unit") {
  CHECK(read_first_column("x,y\n1.000,1\n2.500,2\n") == Numbers{1, 2.5});
  CHECK(read_first_column("x;y\n1.000;1,5\n2.500;2\n") == Numbers{1000, 2500});
  CHECK(read_first_column("x;y\n1,250;1\n-0,5;2\n") == Numbers{1.25, -0.5});
  CHECK(read_first_column("x,y\n\"$1,250\",1\n$80,2\n") == Numbers{1250, 80});
  CHECK(read_first_column("x,y\n2 kg,1\n500g,2\n1e1,3\n3kg,4\n") == Numbers{2, 0.5, 10, 3});
}

TEST_CASE("three decimals beside whole hundreds are thousands") {
  CHECK(read_first_column("x;y\n950;0\n1.000;1\n1.025;2\n") == Numbers{950, 1000, 1025});
  CHECK(read_first_column("x;y\n-950;0\n-1.025;2\n") == Numbers{-950, -1025});
  CHECK(read_first_column("x;y\n950;11.2023\n1.025;01.2024\n") == Numbers{950, 1025});
  CHECK(read_first_column("x,y\n2,0\n1.025,2\n") == Numbers{2, 1.025});
  CHECK_THROWS_WITH(read_first_column("x;y\n50;0\n1.250;2\n"), mentions("decimals or thousands"));
  CHECK_THROWS_WITH(read_first_column("x;y\n2.500;0\n1.250;2\n"), mentions("decimals or thousands"));
}

TEST_CASE("an exponent may follow either decimal mark") {
  CHECK(read_first_column("x;y\n1,5E-03;1\n-2,500e2;2\n") == Numbers{0.0015, -250});
  CHECK(read_first_column("x,y\n1.5E3,1\n") == Numbers{1500});
}

TEST_CASE("years of two digits are read unless they are ambiguous") {
  for (const std::string cells : {"2/17/15,1\n2/18/15", "17-Feb-15,1\n18-Feb-15", "17/02/15,1\n18/02/15"})
    CHECK(read_first_column("d,y\n" + cells + ",2\n") == Numbers{16483, 16484});
  CHECK(read_first_column("d,y\n31/12/99,1\n01/01/00,2\n") == Numbers{10956, 10957});
  for (const std::string cells : {"23/01/01,1\n23/01/02", "23.01.05,1\n23.01.06", "15/06/68,1\n15/06/69",
                                  "Jan-20,1\nJan-21", "13/01/01,1\n14/01/01"})
    CHECK_THROWS_WITH(read_first_column("d,y\n" + cells + ",2\n"), mentions("four digits"));
  CHECK_NOTHROW(read_first_column("d,y\n13/03/01,1\n14/03/01,2\n"));
}

TEST_CASE("months are dates, and numbers that look like them are not") {
  CHECK(read_first_column("d,y\nJan-70,1\nFeb-70,2\n") == Numbers{0, 31});
  CHECK(read_first_column("d,y\nDec-19,1\nJan-20,2\n") == Numbers{18231, 18262});
  CHECK(read_first_column("d,y\n12.1969,1\n01.1970,2\n") == Numbers{-31, 0});
  CHECK(read_first_column("d,y\n1.1998,1\n1.2003,2\n") == Numbers{1.1998, 1.2003});
  CHECK(read_first_column("d,y\n1.2000,1\n2.2000,2\n") == Numbers{1.2, 2.2});
  CHECK(compute_month_starts(0, 120, 3) == Numbers{0, 59, 120});
  CHECK(compute_month_starts(0, 120, 4).empty());
  CHECK(compute_month_starts(1, 120, 3).empty());
}

TEST_CASE("text keeps fractions of a second, and all digits of a large number") {
  for (const char* text : {"2024-01-01 10:00:00.025", "1960-01-01 00:00:00.5", "2024-01-01 10:00:10"})
    CHECK(format_date(parse_date(text).value()) == text);
  CHECK(NumberColumn{}.text(1700000000000.111) == "1700000000000.111");
}

TEST_CASE("a column of numbers stays one however many are missing") {
  CHECK_THROWS_WITH(read_first_column("x,y\nNA,1\nNA,2\n3,3\n"), mentions("t.csv:2:"));
}

TEST_CASE("a cell that is no number is refused with its line and column") {
  for (const std::string cell : {"", "NaN", "inf", "n/a", "12abc", "1e999", "2015-02-17"}) {
    CHECK_THROWS_WITH(read_first_column("size,y\n1,1\n2,2\n" + cell + ",3\n4,4\n"),
                      mentions("t.csv:4: in column \"size\""));
  }
}

}  // namespace
}  // namespace gpdial
