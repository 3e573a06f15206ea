// The search task's summary state: derived from the State and the catalogue in each turn, and never stored.
#pragma once

#include <vector>

#include "dialogue/state.hpp"

namespace gpdial::dialogue {

enum class Mode { search, alternatives, by_name, finished };

// The mode of the most probable method other than "none".
Mode get_mode(const Belief& belief);

struct OfferCandidate {
  RowId row = no_row;
  double observed_match_probability = 0;  // That it satisfies the observed constraints and is not refused.
  double goal_match_probability = 0;      // That it also satisfies the unobserved constraints.
};

// See match_estimate.hpp. Empty in the benchmark action space.
struct MatchEstimate {
  OfferCandidate best;
  OfferCandidate current_offer;  // The best row of the current offer.
  double no_match = 0;           // The probability that no row satisfies the goal.
  double observed_count = 0;     // The expected number of observed constraints.
  // By search slot: the probability of the top hypothesis, under a prior that favours satisfiable goals.
  std::vector<double> top_value_posteriors;
  std::vector<double> unobserved_probabilities;  // By search slot: P(unobserved constraint).
};

struct SearchSummary {
  // Clears the results of the last turn, and sets `domain`, `mode` and `matches` (to all rows).
  void reset(const Domain& searched_domain, const Belief& belief);
  bool is_accepted(SlotId slot) const { return std::ranges::contains(accepted, slot, &SlotValue::slot); }

  const Domain* domain = nullptr;
  SlotValues accepted;    // The constraints that the bot acts on, dontcare included, in slot order.
  SlotValues exclusions;  // The slot!=value constraints that it also acts on.
  RowSet open_rows;       // The rows that have no ruled-out value. Standard action space only.
  RowSet matches;         // The rows that satisfy all these constraints.
  MatchEstimate estimate;
  int match_count = 0;
  RowId top_ranked_row = no_row;  // Among the matches, if the frame has a ranking.
  bool narrowable = false;
  Mode mode = Mode::search;
  bool acknowledged = false;
  mutable std::vector<double> gini_impurities;  // Empty until SearchView::get_gini_impurity is called.
};

// A StateView of the search task, with its summary at its real type.
struct SearchView {
  explicit SearchView(const StateView& view)
      : state(view.state),
        frame(view.state.frame()),
        legal_actions(view.summary.legal_actions),
        summary(std::any_cast<const SearchSummary&>(view.summary.task_summary)),
        domain(*summary.domain) {}

  // See compute_gini_impurities. They are computed on first use.
  double get_gini_impurity(SlotId slot) const;

  const State& state;
  const Frame& frame;
  const std::vector<SummaryAction>& legal_actions;
  const SearchSummary& summary;
  const Domain& domain;
};

// Whether two of the rows differ on a search slot that is not accepted as dontcare.
bool is_narrowable(const Domain& domain, const RowSet& rows, std::span<const SlotValue> accepted);

// For each search slot, the Gini impurity among the matches: the probability that two of them differ on it.
void compute_gini_impurities(const Domain& domain, const SearchSummary& summary, std::vector<double>& impurities);

// The constraint to drop after a no-match or a no-more: the last in search order whose removal admits a new row, or
// else the last of all. no_slot after any other act.
SlotId find_slot_to_relax(const Domain& domain, const State& state);

}  // namespace gpdial::dialogue
