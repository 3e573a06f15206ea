// The simulator with system turns of several acts, and with a Task other than search.
#include "tests/dialogue/form_task.hpp"

#include "simulator/environment.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::simulator {
namespace {

// Believes the values of the top hypothesis.
class TopHypothesisTracker final : public dialogue::Tracker {
 public:
  void update(const Domain& domain, dialogue::State& state, const dialogue::NBestList& nbest) const override {
    for (const SlotValue& item : nbest.front().acts.front().items) {
      const SlotId slot = item.slot == catalogue::no_slot ? dialogue::get_requested_slot(state.last_act()) : item.slot;
      if (domain.is_search(slot)) {
        dialogue::SlotBelief& belief = state.frame().belief.slots[slot] = {};
        belief.add({item.value}, 1);
        belief.sort_and_prune();
      }
    }
  }
};

TEST_CASE("a user answers the last act of a turn first, and then corrects an earlier one") {
  User user(*testing::town());
  user.reset({{testing::constraint("food=thai"), testing::constraint("area=north")}}, {.correct_with_negate = 1}, 4,
             Random(1));
  CHECK(testing::plain(user.reply({testing::act("confirm(food=greek)"), testing::act("request(area)")})) ==
        "inform(area=north)");
  CHECK(testing::plain(user.reply({testing::act("ack()")})) == "negate(food=thai)");
}

TEST_CASE("a task with two acts a turn obtains every constraint from a noise-free user") {
  UserPopulationOptions options;
  Settings::read(parse_yaml("{noise: {error_rate: 0}, user: {patience: 100}}", "model.yaml"),
                 [&](Settings& settings) { options.read(settings); });
  const EnvironmentModel model(testing::town(), options, {});
  const dialogue::Manager manager =
      dialogue::make_form_manager(testing::town(), std::make_shared<TopHypothesisTracker>());
  for (int seed = 0; seed < 50; ++seed) {
    CAPTURE(seed);
    Environment environment(model);
    dialogue::State state(manager.domain());
    dialogue::SummaryState summary;
    for (environment.reset(Random(seed)); !environment.done();) {
      manager.process_user_turn(state, environment.nbest(), summary);
      environment.step(manager.apply_action(state, summary, summary.legal_actions.front()));
    }
    CHECK(testing::plain(state.system_acts) == "thankyou()|bye()");
    for (const SlotValue& constraint : environment.goal().constraints) {
      CHECK(state.frame().belief.slots[constraint.slot].top() == constraint.value);
    }
  }
}

}  // namespace
}  // namespace gpdial::simulator
