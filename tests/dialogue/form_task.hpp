// A minimal second Task, which shows that the Manager, the state codec and the simulator do not depend on search.
#pragma once

#include <memory>

#include "dialogue/manager.hpp"
#include "dialogue/trackers/tracker.hpp"

namespace gpdial::dialogue {

// Requests each search slot until it has a value, then says bye. Every turn has two acts.
class FormTask final : public Task {
 public:
  FormTask(std::shared_ptr<const Domain> domain, std::shared_ptr<const Tracker> tracker)
      : domain_(std::move(domain)), tracker_(std::move(tracker)) {}

  const Ontology& ontology() const override { return *domain_; }
  void update_frame(State& state, const NBestList& nbest) const override { tracker_->update(*domain_, state, nbest); }

  void list_legal_actions(const State& state, SummaryState& summary) const override {
    summary.legal_actions.clear();
    for (const SlotId slot : domain_->search_slots()) {
      if (state.frame().belief.slots[slot].top() == no_value)
        summary.legal_actions.push_back({ActionType::request, slot});
    }
    if (summary.legal_actions.empty()) summary.legal_actions.push_back({ActionType::bye});
  }

  std::span<const FeatureGroup> feature_groups() const override {
    static const FeatureGroup group{"unmentioned", true, true,
                                    [](const StateView& view, SlotId slot, FeatureList& out) {
                                      out << view.state.frame().belief.slots[slot].unmentioned;
                                    }};
    return {&group, 1};
  }

  Acts apply(const StateView& /*view*/, SummaryAction action, Random& /*random*/) const override {
    if (action.type == ActionType::bye) return {Act{ActType::thankyou}, Act{ActType::bye}};
    return {Act{ActType::ack}, Act{ActType::request, {item(action.slot)}}};
  }

  void record(State& state, SummaryAction action, Acts acts) const override { state.record(action, std::move(acts)); }

 private:
  std::shared_ptr<const Domain> domain_;
  std::shared_ptr<const Tracker> tracker_;
};

inline Manager make_form_manager(const std::shared_ptr<const Domain>& domain, std::shared_ptr<const Tracker> tracker) {
  return {domain, {}, std::make_shared<FormTask>(domain, std::move(tracker))};
}

}  // namespace gpdial::dialogue
