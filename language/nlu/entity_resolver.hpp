// Ambiguities of an utterance that the catalogue's rows resolve.
#pragma once

#include <functional>

#include "catalogue/variant_index.hpp"
#include "dialogue/state.hpp"
#include "language/nlu/mention.hpp"

namespace gpdial::language {

// Chooses among entities that share a name. Must not outlive its domain.
class EntityResolver {
 public:
  explicit EntityResolver(const Domain& domain) : domain_(domain), variants_(domain) {}

  // Returns the best-ranked row of a set, or no_row.
  using RowSelector = std::function<RowId(const RowSet&)>;
  // Replaces each name in `acts` by the entity of that name that best satisfies the other constraints; `selector`, if
  // set, or else the belief breaks ties. A name that is the first of a mention's `containing_values` stands for any of
  // them. Returns false if none of those is acceptable.
  bool resolve_names(Acts& acts, const Mentions& mentions, const State& state, const RowSelector& selector) const;

  const VariantIndex& variants() const { return variants_; }

 private:
  const Domain& domain_;
  VariantIndex variants_;
};

}  // namespace gpdial::language
