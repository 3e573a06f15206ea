// The interface of all regression classes. A matrix of points has one point per column.
#pragma once

#include "gp/gaussian.hpp"

namespace gpdial::gp {

// A joint covariance grows with the square of this, and a draw's time with the cube.
inline constexpr int max_joint_points = 10'000;

struct Band {
  Vector low;
  Vector high;
};

// Point by point.
struct Prediction {
  Vector mean;
  Vector deviation;              // Of the function.
  Vector observation_deviation;  // Of a new observation, which has noise too.

  // Central credible intervals with probability `level`.
  Band interval(double level = 0.95) const;
  Band observation_interval(double level = 0.95) const;
  // How well these observations were predicted: the root mean square error, and the mean log density.
  // That is not finite if an observation's deviation is 0.
  double error(const VectorView& targets) const;
  double log_density(const VectorView& targets) const;
};

// A fit to some data. Const members may be called from many threads at once. Bad input throws, and changes nothing.
class Regression {
 public:
  virtual ~Regression() = default;

  Vector mean(const MatrixView& points) const { return compute_marginals(points, MomentKind::mean).mean; }
  Prediction predict(const MatrixView& points) const {
    return to_prediction(compute_marginals(points, MomentKind::variance));
  }
  // The function at all the points together, after the data and before them. Draws come from Gaussian::sample.
  Gaussian posterior(const MatrixView& points) const { return compute_joint(points, MomentKind::covariance); }
  Gaussian prior(const MatrixView& points) const { return compute_joint(points, MomentKind::prior); }

  // Takes in more data, with the same result as a fit to all of them at once.
  void add(const MatrixView& points, const VectorView& targets);
  // For each point that was fitted, what a fit to all the others would predict. Give all the data, in their order.
  Prediction leave_one_out(const MatrixView& points, const VectorView& targets) const;

  int inputs() const { return inputs_; }
  virtual int size() const = 0;
  double noise_variance() const { return noise_variance_; }
  // The variance that had to be added to the noise for a stable result.
  virtual double jitter() const = 0;
  virtual double log_marginal_likelihood() const = 0;

 protected:
  Regression(int inputs, double noise_variance);

  enum class MomentKind { mean, variance, covariance, prior };
  // `covariance` has no column, a column of variances, or a covariance in its lower triangle.
  struct Moments {
    Vector mean;
    Matrix covariance;
  };
  // These receive validated input. compute_moments receives it in chunks unless `kind` requests a covariance.
  virtual Moments compute_moments(const MatrixView& points, MomentKind kind) const = 0;
  virtual void observe(const MatrixView& points, const VectorView& targets) = 0;
  virtual Moments compute_left_out(const MatrixView& points, const VectorView& targets) const = 0;

  // Calls visit(first, count) for chunks of points whose features fit in memory, and are enough for fast products.
  template <class Visit>
  static void for_each_chunk(Eigen::Index points, const Visit& visit) {
    constexpr Eigen::Index chunk = 1024;
    for (Eigen::Index first = 0; first < points; first += chunk) visit(first, std::min(chunk, points - first));
  }

 private:
  friend class Model;  // It delegates to the protected members of another Regression.

  void check_points(const MatrixView& points) const;
  Moments compute_marginals(const MatrixView& points, MomentKind kind) const;
  Gaussian compute_joint(const MatrixView& points, MomentKind kind) const;
  Prediction to_prediction(Moments result) const;

  int inputs_;
  double noise_variance_;
};

}  // namespace gpdial::gp
