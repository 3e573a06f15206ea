#pragma once

#include <memory>
#include <vector>

#include "gp/posterior.hpp"
#include "policies/encoder.hpp"

namespace gpdial::policies {

struct ActionValue {
  SummaryAction action;
  double mean;
  double deviation;
};

// Chooses the legal action with the highest posterior mean of Q. See rl::choose_greedy_action for `margin`.
class GpPolicy final : public Policy {
 public:
  GpPolicy(std::shared_ptr<const Encoder> encoder, std::shared_ptr<const gp::Posterior> posterior, double margin)
      : encoder_(std::move(encoder)), posterior_(std::move(posterior)), margin_(margin) {}

  SummaryAction choose(const StateView& view, Random& random) const override;
  // Q for each legal action, the margin included.
  std::vector<ActionValue> predict_action_values(const StateView& view) const;

  // A copy that explores, for logging data to learn from: each choice uses a posterior sample of Q, whose deviation
  // from the mean is multiplied by `scale`. Its choices depend on the order of all calls.
  std::shared_ptr<const GpPolicy> make_exploring_policy(double scale, Random random) const;

  const Encoder& encoder() const { return *encoder_; }
  const gp::Posterior& posterior() const { return *posterior_; }
  int dictionary_size() const { return posterior_->basis().size(); }
  // With the tuned parameters, if `learner.tune` is set.
  const gp::Kernel& kernel() const { return posterior_->basis().structure.full_kernel; }

 private:
  struct Samples;

  std::shared_ptr<const Encoder> encoder_;
  std::shared_ptr<const gp::Posterior> posterior_;
  double margin_;
  std::shared_ptr<Samples> samples_;
};

}  // namespace gpdial::policies
