#include "language/numeric_expression.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace gpdial::language {
namespace {

// A [bound] section of numbers.txt.
struct Bound {
  Op op;
  bool is_approximate;
  std::string_view before;
  std::string_view after;
};

Bound parse_bound(const DataSection& section) {
  static const std::map<std::string_view, Op> operators = {{"less", Op::less},       {"at_most", Op::at_most},
                                                           {"greater", Op::greater}, {"at_least", Op::at_least},
                                                           {"equal", Op::equal},     {"approximate", Op::equal}};
  const std::string_view name = find_value(section, "operator");
  return {operators.at(name), name == "approximate", find_value(section, "before"), find_value(section, "after")};
}

struct NumberGrammar {
  NumberGrammar() {
    for (const Bound& bound : bounds) {
      for (const std::string_view list : {bound.before, bound.after})
        for (const std::string_view phrase : split(list)) bound_starts.insert(phrase.substr(0, phrase.find(' ')));
    }
  }

  std::unordered_set<std::string_view> bound_starts;  // The first word of each phrase of `bounds`.
  std::vector<std::string_view> below_twenty = split(get_list<"numbers_below_twenty">());
  std::vector<std::string_view> tens = split(get_list<"multiples_of_ten">());
  std::vector<Bound> bounds = parse_table("bound", parse_bound);
};

class NumericExpressionParser {
 public:
  NumericExpressionParser(std::span<const Token> tokens, std::span<const std::string> domain_units,
                          const NumberGrammar& grammar)
      : grammar_(grammar), tokens_(tokens), domain_units_(domain_units) {}

  std::optional<NumericExpression> read() {
    NumericExpression amount;
    const bool between = peek_word() == "between";
    amount.from = peek_word() == "from";
    const bool has_leading_bound = take_bound(&Bound::before, amount);
    if (has_leading_bound) take(std::ranges::find(grammar_.bounds, true, &Bound::is_approximate)->before);
    const std::optional<NumberLiteral> literal = take_literal();
    if (!literal) return std::nullopt;
    amount.literal = *literal;
    const std::size_t end = position_;
    if (take("to") || (between && take("and"))) {
      amount.upper = take_literal();
    } else if (!has_leading_bound && literal->unit.empty() && take("or")) {
      // In "13 or 14 inch", the first number means nothing without the second's unit.
      amount.upper = take_literal();
      if (amount.upper && amount.upper->unit.empty() && !amount.upper->only_time &&
          (amount.upper->multiple == 1 || literal->multiple > 1))
        amount.upper.reset();
      amount.is_disjunction = amount.upper.has_value();
    }
    if (amount.upper) {
      propagate_unit(amount.literal, *amount.upper);
    } else {
      position_ = end;
      if (!has_leading_bound && !take_bound(&Bound::after, amount)) peek_bound(amount);
    }
    amount.length = static_cast<int>(position_);
    return amount;
  }

 private:
  std::string_view peek_word() const {
    if (position_ >= tokens_.size() || (position_ > 0 && tokens_[position_].pause != Pause::none)) return "";
    return tokens_[position_].text;
  }

  // Consumes the longest phrase of `list` at the current position.
  bool take(std::string_view list) {
    const int end = find_phrase_end(tokens_, static_cast<int>(position_), list);
    if (end > 0) position_ = end;
    return end > 0;
  }

  bool take_bound(std::string_view Bound::* side, NumericExpression& amount) {
    if (!grammar_.bound_starts.contains(peek_word())) return false;
    for (const Bound& bound : grammar_.bounds) {
      const std::size_t start = position_;
      if (!take(bound.*side)) continue;
      amount.temporal = contains_any_word(tokens_.subspan(start, position_ - start), get_list<"temporal_bounds">());
      amount.op = bound.op;
      amount.is_approximate = bound.is_approximate;
      return true;
    }
    return false;
  }

  // In "8 GB of memory or more", the slot's name is left for others to read.
  void peek_bound(NumericExpression& amount) {
    const std::size_t end = position_;
    // Other bounds after "200 quid" may belong to what follows.
    if (take("quid tops, bucks tops")) {
      amount.op = Op::at_most;
      return;
    }
    take("of");
    if (!peek_word().empty() && !tokens_[position_].number()) ++position_;
    if (peek_word() == "or") take_bound(&Bound::after, amount);
    position_ = end;
  }

  void take_unit(NumberLiteral& literal) {
    // "In" is inches only at the end: "under 800 in black".
    if (peek_word().empty() || (peek_word() == "in" && position_ + 1 < tokens_.size())) return;
    std::string key = make_unit_key("", peek_word());
    if (!is_unit(key) && !std::ranges::contains(domain_units_, key)) return;
    literal.unit = std::move(key);
    ++position_;
  }

  // From 1 to 99.
  int take_below_hundred() {
    const auto take_from = [&](const auto& words) {
      const auto found = std::ranges::find(words, peek_word());
      if (found == std::end(words)) return 0;
      ++position_;
      return static_cast<int>(found - std::begin(words)) + 1;
    };
    const int tens = take_from(grammar_.tens);
    return tens == 0 ? take_from(grammar_.below_twenty)
                     : 10 * (tens + 1) + take_from(std::span(grammar_.below_twenty).first(9));
  }

  // "Fifty", "two hundred and fifty", the "a" of "a thousand", "half a", "half past nine"
  std::optional<Quantity> take_number_words() {
    if (peek_word() == "half" || peek_word() == "quarter") {
      const int minutes = peek_word() == "half" ? 30 : 15;
      ++position_;
      const int sign = take("past") ? 1 : minutes == 15 && take("to") ? -1 : 0;
      if (sign == 0) {
        take("a, an, of a, of an");
        return Quantity{minutes / 60.0};
      }
      int hour = take_below_hundred();
      if (const std::optional<double> digits = parse_number(peek_word()); hour == 0 && digits && *digits < 24) {
        hour = static_cast<int>(*digits);
        ++position_;
      }
      if (hour == 0 || hour > 23) return std::nullopt;
      return Quantity{.number = hour * 60.0 + sign * minutes, .clock = true};
    }
    if (take("zero")) return Quantity{0};
    const int number = take_hundreds();
    return number == 0 ? std::nullopt : std::optional(Quantity{static_cast<double>(number)});
  }

  // 0 if there is no number.
  int take_hundreds() {
    const std::size_t start = position_;
    int number = take_below_hundred();
    if (number == 0 && peek_word() == "a") {
      ++position_;
      if (!contains_phrase("hundred, thousand, million", peek_word())) position_ = start;
      number = position_ > start ? 1 : 0;
    }
    if (number == 0 || peek_word() != "hundred") return number;
    const std::size_t end = ++position_;
    take("and");
    int rest = take_below_hundred();
    // "Between one hundred and two hundred", "between five hundred and one thousand"
    if (peek_word() == "hundred" || (peek_word() == "thousand" && rest < 10)) rest = 0;
    if (rest == 0) position_ = end;
    return number * 100 + rest;
  }

  // What follows "thousand", unless it is an amount of its own: "a thousand and two kilos".
  int take_below_thousand() {
    const std::size_t start = position_;
    const bool joined = take("and");
    const int rest = take_hundreds();
    const bool ends = peek_word().empty() || peek_word() == "please" || is_money(make_unit_key("", peek_word()));
    if (rest > 1 && rest < 1000 && peek_word() != "thousand" && (ends || (rest >= 100 && !joined))) return rest;
    position_ = start;
    return 0;
  }

  // "And a half", "point five"
  double take_fraction() {
    if (peek_word() == "and") return take("and a half") ? 0.5 : take("and a quarter") ? 0.25 : 0;
    if (peek_word() != "point") return 0;
    const std::size_t start = position_++;
    double fraction = 0;
    for (int divisor = 10; divisor <= 100; divisor *= 10, ++position_) {
      const auto digit = std::ranges::find(grammar_.below_twenty, peek_word()) - grammar_.below_twenty.begin() + 1;
      if (digit > 9) break;
      fraction += static_cast<double>(digit) / divisor;
    }
    if (fraction == 0) position_ = start;
    return fraction;
  }

  // "Out of 5"
  void take_scale(NumberLiteral& literal) {
    const std::size_t start = position_;
    if (peek_word() != "out" || !take("out of")) return;
    literal.unit = take("5, five") ? "/5" : take("10, ten") ? "/10" : take("100") ? "/100" : "";
    if (literal.unit.empty()) position_ = start;
  }

  // "M" is a million after a currency sign, and where no column holds lengths.
  int take_multiple(bool in_digits, const NumberLiteral& literal) {
    const auto is_length = [](const std::string& unit) { return get_unit_factor("m", unit).has_value(); };
    if (peek_word() == "m" && (!literal.unit.empty() || std::ranges::none_of(domain_units_, is_length))) {
      ++position_;
      return 1'000'000;
    }
    if (take("k, thousand, grand")) return 1000;
    if (take("million, millions, mil, mn")) return 1'000'000;
    if (take("billion, bn")) return 1'000'000'000;
    return in_digits && take("hundred") ? 100 : 1;
  }

  std::optional<NumberLiteral> take_literal() {
    NumberLiteral literal;
    if (take("noon, midday")) return NumberLiteral{.number = 12, .minutes = 12 * 60, .only_time = true};
    if (contains_phrase(currency_signs, peek_word())) take_unit(literal);
    const std::string_view digits = peek_word();
    if (digits.empty()) return std::nullopt;

    const std::size_t start = position_;
    const bool in_digits = tokens_[position_].number();
    const std::optional<Quantity> written = in_digits ? parse_quantity(digits) : take_number_words();
    if (!written) return std::nullopt;
    if (in_digits) ++position_;
    const double fraction = written->clock ? 0 : take_fraction();
    const bool is_doubtful =
        !in_digits && ((digits == "one" && position_ == start + 1) || (written->number > 0 && written->number < 1));
    literal.multiple = take_multiple(in_digits, literal);
    literal.number = (written->number + fraction) * literal.multiple;
    if (tokens_[position_ - 1].text == "hundred") literal.multiple = 100;
    if (literal.multiple == 1000 && !in_digits) literal.number += take_below_thousand();
    if (written->ambiguous_mark != 0 && literal.multiple == 1) {
      if (const std::optional<Quantity> other = parse_quantity(digits, ',')) literal.other = other->number;
    }
    literal.only_time = written->clock;
    read_time(literal);
    if (!literal.only_time) take_scale(literal);
    if (!literal.only_time && !literal.unit.starts_with('/')) take_unit(literal);
    // "Two kilos and a half", but not "8 GB and a half decent screen".
    if (const std::size_t end = position_; !literal.unit.empty() && peek_word() == "and" && take("and a half")) {
      if (peek_word().empty() || is_stop_word(peek_word()))
        literal.number += 0.5;
      else
        position_ = end;
    }
    // "One" is seldom a number: "a cheap one". Nor is "half", unless it is half of something.
    const bool counts = !literal.unit.empty() || literal.only_time || literal.multiple > 1 ||
                        (digits == "half" && position_ > start + 1);
    if (is_doubtful && !counts) return std::nullopt;
    return literal;
  }

  // "9.30" is half past nine.
  void read_time(NumberLiteral& literal) {
    double hours = std::floor(literal.only_time ? literal.number / 60 : literal.number);
    const double minutes = literal.only_time ? literal.number - hours * 60 : std::round((literal.number - hours) * 100);
    if (hours > 24 || minutes >= 60 || !literal.unit.empty()) return;
    literal.only_time |= take("oclock");
    const bool late = take("pm, in the afternoon, in the evening");
    if (late || take("am, in the morning")) {
      hours = std::fmod(hours, 12) + (late ? 12 : 0);
      literal.only_time = true;
    }
    literal.minutes = hours * 60 + minutes;
  }

  // "2 to 3 kg", "£500 to 800", "2 to 4 pm", "1 to 2k", "five to six hundred"
  static void propagate_unit(NumberLiteral& low, NumberLiteral& high) {
    constexpr double half_day = 12 * 60;
    if (!low.only_time && low.minutes && high.minutes && *low.minutes + half_day <= *high.minutes)
      *low.minutes += half_day;
    if (high.multiple > 1 && low.multiple == 1 && low.number * high.multiple <= high.number) {
      low.number *= high.multiple;
      low.minutes.reset();
    }
    if (low.unit.empty()) low.unit = high.unit;
    if (high.unit.empty()) high.unit = low.unit;
    low.only_time |= high.only_time;
  }

  const NumberGrammar& grammar_;
  std::span<const Token> tokens_;
  std::span<const std::string> domain_units_;
  std::size_t position_ = 0;
};

}  // namespace

std::optional<NumericExpression> parse_numeric_expression(std::span<const Token> tokens,
                                                          std::span<const std::string> domain_units) {
  static const NumberGrammar grammar;
  return NumericExpressionParser(tokens, domain_units, grammar).read();
}

}  // namespace gpdial::language
