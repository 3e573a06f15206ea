#include "support/table/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/bytes.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

struct Unit {
  std::string_view key;
  std::string_view base;
  double size;
  std::string_view spellings;  // Each between spaces, and without a plural s.
};
constexpr Unit known_units[] = {
    {"€", "€", 1, " eur euro "},
    {"$", "$", 1, " usd us$ dollar "},
    {"£", "£", 1, " gbp "},
    {"pound", "£", 1, " "},
    {"mg", "g", 1e-3, " milligram "},
    {"g", "g", 1, " gram gr "},
    {"kg", "g", 1e3, " kilo kilogram "},
    {"lb", "g", 453.59237, " "},
    {"oz", "g", 28.349523125, " ounce "},
    {"mb", "gb", 1 / 1024.0, " megabyte "},
    {"gb", "gb", 1, " gig gigabyte "},
    {"tb", "gb", 1024, " terabyte "},
    {"ml", "l", 1e-3, " "},
    {"cl", "l", 1e-2, " "},
    {"dl", "l", 1e-1, " "},
    {"l", "l", 1, " litre liter "},
    {"mm", "m", 1e-3, " "},
    {"cm", "m", 1e-2, " "},
    {"m", "m", 1, " metre meter "},
    {"km", "m", 1e3, " kilometre kilometer "},
    {"mile", "m", 1609.344, " mi "},
    {"inch", "m", 0.0254, " \" '' ″ ” ′′ in inche "},
    {"min", "min", 1, " minute "},
    {"h", "min", 60, " hr hour "},
    {"day", "min", 1440, " "},
    {"week", "min", 10080, " "},
    {"month", "month", 1, " "},
    {"year", "month", 12, " yr "},
    {"mhz", "ghz", 1e-3, " "},
    {"ghz", "ghz", 1, " "},
    {"%", "%", 1, " percent "},
    {"star", "star", 1, " "},
    {"/5", "star", 1, " "},
};

// 9:30, 09:30:00 or 9:30 pm.
std::optional<Quantity> parse_clock(std::string_view text) {
  const std::size_t colon = text.find_first_not_of(decimal_digits);
  if (colon == 0 || colon > 2 || text[colon] != ':' || text.size() < colon + 3) return std::nullopt;
  if (!is_digit(text[colon + 1]) || !is_digit(text[colon + 2])) return std::nullopt;
  double hours = *parse_number(text.substr(0, colon));
  const double minutes = *parse_number(text.substr(colon + 1, 2));
  text.remove_prefix(colon + 3);
  if (text.starts_with(":00")) text.remove_prefix(3);
  const std::string half = fold(text);
  if (minutes >= 60 || (!half.empty() && half != "am" && half != "pm")) return std::nullopt;
  if (!half.empty()) hours = (hours == 12 ? 0 : hours) + (half == "pm" ? 12 : 0);
  return Quantity{.number = 60 * hours + minutes, .clock = true};
}

// The size in bytes of the thousands or decimal separator at the start of `text`, or 0 unless a digit follows it.
std::size_t get_mark_size(std::string_view text) {
  for (const std::string_view mark : {".", ",", " ", "'", "\u00a0", "\u202f", "’"}) {
    if (text.starts_with(mark) && text.size() > mark.size() && is_digit(text[mark.size()])) return mark.size();
  }
  return 0;
}

// Takes digits and marks from the front of the text.
bool take_number(std::string_view& text, char decimal, Quantity& out) {
  std::vector<std::string_view> groups;
  std::string marks;
  for (;;) {
    groups.push_back(text.substr(0, text.find_first_not_of(decimal_digits)));
    text.remove_prefix(groups.back().size());
    const std::size_t size = get_mark_size(text);
    if (size == 0) break;
    marks += text.front() == '.' || text.front() == ',' ? text.front() : ' ';
    text.remove_prefix(size);
  }
  const char last = marks.empty() ? ' ' : marks.back();
  const bool may_lead = !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0';
  bool fraction = last != ' ' && std::ranges::count(marks, last) == 1;
  if (fraction && marks.size() == 1 && may_lead && groups.back().size() == 3) {
    out.ambiguous_mark = last;
    fraction = last == decimal;
  } else if (last != ' ') {
    out.decimal = fraction == (last == '.') ? '.' : ',';
  }
  const std::size_t whole = groups.size() - (fraction ? 1 : 0);
  std::string plain(groups[0]);
  for (std::size_t i = 1; i < groups.size(); ++i) {
    // Indian grouping, as in 1,25,000, has twos before its last three.
    const bool grouped = groups[i].size() == 3 || (groups[i].size() == 2 && i + 1 < whole && marks[0] == ',');
    if (i < whole && (!may_lead || !grouped || marks[i - 1] != marks[0])) return false;
    (plain += i < whole ? "" : ".") += groups[i];
  }
  const std::optional<double> number = parse_number(plain);
  out.number = number.value_or(0);
  return number.has_value();
}

// The top of a rating's scale, from the "/5" or " out of 10" after its number. It is 0 for any other text.
int parse_rating_scale(std::string_view after) {
  if (after.empty() || !is_digit(after.back())) return 0;
  std::string text = fold(after);
  std::erase(text, ' ');
  for (const int top : {5, 10, 100}) {
    if (text == fmt::format("/{}", top) || text == fmt::format("outof{}", top)) return top;
  }
  return 0;
}

bool is_currency(std::string_view text) {
  constexpr std::string_view signs =
      " $ € £ ¥ ₹ ₩ ₽ ₺ ₪ ฿ r$ us$ a$ c$ au$ ca$ nz$ hk$ usd eur gbp chf jpy inr cad aud rs rs. kr kr. zł ";
  return signs.contains(' ' + fold(text) + ' ');
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text, char decimal) {
  text = trim(text);
  std::size_t first = text.find_first_of(decimal_digits);
  if (first == std::string_view::npos && !is_ascii(text)) {
    // Full-width digits. A unit would have to point into the folded copy, so only a bare number is taken.
    const std::string folded = fold(text);
    const std::optional<Quantity> bare = is_ascii(folded) ? parse_quantity(folded, decimal) : std::nullopt;
    if (!bare || !bare->before.empty() || !bare->after.empty()) return std::nullopt;
    return Quantity{
        .number = bare->number, .clock = bare->clock, .decimal = bare->decimal, .ambiguous_mark = bare->ambiguous_mark};
  }
  if (first == std::string_view::npos || text.size() > 48) return std::nullopt;
  const std::optional<double> plain = parse_number(text);
  if (plain && (text.size() < 5 || text[text.size() - 4] != '.')) {
    return Quantity{.number = *plain, .decimal = !text.contains('.') ? '\0' : '.'};
  }
  if (std::optional<Quantity> time = parse_clock(text)) return time;
  if (first == 1 && text[0] == '.') first = 0;
  Quantity quantity{.before = text.substr(0, first)};
  double sign = 1;
  for (const std::string_view minus : {"-", "−"}) {
    if (!quantity.before.starts_with(minus) && !quantity.before.ends_with(minus)) continue;
    quantity.before = quantity.before.substr(quantity.before.starts_with(minus) ? minus.size() : 0,
                                             quantity.before.size() - minus.size());
    sign = -1;
  }
  if (!quantity.before.empty() && !is_currency(quantity.before)) return std::nullopt;
  text.remove_prefix(first);
  if (!take_number(text, decimal, quantity)) return std::nullopt;
  quantity.number *= sign;
  quantity.after = text == ",-" || text == ".-" ? "" : text;
  // 1.2k and $45K, but not a 4K screen.
  if (quantity.after == "k" || (quantity.after == "K" && !quantity.before.empty())) {
    quantity.number = convert_unit(quantity.number, 1000);
    quantity.after = "";
  }
  if (const int top = parse_rating_scale(quantity.after); top > 0 && quantity.before.empty() && quantity.number <= top)
    return quantity;
  // A unit is one word, in which the only digit may be a final power, as in m2.
  const std::string_view unit = trim(quantity.after);
  const std::size_t digit = unit.find_first_of(decimal_digits);
  const bool power = unit.size() > 1 && digit == unit.size() - 1 && unit[digit - 1] == 'm';
  if (unit.size() > 12 || unit.find_first_of(" ,;:+-") != std::string_view::npos || (digit < unit.size() && !power))
    return std::nullopt;
  return quantity;
}

std::optional<char> detect_decimal_mark(std::span<const std::string_view> cells) {
  std::optional<Quantity> ambiguous;
  std::vector<Quantity> integers;
  bool all_round = true;
  for (const std::string_view cell : cells) {
    const std::optional<Quantity> quantity = parse_quantity(cell);
    if (!quantity) continue;
    if (quantity->decimal != 0) return quantity->decimal;
    if (quantity->ambiguous_mark == 0) {
      integers.push_back(*quantity);
      continue;
    }
    ambiguous = quantity;
    all_round &= cell.substr(cell.find_last_of(decimal_digits) - 1).starts_with("00");
  }
  if (!ambiguous) return '.';
  const char mark = ambiguous->ambiguous_mark;
  const char if_thousands = mark == ',' ? '.' : ',';
  // Money has no three decimals, and measures do not all end in two needless zeros.
  const std::string unit = make_unit_key(ambiguous->before, ambiguous->after);
  if (is_currency(unit) || (all_round && unit != "kg" && unit != "l")) return if_thousands;
  double largest = 0;
  for (const Quantity& whole : integers) {
    if (whole.number > largest && make_unit_key(whole.before, whole.after) == unit) largest = whole.number;
  }
  // Beside 899, 1.299 is 1299; beside 2, it is a decimal. Beside 1500, the column has no thousands separators.
  if (largest >= 100) return largest < 1000 || mark == ',' ? if_thousands : mark;
  return mark == '.' || (largest > 0 && largest < 20) ? std::optional(mark) : std::nullopt;
}

std::string make_unit_key(std::string_view before, std::string_view after) {
  if (const int top = parse_rating_scale(after); top > 0) return fmt::format("/{}", top);
  std::string key = fold(std::string(before) + std::string(after));
  if (key.ends_with('.')) key.pop_back();
  if (key.size() > 2 && key.ends_with('s')) key.pop_back();
  for (const Unit& unit : known_units) {
    if (!key.empty() && unit.spellings.contains(' ' + key + ' ')) return std::string(unit.key);
  }
  return key;
}

std::optional<double> get_unit_factor(std::string_view from, std::string_view to) {
  if (from == to || from.empty()) return 1;
  const Unit* a = std::ranges::find(known_units, from, &Unit::key);
  const Unit* b = std::ranges::find(known_units, to, &Unit::key);
  if (a == std::end(known_units) || b == std::end(known_units) || a->base != b->base) return std::nullopt;
  return a->size / b->size;
}

double convert_unit(double number, double factor) {
  return factor == 1 ? number : parse_number(fmt::format("{:.14g}", number * factor)).value_or(number);
}

bool is_money(std::string_view key) {
  static const std::vector<std::string_view> signs = split(currency_signs, ", ");
  return key == "pound" || std::ranges::contains(signs, key);
}

bool is_unit(std::string_view key) {
  constexpr std::string_view dimensions[] = {"g", "gb", "l", "m", "min", "month", "ghz", "%"};
  const auto converts = [&](std::string_view other) { return get_unit_factor(key, other).has_value(); };
  return !key.empty() && (is_money(key) || std::ranges::any_of(dimensions, converts));
}

}  // namespace gpdial
