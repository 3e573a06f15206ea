#include "catalogue/sale.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/error.hpp"
#include "support/table/number_column.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// Shops write "0.00", "0000-00-00" and "n/a" for none.
bool is_filled(std::string_view cell) { return cell.find_first_of("123456789") != std::string_view::npos; }

// Parses and caches the start times of the sales, or their end times if `ends`.
class SaleDateParser {
 public:
  SaleDateParser(const Table& catalogue, const Sale::Columns& columns, bool ends, double now)
      : catalogue_(catalogue), columns_(columns), column_(ends ? columns.to : columns.from), ends_(ends), now_(now) {}

  // In days since 1970-01-01. Infinite if `row` has no date.
  double get_time(int row) {
    const std::string_view cell = column_ < 0 ? "" : catalogue_.cell(row, column_);
    const auto [entry, is_new] = cache_.try_emplace(cell, ends_ ? Interval::infinity : -Interval::infinity);
    if (!is_new || !is_filled(cell)) return entry->second;
    if (const std::string_view text = extract_date(cell, row); is_filled(text)) entry->second = parse_time(text, row);
    return entry->second;
  }

 private:
  std::string_view extract_date(std::string_view cell, int row) const {
    if (columns_.from != columns_.to) return cell;
    if (std::ranges::count(cell, '/') != 1) fail_at_row(row, "is not a period such as 2027-01-01/2027-01-10");
    return ends_ ? cell.substr(cell.find('/') + 1) : cell.substr(0, cell.find('/'));
  }

  double parse_time(std::string_view text, int row) {
    constexpr double day_seconds = 86'400;
    if (const double seconds = parse_number(text).value_or(0); seconds > 1e9 && seconds < 1e10)
      return seconds / day_seconds;
    const std::size_t time = text.find(':');
    const bool has_zone = time != std::string_view::npos && text.find_first_of("+-ZUG", time) != std::string_view::npos;
    const auto parse_as = [&](DateOrder order) -> std::optional<double> {
      // The appended time of day makes parse_date reject a bare month.
      const auto day =
          parse_date(fmt::format("{}{}", trim(text), time == std::string_view::npos ? " 00:00" : ""), order);
      // The end day is inclusive, also where a database writes it with a time of 00:00:00.
      return day && ends_ && !has_zone && *day == std::floor(*day) ? *day + 1 : day;
    };
    if (const std::optional<double> day = parse_as(DateOrder::unknown)) return *day;
    const std::optional<double> later = std::max(parse_as(DateOrder::day_first), parse_as(DateOrder::month_first));
    if (!later) fail_at_row(row, "is not a date: write it as 2027-01-10, or leave the cell empty");
    // Both interpretations are in the past.
    if (*later <= now_) return *later;
    for (const int column : {columns_.from, columns_.to}) {
      if (order_ == DateOrder::unknown && column >= 0) order_ = detect_date_order(catalogue_, column);
    }
    if (const std::optional<double> day = parse_as(order_)) return *day;
    fail_at_row(
        row,
        R"(could have the day or the month first: set the slot's "dates" to day_first or month_first, or import with --dates)");
  }

  [[noreturn]] void fail_at_row(int row, std::string_view cause) const {
    fail(R"({}:{}: "{}" in the column "{}" {})", catalogue_.source(), catalogue_.line(row),
         catalogue_.cell(row, column_), catalogue_.columns()[column_], cause);
  }

  const Table& catalogue_;
  const Sale::Columns& columns_;
  int column_;
  bool ends_;
  double now_;
  DateOrder order_ = columns_.order;
  std::unordered_map<std::string_view, double> cache_;
};

}  // namespace

Sale::Sale(const Table& catalogue, Columns columns, double now) : columns_(columns), phases_(catalogue.row_count()) {
  SaleDateParser starts(catalogue, columns_, false, now);
  SaleDateParser ends(catalogue, columns_, true, now);
  for (int row = 0; row < catalogue.row_count(); ++row) {
    const std::string_view reduced = catalogue.cell(row, columns_.price);
    if (reduced.starts_with('-') || !is_filled(reduced)) continue;
    const double start = starts.get_time(row);
    const double end = ends.get_time(row);
    const Phase active_phase = end == Interval::infinity ? Phase::active_indefinitely : Phase::active;
    phases_[row] = now >= end ? Phase::inactive : now < start ? Phase::pending : active_phase;
    for (const double change : {start, end}) {
      if (change <= now) validity_interval_.low = std::max(validity_interval_.low, change);
      if (change > now) validity_interval_.high = std::min(validity_interval_.high, change);
    }
  }
}

Sale Sale::with_inverted_phases() const {
  Sale sale = *this;
  for (Phase& phase : sale.phases_)
    phase = phase == Phase::pending ? Phase::active : phase == Phase::active ? Phase::inactive : phase;
  return sale;
}

}  // namespace gpdial::catalogue
