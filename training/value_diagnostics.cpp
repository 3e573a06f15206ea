#include "training/value_diagnostics.hpp"

#include "dialogue/search/search_summary.hpp"
#include "gp/rl/learner.hpp"
#include "support/interrupt.hpp"
#include "support/parallel.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {
namespace {

// Signals of the dialogues that succeeded, and of those that failed.
struct Signals {
  std::array<std::vector<double>, 2> values;

  double compute_auc() {
    auto& [successes, failures] = values;
    std::ranges::sort(successes);
    double wins = 0;
    for (const double failure : failures) {
      const auto equal = std::ranges::equal_range(successes, failure);
      wins += static_cast<double>(successes.end() - equal.end()) + 0.5 * static_cast<double>(equal.size());
    }
    return successes.empty() || failures.empty() ? 0.5 : wins / static_cast<double>(successes.size() * failures.size());
  }
  double compute_two_sided_auc() { return 0.5 + std::abs(compute_auc() - 0.5); }
};

// The probability of the most probable joint goal.
double compute_top_belief(const dialogue::StateView& view) {
  double product = 1;
  const auto& beliefs = view.state.frame().belief.slots;
  for (const catalogue::SlotId slot : view.ontology.search_slots())
    product *= std::max(beliefs[slot].probability(0), beliefs[slot].unmentioned);
  return product;
}

}  // namespace

std::shared_ptr<const policies::ValueFunction> fit_value_function(const Config& config, const policies::Policy& policy,
                                                                  const simulator::EnvironmentModel& environment_model,
                                                                  int threads) {
  constexpr int chunk_size = 100;
  const policies::ValueFunctionOptions& options = config.bot.outlook;
  if (options.dialogues == 0) return nullptr;
  const dialogue::Manager manager = config.manager();
  policies::Encoder encoder = policies::make_value_encoder(manager, options.kernel);
  const Random stream = make_value_function_stream(config.seed);
  const simulator::EnvironmentModel test_model = config.make_test_environment();
  std::vector<rl::Episode> episodes(options.dialogues);
  parallel_for_chunks(options.dialogues, chunk_size, threads, [&](int first, int end) {
    std::array<Rollout, 2> rollouts{{{manager, environment_model}, {manager, test_model}}};
    for (int index = first; index < end; ++index)
      episodes[index] = record_episode(rollouts[index % 2], stream.fork(index), policy, encoder);
  });
  auto posterior =
      rl::fit_gptd({encoder.kernel(), encoder.inputs()}, episodes, options.noise, options.size, stream, threads);
  return std::make_shared<policies::ValueFunction>(std::move(encoder), std::move(posterior));
}

ValueDiagnostics check_value_function(const dialogue::Manager& manager, const policies::Policy& policy,
                                      const policies::ValueFunction& values,
                                      const simulator::EnvironmentModel& environment_model, int dialogues,
                                      const Random& stream) {
  std::vector<ValueDiagnostics::QuintileBin> turns;
  std::array<Signals, 3> signals;
  Rollout rollout(manager, environment_model);
  for (int index = 0; index < dialogues; ++index) {
    check_interrupt();
    const std::size_t first = turns.size();
    std::vector<double> warning;
    for (rollout.start(stream.fork(index)); !rollout.done();) {
      const dialogue::StateView view = rollout.view();
      turns.push_back({values.predict(view).mean, -rollout.reward()});
      if (turns.size() - first == ValueDiagnostics::warning_turn) {
        warning = {turns.back().predicted, static_cast<double>(dialogue::SearchView(view).summary.match_count),
                   compute_top_belief(view)};
      }
      rollout.step(policy.choose(view, rollout.random()));
    }
    for (ValueDiagnostics::QuintileBin& turn : std::span(turns).subspan(first)) turn.actual += rollout.reward();
    const bool failed = rollout.environment().get_termination_reason() != simulator::TerminationReason::success;
    for (std::size_t i = 0; i < warning.size(); ++i) signals[i].values[failed ? 1 : 0].push_back(warning[i]);
  }
  ValueDiagnostics check{.failures = static_cast<int>(signals[0].values[1].size()),
                         .value_auc = signals[0].compute_auc(),
                         .match_count_auc = signals[1].compute_two_sided_auc(),
                         .top_belief_auc = signals[2].compute_two_sided_auc()};
  std::ranges::sort(turns, {}, &ValueDiagnostics::QuintileBin::predicted);
  for (std::size_t quintile = 0; quintile < 5; ++quintile) {
    const std::size_t first = turns.size() * quintile / 5;
    const std::size_t end = std::max(first + 1, turns.size() * (quintile + 1) / 5);
    for (std::size_t i = first; i < end; ++i) {
      check.quintiles[quintile].predicted += turns[i].predicted / static_cast<double>(end - first);
      check.quintiles[quintile].actual += turns[i].actual / static_cast<double>(end - first);
    }
  }
  return check;
}

}  // namespace gpdial::training
