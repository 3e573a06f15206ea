#pragma once

#include <memory>

#include "dialogue/features.hpp"
#include "dialogue/search/search_task.hpp"
#include "support/random.hpp"

namespace gpdial::policies {

using dialogue::StateView;
using dialogue::SummaryAction;

// Const, and shared between threads.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual SummaryAction choose(const StateView& view, Random& random) const = 0;
};

class RandomPolicy final : public Policy {
 public:
  SummaryAction choose(const StateView& view, Random& random) const override {
    return random.sample_element(view.summary.legal_actions);
  }
};

// The handcrafted policy of the PyDial benchmark. It ignores the masks.
class BenchmarkHandcrafted final : public Policy {
 public:
  SummaryAction choose(const StateView& view, Random& random) const override;
};

// The handcrafted policy of the default rules: it confirms uncertain values, requests the slot that best splits the
// matches until about three constraints are known or three slots are `dontcare`, and then offers.
class FormPolicy final : public Policy {
 public:
  SummaryAction choose(const StateView& view, Random& random) const override;
};

// The policy called "handcrafted" or "random" under a set of rules, or null for any other name.
std::shared_ptr<const Policy> make_fixed_policy(std::string_view name, dialogue::ActionSpaceKind rules);

}  // namespace gpdial::policies
