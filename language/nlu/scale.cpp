// Finds the slots whose values have an order, and the numbers behind them.
#include <algorithm>
#include <cmath>

#include "catalogue/magnitudes.hpp"
#include "language/nlu/quantity_matcher.hpp"
#include "support/table/quantity.hpp"

namespace gpdial::language {
namespace {

// The unit may stand around the numbers, or in the column's name: "Price (Euros)".
std::string infer_unit(const Slot& slot) {
  if (std::string written = make_unit_key(slot.unit_before, slot.unit_after); !written.empty()) return written;
  for (const Token& word : tokenise(slot.name))
    if (std::string key = make_unit_key("", word.text); word.text != "in" && is_unit(key)) return key;
  return {};
}

// Fails unless every value is an amount, and their units agree.
bool grade_values(Scale& scale) {
  const int count = scale.is_detail ? static_cast<int>(scale.slot->values.size()) : scale.slot->ontology_value_count;
  std::optional<Magnitudes> magnitudes = read_magnitudes(*scale.slot, count);
  if (!magnitudes) return false;
  scale.unit = std::move(magnitudes->unit);
  scale.grades = std::move(magnitudes->values);
  scale.kinds = std::move(magnitudes->kinds);
  return true;
}

// Fails unless every value is a size, or a word for low, middling or high.
bool rank_values(Scale& scale) {
  if (scale.is_detail || scale.type == nullptr) return false;
  scale.unit.clear();
  scale.grades.clear();
  for (const Value& value : std::span(scale.slot->values).first(scale.slot->ontology_value_count)) {
    const std::string phrase = normalise_phrase(value.text);
    scale.grades.push_back(scale.is_size_scale ? find_size_rank(phrase) : find_value_rank(phrase, *scale.type));
  }
  scale.ranked = !std::ranges::contains(scale.grades, -1);
  return scale.ranked;
}

void collect_numbers(Scale& scale, int rows) {
  constexpr int sample_size = 200;
  const auto collect = [&](std::vector<double>& numbers, int value) {
    if (const std::optional<double> number = get_number(scale, value)) numbers.push_back(*number);
  };
  for (int value = 0; value < std::ssize(scale.slot->values); ++value) collect(scale.numbers, value);
  std::ranges::sort(scale.numbers);
  std::vector<double> sample;
  for (int row = 0; row < rows; row += 1 + rows / sample_size)
    collect(sample, scale.column->cell(static_cast<RowId>(row))[0]);
  std::ranges::sort(sample);
  if (!sample.empty()) scale.usual = {sample[sample.size() / 20], sample[sample.size() - 1 - sample.size() / 20]};
}

void collect_bands(Scale& scale, const Domain& domain, Vocabularies vocabularies) {
  if (!scale.is_detail || scale.type == nullptr || scale.type->low.empty()) return;
  const auto slots = domain.search_slots();
  const auto band_slot = std::ranges::find_if(slots, [&](SlotId id) {
    const auto has_number = [](const Value& value) { return std::ranges::any_of(value.text, is_digit); };
    return vocabularies[id].type == scale.type && std::ranges::none_of(domain[id].values, has_number);
  });
  if (band_slot == slots.end()) return;
  const Slot& banding = domain[*band_slot];
  scale.band_slot = *band_slot;
  scale.bands.assign(banding.ontology_value_count, {Interval::infinity, -Interval::infinity});
  for (int row = 0; row < domain.row_count(); ++row) {
    const std::optional<double> number = get_number(scale, scale.column->cell(static_cast<RowId>(row))[0]);
    if (!number || domain.column(*band_slot).bucket[row] == banding.ontology_value_count) continue;
    Interval& band = scale.bands[domain.column(*band_slot).bucket[row]];
    band = {std::min(band.low, *number), std::max(band.high, *number)};
  }
}

}  // namespace

std::optional<double> get_number(const Scale& scale, int value) {
  const Slot& slot = *scale.slot;
  if (slot.values[value].blank) return std::nullopt;
  if (!slot.numeric()) return value < std::ssize(scale.grades) ? std::optional(scale.grades[value]) : std::nullopt;
  const Interval& span = slot.spans[value];
  return std::isfinite(span.low) && span.low == span.high ? std::optional(span.low) : std::nullopt;
}

std::vector<Scale> build_scales(const Domain& domain, Vocabularies vocabularies) {
  std::vector<Scale> scales;
  for (const SlotId id : domain.slots()) {
    if (id == domain.name_slot() || vocabularies[id].is_boolean ||
        (id > domain.name_slot() && vocabularies[id].is_identifier))
      continue;
    Scale scale{id, &domain[id], &domain.column(id), vocabularies[id].type};
    scale.is_detail = !domain.is_search(id);
    scale.is_size_scale = vocabularies[id].is_size_scale;
    if (scale.slot->numeric())
      scale.unit = infer_unit(domain[id]);
    else if (scale.slot->yes != no_value || !(grade_values(scale) || rank_values(scale)))
      continue;
    collect_numbers(scale, domain.row_count());
    if (scale.numbers.empty()) continue;
    collect_bands(scale, domain, vocabularies);
    if (scale.unit.empty() && scale.is_detail) scale.unit = infer_unit(domain[id]);
    if (scale.unit.empty() && is_slot_type(scale.type, "alcohol")) scale.unit = "%";
    scale.is_year = is_slot_type(scale.type, "year") && scale.numbers.back() > 1000;
    if (scale.is_year) scale.unit.clear();
    scale.may_be_money = !scale.ranked && (is_slot_type(scale.type, "price") || is_money(scale.unit));
    scales.push_back(std::move(scale));
  }
  // The price may have a name in another language.
  if (std::ranges::none_of(scales, &Scale::may_be_money))
    for (Scale& scale : scales) scale.may_be_money = scale.unit.empty() && scale.slot->numeric();
  return scales;
}

}  // namespace gpdial::language
