#include "dialogue/manager.hpp"

namespace gpdial::dialogue {
namespace {

bool restarts_with_acts(const Hypothesis& hypothesis) {
  return hypothesis.acts.size() > 1 && hypothesis.acts[0].type == ActType::restart;
}

void update_observation_statistics(State& state, const NBestList& nbest) {
  const auto hash = [&](int number) {
    state.observation_hash = state.observation_hash * 1'000'003 + static_cast<unsigned>(number) + 1;
  };
  double top_score = 0;
  for (const Hypothesis& hypothesis : nbest) {
    for (const Act& act : hypothesis.acts) {
      if (act.type == ActType::null) continue;
      top_score = std::max(top_score, hypothesis.score);
      hash(std::to_underlying(act.type));
      for (const SlotValue& item : act.items) hash(item.value);
    }
  }
  state.mean_nlu_uncertainty += (1 - top_score - state.mean_nlu_uncertainty) / (state.turn + 1);
}

}  // namespace

bool is_new_search(const NBestList& nbest) {
  double score = 0;
  for (const Hypothesis& hypothesis : nbest) score += restarts_with_acts(hypothesis) ? hypothesis.score : 0;
  return score > 0.5;
}

void Manager::update_belief(State& state, const NBestList& nbest) const {
  if (std::ranges::any_of(nbest, restarts_with_acts)) {
    if (is_new_search(nbest)) state.reset(task_->ontology());
    NBestList remainder = nbest;
    for (Hypothesis& hypothesis : remainder) {
      if (restarts_with_acts(hypothesis)) hypothesis.acts.erase(hypothesis.acts.begin());
    }
    return update_belief(state, remainder);
  }
  task_->update_frame(state, nbest);
  update_observation_statistics(state, nbest);
}

void Manager::process_user_turn(State& state, const NBestList& nbest, SummaryState& summary) const {
  update_belief(state, nbest);
  task_->list_legal_actions(state, summary);
}

const Acts& Manager::apply_action(State& state, const SummaryState& summary, SummaryAction action) const {
  Random random = Random(state.observation_hash).fork(state.turn);
  task_->record(state, action, task_->apply({task_->ontology(), state, summary}, action, random));
  return state.system_acts;
}

}  // namespace gpdial::dialogue
