#pragma once

#include "catalogue/variant_index.hpp"
#include "dialogue/state.hpp"

namespace gpdial::dialogue {

// Chooses among the matching rows by the frame's ranking, or else by the product on offer.
class OfferSelector {
 public:
  explicit OfferSelector(const Domain& domain) : domain_(domain), ranker_(domain), variants_(domain) {}

  // The row of `matches` to offer in place of `most_probable`, or no_row if the frame gives no reason for another.
  RowId find_preferred_row(const State& state, const RowSet& matches, RowId most_probable) const;
  // The row of `rows` that ranks first, which is the current offer in a tie. no_row if the frame has no ranking.
  RowId find_top_ranked_row(const Frame& frame, const RowSet& rows, RowId favourite = no_row) const;

 private:
  RowId find_nearest_variant(const Frame& frame, const RowSet& rows) const;

  const Domain& domain_;
  RowRanker ranker_;
  VariantIndex variants_;
};

// Applies the minimise() and maximise() acts of the top hypothesis to the frame. Returns `nbest` without those acts,
// for the tracker, or nothing if it has none.
std::optional<NBestList> update_ranking(const Ontology& ontology, const NBestList& nbest, Frame& frame);

}  // namespace gpdial::dialogue
