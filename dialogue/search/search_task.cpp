#include "dialogue/search/search_task.hpp"

#include <ranges>

#include "dialogue/search/action_space.hpp"
#include "dialogue/trackers/tracker.hpp"

namespace gpdial::dialogue {
namespace {

class SearchTask final : public Task {
 public:
  SearchTask(std::shared_ptr<const Domain> domain, const ManagerOptions& options)
      : domain_(std::move(domain)), tracker_(get_tracker_factories().at(options.tracker)(options)) {
    if (options.rules == ActionSpaceKind::standard) {
      action_space_ = std::make_unique<StandardActionSpace>(*domain_);
    } else {
      action_space_ = std::make_unique<BenchmarkActionSpace>(*domain_, options.masks);
    }
  }

  const Ontology& ontology() const override { return *domain_; }

  void update_frame(State& state, const NBestList& nbest) const override {
    Frame& frame = state.frame();
    std::array<ValueId, Ontology::max_search_slots> previous_values;
    for (const SlotId slot : domain_->search_slots()) previous_values[slot] = frame.belief.slots[slot].top();
    const std::optional<NBestList> remainder = update_ranking(*domain_, nbest, frame);
    tracker_->update(*domain_, state, remainder ? *remainder : nbest);
    frame.changed = std::ranges::any_of(
        domain_->search_slots(), [&](SlotId slot) { return previous_values[slot] != frame.belief.slots[slot].top(); });
    action_space_->update_memory(frame);
  }

  void list_legal_actions(const State& state, SummaryState& summary) const override {
    auto* search = std::any_cast<SearchSummary>(&summary.task_summary);
    if (search == nullptr) search = &summary.task_summary.emplace<SearchSummary>();
    search->reset(*domain_, state.frame().belief);
    summary.legal_actions.clear();
    action_space_->summarise_state(state, *search, summary.legal_actions);
    search->top_ranked_row = action_space_->selector().find_top_ranked_row(state.frame(), search->matches);
  }

  std::span<const FeatureGroup> feature_groups() const override { return get_search_feature_groups(); }

  Acts apply(const StateView& view, SummaryAction action, Random& random) const override {
    if (action.type == ActionType::repeat) return view.state.system_acts;
    return {action_space_->build_system_act(view.state, SearchView(view).summary, action, random)};
  }

  void record(State& state, SummaryAction action, Acts acts) const override {
    record_search_turn(*domain_, state, action, std::move(acts));
  }

 private:
  std::shared_ptr<const Domain> domain_;
  std::shared_ptr<const Tracker> tracker_;
  std::unique_ptr<const ActionSpace> action_space_;
};

}  // namespace

void read_manager_options(Settings& settings, ManagerOptions& options) {
  settings.choice("rules", options.rules, {"default", "benchmark"});
  settings.flag("masks", options.masks);
  settings.section("tracker", [&](Settings& section) {
    const auto names = std::ranges::to<std::vector>(std::views::keys(get_tracker_factories()));
    const char* default_name = options.rules == ActionSpaceKind::benchmark ? "focus" : "bayes";
    auto index = std::ranges::find(names, default_name) - names.begin();
    section.choice("kind", index, names);
    options.tracker = names[index];
    if (options.tracker == "bayes") options.bayes.read(section);
  });
  options.context.read(settings);
}

Manager make_manager(std::shared_ptr<const Domain> domain, const ManagerOptions& options) {
  auto task = std::make_shared<SearchTask>(domain, options);
  return {std::move(domain), options, std::move(task)};
}

void record_search_turn(const Domain& domain, State& state, SummaryAction action, Acts acts) {
  if (action.type == ActionType::restart) return state.reset(domain);
  Frame& frame = state.frame();
  const ValueId entity = get_offered_entity(domain, acts.back());
  frame.just_offered = entity != no_value;
  // An entity may have several rows, and another of them is a new offer.
  frame.offered_again = frame.just_offered && entity == frame.get_current_offer() &&
                        (domain.next_row(domain.first_row(entity)) == no_row ||
                         find_offered_row(domain, acts.back()) == find_offered_row(domain, state.last_act()));
  state.record(action, std::move(acts));
  const Act& act = state.last_act();
  if (state.last_action.type == ActionType::alternative) frame.wants_alternative = false;
  frame.just_declined = act.type == ActType::inform && !frame.just_offered;
  if (frame.just_declined) frame.offered_entities.clear();
  if (act.type == ActType::inform) {
    frame.exhausted = frame.just_declined && act.items.size() > 1 && act.items[1].op == Op::not_equal &&
                      act.items[1].slot == domain.name_slot();
  }
  // A question that follows a no-more is about one of the entities that it lists.
  if (frame.exhausted && state.last_action.type == ActionType::decline &&
      !std::ranges::contains(act.items, SlotValue{domain.name_slot(), Op::not_equal, frame.last_offered_entity})) {
    frame.last_offered_entity = act.items[1].value;
  }
  if (!frame.just_offered) return;
  frame.last_offered_entity = entity;
  auto& offered = frame.offered_entities;
  if (std::ranges::contains(offered, entity)) return;
  if (offered.size() == Frame::max_offered_entities) offered.erase(offered.begin());
  offered.push_back(entity);
}

}  // namespace gpdial::dialogue
