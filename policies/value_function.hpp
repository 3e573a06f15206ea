// V, the return that a policy can expect from a dialogue state. Configs and replies call it the "outlook".
#pragma once

#include <memory>

#include "gp/posterior.hpp"
#include "policies/encoder.hpp"

namespace gpdial::policies {

struct ValueFunctionOptions {
  int dialogues = 3000;  // The number of simulated dialogues that V is fitted to; 0 disables V.
  int size = 256;        // Of the dictionary.
  double noise = 3;
  Yaml kernel;

  void read(Settings& settings, const dialogue::ContextSchema& context);
};

// The encoder for a kernel of V. Throws if the kernel reads an action feature.
Encoder make_value_encoder(const dialogue::Manager& manager, const Yaml& kernel_spec);

struct Estimate {
  double mean;
  double deviation;
};

class ValueFunction {
 public:
  ValueFunction(Encoder encoder, std::shared_ptr<const gp::Posterior> posterior)
      : encoder_(std::move(encoder)), posterior_(std::move(posterior)) {}

  Estimate predict(const StateView& view) const;
  const Encoder& encoder() const { return encoder_; }
  const gp::Posterior& posterior() const { return *posterior_; }

 private:
  Encoder encoder_;
  std::shared_ptr<const gp::Posterior> posterior_;
};

}  // namespace gpdial::policies
