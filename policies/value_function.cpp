#include "policies/value_function.hpp"

#include <algorithm>
#include <cmath>

#include "gp/rl/learner_options.hpp"

namespace gpdial::policies {

void ValueFunctionOptions::read(Settings& settings, const dialogue::ContextSchema& context) {
  settings.integer("dialogues", dialogues, 0, 50'000);
  settings.integer("size", size, 1, 4000);
  settings.number("noise", noise, 1e-3, 1e4);
  kernel = rl::read_kernel_spec(settings, fmt::format("matern32: {{over: [dialogue{}], lengthscale: 3, variance: 64}}",
                                                      context.fields.empty() ? "" : ", context"));
}

Encoder make_value_encoder(const dialogue::Manager& manager, const Yaml& kernel_spec) {
  Encoder encoder(manager, kernel_spec);
  if (encoder.has_action_features())
    kernel_spec.fail("the outlook is about a state, so its kernel cannot read an action: give each leaf an \"over\"");
  return encoder;
}

Estimate ValueFunction::predict(const StateView& view) const {
  std::vector<float> features;
  encoder_.extract_features(view, features);
  const std::vector<double> point(features.begin(), features.end());
  Estimate estimate{};
  posterior_->predict({point}, &estimate.mean, &estimate.deviation);
  // The training data has no long runs of non-understandings. So the estimate is mixed with a breakdown of return 0,
  // whose probability grows with the non-understanding count beyond the range that the features distinguish.
  constexpr double max_modelled_count = 1.5;
  const double excess = std::max(0.0, view.state.frame().belief.non_understanding_count - max_modelled_count);
  const double survival = std::exp(-excess * excess / 2);
  const double at_risk = std::max(estimate.mean, 0.0);
  return {estimate.mean - (1 - survival) * at_risk,
          std::sqrt(estimate.deviation * estimate.deviation + survival * (1 - survival) * at_risk * at_risk)};
}

}  // namespace gpdial::policies
