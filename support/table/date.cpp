#include "support/table/date.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <ctime>
#include <span>

#include "support/text.hpp"

namespace gpdial {
namespace {

constexpr double day_seconds = 86'400;

// For strptime, in which a space stands for any white space or none.
constexpr const char* plain_formats[] = {"%Y-%m-%d", "%Y/%m/%d",   "%Y.%m.%d",  "%d.%m.%Y",      "%d.%m.%y",
                                         "%d %b %Y", "%b %d , %Y", "%b %d %Y",  "%d-%b-%Y",      "%d-%b-%y",
                                         "%d %b %y", "%d/%b/%Y",   "%d. %b %Y", "%a , %d %b %Y", "%a , %b %d , %Y",
                                         "%Y-%m",    "%Y/%m",      "%m/%Y",     "%b %Y",         "%b-%Y",
                                         "%m.%Y",    "%b-%y",      "%b %y"};
constexpr const char* day_first_formats[] = {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"};
constexpr const char* month_first_formats[] = {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"};

// Parses an optional time of day and zone into seconds since midnight UTC.
std::optional<double> parse_time(const char* text) {
  if (*text == '\0') return 0;
  if (*text != 'T' && *text != ' ' && *text != ',') return std::nullopt;
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}) {
    std::tm time{};
    const char* end = strptime(text + 1, format, &time);
    if (end == nullptr) continue;
    const char* zone = *end == '.' ? end + 1 + std::strspn(end + 1, "0123456789") : end;
    const double seconds =
        3600.0 * time.tm_hour + 60 * time.tm_min + time.tm_sec + parse_number({end, zone}).value_or(0);
    if (*zone == '\0' || trim(zone) == "UTC" || trim(zone) == "GMT") return seconds;
    end = strptime(zone, " %z", &time);
    if (end != nullptr && *end == '\0') return seconds - static_cast<double>(time.tm_gmtoff);
  }
  return std::nullopt;
}

std::optional<double> parse_with(const std::string& text, std::span<const char* const> formats) {
  for (const char* format : formats) {
    std::tm date{.tm_mday = 1};
    const char* rest = strptime(text.c_str(), format, &date);
    // A month has no time of day: "Feb 17 10:00" is not in 2017.
    if (rest == nullptr || (*rest != '\0' && !std::string_view(format).contains("%d"))) continue;
    const auto day = std::chrono::year(date.tm_year + 1900) / (date.tm_mon + 1) / date.tm_mday;
    const std::optional<double> seconds = parse_time(rest);
    // %Y also takes a year of one or two digits, which is a day or a month of some other format.
    if (!day.ok() || day.year() < std::chrono::year(1000) || !seconds) continue;
    return static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()) + *seconds / day_seconds;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
  const std::string trimmed(trim(text));
  if (const std::optional<double> plain = parse_with(trimmed, plain_formats)) return plain;
  const auto day_first = order == DateOrder::month_first ? std::nullopt : parse_with(trimmed, day_first_formats);
  const auto month_first = order == DateOrder::day_first ? std::nullopt : parse_with(trimmed, month_first_formats);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  return day_first ? day_first : month_first;
}

double get_current_date() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() / day_seconds;
}

std::string format_date(double days) {
  // A double holds a day of these centuries to a few microseconds.
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 100'000>>;
  const auto ticks =
      std::chrono::round<Ticks>(std::chrono::duration<double>(std::clamp(days, -1e6, 1e7) * day_seconds));
  const auto day = std::chrono::floor<std::chrono::days>(ticks);
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  const std::chrono::hh_mm_ss time(ticks - day);
  std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  if (ticks == day) return text;
  text += fmt::format(" {:02}:{:02}:{:02}.{:05}", time.hours().count(), time.minutes().count(), time.seconds().count(),
                      time.subseconds().count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::vector<double> compute_month_starts(double first, double last, int count) {
  using namespace std::chrono;
  const auto date = [](double day) { return year_month_day(sys_days(days(std::lround(std::clamp(day, -1e6, 1e7))))); };
  const year_month start = date(first).year() / date(first).month();
  const months span = date(last).year() / date(last).month() - start;
  std::vector<double> starts;
  starts.reserve(count);
  for (int i = 0; i < count; ++i) {
    const year_month current = start + span / std::max(1, count - 1) * i;
    starts.push_back(static_cast<double>(sys_days(current / 1).time_since_epoch().count()));
  }
  return count > 0 && starts.front() == first && starts.back() == last ? starts : std::vector<double>();
}

}  // namespace gpdial
