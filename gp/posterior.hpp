// The posterior of a sparse GP given noisy observations.
#pragma once

#include <cmath>

#include "gp/basis.hpp"

namespace gpdial::gp {

// Const members may be called from many threads at once.
class Posterior {
 public:
  virtual ~Posterior() = default;

  virtual const Basis& basis() const = 0;
  virtual const Function& mean() const = 0;
  // The variance of the function, without noise, at one point whose prior variance is `prior`. It includes the
  // residual outside the dictionaries, and lies in [0, prior].
  virtual double variance(const Queries& point, double prior) const = 0;
  // A draw from the joint posterior, with its distance from the mean multiplied by `scale`. It lies in the span of
  // the dictionaries, so it lacks the residual: in a block that has no points yet, it equals the mean.
  virtual Function draw(double scale, Random& random) const = 0;
  virtual void save(Writer& out) const = 0;

  // The mean and the standard deviation at each query.
  void predict(const Queries& queries, double* means, double* deviations) const {
    basis().evaluate(mean(), queries, Scope::absolute, means);
    basis().prior_variance(queries, deviations);
    for (int q = 0; q < queries.count; ++q) deviations[q] = std::sqrt(variance(queries.slice(q), deviations[q]));
  }
};

}  // namespace gpdial::gp
