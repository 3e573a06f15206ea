#pragma once

#include "dialogue/search/offer_selector.hpp"
#include "dialogue/search/search_summary.hpp"
#include "support/random.hpp"

namespace gpdial::dialogue {

// The action masks, and the mapping from summary actions to system acts.
class ActionSpace {
 public:
  explicit ActionSpace(const Domain& domain) : domain_(domain), selector_(domain) {}
  virtual ~ActionSpace() = default;
  // Called after the tracker, for memory that only this action space needs.
  virtual void update_memory(Frame& /*frame*/) const {}
  // Fills a summary that has just been reset, and appends the legal actions.
  virtual void summarise_state(const State& state, SearchSummary& summary,
                               std::vector<SummaryAction>& legal_actions) const = 0;
  virtual Act build_system_act(const State& state, const SearchSummary& summary, SummaryAction action,
                               Random& random) const = 0;

  const OfferSelector& selector() const { return selector_; }

 protected:
  const Domain& domain_;
  OfferSelector selector_;
};

// The summary actions and masks of the PyDial benchmark.
class BenchmarkActionSpace final : public ActionSpace {
 public:
  BenchmarkActionSpace(const Domain& domain, bool masks) : ActionSpace(domain), masks_(masks) {}
  void update_memory(Frame& frame) const override;
  void summarise_state(const State& state, SearchSummary& summary,
                       std::vector<SummaryAction>& legal_actions) const override;
  Act build_system_act(const State& state, const SearchSummary& summary, SummaryAction action,
                       Random& random) const override;

  // The entity that a simple answer is about, or no_value.
  static ValueId find_simple_answer_entity(const Domain& domain, const State& state);

 private:
  bool masks_;
};

// The default action space. Its acts and masks use the whole belief, through the MatchEstimate.
class StandardActionSpace final : public ActionSpace {
 public:
  using ActionSpace::ActionSpace;
  void summarise_state(const State& state, SearchSummary& summary,
                       std::vector<SummaryAction>& legal_actions) const override;
  Act build_system_act(const State& state, const SearchSummary& summary, SummaryAction action,
                       Random& random) const override;
};

// The maximum number of values in an offer or an answer.
inline constexpr std::size_t max_stated_values = 5;

// The row's value for constraint.slot. Of a list, one that satisfies `constraint` is preferred.
SlotValue get_row_item(const Domain& domain, RowId row, const SlotValue& constraint);

}  // namespace gpdial::dialogue
