#pragma once

#include "catalogue/domain.hpp"

namespace gpdial::catalogue {

// Links the entities that have the same name, such as the sizes of one shirt. Must not outlive its domain.
class VariantIndex {
 public:
  static constexpr std::size_t max_variants = 4096;  // Twice the number that Shopify allows a product.

  explicit VariantIndex(const Domain& domain);

  // Whether every name is unique.
  bool empty() const { return first_.empty(); }
  // The next entity of the same name, or no_value.
  ValueId get_next(ValueId entity) const { return entity < std::ssize(next_) ? next_[entity] : no_value; }
  // The rows with the name and brand of `entity`. Empty if the name is unique, or occurs over max_variants times.
  std::vector<RowId> find_rows(ValueId entity) const;

 private:
  const Domain& domain_;
  SlotId brand_slot_ = no_slot;
  std::vector<ValueId> first_;  // By entity: the first of the same name.
  std::vector<ValueId> next_;
};

}  // namespace gpdial::catalogue
