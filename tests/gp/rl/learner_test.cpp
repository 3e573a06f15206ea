#include "gp/rl/learner.hpp"

#include <Eigen/Cholesky>
#include <array>

#include "gp/covariance.hpp"
#include "tests/catch.hpp"

namespace gpdial::rl {
namespace {

using gp::Matrix;
using gp::Vector;
using ScheduleMethod = LearnerOptions::Schedule::Method;

constexpr std::array<float, 3> action_ids{0, 1, 2};

// Three actions at each step. All episodes start in the same state, so that some points repeat.
Episode make_random_episode(int state_width, int step_count, Random& random) {
  Episode episode;
  std::vector<float> state(state_width, 0.25F);
  for (int step = 0; step < step_count; ++step) {
    const double reward = step + 1 == step_count && random.sample_bernoulli(0.6) ? 19 : -1;
    episode.add_step({state, action_ids, 3}, random.sample_index(3), reward);
    for (float& feature : state) feature = static_cast<float>(random.uniform());
  }
  return episode;
}

TEST_CASE("with sparsification off, the learner equals dense GP-SARSA") {
  const double discount = GENERATE(1.0, 0.9);
  const std::string spec = GENERATE("product: [{linear: {over: state}}, {delta: {over: action}}]",
                                    "sum: [{rbf: {over: state, lengthscale: 3, variance: 30}}, {product: [{delta: "
                                    "{over: action}}, {matern32: {over: state, lengthscale: 1.5, variance: 16}}]}]");
  CAPTURE(discount, spec);
  constexpr double noise = 2;
  InputLayout layout{.state_width = 50};
  layout.inputs.add("state", layout.state_width);
  layout.inputs.add("action", 1, 3);
  const gp::Kernel kernel = gp::parse_kernel(parse_yaml(spec, "test"), layout.inputs);
  Learner learner(layout, kernel,
                  {.noise = noise,
                   .discount = discount,
                   .dictionary = {.threshold = 0, .pivoted = false},
                   .schedule = {.method = ScheduleMethod::incremental},
                   .target = {.backup = LearnerOptions::Target::Backup::sarsa, .lambda = 1}},
                  19, Random(1));

  // r = H Q + noise. H has 1 on its diagonal and −γ above it, except where an episode ends.
  constexpr int total = 45;
  Random random(2);
  Matrix points(layout.inputs.size(), total);
  Matrix h = Matrix::Identity(total, total);
  Vector rewards(total);
  for (int step_count = 1, row = 0; row < total; ++step_count) {
    const Episode episode = make_random_episode(layout.state_width, step_count, random);
    learner.learn(episode);
    episode.write_taken_points(&points(0, row));
    for (int step = 0; step < step_count; ++step, ++row) {
      rewards[row] = episode.rewards[step];
      if (step + 1 < step_count) h(row, row + 1) = -discount;
    }
  }
  const Matrix gram = gp::covariance(kernel, points, points);
  const Eigen::LLT<Matrix> factor(h * gram * h.transpose() + noise * noise * h * h.transpose());

  const Episode unseen = make_random_episode(layout.state_width, 4, random);
  for (int step = 0; step < unseen.step_count(); ++step) {
    Matrix queries(points.rows(), 3);
    for (int i = 0; i < 3; ++i) unseen.get_decision(step).write_point(i, &queries(0, i));
    const Matrix cross = h * gp::covariance(kernel, points, queries);
    const Matrix solved = factor.solve(cross);
    const Matrix prior = gp::covariance(kernel, queries, queries);
    QueryBuffer buffer;
    std::array<double, 3> means{};
    std::array<double, 3> deviations{};
    learner.fit_final_posterior()->predict(unseen.get_decision(step).build_queries(buffer), means.data(),
                                           deviations.data());
    for (int i = 0; i < 3; ++i) {
      CHECK_THAT(means[i], WithinAbs(solved.col(i).dot(rewards), 1e-6));
      CHECK_THAT(deviations[i] * deviations[i], WithinAbs(prior(i, i) - solved.col(i).dot(cross.col(i)), 1e-6));
    }
  }
}

// An optimal stopping problem. Action 0 terminates. Action 1 moves to the next state, or terminates in the last.
struct ChainMdp {
  static constexpr int state_count = 4;
  static constexpr double discount = 0.9;
  using QTable = std::array<std::array<double, 2>, state_count>;
  static constexpr QTable rewards{{{1, -1}, {4, -1}, {0, -1}, {2, 6}}};
  static constexpr std::array<float, state_count> state_ids{0, 1, 2, 3};

  static bool is_terminal(int state, int action) { return action == 0 || state + 1 == state_count; }
  static Decision get_decision(int state) {
    return {std::span(state_ids).subspan(state, 1), std::span(action_ids).first(2), 2};
  }

  static QTable run_value_iteration() {
    QTable q{};
    for (int sweep = 0; sweep < state_count; ++sweep) {
      for (int state = 0; state < state_count; ++state) {
        for (const int action : {0, 1}) {
          q[state][action] =
              rewards[state][action] + (is_terminal(state, action) ? 0 : discount * std::ranges::max(q[state + 1]));
        }
      }
    }
    return q;
  }

  // Q-learning with a tabular kernel. Episodes start in each state in turn.
  static std::shared_ptr<const gp::Posterior> learn_q(ScheduleMethod method, double exploration_scale, int episodes) {
    InputLayout layout{.state_width = 1};
    layout.inputs.add("state", 1, state_count);
    layout.inputs.add("action", 1, 2);
    const Yaml spec = parse_yaml("product: [{delta: {over: state, variance: 100}}, {delta: {over: action}}]", "test");
    Learner learner(layout, gp::parse_kernel(spec, layout.inputs),
                    {.noise = 2,
                     .discount = discount,
                     .schedule = {.method = method},
                     .target = {.lambda = 0, .max_regret = 100},
                     .exploration = {LearnerOptions::Exploration::Method::independent, exploration_scale}},
                    6, Random(1));
    Random random(2);
    for (int index = 0; index < episodes; ++index) {
      const BehaviourPolicy behaviour = learner.make_behaviour_policy(index, random);
      Episode episode;
      for (int state = index % state_count;; ++state) {
        const int action = behaviour.choose_action(get_decision(state), random);
        episode.add_step(get_decision(state), action, rewards[state][action]);
        if (is_terminal(state, action)) break;
      }
      learner.learn(episode);
    }
    return learner.fit_final_posterior();
  }
};

TEST_CASE("with wide exploration, Q converges to that of value iteration") {
  const auto posterior = ChainMdp::learn_q(GENERATE(ScheduleMethod::refit, ScheduleMethod::incremental), 50, 3000);
  const ChainMdp::QTable expected = ChainMdp::run_value_iteration();
  for (int state = 0; state < ChainMdp::state_count; ++state) {
    QueryBuffer buffer;
    std::array<double, 2> means{};
    std::array<double, 2> deviations{};
    posterior->predict(ChainMdp::get_decision(state).build_queries(buffer), means.data(), deviations.data());
    for (const int action : {0, 1}) CHECK_THAT(means[action], WithinAbs(expected[state][action], 0.1));
  }
}

TEST_CASE("with Thompson sampling, the greedy policy becomes optimal") {
  const auto posterior = ChainMdp::learn_q(GENERATE(ScheduleMethod::refit, ScheduleMethod::incremental), 1, 300);
  const ChainMdp::QTable q = ChainMdp::run_value_iteration();
  for (int state = 0; state < ChainMdp::state_count; ++state) {
    const int action = choose_greedy_action(posterior->basis(), posterior->mean(), ChainMdp::get_decision(state));
    CHECK(q[state][action] == std::ranges::max(q[state]));
  }
}

TEST_CASE("GPTD with a tabular kernel and little noise gives each state's mean return") {
  gp::Inputs inputs;
  inputs.add("state", 1, 2);
  std::vector<Episode> episodes(2);
  for (double final_reward = 4; Episode& episode : episodes) {
    episode.add_step({std::span(ChainMdp::state_ids).subspan(0, 1)}, 0, -1);
    episode.add_step({std::span(ChainMdp::state_ids).subspan(1, 1)}, 0, std::exchange(final_reward, 10));
  }
  const auto posterior =
      fit_gptd({gp::parse_kernel(parse_yaml("delta", "test"), inputs), inputs}, episodes, 0.01, 4, Random(1));
  for (const double state : {0, 1}) {
    double mean = 0;
    double deviation = 0;
    posterior->predict({std::span(&state, 1)}, &mean, &deviation);
    CHECK_THAT(mean, WithinAbs(6 + state, 1e-3));
  }
}

TEST_CASE("a stored episode with an action index out of range is refused") {
  InputLayout layout{.state_width = 2};
  layout.inputs.add("point", 3);
  Random random(1);
  Episode episode = make_random_episode(2, 3, random);
  const auto reload = [&] {
    Writer out;
    episode.save(out);
    Reader in(out.bytes(), "checkpoint");
    return Episode::load(in, layout);
  };
  CHECK((reload().features == episode.features));
  episode.action_indices[1] = GENERATE(-1, 3);
  CHECK_THROWS_WITH(reload(), mentions("checkpoint"));
}

}  // namespace
}  // namespace gpdial::rl
