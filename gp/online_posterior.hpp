// A sparse GP that takes one observation at a time and grows its dictionaries as it goes (Engel et al., 2005).
#pragma once

#include <vector>

#include "gp/posterior.hpp"

namespace gpdial::gp {

// The weights of each system are one Gaussian, updated as in a Kalman filter. A new feature joins with its standard
// normal prior, since earlier points lay within ν of the span without it.
class OnlinePosterior final : public Posterior {
 public:
  explicit OnlinePosterior(Structure structure);
  OnlinePosterior(Structure structure, Reader& in);

  // Conditions on targets[q] = f(query q) + noise, for each query in order.
  void observe(const Queries& queries, const double* targets, double noise_variance, const DictionaryOptions& options);

  const Basis& basis() const override { return basis_; }
  const Function& mean() const override { return mean_; }
  double variance(const Queries& point, double prior) const override;
  Function draw(double scale, Random& random) const override;
  void save(Writer& out) const override;

 private:
  struct System {
    std::vector<int> blocks;
    int size = 0;
    Matrix mean;  // One column. Both have spare rows of 0.
    Matrix covariance;
  };
  struct Projection;

  // φ of a point in the order of its system's weights, and the system, or −1 if no part knows the point.
  int project(const Queries& point, Projection& out) const;
  void grow(const Queries& point, const DictionaryOptions& options, Projection& projection);
  void expand(const System& system, const double* weights, Function& into) const;

  Basis basis_;
  std::vector<System> systems_;
  std::vector<std::vector<int>> feature_indices_;  // For each block, the indices of its features in its system.
  Function mean_;
};

}  // namespace gpdial::gp
