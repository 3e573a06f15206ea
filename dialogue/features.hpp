// Named groups of numbers that describe a turn to a learner.
#pragma once

#include <string>
#include <vector>

#include "dialogue/state.hpp"

namespace gpdial::dialogue {

// Appends features to a list. Most lie in 0 to 1.
class FeatureList {
 public:
  explicit FeatureList(std::vector<float>& values) : values_(values) {}
  [[gnu::flatten]] FeatureList& operator<<(double value) {
    values_.push_back(static_cast<float>(value));
    return *this;
  }

 private:
  std::vector<float>& values_;
};

// Always appends the same number of finite features in one domain. `slot` is no_slot unless the group is per_slot.
using FeatureExtractor = void(const StateView& view, SlotId slot, FeatureList& out);

struct FeatureGroup {
  std::string name;
  bool per_slot;            // It describes the slot of an action, and is 0 for an action without one.
  bool domain_independent;  // It has the same meaning in every domain.
  FeatureExtractor* extract;
  int version = 1;  // Increase it when the meaning of a feature changes, so that older policy files are refused.

  // Calls `extract`, and throws unless that appends `size` finite numbers.
  void append(const StateView& view, SlotId slot, std::size_t size, std::vector<float>& features) const;
};

}  // namespace gpdial::dialogue
