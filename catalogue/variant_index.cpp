#include "catalogue/variant_index.hpp"

#include <utility>

#include "catalogue/word_lists.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// The slot whose name has the earliest of these words, or no_slot.
SlotId find_brand_slot(const Ontology& ontology) {
  for (const std::string_view word : get_words("brand")) {
    for (const SlotId slot : ontology.slots()) {
      std::string name = ' ' + fold(ontology[slot].name) + ' ';
      std::ranges::replace(name, '_', ' ');
      if (slot != ontology.name_slot() && name.contains(' ' + std::string(word) + ' ')) return slot;
    }
  }
  return no_slot;
}

}  // namespace

VariantIndex::VariantIndex(const Domain& domain) : domain_(domain) {
  const Slot& names = domain[domain.name_slot()];
  if (names.index.size() == names.values.size()) return;
  brand_slot_ = find_brand_slot(domain);
  first_.resize(names.ontology_value_count);
  next_.resize(names.ontology_value_count, no_value);
  std::unordered_map<std::string, ValueId> latest;
  for (int index = 0; index < names.ontology_value_count; ++index) {
    const ValueId entity{index};
    const auto [entry, added] = latest.try_emplace(fold(names.values[entity].text), entity);
    first_[entity] = added ? entity : first_[entry->second];
    if (!added) next_[std::exchange(entry->second, entity)] = entity;
  }
}

std::vector<RowId> VariantIndex::find_rows(ValueId entity) const {
  std::vector<RowId> rows;
  if (entity < 0 || entity >= std::ssize(first_) || next_[first_[entity]] == no_value) return rows;
  const RowId entity_row = domain_.first_row(entity);
  const auto has_same_brand = [&](RowId row) {
    return brand_slot_ == no_slot || entity_row == no_row ||
           domain_.column(brand_slot_).cell(row)[0] == domain_.column(brand_slot_).cell(entity_row)[0];
  };
  std::size_t count = 0;
  for (ValueId variant = first_[entity]; variant != no_value; variant = next_[variant]) {
    if (++count > max_variants) return {};
    if (const RowId row = domain_.first_row(variant); row != no_row && has_same_brand(row)) rows.push_back(row);
  }
  return rows;
}

}  // namespace gpdial::catalogue
