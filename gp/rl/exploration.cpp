#include "gp/rl/exploration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpdial::rl {

int choose_greedy_action(const gp::Basis& basis, const gp::Function& q, const Decision& decision, double margin) {
  QueryBuffer buffer;
  ActionValues values(decision.action_count);
  basis.evaluate(q, decision.build_queries(buffer), gp::Scope::differences, values.data());
  if (decision.baseline_index) values[*decision.baseline_index] += margin;
  return static_cast<int>(std::ranges::max_element(values) - values.begin());
}

ThompsonSampler::ThompsonSampler(const gp::Posterior& posterior, LearnerOptions::Exploration options, Random& random)
    : posterior_(&posterior), scale_(options.scale) {
  if (options.method == LearnerOptions::Exploration::Method::joint) joint_sample_ = posterior.draw(scale_, random);
}

int ThompsonSampler::choose_action(const Decision& decision, Random& random) const {
  const gp::Basis& basis = posterior_->basis();
  if (joint_sample_) return choose_greedy_action(basis, *joint_sample_, decision);

  // A posterior variance costs far more than a mean, and is at most the prior variance. So the actions are visited in
  // descending order of the upper bound on their sample, until no bound exceeds the best sample.
  QueryBuffer buffer;
  const gp::Queries actions = decision.build_queries(buffer);
  ActionValues means(actions.count);
  ActionValues priors(actions.count);
  ActionValues normals(actions.count);
  ActionValues bounds(actions.count);
  basis.evaluate(posterior_->mean(), actions, gp::Scope::differences, means.data());
  basis.prior_variance(actions, priors.data());
  for (int i = 0; i < actions.count; ++i) {
    normals[i] = scale_ * random.normal();
    bounds[i] = means[i] + std::max(0.0, normals[i]) * std::sqrt(priors[i]);
  }
  constexpr double lowest = std::numeric_limits<double>::lowest();
  double best_sample = lowest;
  for (int best_index = 0;;) {
    const int i = static_cast<int>(std::ranges::max_element(bounds) - bounds.begin());
    if (!(std::exchange(bounds[i], lowest) > best_sample)) return best_index;
    const double sample = means[i] + normals[i] * std::sqrt(posterior_->variance(actions.slice(i), priors[i]));
    if (sample > best_sample) std::tie(best_sample, best_index) = std::pair(sample, i);
  }
}

}  // namespace gpdial::rl
