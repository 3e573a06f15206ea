// Converts a semantic frame to dialogue acts.
#include <algorithm>

#include "language/nlu/passes.hpp"

namespace gpdial::language {
namespace {

// Beside other words, a yes or a no counts only as the answer to a question that is still open.
void add_yes_or_no(Acts& acts, Act& stated, bool has_content, const SemanticFrame& frame, const Domain& domain,
                   const State& state) {
  const Act& system = state.last_act();
  const bool is_confirmation = system.type == ActType::confirm;
  const SlotId slot = get_slot_in_question(domain, state);
  const bool is_boolean =
      is_confirmation || (slot != no_slot && slot == get_requested_slot(system) && domain[slot].yes >= 0);
  const bool no = frame.has(Cue::no) || (is_boolean && !has_content && frame.has(Cue::negation));
  const bool yes =
      frame.has(Cue::yes) || (is_boolean && (frame.has(Cue::okay) || (is_confirmation && frame.has(Cue::done))));
  if (!yes && !no) return;
  if (!has_content && (frame.has(Cue::bye) || (!is_boolean && frame.has(Cue::done)))) return;
  // After an answer, "no thanks" means that there is no further question.
  if (!has_content && no && frame.has(Cue::thanks) && state.last_action.type == ActionType::answer)
    return acts.push_back({ActType::bye});
  // "No, but it should be cheap" answers any question.
  const bool yields = no && frame.has(Cue::clause) && slot != no_slot && slot == get_requested_slot(system);
  if (!has_content || ((is_boolean || yields) && !frame.has_statement(slot)))
    return acts.push_back({no ? ActType::negate : ActType::affirm});
  const bool is_correction = std::ranges::any_of(
      stated.items, [&](const SlotValue& constraint) { return is_correcting(domain, system, constraint); });
  if (no && is_correction && stated.type == ActType::inform) stated.type = ActType::negate;
}

void add_courtesy(Acts& acts, const SemanticFrame& frame, const Mentions& mentions, const State& state) {
  constexpr std::pair<Cue, ActType> courtesies[] = {{Cue::bye, ActType::bye},       {Cue::done, ActType::bye},
                                                    {Cue::repeat, ActType::repeat}, {Cue::thanks, ActType::thankyou},
                                                    {Cue::hello, ActType::hello},   {Cue::other, ActType::reqalts},
                                                    {Cue::okay, ActType::ack}};
  for (const auto& [cue, type] : courtesies) {
    // In "I want some good Martian food", the point was missed.
    if (!frame.has(cue) || (cue == Cue::okay && frame.has(Cue::seek) && state.frame().last_offered_entity == no_value))
      continue;
    // "Not good"
    const bool displeased = cue == Cue::okay && frame.has(Cue::negation);
    return acts.push_back({displeased ? ActType::negate : type});
  }
  // To someone who says "any", the offer will do.
  const auto is_indifferent = [](const Mention& mention) {
    return mention.ends_clause && (mention.cue == Cue::any || mention.cue == Cue::indifferent);
  };
  if (state.frame().get_current_offer() != no_value && std::ranges::any_of(mentions, is_indifferent))
    return acts.push_back({ActType::ack});
  // "I need a restaurant" only opens the conversation.
  if (frame.has(Cue::type) && state.turn == 0) acts.push_back({ActType::hello});
}

}  // namespace

SlotId get_slot_in_question(const Domain& domain, const State& state) {
  const SlotValues& items = state.last_act().items;
  if (items.empty() || state.frame().just_offered || state.frame().just_declined) return no_slot;
  return domain.is_search(items.back().slot) ? items.back().slot : no_slot;
}

bool is_correcting(const Domain& domain, const Act& system, const SlotValue& constraint) {
  const SlotValue* said = system.find(constraint.slot);
  return said != nullptr && !said->is_slot_only() && said->value != constraint.value &&
         domain[constraint.slot].yes == no_value;
}

Acts build_acts(const SemanticFrame& frame, const Mentions& mentions, const Domain& domain, const State& state) {
  Act stated{ActType::inform};
  Act queried{ActType::confirm};
  Act asked{ActType::request};
  for (const SlotId slot : frame.asked) asked.items.push_back(item(slot));
  const bool queries = std::ranges::any_of(frame.statements, &Statement::query);
  for (const Statement& statement : frame.statements) {
    const bool is_subject = statement.slot() == domain.name_slot() && statement.is_value();
    const bool is_queried = statement.query || (is_subject && queries);
    Act& act = is_subject && !frame.asked.empty() ? asked : is_queried ? queried : stated;
    act.items.insert(act.items.end(), statement.items.begin(), statement.items.end());
  }
  if (frame.has(Cue::other) && state.frame().last_offered_entity != no_value) stated.type = ActType::reqalts;
  Acts acts;
  if (frame.has(Cue::restart)) {
    acts.push_back({ActType::restart});
    if (!stated.items.empty()) acts.push_back({ActType::inform, stated.items});
    return acts;
  }
  const bool has_content = !frame.statements.empty() || !frame.asked.empty() || stated.type == ActType::reqalts;
  // "OK, book that, goodbye" ends nothing before the user has heard that there is no booking.
  if (!has_content && frame.has(Cue::transaction)) return acts;
  add_yes_or_no(acts, stated, has_content, frame, domain, state);
  for (Act* act : {&stated, &queried, &asked})
    if (!act->items.empty() || act->type == ActType::reqalts) acts.push_back(std::move(*act));
  if (acts.empty()) add_courtesy(acts, frame, mentions, state);
  return acts;
}

}  // namespace gpdial::language
