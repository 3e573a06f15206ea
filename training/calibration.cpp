#include "training/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "dialogue/search/search_task.hpp"
#include "gp/maximise.hpp"
#include "language/nlu/parser.hpp"

namespace gpdial::training {

using namespace dialogue;
using namespace language;

namespace {

// Calls `visit` for each turn after recording its system act in `state`. `visit` must update the belief.
template <class Dialogue, class Visit>
void visit_turns(const Domain& domain, Dialogue& logged, State& state, const Visit& visit) {
  state.reset(domain);
  for (auto& turn : logged.turns) {
    const bool greeting = turn.system.back().type == ActType::hello;
    // After repeat(), the previous system act is still in force.
    const Acts& acts = turn.system.back().type == ActType::repeat ? state.system_acts : turn.system;
    if (!greeting) record_search_turn(domain, state, infer_summary_action(domain, acts.back()), acts);
    if (greeting && state.turn > 0) state.reset(domain);
    visit(turn);
  }
}

void score_turn(const Domain& domain, const Belief& belief, const SlotValues& goal, TrackingScore& score) {
  constexpr double min_probability = 0.02;
  bool all_correct = true;
  for (const SlotId slot : domain.search_slots()) {
    const SlotBelief& slot_belief = belief.slots[slot];
    const auto constraint = std::ranges::find(goal, slot, &SlotValue::slot);
    const bool absent = constraint == goal.end();
    const GoalValue goal_value = absent ? GoalValue() : GoalValue::from_item(*constraint);
    const bool is_correct = slot_belief.top() == no_value ? absent : goal_value == slot_belief.hypotheses[0];
    score.slots[slot].add(is_correct ? 1 : 0);
    score.log_likelihood +=
        std::log(min_probability +
                 (1 - min_probability) * (absent ? slot_belief.unmentioned : slot_belief.probability(goal_value)));
    all_correct &= is_correct;
  }
  score.joint.add(all_correct ? 1 : 0);
}

constexpr std::size_t max_nbest_size = 5;

// One act per item, so that inform(a,b) and inform(b)|inform(a) are the same.
std::vector<Act> split_items(const Acts& acts) {
  std::vector<Act> all;
  for (const Act& act : acts) {
    if (act.items.empty()) all.push_back({act.type});
    for (const SlotValue& entry : act.items) all.push_back({act.type, {entry}});
  }
  return all;
}

// 0 for a wrong type, 1 for a wrong slot, 2 for a wrong value.
int classify_error(const std::vector<Act>& nbest, const std::vector<Act>& truth) {
  int kind = 0;
  for (const Act& true_act : truth) {
    for (const Act& entry : nbest) {
      if (entry.type != true_act.type || entry.items.empty() || true_act.items.empty() ||
          std::ranges::contains(truth, entry))
        continue;
      kind = std::max(kind, entry.items[0].slot == true_act.items[0].slot ? 2 : 1);
    }
  }
  return kind;
}

Yaml make_rounded_list(const std::vector<double>& numbers) {
  Yaml list = Yaml::list();
  for (const double number : numbers) list.children.push_back(to_yaml(std::round(number * 1e4) / 1e4));
  return list;
}

Yaml make_fraction_list(std::vector<double> counts) {
  const double total = std::ranges::fold_left(counts, 0.0, std::plus());
  for (double& count : counts) count /= total;
  return make_rounded_list(counts);
}

struct Scores {
  std::array<RunningStatistics, max_nbest_size + 1> ranks;

  // The last rank gets the probability mass that the first five leave.
  void add(const NBestList& nbest) {
    double rest = 1;
    for (std::size_t rank = 0; rank < max_nbest_size; ++rank) {
      const double score = rank < nbest.size() ? nbest[rank].score : 0;
      ranks[rank].add(score);
      rest -= score;
    }
    ranks.back().add(std::max(0.0, rest));
  }

  void write(Yaml& settings, const std::string& prefix) const {
    std::vector<double> means;
    std::vector<double> variances;
    for (const RunningStatistics& rank : ranks) {
      means.push_back(rank.mean());
      variances.push_back(std::pow(rank.standard_error(), 2) * rank.count);
    }
    settings.set(prefix + "_means", make_rounded_list(means));
    settings.set(prefix + "_variances", make_rounded_list(variances));
  }
};

}  // namespace

TrackingScore& TrackingScore::operator+=(const TrackingScore& other) {
  joint += other.joint;
  slots.resize(std::max(slots.size(), other.slots.size()));
  for (std::size_t slot = 0; slot < other.slots.size(); ++slot) slots[slot] += other.slots[slot];
  log_likelihood += other.log_likelihood;
  return *this;
}

void parse_texts(const Manager& manager, Log& log) {
  const TextParser parser(manager.shared_domain());
  State state;
  for (LoggedDialogue& logged : log.dialogues) {
    visit_turns(manager.domain(), logged, state, [&](LoggedTurn& turn) {
      // Text takes precedence over logged acts, so that the parser is evaluated too.
      if (!turn.texts.empty()) turn.nbest = parser.parse_scored(turn.texts, state);
      manager.update_belief(state, turn.nbest);
    });
  }
}

TrackingScore evaluate_tracker(const Manager& manager, std::span<const LoggedDialogue> dialogues, int threads) {
  constexpr int chunk_size = 100;
  const Domain& domain = manager.domain();
  return sum_chunks(static_cast<int>(dialogues.size()), chunk_size, threads, [&](int first, int end) {
    TrackingScore score{.slots = std::vector<RunningStatistics>(domain.search_count())};
    State state;
    for (const LoggedDialogue& logged : dialogues.subspan(first, end - first)) {
      visit_turns(domain, logged, state, [&](const LoggedTurn& turn) {
        manager.update_belief(state, turn.nbest);
        if (turn.goal) score_turn(domain, state.frame().belief, *turn.goal, score);
      });
    }
    return score;
  });
}

Manager make_manager_with_tracker(const Manager& manager, const BayesOptions& options) {
  ManagerOptions manager_options = manager.options();
  manager_options.tracker = "bayes";
  manager_options.bayes = options;
  return make_manager(manager.shared_domain(), manager_options);
}

// The search is over logarithms. Turns of one dialogue have correlated errors, so a dialogue counts as one observation.
BayesOptions fit_tracker(const Manager& manager, std::span<const LoggedDialogue> dialogues, int threads) {
  constexpr double step = 0.02;
  constexpr double min_start = 0.02;
  const std::span<const BayesOptions::Parameter> parameters = BayesOptions::parameters();
  gp::OptimiserOptions search{.max_evaluations = 25, .tolerance = 1e-3};
  std::vector<double> start;
  for (const BayesOptions::Parameter& parameter : parameters) {
    start.push_back(std::log(std::max(manager.options().bayes.*parameter.field, min_start)));
    search.low.push_back(std::log(std::max(parameter.low, 1e-3)));
    search.high.push_back(std::log(parameter.high));
  }
  const auto make_options = [&](std::span<const double> x) {
    BayesOptions options;
    for (std::size_t i = 0; i < x.size(); ++i) options.*parameters[i].field = std::exp(x[i]);
    return options;
  };
  const auto compute_objective = [&](std::span<const double> x) {
    const TrackingScore score =
        evaluate_tracker(make_manager_with_tracker(manager, make_options(x)), dialogues, threads);
    double value = score.log_likelihood / std::max(1.0, score.joint.count);
    for (std::size_t i = 0; i < x.size(); ++i)
      value -= 0.25 * std::pow(x[i] - start[i], 2) / static_cast<double>(dialogues.size());
    return 20 * value;
  };
  const auto objective = [&](std::span<const double> x, std::span<double> gradient) -> std::optional<double> {
    const double value = compute_objective(x);
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      std::vector<double> lower(x.begin(), x.end());
      lower[i] -= step;
      gradient[i] = (value - compute_objective(lower)) / step;
    }
    return value;
  };
  BayesOptions fitted = make_options(gp::maximise(objective, start, search).x);
  for (const BayesOptions::Parameter& parameter : parameters) {
    double& value = fitted.*parameter.field;
    value = std::clamp(std::round(value * 1000) / 1000, parameter.low, parameter.high);
  }
  return fitted;
}

// The folds are contiguous, since adjacent dialogues of a log often have the same caller.
TrackingScore cross_validate(const Manager& manager, std::span<const LoggedDialogue> dialogues, int folds,
                             int threads) {
  if (std::ssize(dialogues) < folds)
    fail("{} folds need at least as many dialogues, and the log has {}", folds, dialogues.size());
  TrackingScore total;
  for (int fold = 0; fold < folds; ++fold) {
    const auto first = dialogues.begin() + std::ssize(dialogues) * fold / folds;
    const auto end = dialogues.begin() + std::ssize(dialogues) * (fold + 1) / folds;
    std::vector<LoggedDialogue> others(dialogues.begin(), first);
    others.insert(others.end(), end, dialogues.end());
    total += evaluate_tracker(make_manager_with_tracker(manager, fit_tracker(manager, others, threads)), {first, end},
                              threads);
  }
  return total;
}

std::optional<FittedNoise> fit_noise(const Log& log) {
  RunningStatistics errors;
  constexpr double pseudocount = 0.2;  // Additive smoothing, so that a short log gives no zero probability.
  std::vector clean_lengths(max_nbest_size, pseudocount);
  std::vector error_lengths(max_nbest_size, pseudocount);
  std::vector corruptions(3, pseudocount);
  std::array<double, max_nbest_size> rank_counts{};  // Counts of the true act's rank.
  Scores usual;
  Scores demoted;
  for (const LoggedDialogue& logged : log.dialogues) {
    for (const LoggedTurn& turn : logged.turns) {
      if (!turn.truth) continue;
      NBestList nbest = turn.nbest;
      if (nbest.empty()) nbest.push_back({{Act{}}, 1});
      std::ranges::stable_sort(nbest, std::greater(), &Hypothesis::score);
      nbest.resize(std::min(nbest.size(), max_nbest_size));
      const std::vector<Act> truth = split_items(*turn.truth);
      const auto is_true = [&](const Hypothesis& entry) {
        return std::ranges::is_permutation(split_items(entry.acts), truth);
      };
      const std::size_t rank = std::ranges::find_if(nbest, is_true) - nbest.begin();
      errors.add(rank > 0 ? 1 : 0);
      ++(rank > 0 ? error_lengths : clean_lengths)[nbest.size() - 1];
      if (rank < nbest.size()) ++rank_counts[rank];
      Scores& scores = rank > 0 && rank < nbest.size() ? demoted : usual;
      scores.add(nbest);
      // Only an act with a slot can go wrong in more than one way.
      const bool has_slot =
          std::ranges::any_of(truth, [](const Act& entry) { return !entry.items.empty() && entry.items[0].slot >= 0; });
      if (rank > 0 && has_slot) ++corruptions[classify_error(split_items(nbest.front().acts), truth)];
    }
  }
  if (errors.count == 0) return std::nullopt;

  // The error model samples the true act's rank and the list's length independently, so a rank is observed only in
  // lists that are long enough. The remaining probability is that of a rank beyond every list.
  std::vector<double> positions(max_nbest_size + 1);
  double covering_count = 0;
  double remaining = 1;
  for (std::size_t rank = max_nbest_size - 1; rank > 0; --rank) {
    covering_count += error_lengths[rank];
    remaining -= positions[rank] = rank_counts[rank] / covering_count;
  }
  positions.back() = std::max(0.0, remaining);

  // A prior of ten turns at the default rate keeps the estimate of a short log above 0.
  const double likely_rate = (errors.sum + 10 * 0.15) / (errors.count + 10);
  FittedNoise noise{static_cast<int>(errors.count), errors.mean(), Yaml::map()};
  noise.settings.set("error_rate", make_rounded_list({likely_rate}).children.front());
  noise.settings.set("perfect", to_yaml(0));
  noise.settings.set("set", Yaml::scalar("A"));
  noise.settings.set("corruptions", make_fraction_list(corruptions));
  noise.settings.set("clean_lengths", make_fraction_list(clean_lengths));
  noise.settings.set("error_lengths", make_fraction_list(error_lengths));
  noise.settings.set("truth_positions", make_rounded_list(positions));
  usual.write(noise.settings, "score");
  (demoted.ranks[0].count > 0 ? demoted : usual).write(noise.settings, "demoted");
  return noise;
}

}  // namespace gpdial::training
