#include "language/nlg/lexicaliser.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "catalogue/markup.hpp"
#include "language/numeric_expression.hpp"
#include "support/table/quantity.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }
bool is_lower_case(std::string_view text) { return !text.empty() && text[0] >= 'a' && text[0] <= 'z'; }
bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}
bool is_lower_bound(const SlotValue& item) { return item.op == Op::greater || item.op == Op::at_least; }
bool is_upper_bound(const SlotValue& item) { return item.op == Op::less || item.op == Op::at_most; }

// "Serves {value} food" gives "does not serve {value} food".
std::string negate_predicate(std::string_view pattern) {
  std::string_view verb = pattern.substr(0, pattern.find(' '));
  const std::string_view rest = pattern.substr(verb.size());
  if (contains_phrase("is, can, will, was", verb)) return fmt::format("{} not{}", verb, rest);
  if (verb == "has") return fmt::format("does not have{}", rest);
  if (!verb.ends_with('s')) return fmt::format("is not {}", pattern);
  if (verb.ends_with("ies")) return fmt::format("does not {}y{}", verb.substr(0, verb.size() - 3), rest);
  verb.remove_suffix(ends_with_any(verb, {"oes", "ches", "shes", "sses", "xes"}) ? 2 : 1);
  return fmt::format("does not {}{}", verb, rest);
}

// "1 stars" becomes "1 star".
std::string apply_number_agreement(std::string text, std::string_view value, std::string_view label) {
  if ((value != "1" && !value.ends_with(" 1")) || !text.ends_with(label)) return text;
  if (label.ends_with("ies")) return text.replace(text.size() - 3, 3, "y");
  text.resize(text.size() - (ends_with_any(label, {"ches", "sses", "xes"}) ? 2 : 1));
  return text;
}

// " euros" for a column called "Price (Euros)".
std::string find_unit_annotation(const Slot& slot) {
  const std::size_t open = slot.name.find('(');
  if (open == std::string::npos) return {};
  const std::string note = slot.name.substr(open + 1, slot.name.find(')', open) - open - 1);
  return is_unit(make_unit_key("", note)) ? ' ' + (note.size() > 3 ? fold(note) : note) : "";
}

// The same, if the column is one of bare numbers.
std::string find_implicit_unit(const Slot& slot) {
  return slot.numeric() && slot.unit_before.empty() && slot.unit_after.empty() ? find_unit_annotation(slot) : "";
}

// Money has its two decimals, and a number that was converted from another unit loses its needless ones.
std::string format_number(const Slot& slot, double number) {
  if (slot.clock || number == std::floor(number)) return slot.format_number(number);
  if (convert_unit(number, 100) == std::round(number * 100) &&
      is_money(make_unit_key(slot.unit_before, slot.unit_after)))
    return fmt::format("{}{:.2f}{}", slot.unit_before, number, slot.unit_after);
  const bool converted = parse_number(fmt::format("{:.9g}", number)) != number && std::abs(number) < 1e4;
  return slot.format_number(converted ? parse_number(fmt::format("{:.4g}", number)).value_or(number) : number);
}

// The predicate template for the value yes of a boolean column called `label`.
std::string build_boolean_pattern(std::string_view label) {
  constexpr std::pair<std::string_view, std::string_view> verbs[] = {
      {" allowed", "allows"},    {" permitted", "permits"}, {" accepted", "accepts"}, {" included", "includes"},
      {" required", "requires"}, {" available", "has"},     {" welcome", "welcomes"}};
  for (const auto& [ending, verb] : verbs) {
    if (!label.ends_with(ending) || label.starts_with("is ") || label.find_first_of("{}") != std::string_view::npos)
      continue;
    return fmt::format("{} {}", verb, label.substr(0, label.size() - ending.size()));
  }
  const std::string_view first = label.substr(0, label.find(' '));
  if (contains_phrase(get_list<"feature_verbs">(), first)) return "{label}";
  const bool adjective = contains_phrase(get_list<"adjectival_feature_prefixes">(), first) || first.ends_with("ed") ||
                         contains_phrase(get_list<"adjectival_features">(), label) ||
                         ends_with_any(label, {"able", "ible", "friendly", "proof", "free"});
  if (adjective) return "is {label}";
  if (ends_with_any(label, {"s", "ing"})) return "has {label}";
  return contains_phrase(get_list<"uncountable_features">(), label) ? "has {label}" : "has a {label}";
}

// A place to eat serves food, but a recipe or a tin does not.
bool serves_food(const std::string& type) {
  const std::string noun = fold(type);
  return noun.contains("restaurant") ||
         contains_phrase(get_list<"food_serving_types">(), noun.substr(noun.rfind(' ') + 1));
}

}  // namespace

std::string join_with_conjunction(std::span<const std::string> parts, std::string_view conjunction) {
  if (parts.size() < 2) return join(parts, "");
  std::string text = join(parts.first(parts.size() - 1), ", ");
  (((text += ' ') += conjunction) += ' ') += parts.back();
  return text;
}

void truncate_list(std::vector<std::string>& parts, std::size_t max_count) {
  if (parts.size() <= max_count + 1) return;
  parts[max_count] = fmt::format("{} others", parts.size() - max_count);
  parts.resize(max_count + 1);
}

bool is_plural(std::string_view label) {
  return label.ends_with('s') && !label.ends_with("ss") && !label.ends_with("us");
}

Lexicaliser::Lexicaliser(const Domain& domain)
    : domain_(domain), vocabularies_(read_vocabularies(domain)), templates_(domain) {
  constexpr std::size_t max_examples = 9;
  for (const SlotId id : domain.slots()) forms_.push_back(infer_form(id));
  for (const SlotId id : domain.search_slots()) {
    const Slot& slot = domain[id];
    std::vector<std::pair<int, ValueId>> ranked;
    for (int value = 0; value < slot.ontology_value_count; ++value) {
      // Ranges keep their order.
      const int rows = domain.column(id).rows[value].size();
      if (rows > 0) ranked.emplace_back(slot.numeric() ? 0 : -rows, static_cast<ValueId>(value));
    }
    std::ranges::sort(ranked);
    frequent_values_.emplace_back(std::from_range, ranked | std::views::take(max_examples) | std::views::values);
    predicates_.emplace_back();
    for (int value_index = 0; value_index < slot.ontology_value_count; ++value_index) {
      const SlotValue constraint = item(id, static_cast<ValueId>(value_index));
      predicates_.back().push_back(build_predicate(constraint, format_value(constraint)));
    }
  }
}

Lexicaliser::Form Lexicaliser::infer_form(SlotId id) const {
  const Slot& slot = domain_[id];
  if (id == domain_.name_slot() || vocabularies_[id].is_boolean || slot.is_list) return Form::plain;
  if (is_category_label(get_label(id), domain_.type()) && !slot.numeric()) {
    // Beside "hotel", the other values are nouns too. So are the kinds of "item".
    return slot.find(domain_.type()) || is_vague_type(domain_.type()) ? Form::noun : Form::kind;
  }
  if (is_slot_type(vocabularies_[id].type, "food") && !serves_food(domain_.type())) return Form::heading;
  if (!is_plural(get_label(id)) || slot.clock || !slot.unit_before.empty() || !slot.unit_after.empty())
    return Form::plain;
  const auto is_number = [](const Value& value) { return value.blank || parse_number(value.text); };
  const bool has_numbers = slot.numeric() || std::ranges::all_of(slot.values, is_number);
  return has_numbers && find_implicit_unit(slot).empty() ? Form::count : Form::plain;
}

std::string Lexicaliser::format_value(const SlotValue& item) const {
  // In the order of the operators.
  constexpr std::string_view bounds[] = {"", "not ", "under ", "at most ", "over ", "at least "};
  constexpr std::string_view times[] = {"", "not ", "before ", "by ", "after ", "no earlier than "};
  if (item.value == dontcare) return "any";
  if (item.value < 0 && item.value != numeric_literal) return "none";
  const Slot& slot = domain_[item.slot];
  const std::string bound((slot.clock ? times : bounds)[static_cast<int>(item.op)]);
  if (item.value == numeric_literal) return bound + format_number(slot, item.number) + find_implicit_unit(slot);
  if (item.value == slot.yes || item.value == slot.no) return bound + (item.value == slot.yes ? "yes" : "no");
  const bool is_number = slot.numeric() && item.value >= slot.ontology_value_count && !is_blank(item) &&
                         slot.spans[item.value].low == slot.spans[item.value].high;
  std::string text = is_number ? format_number(slot, slot.spans[item.value].low) : slot.values[item.value].text;
  if (!domain_.is_tracked(item.slot))
    text = strip_markup(text) + (parse_number(text) ? find_unit_annotation(slot) : "");
  // The unit follows the number in "1500 euros or more".
  const std::size_t last_digit = slot.numeric() ? text.find_last_of("0123456789") : std::string::npos;
  if (last_digit != std::string::npos) text.insert(last_digit + 1, find_implicit_unit(slot));
  return bound.empty() ? text : bound + text;
}

std::string Lexicaliser::format_cell(RowId row, SlotId slot) const {
  std::vector<std::string> parts;
  for (const ValueId value_id : domain_.column(slot).cell(row))
    if (!is_blank(item(slot, value_id))) parts.push_back(format_value(item(slot, value_id)));
  return join_with_conjunction(parts, "and");
}

std::string Lexicaliser::format_brief(const SlotValue& item) const {
  const Slot& slot = domain_[item.slot];
  if (slot.yes != no_value && item.value >= 0) {
    const std::string& name = get_label(item.slot);
    std::string feature = name.starts_with("is ") ? name.substr(3) : name.starts_with("has ") ? name.substr(4) : name;
    if (item.value == slot.yes) return feature;
    const std::string pattern = build_boolean_pattern(name);
    const bool is_passive =
        name.ends_with("ed") && name.contains(' ') && !pattern.starts_with("is") && !name.starts_with("is ");
    return (is_passive || pattern.starts_with("has") || name.starts_with("has ") ? "no " : "not ") + feature;
  }
  std::string text = format_value(item);
  if (is_count(item.slot)) return apply_number_agreement(text + ' ' + get_label(item.slot), text, get_label(item.slot));
  if (has_verb(item.slot) && !has_digit(text) && !contains_phrase("medium, standard, short, long", text)) return text;
  const bool is_adjective = is_lower_case(text) && !slot.numeric();
  return is_adjective ? text + ' ' + get_label(item.slot) : get_label(item.slot) + ' ' + text;
}

bool Lexicaliser::has_verb(SlotId slot) const {
  const SlotType* slot_type = vocabularies_[slot].get_certain_type();
  return forms_[slot] != Form::plain || !templates_.get_phrase(slot).empty() || vocabularies_[slot].is_boolean ||
         (slot_type != nullptr && !slot_type->phrase.empty());
}

std::string Lexicaliser::choose_pattern(SlotId id, std::string_view value) const {
  const Slot& slot = domain_[id];
  const SlotType* slot_type = vocabularies_[id].get_certain_type();
  if (!templates_.get_phrase(id).empty()) return templates_.get_phrase(id);
  if (vocabularies_[id].is_boolean) return build_boolean_pattern(get_label(id));
  const std::string last = fold(value.substr(value.rfind(' ') + 1));
  const bool is_heading = forms_[id] == Form::heading || (is_category(id) && is_plural(last));
  if (is_heading || (!slot.numeric() && (value.contains(" > ") || get_label(id) == "category")))
    return "is listed under {value}";
  if (is_category(id))
    return forms_[id] == Form::noun || last == domain_.type() ? "is a {value}" : "is a {value} {type}";
  const bool is_numbered_size = get_label(id) == "size" && parse_number(value).has_value();
  if (vocabularies_[id].is_size_scale || is_numbered_size) return "comes in {label} {value}";
  // A single letter is a grade.
  if (is_slot_type(slot_type, "colour") && last.size() > 2)
    return is_colour_word(last) ? "is {value}" : "comes in {value}";
  const bool measured = slot.numeric() || (has_digit(value.substr(0, 4)) && value.size() <= 12);
  if (slot_type != nullptr && measured && !slot_type->measure.empty()) {
    const std::string& label = get_label(id);
    if (label.contains(" per ") && label.find_first_of("{}") == std::string::npos)
      return std::string(slot_type->measure) + label.substr(label.find(" per "));
    // A time without a bound needs its "at".
    const bool bare_time = has_digit(value.substr(0, 1)) && value.contains(':');
    return std::string(bare_time && slot_type->phrase.contains(" at ") ? slot_type->phrase : slot_type->measure);
  }
  if (is_slot_type(slot_type, "area")) {
    if (contains_phrase(get_list<"areas_with_article">(), last)) return "is in the {value}";
    if (!is_lower_case(value)) return "is in {value}";
  }
  if (is_slot_type(slot_type, "price") && contains_phrase("cheap, expensive", value)) return "is {value}";
  if (is_slot_type(slot_type, "weight") && (value.ends_with("weight") || contains_phrase("light, heavy", value)))
    return "is {value}";
  if (slot_type != nullptr && !slot_type->phrase.empty() && !slot.numeric()) return std::string(slot_type->phrase);
  if (measured && is_plural(get_label(id)) && slot.unit_after.empty() && !slot.is_list) return "has {value} {label}";
  if (slot.is_list && is_plural(get_label(id))) return "has {value} among its {label}";
  if (slot.numeric() || (measured && !is_lower_case(value) && has_digit(value.substr(0, 1))))
    return "has a {label} of {value}";
  // "Full-bodied" names its own slot.
  const std::string ending = last.substr(last.rfind('-') + 1);
  if (ending != last && last.ends_with("ed") && stem(ending) == stem(get_label(id))) return "is {value}";
  const bool is_adjective = (is_lower_case(value) && value.size() <= 12) || contains_phrase("low, medium, high", last);
  if (last == get_label(id)) return "has {value}";
  return is_adjective ? "has {value} {label}" : "has the {label} {value}";
}

std::string Lexicaliser::build_predicate(const SlotValue& item, std::string_view value) const {
  const std::string& name = get_label(item.slot);
  const std::string pattern = choose_pattern(item.slot, value);

  const Slot& slot = domain_[item.slot];
  const bool is_no =
      item.value == slot.no || (vocabularies_[item.slot].is_boolean && item.value >= 0 && slot.yes == no_value &&
                                parse_yes_no(slot.values[item.value].text) == false);
  const bool negated = (item.op == Op::not_equal) != is_no;
  if (negated && pattern == "{label}") return negate_predicate(name);
  std::string text = fill(negated ? negate_predicate(pattern) : pattern,
                          {{"label", name}, {"value", value}, {"type", domain_.type()}});
  return is_count(item.slot) ? apply_number_agreement(std::move(text), value, name) : text;
}

std::string Lexicaliser::describe_items(const SlotValues& items) const {
  SmallVector<std::string, 8> parts;
  const SlotValue* kind = nullptr;
  const SlotValue* colour = nullptr;
  std::size_t colour_part = 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const SlotValue& constraint = items[index];
    if (constraint.slot < 0 || constraint.slot == domain_.name_slot() || constraint.is_slot_only() ||
        constraint.value == dontcare || is_blank(constraint))
      continue;
    const auto plain = [&](const SlotValue& other) {
      return format_value({other.slot, Op::equal, other.value, other.number});
    };
    const auto next_is = [&](const auto& test) {
      return index + 1 < items.size() && items[index + 1].slot == constraint.slot && test(items[index + 1]);
    };
    const bool listed = domain_.is_search(constraint.slot) && constraint.value >= 0 &&
                        constraint.value < domain_[constraint.slot].ontology_value_count;
    if (listed && constraint.op == Op::equal && !next_is([](const SlotValue&) { return true; })) {
      const std::string& listed_predicate = predicates_[constraint.slot][constraint.value];
      const bool is_default = templates_.get_phrase(constraint.slot).empty();
      if (is_default && kind == nullptr && is_category(constraint.slot) && listed_predicate.starts_with("is a")) {
        kind = &constraint;
        continue;
      }
      if (is_default && is_slot_type(vocabularies_[constraint.slot].get_certain_type(), "colour") &&
          listed_predicate.starts_with("is ")) {
        colour = &constraint;
        colour_part = parts.size();
      }
      parts.push_back(listed_predicate);
      continue;
    }
    std::string text = constraint.op == Op::not_equal ? plain(constraint) : format_value(constraint);
    if (is_lower_bound(constraint) && next_is(is_upper_bound)) {
      const SlotValue& upper = items[++index];
      const bool closed = constraint.op == Op::at_least && upper.op == Op::at_most;
      text = closed ? "between " + plain(constraint) + " and " + plain(upper) : text + " and " + format_value(upper);
    }
    // Several values of one slot share a verb.
    if (constraint.value >= 0 && !vocabularies_[constraint.slot].is_boolean) {
      std::vector<std::string> members{text};
      while (next_is(
          [&](const SlotValue& other) { return other.op == constraint.op && other.value >= 0 && !is_blank(other); }))
        members.push_back(plain(items[++index]));
      constexpr std::size_t max_members = 5;
      truncate_list(members, max_members);
      text = join_with_conjunction(members, constraint.op == Op::not_equal ? "or" : "and");
    }
    parts.push_back(build_predicate(constraint, text));
  }
  // What a row is comes first, with its colour: "is a red kettle".
  if (kind != nullptr && colour != nullptr) {
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(colour_part));
    parts.insert(parts.begin(), build_predicate(*kind, format_value(*colour) + ' ' + format_value(*kind)));
  } else if (kind != nullptr) {
    parts.insert(parts.begin(), predicates_[kind->slot][kind->value]);
  }
  return join_with_conjunction({parts.data(), parts.size()}, "and");
}

std::string Lexicaliser::format_options(SlotId slot) const {
  std::vector<std::string> parts;
  for (const ValueId value_id : frequent_values_[slot]) parts.push_back(format_value(item(slot, value_id)));
  const auto stocked =
      std::ranges::count_if(domain_.column(slot).rows, [](const RowSet& rows) { return !rows.empty(); });
  if (stocked > std::ssize(parts)) parts.push_back(fmt::format("{} more", stocked - std::ssize(parts)));
  return join_with_conjunction(parts, "and");
}

std::string Lexicaliser::format_examples(SlotId slot, int variant, const SlotBelief& belief) const {
  SmallVector<ValueId, 9> values;
  std::ranges::copy_if(frequent_values_[slot], std::back_inserter(values), [&](ValueId value_id) {
    return std::ranges::none_of(
        belief.ruled_out, [&](const ValueHypothesis& out) { return out.value == value_id && out.probability > 0.5; });
  });
  if (values.empty()) values.assign(frequent_values_[slot].begin(), frequent_values_[slot].end());
  const std::size_t count = values.size() <= 4 ? values.size() : 3;
  SmallVector<ValueId, 4> chosen;
  for (std::size_t index = 0; index < count; ++index)
    chosen.push_back(values[(variant * count + index) % values.size()]);
  if (domain_[slot].numeric())
    std::ranges::sort(chosen, {}, [&](ValueId value_id) { return domain_[slot].spans[value_id].low; });
  const auto format = [&](ValueId value_id) { return format_value(item(slot, value_id)); };
  return join_with_conjunction(std::vector(std::from_range, chosen | std::views::transform(format)), "or");
}

}  // namespace gpdial::language
