// Dates as people write them, as days since 1970-01-01.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpdial {

// How to read 03/04/2015.
enum class DateOrder { unknown, day_first, month_first };

// 2015-04, Apr-15, 04.2015, or with an optional time of day and zone 2015-04-03, 3.4.2015, 3 Apr 2015, April 3, 2015,
// 03-Apr-15 or 03/04/2015. With the order unknown, the last is read only if one order alone fits, or both agree.
std::optional<double> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

double get_current_date();

// As in ISO 8601, with the time of day unless it is midnight.
std::string format_date(double days);

// `count` equally spaced first days of months, from `first` to `last` inclusive. Empty if no such sequence exists.
std::vector<double> compute_month_starts(double first, double last, int count);

}  // namespace gpdial
