// Estimates from the whole belief which row most probably satisfies the goal, and whether any does.
#pragma once

#include "dialogue/search/offer_selector.hpp"
#include "dialogue/search/search_summary.hpp"

namespace gpdial::dialogue {

// Fills summary.estimate from the belief, summary.open_rows and summary.matches.
void estimate_matches(const Domain& domain, const State& state, const OfferSelector& selector, SearchSummary& summary);

// The probability that `row` satisfies the observed constraints on one slot, or on all slots including the name.
double compute_slot_match_probability(const Domain& domain, const Belief& belief, SlotId slot, RowId row);
double compute_match_probability(const Domain& domain, const Belief& belief, RowId row);

// Whether a row of the current offer satisfies every constraint with probability above 0.5.
bool is_current_offer_valid(const Domain& domain, const State& state);

// Whether the user has just named an offered entity, with no request, that violates a near-certain constraint.
bool names_mismatched_entity(const Domain& domain, const Frame& frame);

// Removes the entities that are refused with probability above 0.5.
void remove_refused_rows(const Domain& domain, const Belief& belief, RowSet& rows);

}  // namespace gpdial::dialogue
