#include "gp/rl/targets.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "tests/catch.hpp"

namespace gpdial::rl {
namespace {

using Steps = std::array<double, 3>;

// The rewards are -1, -2 and 10, and Q of the actions taken is 3, 5 and 8.
void check_returns(const Steps& expected, const LearnerOptions::Target& target, double discount,
                   const Steps& regrets = {}, double max_return = 100) {
  Steps actual{};
  compute_lambda_returns(Steps{-1, -2, 10}, Steps{3, 5, 8}, regrets, target, discount, max_return, actual);
  for (std::size_t step = 0; step < actual.size(); ++step) CHECK_THAT(actual[step], WithinAbs(expected[step], 1e-9));
}

TEST_CASE("a lambda-return is the geometric mixture of the n-step returns") {
  const double lambda = GENERATE(0.0, 0.3, 1.0);
  const double discount = GENERATE(1.0, 0.9);
  CAPTURE(lambda, discount);
  const double one_step = -1 + discount * 5;
  const double two_step = -1 - discount * 2 + discount * discount * 8;
  const double monte_carlo = -1 - discount * 2 + discount * discount * 10;
  check_returns({(1 - lambda) * (one_step + lambda * two_step) + lambda * lambda * monte_carlo,
                 (1 - lambda) * (-2 + discount * 8) + lambda * (-2 + discount * 10), 10},
                {.lambda = lambda}, discount);
}

TEST_CASE("the greedy backup adds the next step's regret, up to max_regret") {
  check_returns({-1 + 5 + 0.25, -2 + 8 + 1.5, 10}, {.lambda = 0, .max_regret = 1.5}, 1, {0, 0.25, 4});
}

TEST_CASE("a regret of trace_regret times log 2 halves the trace") {
  check_returns({-1 + 7, -2 + (8 + 10) / 2.0, 10}, {.lambda = 1, .max_regret = 0, .trace_regret = 3}, 1,
                {0, 0, 3 * std::numbers::ln2});
}

TEST_CASE("max_return caps the bootstrapped values, and not the observed rewards") {
  check_returns({-1 + 6, -2 + 6, 10}, {.lambda = 0, .max_regret = 9}, 1, {0, 2, 0}, 6);
  check_returns({7, 8, 10}, {.lambda = 1}, 1, {}, 6);
}

}  // namespace
}  // namespace gpdial::rl
