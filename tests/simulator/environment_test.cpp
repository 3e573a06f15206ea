// Goals, the error model and the course of a dialogue.
#include "simulator/environment.hpp"

#include <map>
#include <set>

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::simulator {
namespace {

using dialogue::ActType;
using dialogue::NBestList;
using testing::act;
using testing::plain;

EnvironmentModel make_model(std::string_view yaml, const RewardOptions& reward = {},
                            const std::shared_ptr<const Domain>& domain = testing::town()) {
  UserPopulationOptions options;
  Settings::read(parse_yaml(yaml, "model.yaml"), [&](Settings& settings) { options.read(settings); });
  return {domain, options, reward};
}

constexpr int draws = 40'000;

template <class Test>
double measure_goal_fraction(const EnvironmentModel& model, const Test& test) {
  Random random(1);
  int count = 0;
  for (int i = 0; i < draws; ++i) count += test(model.goals.draw(random)) ? 1 : 0;
  return static_cast<double>(count) / draws;
}

int count_matching_rows(const Goal& goal) {
  int count = 0;
  testing::town()->all_rows().for_each([&](catalogue::RowId row) {
    count += std::ranges::all_of(goal.constraints,
                                 [&](const SlotValue& entry) { return testing::town()->row_satisfies(row, entry); });
  });
  return count;
}

std::vector<NBestList> sample_nbest_lists(std::string_view noise, const Act& truth) {
  const EnvironmentModel model = make_model(fmt::format("noise: {{perfect: 0, {}}}", noise));
  std::vector<NBestList> all(draws);
  for (int i = 0; i < draws; ++i) {
    ErrorModel::EpisodeState episode = model.error_model.start_episode(Random(7).fork(i));
    model.error_model.sample_nbest(truth, episode, all[i]);
  }
  return all;
}

TEST_CASE("a benchmark goal has three constraints that two or three rows meet") {
  const EnvironmentModel model =
      make_model("goals: {from: values, constraints: 3, matches: [2, 3], questions: [0, 2]}");
  CHECK(measure_goal_fraction(model, [](const Goal& goal) {
          return goal.constraints.size() == 3 && count_matching_rows(goal) >= 2 && count_matching_rows(goal) <= 3;
        }) == 1);
  // No draw, or one draw that falls on the name and not on the two details.
  CHECK_THAT(measure_goal_fraction(model, [](const Goal& goal) { return goal.requests.empty(); }),
             WithinAbs(1.0 / 3 + 1.0 / 9, 0.02));
}

TEST_CASE("goals from rows match nothing as often as is set") {
  const double unmatched = GENERATE(0.0, 0.1, 1.0);
  const EnvironmentModel model =
      make_model(fmt::format("goals: {{from: rows, constraints: 3, unmatched: {}}}", unmatched));
  CHECK_THAT(measure_goal_fraction(model, [](const Goal& goal) { return count_matching_rows(goal) == 0; }),
             WithinAbs(unmatched, 0.01));
}

TEST_CASE("a domain in which no goal can be drawn is an error") {
  const auto lone = testing::make_domain("{search: [food]}", "name,food\nAnn,thai\n");
  CHECK_THROWS_WITH(make_model("goals: {from: values, matches: [2, 3]}", {}, lone), mentions("no goal can be drawn"));
  CHECK(make_model("goals: {from: rows, unmatched: 1}", {}, lone).domain == lone);
}

TEST_CASE("without noise the true act arrives alone and certain") {
  const Act truth = act("inform(food=thai)");
  CHECK(std::ranges::all_of(sample_nbest_lists("error_rate: 0, set: A", truth), [&](const NBestList& nbest) {
    return nbest.size() == 1 && nbest[0].acts[0] == truth && nbest[0].score == 1;
  }));
}

TEST_CASE("the truth is first, demoted or absent as often as the benchmark's tables say") {
  const Act truth = act("inform(food=thai,area=north)");
  double first = 0;
  double absent = 0;
  for (const NBestList& nbest : sample_nbest_lists("error_rate: 0.3, set: A", truth)) {
    first += nbest[0].acts[0] == truth;
    absent += std::ranges::none_of(nbest, [&](const auto& entry) { return entry.acts[0] == truth; });
  }
  // The weight of each position from 2 to 5, times that of the lengths that fall short of it.
  const double short_list = (.179 * .300 + .063 * .368 + .027 * .453 + .017 * .525) / (.286 * .604);
  CHECK_THAT(first / draws, WithinAbs(0.7, 0.015));
  CHECK_THAT(absent / draws, WithinAbs(0.3 * short_list, 0.015));
}

TEST_CASE("hypotheses differ, include null, invent no bye, and have scores that sum to 1") {
  const Act truth = act(GENERATE("ack()", "inform(type=restaurant)", "inform(=dontcare)", "request(phone,name=Ann)"));
  CHECK(std::ranges::all_of(sample_nbest_lists("error_rate: 0.5, set: B", truth), [](const NBestList& nbest) {
    std::set<std::string> texts;
    double total = 0;
    for (const auto& entry : nbest) {
      texts.insert(plain(entry.acts[0]));
      total += entry.score;
    }
    return texts.size() == nbest.size() && nbest.size() <= 6 && texts.contains("null()") && !texts.contains("bye()") &&
           std::abs(total - 1) < 1e-9;
  }));
}

TEST_CASE("a recognition error changes the type, the slot or the value, in the configured proportions") {
  const Act truth = act("negate(food=thai)");
  std::map<std::string, double> fractions;
  for (const NBestList& nbest : sample_nbest_lists("error_rate: 1, set: single, corruptions: [0, 3, 5]", truth)) {
    const Act& wrong = nbest[0].acts[0];
    fractions[wrong.type != truth.type ? "type" : (wrong.find(truth.items[0].slot) ? "value" : "slot")] += 1.0 / draws;
  }
  CHECK(fractions["type"] == 0);
  CHECK_THAT(fractions["value"], WithinAbs(5.0 / 8, 0.02));
}

TEST_CASE("a word is confused with one of its six nearest, the nearer the likelier") {
  std::vector<std::string> words;
  for (int length = 1; length <= 8; ++length) words.emplace_back(length, 'a');
  const ConfusionSets neighbours(words);
  Random random(1);
  std::vector<double> fractions(words.size());
  for (int i = 0; i < draws; ++i) fractions[neighbours.draw(0, Random(), random)] += 1.0 / draws;
  CHECK(fractions[0] + fractions[7] == 0);
  // 1 + 1/2 + … + 1/6 = 2.45, and the weights sum to 1 + 6 × 0.15.
  for (int distance = 1; distance <= 6; ++distance) {
    CHECK_THAT(fractions[distance], WithinAbs((1 / (2.45 * distance) + 0.15) / 1.9, 0.015));
  }
}

TEST_CASE("a dialogue pays for each turn, the user's bye included, and for success at the end") {
  const EnvironmentModel model = make_model(
      "goals: {from: rows, unmatched: 0}\nuser: {refuse_first_offer: 0, "
      "change_mind_at_first_offer: 0, say_thanks: 0, say_okay: 0, double_check_unstated: 0}",
      {20, -1, 25}, testing::make_domain("{search: [food]}", "name,food\nAnn,thai\n"));
  Environment environment(model);
  environment.reset(Random(1));
  const Act offer = act("inform(name=Ann,food=thai)", *model.domain);
  while (environment.true_act().type != ActType::bye) CHECK(environment.step({offer}) == -1);
  CHECK(environment.step({Act{ActType::reqmore}}) == 19);
  CHECK(environment.get_termination_reason() == TerminationReason::success);
  CHECK_THROWS_AS(environment.step({offer}), Error);
}

TEST_CASE("a failed dialogue reports its termination reason") {
  const auto ending = [](const std::vector<const char*>& cycle) {
    const EnvironmentModel model = make_model("user: {patience: 4}", {20, -1, 25});
    Environment environment(model);
    environment.reset(Random(1));
    double reward = 0;
    while (!environment.done()) reward += environment.step({act(cycle[environment.turns() % cycle.size()])});
    return std::pair(environment.get_termination_reason(), reward);
  };
  CHECK(ending({"request(food)", "request(area)"}) == std::pair(TerminationReason::turn_limit, -25.0));
  CHECK(ending({"request(food)"}) == std::pair(TerminationReason::repeat_limit, -6.0));
  CHECK(ending({"bye()"}) == std::pair(TerminationReason::left_unanswered, -1.0));
}

TEST_CASE("the user and the goal depend neither on earlier dialogues nor on the noise") {
  const EnvironmentModel clean = make_model("noise: {error_rate: 0}");
  const EnvironmentModel noisy = make_model("noise: {error_rate: 0.5, perfect: 0}");
  Environment reused(noisy);
  for (int seed = 0; seed < 50; ++seed) {
    Environment fresh(clean);
    fresh.reset(Random(seed));
    reused.reset(Random(seed));
    CHECK(fresh.goal().constraints == reused.goal().constraints);
    while (!fresh.done()) {
      REQUIRE(plain(fresh.true_act()) == plain(reused.true_act()));
      const Act system = act(fresh.turns() % 3 == 0 ? "request(price)" : "inform(name=Ann,food=thai)");
      REQUIRE(fresh.step({system}) == reused.step({system}));
    }
  }
}

}  // namespace
}  // namespace gpdial::simulator
