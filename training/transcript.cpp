#include "training/transcript.hpp"

#include "dialogue/act_syntax.hpp"
#include "support/text.hpp"

namespace gpdial::training {

Transcript transcribe(const dialogue::Manager& manager, const policies::Policy& policy,
                      const simulator::EnvironmentModel& environment_model, const Random& dialogue) {
  Rollout rollout(manager, environment_model);
  rollout.start(dialogue);
  const simulator::Environment& environment = rollout.environment();
  Transcript transcript{environment.goal()};
  while (!rollout.done()) {
    Transcript::Turn& turn = transcript.turns.emplace_back(environment.true_act(), environment.nbest());
    rollout.step(policy.choose(rollout.view(), rollout.random()));
    turn.reply = rollout.system_acts();
  }
  transcript.ending = environment.get_termination_reason();
  transcript.reward = rollout.reward();
  return transcript;
}

std::string to_text(const catalogue::Domain& domain, const simulator::Goal& goal) {
  std::vector<std::string> constraints;
  std::vector<std::string> requests;
  for (const catalogue::SlotValue& constraint : goal.constraints)
    constraints.push_back(dialogue::to_text(domain, constraint));
  for (const simulator::GoalRequest& request : goal.requests) requests.push_back(domain[request.slot].name);
  return join(constraints, ", ") + (requests.empty() ? "" : "; asks for " + join(requests, ", "));
}

std::string to_text(const catalogue::Domain& domain, const Transcript& transcript) {
  std::string text = fmt::format("goal  {}\nbot   hello()\n", to_text(domain, transcript.goal));
  for (const Transcript::Turn& turn : transcript.turns) {
    const dialogue::Hypothesis& first = turn.nbest.front();
    text += fmt::format("user  {}", dialogue::to_text(domain, turn.said));
    if (first.acts.front() != turn.said)
      text += fmt::format("   [misheard as {}]", dialogue::to_text(domain, first.acts));
    text += fmt::format("\nbot   {}\n", dialogue::to_text(domain, turn.reply));
  }
  return text + fmt::format("end   {}, reward {}\n",
                            simulator::termination_reason_names[static_cast<int>(transcript.ending)],
                            transcript.reward);
}

}  // namespace gpdial::training
