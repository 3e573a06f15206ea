#include "gp/rl/exploration.hpp"

#include <array>
#include <cmath>

#include "gp/online_posterior.hpp"
#include "gp/rl/targets.hpp"
#include "tests/catch.hpp"

namespace gpdial::rl {
namespace {

constexpr std::array<float, 2> arm_ids{0, 1};
constexpr Decision two_arms{.action_features = arm_ids, .action_count = 2};

// The prior covariance is [5 4; 4 5], with eigenvalues 9 along (1, 1) and 1 along (1, -1). After observing (3, 1) with
// noise variance 1, the eigenvalues are 0.9 and 0.5, each marginal variance is 0.7, and Q0 - Q1 has mean 1, variance 1.
gp::OnlinePosterior make_bandit_posterior() {
  gp::Inputs inputs;
  inputs.add("arm", 1, 2);
  const Yaml spec = parse_yaml("sum: [{constant: {variance: 4}}, {delta: {over: arm, variance: 1}}]", "test");
  gp::OnlinePosterior posterior({gp::parse_kernel(spec, inputs), inputs});
  QueryBuffer buffer;
  posterior.observe(two_arms.build_queries(buffer), std::array{3.0, 1.0}.data(), 1, {});
  return posterior;
}

TEST_CASE("Thompson sampling chooses an action with the probability that its sample is the larger") {
  using enum LearnerOptions::Exploration::Method;
  const auto method = GENERATE(independent, joint);
  const double scale = GENERATE(1.0, 2.0);
  CAPTURE(method, scale);
  const gp::OnlinePosterior posterior = make_bandit_posterior();
  constexpr int trial_count = 20'000;
  Random random(1);
  double second_count = 0;
  for (int trial = 0; trial < trial_count; ++trial)
    second_count += ThompsonSampler(posterior, {method, scale}, random).choose_action(two_arms, random);
  const double variance = scale * scale * (method == joint ? 1 : 2 * 0.7);
  CHECK_THAT(second_count / trial_count, WithinAbs(std::erfc(1 / std::sqrt(2 * variance)) / 2, 0.01));
}

TEST_CASE("the greedy action overrides the baseline only if its advantage exceeds the margin") {
  const gp::OnlinePosterior posterior = make_bandit_posterior();
  Decision decision = two_arms;
  decision.baseline_index = 1;
  CHECK(choose_greedy_action(posterior.basis(), posterior.mean(), decision, 0.99) == 0);
  CHECK(choose_greedy_action(posterior.basis(), posterior.mean(), decision, 1.01) == 1);
}

TEST_CASE("a regret is the gap to the best legal action, except at the first step and under SARSA") {
  Episode episode;
  for (const int arm : {1, 1, 0}) episode.add_step(two_arms, arm, 0);
  episode.add_step({.action_features = std::span(arm_ids).last(1)}, 0, 0);
  const auto backup = GENERATE(LearnerOptions::Target::Backup::greedy, LearnerOptions::Target::Backup::sarsa);
  std::array<double, 4> regrets{9, 9, 9, 9};
  compute_regrets(episode, make_bandit_posterior(), {.backup = backup}, regrets);
  CHECK_THAT(regrets[1], WithinAbs(backup == LearnerOptions::Target::Backup::greedy ? 1 : 0, 1e-6));
  for (const int step : {0, 2, 3}) CHECK(regrets[step] == 0);
}

}  // namespace
}  // namespace gpdial::rl
