#include "gp/rl/planning.hpp"

namespace gpdial::rl {
namespace {

struct UntakenAction {
  const Episode* episode;
  int step;
  int action_index;
  int global_step;  // The index among the steps of all episodes.
};

std::vector<UntakenAction> list_untaken_actions(Episodes episodes) {
  std::vector<UntakenAction> actions;
  for (int global_step = 0; const auto& episode : episodes) {
    for (int step = 0; step < episode->step_count(); ++step, ++global_step) {
      const int count = episode->get_decision(step).action_count;
      for (int index = 0; index < count; ++index) {
        if (index != episode->action_indices[step]) actions.push_back({episode.get(), step, index, global_step});
      }
    }
  }
  return actions;
}

// Regression on the state features, with a prior variance that follows the variance of `values`.
std::shared_ptr<gp::Posterior> fit_values(const gp::Matrix& states, const gp::Vector& values, int size, Random random) {
  gp::Inputs inputs{.variance = 1 + (values.array() - values.mean()).square().mean()};
  inputs.add("state", static_cast<int>(states.rows()));
  const gp::Kernel kernel = gp::parse_kernel(parse_yaml("matern32: {lengthscale: 3}", "the planner's kernel"), inputs);
  return gp::fit_batch({kernel, inputs}, states, values, 0.1 * inputs.variance, {.shared_size = size}, random);
}

}  // namespace

Transitions Transitions::from_episodes(const InputLayout& layout, Episodes episodes) {
  const int count = count_steps(episodes);
  Transitions result{gp::Vector(count), gp::Vector(count), gp::Matrix(layout.state_width, count)};
  for (int column = 0; const auto& episode : episodes) {
    for (int step = 0; step < episode->step_count(); ++step, ++column) {
      const bool is_terminal = step + 1 == episode->step_count();
      result.rewards[column] = episode->rewards[step];
      result.ends[column] = is_terminal ? 1 : 0;
      std::ranges::copy(episode->get_decision(is_terminal ? step : step + 1).state_features,
                        result.next.col(column).data());
    }
  }
  return result;
}

TransitionModel::TransitionModel(const InputLayout& layout, const LearnerOptions::Model& options, Episodes episodes,
                                 Random random)
    : state_width_(layout.state_width), noise_variance_(options.noise * options.noise) {
  std::size_t first = episodes.size();
  for (int remaining = options.max_steps; first > 0 && remaining > 0;) remaining -= episodes[--first]->step_count();
  episodes = episodes.subspan(first);
  const gp::Matrix points = collect_taken_points(layout, episodes);
  const Transitions observed = Transitions::from_episodes(layout, episodes);
  const gp::Structure structure(gp::parse_kernel(options.kernel, layout.inputs), layout.inputs);
  gp::Design design(std::make_shared<gp::Basis>(
      structure, points, gp::DictionaryOptions{.size = options.size, .shared_size = options.size}, random));
  design.append(points);
  posterior_ = std::make_shared<gp::BatchPosterior>(design.basis(), design.gram(), noise_variance_);
  gp::Matrix targets(points.cols(), 2 + state_width_);
  targets << observed.rewards, observed.ends, (observed.next - points.topRows(state_width_)).transpose();
  for (const auto& target : targets.colwise()) {
    const double offset = target.mean();
    posterior_->solve(design.correlate((target.array() - offset).matrix()), offset);
    outputs_.emplace_back(posterior_->weights(), offset);
  }
}

Transitions TransitionModel::predict(const gp::MatrixView& points) const {
  gp::Design design(posterior_->shared_basis());
  design.append(points);
  gp::Matrix values(points.cols(), outputs_.size());
  for (int i = 0; const auto& [weights, offset] : outputs_) values.col(i++) = design.predict(weights).array() + offset;
  const gp::Vector ends = values.col(1).cwiseMax(0).cwiseMin(1);
  const gp::Vector stretch = (1 - ends.array()).max(0.5).inverse();
  return {values.col(0), ends,
          points.topRows(state_width_) + values.rightCols(state_width_).transpose() * stretch.asDiagonal()};
}

double TransitionModel::compute_certainty(const gp::Queries& point) const {
  double prior = 0;
  posterior_->basis().prior_variance(point, &prior);
  return 1 / (1 + 10 * posterior_->variance(point, prior) / noise_variance_);
}

SimulatedTransitions simulate_transitions(const InputLayout& layout, const LearnerOptions& options, Episodes episodes,
                                          const gp::Vector& values, Random random) {
  std::vector<UntakenAction> untaken = list_untaken_actions(episodes);
  random.subsample(untaken, options.model.imagined);
  const int count = static_cast<int>(untaken.size());
  SimulatedTransitions simulated{gp::Matrix(layout.inputs.size(), count), gp::Vector(count)};
  if (count == 0) return simulated;
  gp::Matrix taken(simulated.points.rows(), count);
  for (int i = 0; const auto& [episode, step, action_index, global_step] : untaken) {
    const Decision decision = episode->get_decision(step);
    decision.write_point(action_index, simulated.points.col(i).data());
    decision.write_point(episode->action_indices[step], taken.col(i++).data());
    simulated.steps.push_back(global_step);
  }

  const TransitionModel model(layout, options.model, episodes, random.fork(0));
  const std::vector<int> sample = random.sample(values.size(), options.model.max_steps);
  const auto state_values =
      fit_values(collect_taken_points(layout, episodes)(Eigen::seqN(0, layout.state_width), sample), values(sample),
                 2 * options.model.size, random.fork(1));
  const auto score = [&](const gp::Matrix& points) -> gp::Vector {
    const Transitions outcome = model.predict(points);
    gp::Vector next(count);
    state_values->basis().evaluate(state_values->mean(), gp::as_queries(outcome.next), gp::Scope::absolute,
                                   next.data());
    return outcome.rewards.array() + options.discount * (1 - outcome.ends.array()) * next.array();
  };
  simulated.advantages = score(simulated.points) - score(taken);
  for (int i = 0; i < count; ++i)
    simulated.weights[i] = options.model.trust * model.compute_certainty(gp::as_queries(simulated.points).slice(i));
  return simulated;
}

}  // namespace gpdial::rl
