#include "language/nlu/quantity_matcher.hpp"

#include <algorithm>
#include <cmath>

#include "support/table/quantity.hpp"

namespace gpdial::language {
namespace {

// Selects the bands wholly within `bounds`, so that no offer violates them, or else those that overlap them.
std::vector<SlotValue> select_bands(const SlotValues& bounds, const Scale& scale) {
  if (scale.bands.empty()) return {};
  std::vector<SlotValue> within;
  std::vector<SlotValue> outside;
  for (const int ends : {2, 1}) {
    outside.clear();
    for (int value = 0; const Interval& band : scale.bands) {
      const bool fits = band.low <= band.high && std::ranges::all_of(bounds, [&](const SlotValue& bound) {
                          const Interval required = Interval::from_comparison(bound.op, bound.number);
                          const auto holds = [&](double end) {
                            return required.contains(Interval::from_comparison(Op::equal, end)) ? 1 : 0;
                          };
                          return holds(band.low) + holds(band.high) >= ends || (ends == 1 && band.contains(required));
                        });
      (fits ? within : outside)
          .push_back({scale.band_slot, fits ? Op::equal : Op::not_equal, static_cast<ValueId>(value++)});
    }
    if (!within.empty()) break;
  }
  if (outside.empty()) return {item(scale.band_slot, dontcare)};
  return within.size() == 1 ? within : outside;
}

// "4 stars", "4 out of 5", "rated 4 or higher". But "top rated under 10" holds a price.
bool is_rating(const NumericExpression& amount, const Tokens& tokens, int begin) {
  if (!amount.literal.unit.empty()) return amount.literal.unit.starts_with('/');
  if (contains_phrase("star, stars", get_word_after(tokens, begin + amount.length))) return true;
  if (amount.literal.number > 10 || amount.op == Op::less || amount.op == Op::at_most) return false;
  if (contains_phrase("of, is", get_word_before(tokens, begin))) --begin;
  return contains_phrase("rated, rating, ratings, score", get_word_before(tokens, begin));
}

// A rating such as 4.5 tells rows apart better than whole stars do.
bool is_fine_rating(const Scale& scale) {
  return is_slot_type(scale.type, "rating") &&
         std::ranges::any_of(scale.numbers, [](double n) { return n != std::floor(n); });
}

bool holds_ratings(const Scale& scale) {
  return is_slot_type(scale.type, "rating") || scale.unit.starts_with('/') || scale.unit == "star";
}

// Whether a column of few numbers has one between the two of "8 or 32 GB". 13.3 is no such number in "13 or 14 inch".
bool skips_value(const SlotValues& range, const Scale& scale) {
  constexpr std::size_t max_distinct_numbers = 24;
  if (scale.numbers.size() > max_distinct_numbers || scale.slot->clock || is_slot_type(scale.type, "price"))
    return false;
  return std::ranges::any_of(
      scale.numbers, [&](double number) { return std::floor(number) > range[0].number && number < range[1].number; });
}

bool is_in_range(const Scale& scale, double number) {
  constexpr double years = 100;
  if (scale.is_year) return number >= scale.numbers.front() - years && number <= scale.numbers.back() + years;
  return number >= scale.numbers.front() / 2 && number <= scale.numbers.back() * 2;
}

// The figure in the scale's unit, unless it measures something else.
std::optional<double> convert_unit(const NumberLiteral& literal, const Scale& scale) {
  if (scale.slot->clock) return literal.unit.empty() ? literal.minutes : std::nullopt;
  if (literal.only_time) return std::nullopt;
  if (scale.unit.empty()) return literal.number;
  std::optional<double> factor = get_unit_factor(literal.unit, scale.unit);
  if (!factor && literal.unit == "pound") factor = get_unit_factor("lb", scale.unit);
  if (!factor) return std::nullopt;
  // Some catalogues write a terabyte as 1000 GB.
  const bool thousands = *factor == 1024 && std::ranges::binary_search(scale.numbers, literal.number * 1000);
  return gpdial::convert_unit(literal.number, thousands ? 1000 : *factor);
}

// Of the two interpretations of "15.000", the one within the column's reach. No price has three decimals.
std::optional<double> convert_literal(const NumberLiteral& literal, const Scale& scale) {
  const std::optional<double> first = convert_unit(literal, scale);
  if (!first || !literal.other || scale.slot->clock) return first;
  const std::optional<double> second = convert_unit({.number = *literal.other, .unit = literal.unit}, scale);
  if (!second) return first;
  if (is_in_range(scale, *first) != is_in_range(scale, *second)) return is_in_range(scale, *first) ? first : second;
  return scale.may_be_money ? std::max(first, second) : first;
}

SlotValues build_bounds(const NumericExpression& amount, double number, std::optional<double> upper,
                        const Scale& scale) {
  const auto bound = [&](Op op, double limit) { return SlotValue{scale.id, op, numeric_literal, limit}; };
  const auto range = [&](double low, double high) {
    return SlotValues{bound(Op::at_least, low), bound(Op::at_most, high)};
  };
  if (upper) return range(std::min(number, *upper), std::max(number, *upper));
  // "15 inch" covers 15.6.
  const auto next = std::ranges::upper_bound(scale.numbers, number);
  const bool rounded = next != scale.numbers.end() && *next < number + 1 && number == std::floor(number) &&
                       (scale.unit == "inch" || !std::ranges::binary_search(scale.numbers, number));
  if (amount.refused && amount.op == Op::greater && rounded) return {bound(Op::at_least, number + 1)};
  if (amount.op != Op::equal) return {bound(amount.op, number)};
  // A higher rating is always acceptable.
  if ((scale.unit.starts_with('/') || is_fine_rating(scale)) && !amount.is_approximate)
    return {bound(Op::at_least, number)};
  const double tolerance = scale.slot->clock ? 30 : number / 10;
  if (amount.is_approximate) return range(number - tolerance, number + tolerance);
  if (!scale.slot->numeric() && scale.bands.empty()) return {bound(Op::equal, number)};
  // A bare time is the earliest or the latest that will do, and a bare price is a budget.
  if (scale.slot->clock) return {bound(is_slot_type(scale.type, "arrival time") ? Op::at_most : Op::at_least, number)};
  if (is_slot_type(scale.type, "price")) return {bound(Op::at_most, number)};
  if (rounded) return {bound(Op::at_least, number), bound(Op::less, number + 1)};
  return {bound(Op::equal, number)};
}

// A slot that is not numeric takes bounds as the one value within them, or as the values that they rule out.
SlotValues select_grades(const SlotValues& bounds, const Scale& scale, std::span<const double> grades) {
  SlotValues within;
  SlotValues outside;
  for (int value = 0; value < std::ssize(grades); ++value) {
    const bool fits = std::ranges::all_of(bounds, [&](const SlotValue& bound) {
      return Interval::from_comparison(bound.op, bound.number)
          .contains(Interval::from_comparison(Op::equal, grades[value]));
    });
    (fits ? within : outside).push_back({scale.id, fits ? Op::equal : Op::not_equal, static_cast<ValueId>(value)});
  }
  if (outside.empty()) return {item(scale.id, dontcare)};
  if (within.size() == 1) return within;
  return within.empty() && bounds[0].op == Op::equal ? SlotValues() : outside;
}

std::optional<Candidate> build_candidate(const NumericExpression& amount, const Scale& scale,
                                         std::span<const double> grades) {
  const bool is_price = is_slot_type(scale.type, "price");
  if (amount.temporal && (is_price || is_money(scale.unit))) return std::nullopt;
  const std::optional<double> number = convert_literal(amount.literal, scale);
  const std::optional<double> upper = amount.upper ? convert_literal(*amount.upper, scale) : std::nullopt;
  if (!number || (amount.upper && !upper)) return std::nullopt;
  Candidate candidate{scale.id, build_bounds(amount, *number, upper, scale)};
  if (!scale.slot->numeric() && !scale.is_detail) candidate.items = select_grades(candidate.items, scale, grades);
  if (candidate.items.empty()) return std::nullopt;
  // A number that is a listed value is that value, however it was spelt.
  if (scale.slot->numeric() && !scale.is_detail && candidate.items[0].op == Op::equal) {
    const auto spans = std::span(scale.slot->spans).first(scale.slot->ontology_value_count);
    const auto listed = std::ranges::find(spans, Interval::from_comparison(Op::equal, *number));
    if (listed != spans.end()) candidate.items = {item(scale.id, static_cast<ValueId>(listed - spans.begin()))};
  }
  candidate.banded = select_bands(candidate.items, scale);
  candidate.is_bound = amount.bounded() || !candidate.banded.empty();

  const bool has_unit = !amount.literal.unit.empty() || amount.literal.only_time;
  const bool unit_matches =
      has_unit && (scale.slot->clock || !scale.unit.empty() || (scale.may_be_money && is_money(amount.literal.unit)));
  const bool in_range = is_in_range(scale, *number);
  const bool is_usual = scale.usual.contains(Interval::from_comparison(Op::equal, *number));
  const bool is_limit = amount.op == Op::less || amount.op == Op::at_most;
  const bool is_likely = is_price || is_slot_type(scale.type, is_limit ? "arrival time" : "departure time");
  candidate.score = (unit_matches ? 4 : 0) + (in_range ? 0 : -3.5) + (is_usual ? 1 : 0) + (is_likely ? 0.5 : 0);
  if (!unit_matches && (has_unit || !in_range || !amount.bounded())) candidate.requirement = Requirement::context;
  // "How much is it for two?"
  if (!has_unit && !in_range && !amount.bounded()) candidate.requirement = Requirement::neighbour;
  candidate.unit_matches = unit_matches;
  candidate.is_inferred = !unit_matches;
  const bool is_date = scale.is_year && in_range && !has_unit && (amount.temporal || amount.from);
  if (is_date) candidate.score += 5;
  // People leave out a currency far more often than a unit of size, but seldom give a least price.
  const bool is_minimum = (amount.op == Op::at_least || amount.op == Op::greater) && !upper;
  if (!has_unit && !is_minimum && !is_price && !scale.unit.empty() && !is_money(scale.unit)) candidate.score -= 0.75;
  if (scale.is_detail && (is_minimum || scale.bands.empty())) candidate.score -= 1;
  const bool is_self_evident = is_date || unit_matches || (is_price && candidate.requirement == Requirement::nothing);
  if ((scale.is_detail && scale.bands.empty() && !is_self_evident) ||
      (amount.temporal && !is_date && !scale.slot->clock)) {
    candidate.requirement = Requirement::name;
  }
  return candidate;
}

// One candidate, or one for each figure of a choice that is no range.
void add_candidates(std::vector<Candidate>& all, const NumericExpression& amount, const Scale& scale) {
  std::optional<Candidate> whole = build_candidate(amount, scale, scale.grades);
  if (!whole) return;
  const auto convert = [&](const NumberLiteral& number) { return convert_literal(number, scale); };
  if (!amount.is_disjunction ||
      !skips_value(build_bounds(amount, *convert(amount.literal), convert(*amount.upper), scale), scale))
    return all.push_back(std::move(*whole));
  for (const NumberLiteral& literal : {amount.literal, *amount.upper}) {
    std::optional<Candidate> candidate = build_candidate({.literal = literal}, scale, scale.grades);
    if (candidate) all.emplace_back(std::move(*candidate)).score = whole->score;
  }
}

// Whether `word` can apply to `scale`. Sets the score and the requirement of `candidate`.
bool score_comparative(const Comparative& word, const Scale& scale, Candidate& candidate) {
  const std::vector<std::string_view> slot_types = split(word.slot_types);
  const auto matched_type =
      std::ranges::find_if(slot_types, [&](std::string_view name) { return is_slot_type(scale.type, name); });
  candidate.requirement = matched_type == slot_types.end() ? Requirement::name : Requirement::nothing;
  candidate.score = 0.5 * static_cast<double>(slot_types.end() - matched_type) - (scale.is_detail ? 1 : 0);
  return matched_type != slot_types.end() || word.general;
}

// Words such as "cheap" are too coarse to rank by, and no act can go with a ranking by a detail that has no bands.
Candidate build_extreme_candidate(const Scale& scale, bool highest) {
  const double number = highest ? scale.numbers.back() : scale.numbers.front();
  Candidate candidate{scale.id, {{scale.id, highest ? Op::at_least : Op::at_most, numeric_literal, number}}};
  candidate.banded = select_bands(candidate.items, scale);
  const Slot& slot = *scale.slot;
  if (!scale.is_detail && !slot.numeric()) {
    candidate.items = select_grades(candidate.items, scale, scale.grades);
  } else if (!scale.is_detail) {
    const auto ranges = std::span(slot.spans).first(slot.ontology_value_count);
    const auto range = std::ranges::find_if(
        ranges, [&](const Interval& span) { return span.contains(Interval::from_comparison(Op::equal, number)); });
    if (range != ranges.end()) candidate.items = {item(scale.id, static_cast<ValueId>(range - ranges.begin()))};
  }
  const SlotId about = scale.is_detail ? scale.band_slot : scale.id;
  if (about != no_slot && (!scale.ranked || scale.is_size_scale)) candidate.ranking = {scale.id, about, highest};
  const auto far = highest ? std::ranges::min_element(scale.bands, {}, &Interval::low)
                           : std::ranges::max_element(scale.bands, {}, &Interval::high);
  if (far != scale.bands.end()) candidate.far_band = static_cast<ValueId>(far - scale.bands.begin());
  return candidate;
}

}  // namespace

QuantityMatcher::QuantityMatcher(const Domain& domain, Vocabularies vocabularies)
    : type_(normalise_phrase(domain.type())), scales_(build_scales(domain, vocabularies)) {
  for (const Scale& scale : scales_) {
    has_numeric_scale_ |= !scale.ranked;
    if (!scale.unit.empty()) domain_units_.push_back(scale.unit);
  }
}

Mention QuantityMatcher::match(const Tokens& tokens, int begin) const {
  Mention mention{begin, begin};
  if (!has_numeric_scale_) return mention;
  std::optional<NumericExpression> amount = parse_numeric_expression(std::span(tokens).subspan(begin), domain_units_);
  if (!amount) return mention;
  mention.has_unit = !amount->literal.unit.empty() || amount->literal.only_time;
  // "BK-1002" is a code.
  if (tokens[begin].is_attached && tokens[begin].number() && !mention.has_unit) return mention;
  if (!amount->bounded()) amount->op = find_limit_operator(tokens, begin);
  const bool rates = is_rating(*amount, tokens, begin);
  mention.is_amount = true;
  mention.is_measure = !amount->literal.unit.empty() && !is_money(amount->literal.unit);
  const int end = begin + amount->length;
  if (!amount->bounded() && match_by_context(tokens, *amount, mention)) return mention;
  const bool continues = end < std::ssize(tokens) && tokens[end].pause == Pause::none;
  std::string_view currency;
  for (const Scale& scale : scales_) {
    if (scale.ranked) continue;
    if (rates && !holds_ratings(scale) && (scale.type != nullptr || !scale.unit.empty())) continue;
    if (is_money(scale.unit) && is_money(amount->literal.unit) && !convert_literal(amount->literal, scale))
      currency = scale.unit;
    for (const auto& [word, grades] : scale.kinds) {
      if (!continues || word != tokens[end].text) continue;
      if (std::optional<Candidate> candidate = build_candidate(*amount, scale, grades)) {
        mention.candidates = {std::move(*candidate)};
        mention.end = end + 1;
        return mention;
      }
    }
    const std::size_t first = mention.candidates.size();
    add_candidates(mention.candidates, *amount, scale);
    for (Candidate& candidate : std::span(mention.candidates).subspan(first)) {
      if (rates) candidate.requirement = holds_ratings(scale) ? Requirement::nothing : Requirement::name;
      candidate.is_inferred &= !rates;
    }
  }
  if (mention.candidates.empty()) mention.currency = currency;
  // The number in "after 5" must not be read again without its bound.
  if (!mention.candidates.empty() || amount->temporal || rates || !currency.empty()) mention.end = end;
  return mention;
}

bool QuantityMatcher::match_by_context(const Tokens& tokens, NumericExpression amount, Mention& mention) const {
  const int end = mention.begin + amount.length;
  const Complaint complaint = find_complaint(tokens, mention.begin, end, type_);
  const bool is_size = !mention.has_unit && has_size_prefix(tokens, mention.begin, end);
  if (complaint.comparative == nullptr && !is_size) return false;
  if (complaint.comparative != nullptr) {
    amount.op = complaint.comparative->more ? Op::greater : Op::less;
    amount.refused = true;
  }
  for (const Scale& scale : scales_) {
    const bool is_about_it = is_size ? is_slot_type(scale.type, "size") : is_about(*complaint.comparative, scale.type);
    // "Too small" and "not enough" may be said of any measure, but a sum that is not enough is still the budget.
    const bool may_be = !is_size && complaint.comparative->general && !scale.may_be_money;
    if (scale.ranked || (!is_about_it && !may_be)) continue;
    std::optional<Candidate> candidate = build_candidate(amount, scale, scale.grades);
    if (!candidate) continue;
    if (is_about_it && (mention.has_unit ? candidate->unit_matches
                                         : scale.may_be_money || is_in_range(scale, amount.literal.number))) {
      candidate->requirement = Requirement::nothing;
      candidate->is_inferred = false;
      candidate->score += 1;
    } else if (!candidate->unit_matches && (is_size || complaint.begin == end)) {
      continue;
    }
    mention.candidates.push_back(std::move(*candidate));
  }
  if (mention.candidates.empty()) return false;
  mention.end = end;
  if (complaint.comparative != nullptr) mention.complaint = {complaint.begin, complaint.end};
  return mention.is_unambiguous = true;
}

Mention QuantityMatcher::match_comparative(const Tokens& tokens, int begin, RowId row) const {
  Mention mention{begin, begin};
  const std::string& word = tokens[begin].text;
  if (row == no_row) return mention;
  // Where no slot takes the complaint, it is a call for another row.
  if (is_complaint_start(tokens, begin)) {
    mention.cue = Cue::other;
    ++mention.end;
  } else if (!(word.ends_with("er") || word == "more" || word == "less")) {
    return mention;
  }
  const Comparative* found =
      begin + 1 < std::ssize(tokens) ? find_comparative(word + ' ' + tokens[begin + 1].text) : nullptr;
  const int length = found == nullptr ? 1 : 2;
  if (found == nullptr) found = find_comparative(word);
  if (found == nullptr) return mention;
  for (const Scale& scale : scales_) {
    const std::optional<double> number = get_number(scale, scale.column->cell(row)[0]);
    if (!number) continue;
    Candidate candidate{scale.id, {{scale.id, found->more ? Op::greater : Op::less, numeric_literal, *number}}};
    if (!scale.slot->numeric() && !scale.is_detail)
      candidate.items = select_grades(candidate.items, scale, scale.grades);
    candidate.banded = select_bands(candidate.items, scale);
    // Nothing is cheaper than "cheap", but another cheap one may be.
    const bool is_last =
        scale.ranked && candidate.items.size() == scale.grades.size() && candidate.items[0].op == Op::not_equal;
    if (is_last) candidate.items = {item(scale.id, scale.column->cell(row)[0])};
    candidate.is_bound = true;
    candidate.rejects = is_last || (scale.is_detail && mention.cue == Cue::other);
    if (score_comparative(*found, scale, candidate)) mention.candidates.push_back(std::move(candidate));
  }
  if (!mention.candidates.empty()) mention.end = begin + length;
  mention.is_measure = found->general && !found->slot_types.empty();
  return mention;
}

Mention QuantityMatcher::match_superlative(const Tokens& tokens, int begin) const {
  Mention mention{begin, begin};
  const std::string& word = tokens[begin].text;
  if (!word.ends_with("st")) return mention;
  const std::string_view next = get_token_text(tokens, begin + 1);
  // "At most", "at the latest" and "the most I can pay" go with a bound.
  if (get_token_text(tokens, begin - 1) == "at" ||
      (get_token_text(tokens, begin - 2) == "at" && contains_phrase("latest, earliest, most, least", word)))
    return mention;
  if (contains_phrase("most, least, highest, latest, earliest", word) && contains_phrase("i, we", next)) return mention;
  const Comparative* found = find_superlative(fmt::format("{} {}", word, next == type_ ? "*" : next));
  const int length = found == nullptr ? 1 : 2;
  if (found == nullptr) found = find_superlative(word);
  if (found == nullptr) return mention;
  if (is_remark(tokens, {begin, begin + length}, type_))
    return {.begin = begin, .end = begin + length, .cue = Cue::idiom};
  for (const Scale& scale : scales_) {
    // The numbers behind the bands tell the rows apart better.
    if (std::ranges::contains(scales_, scale.id, &Scale::band_slot)) continue;
    Candidate candidate = build_extreme_candidate(scale, found->more);
    if (candidate.items.empty() || !score_comparative(*found, scale, candidate)) continue;
    if (found->slot_types == "rating" && is_fine_rating(scale)) candidate.score += 0.5;
    // "Price matters most"
    if (found->slot_types.empty()) candidate.requirement = Requirement::next_name;
    mention.candidates.push_back(std::move(candidate));
  }
  if (!mention.candidates.empty()) mention.end = begin + length;
  mention.is_measure = found->general && !found->slot_types.empty();
  return mention;
}

bool QuantityMatcher::has_scale_for(const Comparative& word) const {
  return std::ranges::any_of(scales_, [&](const Scale& scale) { return is_about(word, scale.type); });
}

}  // namespace gpdial::language
