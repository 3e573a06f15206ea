// Turns a column of text into a slot's values and cells. A numeric slot's ontology values are ranges.
#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>

#include "catalogue/domain_spec.hpp"
#include "catalogue/markup.hpp"
#include "support/table/quantity.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

constexpr std::size_t max_exact_values = 12;  // Up to this many distinct numbers are not grouped into ranges.
constexpr int automatic_range_count = 5;

bool is_yes_no_column(const SlotSpec& spec, const Table& catalogue) {
  std::unordered_set<std::string_view> seen(spec.values.begin(), spec.values.end());
  for (int row = 0; row < catalogue.row_count() && seen.size() < 20; ++row)
    seen.insert(catalogue.cell(row, spec.column));
  std::set<std::optional<bool>> answers;
  for (const std::string_view text : seen) {
    if (!text.empty() && !std::ranges::contains(spec.blanks, fold(text))) answers.insert(parse_yes_no(text));
  }
  return answers == std::set<std::optional<bool>>{false, true};
}

enum class Matching { exact, any_case, any_case_or_spacing, yes_or_no };

class Interner {
 public:
  Interner(Slot& slot, const SlotSpec& spec, Matching matching)
      : slot_(slot), blanks_(spec.blanks), matching_(matching) {}

  // The id of the value that `text` spells. Adds the value if it is new.
  ValueId intern(std::string_view text) {
    const auto [seen, is_new] = spellings_.try_emplace(text);
    if (!is_new) return seen->second;
    // Markup in details is stripped on output, since descriptions can be long.
    const std::string display_text = matching_ == Matching::exact ? std::string(text) : strip_markup(text);
    const std::string key = matching_ == Matching::exact ? display_text : fold(display_text);
    std::string canonical_key = matching_ == Matching::any_case_or_spacing ? remove_spaces(key) : key;
    if (matching_ == Matching::yes_or_no) canonical_key = normalise_yes_no(key);
    const auto [entry, added] = slot_.index.try_emplace(canonical_key);
    if (added) entry->second = add(display_text);
    seen->second = entry->second;
    if (canonical_key != key) slot_.index.emplace(key, seen->second);
    return seen->second;
  }

  ValueId add(std::string_view text) {
    constexpr std::size_t max_empty_markup_bytes = 60;  // Such as <p>&nbsp;</p>
    const bool is_empty_markup =
        text.size() <= max_empty_markup_bytes && text.starts_with('<') && strip_markup(text).empty();
    const bool blank =
        text.empty() || is_empty_markup || (!blanks_.empty() && std::ranges::contains(blanks_, fold(text)));
    slot_.values.push_back({std::string(text), blank});
    return static_cast<ValueId>(slot_.values.size() - 1);
  }

 private:
  Slot& slot_;
  const std::vector<std::string>& blanks_;
  Matching matching_;
  std::unordered_map<std::string_view, ValueId> spellings_;
};

void add_list(ParsedColumn& slot, Interner& values, std::string_view cell, std::string_view separator) {
  const std::size_t first = slot.cells.size();
  for (const std::string_view member : split_list(cell, separator)) {
    const ValueId value = values.intern(member);
    if (std::find(slot.cells.begin() + first, slot.cells.end(), value) == slot.cells.end()) slot.cells.push_back(value);
  }
  if (slot.cells.size() == first) slot.cells.push_back(values.intern(""));
  slot.starts.push_back(static_cast<int>(slot.cells.size()));
}

// Renumbers the values so that blanks come last. The others become the ontology values.
void move_blanks_last(ParsedColumn& slot) {
  std::vector<ValueId> renumbered(slot.values.size());
  std::vector<Value> ordered;
  for (const bool blank : {false, true}) {
    if (blank) slot.ontology_value_count = static_cast<int>(ordered.size());
    for (std::size_t old = 0; old < slot.values.size(); ++old) {
      if (slot.values[old].blank != blank) continue;
      renumbered[old] = static_cast<ValueId>(ordered.size());
      ordered.push_back(std::move(slot.values[old]));
    }
  }
  slot.values = std::move(ordered);
  for (ValueId& value : slot.cells) value = renumbered[value];
  for (auto& entry : slot.index) entry.second = renumbered[entry.second];
}

// Gives every row a distinct entity, even where names are equal. Slot::find returns the first with a name.
void create_entities(ParsedColumn& slot, Interner& values, const DomainSpec& domain, const SlotSpec& spec,
                     const Table& catalogue) {
  slot.index.reserve(catalogue.row_count());

  for (int row = 0; row < catalogue.row_count(); ++row) {
    std::string text = spec.column < 0 ? "" : strip_markup(catalogue.cell(row, spec.column));
    if (text.empty()) text = fmt::format("{} {}", domain.type, row + 1);
    slot.index.try_emplace(fold(text), ValueId{row});
    slot.values.push_back({std::move(text)});
    slot.cells.push_back(ValueId{row});
  }
  for (const std::string& text : spec.values) values.intern(text);
}

// Sets the unit of `slot` to the most frequent one, and returns each value in it. Text without a digit is blank.
std::vector<double> read_numbers(ParsedColumn& slot, const SlotSpec& spec, const Table& catalogue) {
  const auto fail_at_value = [&](std::size_t value, std::string_view cause) {
    const auto row = static_cast<int>(std::ranges::find(slot.cells, static_cast<ValueId>(value)) - slot.cells.begin());
    const std::string& text = slot.values[value].text;
    const int sale = spec.sale.columns().price;
    const bool on_sale = sale >= 0 && catalogue.cell(row, sale) == text;
    fail("{}:{}: \"{}\" in the column \"{}\" {}", catalogue.source(), catalogue.line(row), text,
         catalogue.columns()[on_sale ? sale : spec.column], cause);
  };
  const auto get_text = [](const Value& value) { return value.blank ? std::string_view() : value.text; };
  const auto texts = slot.values | std::views::transform(get_text) | std::ranges::to<std::vector>();
  const std::optional<char> decimal = spec.decimal != 0 ? spec.decimal : detect_decimal_mark(texts);
  std::vector<std::optional<Quantity>> quantities;
  std::map<std::pair<std::string_view, std::string_view>, int> units;
  for (std::size_t value = 0; value < texts.size(); ++value) {
    const std::optional<Quantity>& quantity =
        quantities.emplace_back(parse_quantity(texts[value], decimal.value_or('.')));
    slot.values[value].blank = !quantity;
    if (!quantity && texts[value].find_first_of("0123456789") != std::string_view::npos) {
      fail_at_value(value, "is not a number: correct it, or list it under \"blanks\" in the domain file");
    }
    if (quantity && !decimal)
      fail_at_value(value, "may or may not have a decimal comma: set the slot's \"decimal\" to \",\" or \".\"");
    if (quantity && !(quantity->before.empty() && quantity->after.empty()))
      ++units[{quantity->before, quantity->after}];
    slot.clock |= quantity && quantity->clock;
  }
  if (!units.empty()) {
    const auto& [before, after] =
        std::ranges::max_element(units, {}, [](const auto& entry) { return entry.second; })->first;
    slot.unit_before = before;
    slot.unit_after = after;
  }
  const std::string unit = make_unit_key(slot.unit_before, slot.unit_after);
  std::vector<double> numbers(texts.size());
  for (std::size_t value = 0; value < texts.size(); ++value) {
    const std::optional<Quantity>& quantity = quantities[value];
    if (!quantity) continue;
    const bool is_unitless = quantity->before.empty() && quantity->after.empty();
    const std::optional<double> factor =
        is_unitless ? 1 : get_unit_factor(make_unit_key(quantity->before, quantity->after), unit);
    if (!factor || quantity->clock != slot.clock)
      fail_at_value(value, "is not in the unit of the other rows: write them all in one unit");
    numbers[value] = convert_unit(quantity->number, *factor);
  }
  return numbers;
}

// The roundest number from `low` to `high`, and of those the nearest to `target`.
double round_number(double low, double target, double high, bool clock) {
  std::vector<double> steps = {180, 60, 30, 15, 5, 1};
  if (!clock) {
    steps.clear();
    const double top = std::pow(10.0, std::ceil(std::log10(std::max({std::abs(low), std::abs(high), 1e-300}))));
    for (int digit = 0; digit < 12; ++digit) {
      for (const double fraction : {1.0, 0.5}) steps.push_back(top * fraction * std::pow(10.0, -digit));
    }
  }
  for (const double step : steps) {
    const double rounded = convert_unit(std::round(target / step), step);
    if (rounded >= low && rounded <= high) return rounded;
  }
  return target;
}

// Boundaries that put about the same number of rows in each range.
std::vector<double> choose_boundaries(const std::vector<double>& sorted, bool clock) {
  const auto quantile = [&](double fraction) {
    return sorted[static_cast<std::size_t>(fraction * static_cast<double>(sorted.size() - 1))];
  };
  std::vector<double> boundaries;
  for (int i = 1; i < automatic_range_count; ++i) {
    const double fraction = static_cast<double>(i) / automatic_range_count;
    double boundary = round_number(quantile(fraction - 0.06), quantile(fraction), quantile(fraction + 0.06), clock);
    // No range may be empty, even where many rows have one number.
    const auto first = boundaries.empty() ? sorted.begin() : std::ranges::lower_bound(sorted, boundaries.back());
    const auto next = std::upper_bound(first, sorted.end(), *first);
    if (next == sorted.end()) break;
    if (boundary <= *first) boundary = *next;
    boundaries.push_back(boundary);
  }
  return boundaries;
}

std::vector<Interval> choose_ranges(const ParsedColumn& slot, const SlotSpec& spec,
                                    const std::vector<double>& numbers) {
  std::vector<double> sorted;
  for (const ValueId value : slot.cells) {
    if (!slot.values[value].blank) sorted.push_back(numbers[value]);
  }
  boost::sort::pdqsort_branchless(sorted.begin(), sorted.end());
  std::vector<double> boundaries;
  for (const std::string& text : spec.boundaries) {
    const std::optional<double> boundary = slot.read_number(text);
    if (!boundary || (!boundaries.empty() && *boundary <= boundaries.back())) {
      fail("the \"ranges\" of \"{}\" must be auto or ascending numbers, got \"{}\"", slot.column, text);
    }
    boundaries.push_back(*boundary);
  }
  std::vector<Interval> ranges;
  if (boundaries.empty()) {
    std::vector<double> distinct;
    std::ranges::unique_copy(sorted, std::back_inserter(distinct));
    if (distinct.size() <= max_exact_values) {
      for (const double number : distinct) ranges.push_back({number, number});
      return ranges;
    }
    boundaries = choose_boundaries(sorted, slot.clock);
  }
  boundaries.push_back(Interval::infinity);
  for (const double boundary : boundaries)
    ranges.push_back(
        {ranges.empty() ? -Interval::infinity : ranges.back().high, boundary, false, boundary < Interval::infinity});
  return ranges;
}

// Parses the text values of `slot` as numbers, and inserts ranges before them as its ontology values.
void convert_to_numeric(ParsedColumn& slot, const SlotSpec& spec, const Table& catalogue) {
  const std::vector<double> numbers = read_numbers(slot, spec, catalogue);
  slot.spans = choose_ranges(slot, spec, numbers);
  slot.ontology_value_count = static_cast<int>(slot.spans.size());
  std::vector<Value> cell_values = std::exchange(slot.values, {});
  for (const Interval& range : slot.spans) slot.values.push_back({slot.format_range(range)});
  // A number that is itself an ontology value keeps its first spelling, and its cells refer to that value.
  std::vector<ValueId> renumbered;
  std::vector<bool> has_spelling(slot.ontology_value_count);
  for (std::size_t old = 0; old < cell_values.size(); ++old) {
    const Interval point{numbers[old], numbers[old]};
    const auto end = slot.spans.begin() + slot.ontology_value_count;
    const auto same = cell_values[old].blank ? end : std::find(slot.spans.begin(), end, point);
    const auto value = renumbered.emplace_back(
        static_cast<ValueId>(same == end ? std::ssize(slot.values) : same - slot.spans.begin()));
    if (value >= slot.ontology_value_count) {
      slot.values.push_back(std::move(cell_values[old]));
      slot.spans.push_back(point);
    } else if (!has_spelling[value]) {
      slot.values[value] = std::move(cell_values[old]);
      has_spelling[value] = true;
    }
  }
  for (ValueId& value : slot.cells) value = renumbered[value];
  for (auto& entry : slot.index) entry.second = renumbered[entry.second];
  for (int value = 0; value < slot.ontology_value_count; ++value)
    slot.index[fold(slot.values[value].text)] = static_cast<ValueId>(value);
}

}  // namespace

std::string remove_spaces(std::string_view folded) {
  if (folded.size() > 1 && folded.ends_with('.')) folded = trim(folded.substr(0, folded.size() - 1));
  std::string text;
  for (std::size_t i = 0; i < folded.size(); ++i) {
    if (folded[i] != ' ' || (is_digit(folded[i - 1]) && is_digit(folded[i + 1]))) text += folded[i];
  }
  return text;
}

std::vector<std::string_view> split_list(std::string_view cell, std::string_view separator) {
  if (cell.starts_with('[') && cell.ends_with(']')) cell = cell.substr(1, cell.size() - 2);
  if (separator == "/" && fold(cell) == "n/a") return {cell};
  std::vector<std::string_view> members;
  while (!(cell = trim(cell)).empty()) {
    const bool is_quoted = cell.front() == '\'' || cell.front() == '"';
    const std::size_t closing = is_quoted ? cell.find(cell.front(), 1) : std::string_view::npos;
    std::size_t end = cell.find(separator, closing == std::string_view::npos ? 0 : closing);
    while (end < cell.size() && separator == ";" && ends_with_entity(cell.substr(0, end + 1)))
      end = cell.find(';', end + 1);
    end = std::min(end, cell.size());
    std::string_view member = trim(cell.substr(0, end));
    if (is_quoted && closing == member.size() - 1) member = trim(member.substr(1, member.size() - 2));
    if (!member.empty()) members.push_back(member);
    cell.remove_prefix(std::min(end + separator.size(), cell.size()));
  }
  return members;
}

ParsedColumn read_column(const DomainSpec& domain, const SlotSpec& spec, const Table& catalogue) {
  ParsedColumn slot;
  if (spec.column >= 0) slot.name = slot.column = catalogue.columns()[spec.column];
  const bool tracked = spec.role != Role::detail || !spec.values.empty();
  // PyDial has values that differ only in spacing, and its simulator distinguishes them.
  const bool keeps_spacing = domain.shared_names || spec.role == Role::name;
  Matching matching = !tracked ? Matching::exact : (keeps_spacing ? Matching::any_case : Matching::any_case_or_spacing);
  if (spec.role == Role::search && !spec.numeric && is_yes_no_column(spec, catalogue)) matching = Matching::yes_or_no;
  Interner values(slot, spec, matching);
  if (spec.role == Role::name && (!domain.shared_names || spec.column < 0)) {
    create_entities(slot, values, domain, spec, catalogue);
  } else {
    for (const std::string& text : spec.values) values.intern(text);
    slot.is_list = !spec.separator.empty();
    if (slot.is_list) slot.starts.push_back(0);
    for (int row = 0; row < catalogue.row_count(); ++row) {
      const std::string_view cell = spec.sale.price(catalogue, row, spec.column);
      if (slot.is_list) {
        add_list(slot, values, cell, spec.separator);
      } else {
        slot.cells.push_back(values.intern(cell));
      }
    }
  }
  if (spec.numeric) {
    convert_to_numeric(slot, spec, catalogue);
  } else if (tracked) {
    move_blanks_last(slot);
    if (matching == Matching::yes_or_no) std::tie(slot.yes, slot.no) = std::pair(*slot.find("yes"), *slot.find("no"));
  }
  return slot;
}

}  // namespace gpdial::catalogue
