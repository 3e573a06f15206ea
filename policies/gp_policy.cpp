#include "policies/gp_policy.hpp"

#include <array>
#include <atomic>

#include "gp/rl/exploration.hpp"

namespace gpdial::policies {

// Sampling a function takes far longer than a turn, so the samples are precomputed and used round-robin.
struct GpPolicy::Samples {
  std::array<gp::Function, 127> functions;
  std::atomic<std::size_t> use_count = 0;
};

std::shared_ptr<const GpPolicy> GpPolicy::make_exploring_policy(double scale, Random random) const {
  auto policy = std::make_shared<GpPolicy>(*this);
  policy->samples_ = std::make_shared<Samples>();
  for (gp::Function& function : policy->samples_->functions) function = posterior_->draw(scale, random);
  return policy;
}

SummaryAction GpPolicy::choose(const StateView& view, Random& /*random*/) const {
  const std::vector<SummaryAction>& actions = view.summary.legal_actions;
  if (actions.size() == 1) return actions.front();
  thread_local std::vector<float> buffer;  // Only saves allocations: no value outlives the call.
  const gp::Function& q =
      samples_ ? samples_->functions[samples_->use_count++ % samples_->functions.size()] : posterior_->mean();
  return actions[rl::choose_greedy_action(posterior_->basis(), q, encoder_->encode(view, buffer), margin_)];
}

std::vector<ActionValue> GpPolicy::predict_action_values(const StateView& view) const {
  std::vector<float> features;
  rl::QueryBuffer buffer;
  const rl::Decision decision = encoder_->encode(view, features);
  rl::ActionValues means(decision.action_count);
  rl::ActionValues deviations(decision.action_count);
  posterior_->predict(decision.build_queries(buffer), means.data(), deviations.data());
  if (decision.baseline_index) means[*decision.baseline_index] += margin_;
  std::vector<ActionValue> result(decision.action_count);
  for (int i = 0; i < decision.action_count; ++i) result[i] = {view.summary.legal_actions[i], means[i], deviations[i]};
  return result;
}

}  // namespace gpdial::policies
