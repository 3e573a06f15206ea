#include "gp/regression/table_model.hpp"

#include <functional>
#include <vector>

#include "tests/catch.hpp"

namespace gpdial::gp {
namespace {

std::vector<double> make_column(const std::function<double(int)>& compute_value) {
  constexpr int row_count = 40;
  std::vector<double> values(row_count);
  for (int row = 0; row < row_count; ++row) values[row] = compute_value(row);
  return values;
}

TEST_CASE("a count of the rows is recognised under any heading") {
  CHECK(is_row_number_column("a", {0, 1, 2}));
  CHECK(is_row_number_column("a", {1003, 1002, 1001}));
  CHECK(is_row_number_column("shuffled", make_column([](int row) { return row * 7 % 40; })));
  CHECK(is_row_number_column("with gaps", make_column([](int row) { return row + 2 * (row / 10); })));
}

TEST_CASE("any distinct integers under an identifier's heading are row numbers") {
  for (const char* heading : {"id", "Order ID", "order_id", "CustomerId", "Unnamed: 0"})
    CHECK(is_row_number_column(heading, {907, 12, 4410}));
  for (const char* heading : {"humid", "GRID", "price index"})
    CHECK_FALSE(is_row_number_column(heading, {907, 12, 4410}));
}

TEST_CASE("measurements, years and repeated identifiers are not row numbers") {
  CHECK_FALSE(is_row_number_column("rooms", {3, 1, 4, 2}));
  CHECK_FALSE(is_row_number_column("store_id", {1, 2, 2, 3}));
  CHECK_FALSE(is_row_number_column("depth", {0.5, 1.5, 2.5}));
  CHECK_FALSE(is_row_number_column("dose", make_column([](int row) { return 2 * row; })));
  CHECK_FALSE(is_row_number_column("year", make_column([](int row) { return 1980 + row; })));
  CHECK_FALSE(is_row_number_column("month", make_column([](int row) { return 202001 + 100 * (row / 12) + row % 12; })));
}

TEST_CASE("a trend or a cycle shows that the target depends on a counter") {
  const std::vector<double> days = make_column([](int row) { return row + 1; });
  CHECK(depends_on(make_column([](int row) { return row + 20 * (row % 2); }), days));
  CHECK(depends_on(make_column([](int row) { return row / 5 % 2; }), days));
  CHECK_FALSE(depends_on(make_column([](int row) { return row * 3 % 7; }), days));
}

}  // namespace
}  // namespace gpdial::gp
