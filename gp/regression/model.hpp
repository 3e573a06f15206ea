// Automatic regression: normalised, tuned, and exact or sparse depending on the size of the data.
#pragma once

#include <memory>
#include <optional>

#include "gp/regression/regression.hpp"
#include "gp/regression/scales.hpp"

namespace gpdial::gp {

inline constexpr std::string_view default_regression_kernel = "matern52: {ard: true}";

struct FitOptions {
  enum class Method { automatic, exact, sparse };
  static std::vector<std::string> method_names() { return {"auto", "exact", "sparse"}; }
  static constexpr double max_noise = 1e30;
  static constexpr int exact_limit = 5000;  // The automatic method is sparse for more points than this.
  static constexpr int max_restarts = 1000;

  std::optional<Yaml> kernel;      // A spec. Its numbers are in the data's units.
  std::vector<std::string> names;  // Of the inputs, for the spec's `over`. By default x0, x1 and so on.
  std::optional<double> noise;     // Fixes the standard deviation of an observation.
  bool normalise = true;
  bool learn = true;  // Otherwise the parameters stay as the spec gives them.
  int restarts = 2;
  std::uint64_t seed = 0;
  Method method = Method::automatic;
  int inducing_points = 1000;

  // From a map with the keys kernel, noise, restarts, learn, normalise, method, inducing and seed. The kernel may be
  // text.
  static FitOptions read(const Yaml& node, std::vector<std::string> input_names);

  bool is_sparse(Eigen::Index points) const {
    return method == Method::automatic ? points > exact_limit : method == Method::sparse;
  }
};

// Statistics of the hyperparameter search.
struct FitSummary {
  int evaluations = 0;
  int failed_starts = 0;
  bool converged = true;
  int tuned_points = 0;  // A sparse fit learns its parameters from a sample.
};

class Model final : public Regression {
 public:
  // The points are one to a column.
  static Model fit(const MatrixView& points, const VectorView& targets, const FitOptions& options = {});

  // With the parameters that were learned.
  const Kernel& kernel() const { return kernel_; }
  const Scales& scales() const { return scales_; }
  // Of the call to `fit`. It is not stored.
  const FitSummary& summary() const { return summary_; }
  // 0 in an exact fit.
  int inducing_points() const;

  int size() const override { return inner_->size(); }
  double jitter() const override { return inner_->jitter(); }
  double log_marginal_likelihood() const override { return inner_->log_marginal_likelihood(); }

  void save(Writer& out) const;
  static Model load(Reader& in);

 private:
  Model(Scales scales, Kernel kernel, std::unique_ptr<Regression> inner, FitSummary summary)
      : Regression(inner->inputs(), inner->noise_variance()),
        scales_(std::move(scales)),
        kernel_(std::move(kernel)),
        inner_(std::move(inner)),
        summary_(summary) {}

  Moments compute_moments(const MatrixView& points, MomentKind kind) const override;
  void observe(const MatrixView& points, const VectorView& targets) override;
  Moments compute_left_out(const MatrixView& points, const VectorView& targets) const override;

  Scales scales_;
  Kernel kernel_;
  std::unique_ptr<Regression> inner_;  // Of the centred data.
  FitSummary summary_;
};

}  // namespace gpdial::gp
