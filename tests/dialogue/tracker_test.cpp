// The trackers against references that share no code with them.
#include <cmath>
#include <map>

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

// One sequence of choices of the correct hypothesis, one for each turn so far.
struct HypothesisPath {
  std::map<SlotId, ValueId> goal;
  double weight = 1;

  ValueId get_value(SlotId slot) const { return goal.contains(slot) ? goal.at(slot) : no_value; }
};

// The generative model that BayesOptions describes, given that the user said `user` in reply to `system`.
HypothesisPath extend_path(HypothesisPath path, const Act& system, const Act& user, const BayesOptions& options) {
  if (user.type != ActType::inform) {
    const SlotValue confirmed = system.items.front();
    const bool is_correct = path.get_value(confirmed.slot) == confirmed.value;
    path.weight *= options.answer * (user.type == ActType::affirm && !is_correct ? options.odd : 1);
    if (user.type == ActType::affirm) path.goal[confirmed.slot] = confirmed.value;
    if (user.type == ActType::negate && is_correct) path.goal.erase(confirmed.slot);
  }
  for (const SlotValue& stated : user.items) {
    const bool is_answer = system.find(stated.slot) != nullptr;
    const ValueId previous = path.get_value(stated.slot);
    if (is_answer) path.weight *= options.answer;
    if (previous == stated.value) {
      path.weight *= std::min(options.agreement, 4.0);  // Three values and dontcare.
    } else if (previous != no_value) {
      path.weight *= is_answer ? options.correction : options.change;
    }
    path.goal[stated.slot] = stated.value;
  }
  return path;
}

std::vector<HypothesisPath> extend_paths(const std::vector<HypothesisPath>& paths, const Act& system,
                                         const NBestList& nbest, const BayesOptions& options) {
  std::vector<HypothesisPath> extended;
  for (const HypothesisPath& path : paths) {
    double null_score = 1;
    for (const auto& [acts, score] : nbest) {
      extended.push_back(extend_path(path, system, acts.front(), options));
      extended.back().weight *= std::pow(score, options.sharpness);
      null_score -= score;
    }
    const double null_weight = options.miss * std::pow(std::max(null_score, options.distrust), options.sharpness);
    extended.push_back({path.goal, path.weight * null_weight});
  }
  return extended;
}

// Returns false, without comparing, if the exact posterior has a value below the tracker's pruning threshold.
bool compare_marginals(const std::vector<HypothesisPath>& paths, const SlotBelief& belief, SlotId slot) {
  double total = 0;
  for (const HypothesisPath& path : paths) total += path.weight;
  std::map<ValueId, double> marginals{{no_value, 0}};
  for (const HypothesisPath& path : paths) marginals[path.get_value(slot)] += path.weight / total;
  if (std::ranges::any_of(marginals, [](auto entry) { return entry.first != no_value && entry.second < 1e-3; }))
    return false;
  for (const auto& [value, expected] : marginals) {
    CHECK_THAT(value == no_value ? belief.unmentioned : belief.probability(GoalValue{value}),
               WithinAbs(expected, 1e-9));
  }
  return true;
}

// One of the three values of a search slot of the test domain, or dontcare.
SlotValue sample_constraint(SlotId slot, Random& random) {
  return item(slot, static_cast<ValueId>(random.sample_index(4) - 1));
}

// Three hypotheses, each of which informs a non-empty subset of the search slots.
NBestList sample_informs(Random& random) {
  NBestList nbest;
  for (int rank = 0; rank < 3; ++rank) {
    Act act{ActType::inform};
    for (const SlotId slot : testing::town()->search_slots()) act.items.push_back(sample_constraint(slot, random));
    random.subsample(act.items, 1 + random.sample_index(3));
    nbest.push_back({{act}, random.uniform(0.1, 0.33)});
  }
  return nbest;
}

TEST_CASE("the Bayesian belief in one slot equals the posterior over all sequences of hypotheses") {
  ManagerOptions options;
  if (GENERATE(false, true)) {
    options.bayes = {.sharpness = 0.8,
                     .distrust = 0.4,
                     .miss = 2,
                     .answer = 1.5,
                     .agreement = 2.5,
                     .change = 0.4,
                     .correction = 0.9,
                     .odd = 0.3};
  }
  const Manager manager = make_manager(testing::town(), options);
  const SlotId food = testing::constraint("food").slot;
  const std::vector<Act> system_acts{testing::act("reqmore()"), testing::act("request(food)"),
                                     testing::act("confirm(food=thai)")};
  int comparison_count = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    State state(manager.domain());
    std::vector<HypothesisPath> paths(1);
    for (int turn = 0; turn < 4; ++turn, ++comparison_count) {
      CAPTURE(seed, turn);
      const Act system = random.sample_element(system_acts);
      NBestList nbest;
      for (int rank = 0; rank < 2; ++rank) {
        Act act{ActType::inform, {sample_constraint(food, random)}};
        if (system.type == ActType::confirm && random.sample_bernoulli(0.7))
          act = {rank == 0 ? ActType::affirm : ActType::negate};
        nbest.push_back({{act}, random.uniform(0.15, 0.45)});
      }
      state.record(infer_summary_action(manager.domain(), system), {system});
      manager.update_belief(state, nbest);
      paths = extend_paths(paths, system, nbest, options.bayes);
      if (!compare_marginals(paths, state.frame().belief.slots[food], food)) break;
    }
  }
  CHECK(comparison_count > 300);
}

// The belief is a product over slots, so it is exact for several slots only in the first turn.
TEST_CASE("the Bayesian beliefs after one turn are the marginals of the joint posterior over slots") {
  const Manager manager = make_manager(testing::town(), {});
  const Act system = testing::act(GENERATE("reqmore()", "request(food)"));
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    State state(manager.domain());
    const NBestList nbest = sample_informs(random);
    state.record(infer_summary_action(manager.domain(), system), {system});
    manager.update_belief(state, nbest);
    const auto paths = extend_paths({HypothesisPath()}, system, nbest, {});
    for (const SlotId slot : manager.domain().search_slots())
      CHECK(compare_marginals(paths, state.frame().belief.slots[slot], slot));
  }
}

// b(v) = Σₜ eₜ(v) Πₛ (1 − Eₛ) over s > t, where eₜ(v) is the score of v in turn t, and Eₜ that of all the slot's
// values.
double compute_focus_belief(const std::vector<NBestList>& turns, const SlotValue& constraint) {
  double belief = 0;
  double retention = 1;
  for (auto nbest = turns.rbegin(); nbest != turns.rend(); ++nbest) {
    double slot_score = 0;
    for (const auto& [acts, score] : *nbest) {
      if (acts[0].find(constraint.slot) != nullptr) slot_score += score;
      if (std::ranges::contains(acts[0].items, constraint)) belief += retention * score;
    }
    retention *= 1 - slot_score;
  }
  return belief;
}

TEST_CASE("the focus belief equals its closed form") {
  const Manager manager = make_manager(testing::town(), {.tracker = "focus"});
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    State state(manager.domain());
    std::vector<NBestList> turns;
    while (turns.size() < 6) {
      manager.update_belief(state, turns.emplace_back(sample_informs(random)));
      for (const SlotId slot : manager.domain().search_slots()) {
        for (const ValueId value : {dontcare, ValueId{0}, ValueId{1}, ValueId{2}}) {
          CAPTURE(seed, turns.size(), slot, value);
          CHECK_THAT(state.frame().belief.slots[slot].probability(GoalValue{value}),
                     WithinAbs(compute_focus_belief(turns, item(slot, value)), 1e-8));
        }
      }
    }
  }
}

}  // namespace
}  // namespace gpdial::dialogue
