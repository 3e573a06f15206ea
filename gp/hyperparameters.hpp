// The continuous parameters of a kernel, as one flat list.
#pragma once

#include <algorithm>
#include <optional>

#include "gp/kernel.hpp"

namespace gpdial::gp {

// A view into a kernel, which must outlive it.
struct Hyperparameter {
  std::string name;             // Its key in the leaf's spec.
  std::span<double> storage;    // Several, for the length scale of a group.
  Range limits;                 // The positive values that a spec may give it.
  std::optional<Range> bounds;  // The narrower range that the spec asks for.
  bool fixed = false;

  double value() const { return storage.front(); }
  void set(double value) const { std::ranges::fill(storage, value); }
};

// Leaf by leaf from the left: the variance, each distinct length scale, then the shape parameters that are not whole
// numbers. Gradients come in this order. A parameter at 0 has no logarithm to learn, and counts as fixed.
std::vector<Hyperparameter> hyperparameters(Kernel& kernel);

}  // namespace gpdial::gp
