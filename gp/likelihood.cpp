#include "gp/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "gp/gaussian.hpp"
#include "gp/simd.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace gpdial::gp {
namespace {

// Σ wᵢⱼ ∂k(xᵢ, xⱼ)/∂log θ for every hyperparameter θ at once, by reverse differentiation of the tree. No matrix of
// derivatives is ever formed, so memory depends on the size of a block alone.
class KernelGradient {
 public:
  // The kernel must outlive this, unchanged. No block may hold more than `capacity` numbers, padding included.
  KernelGradient(const Kernel& kernel, std::size_t capacity) : kernel_(&kernel), values_(capacity), scratch_(capacity) {
    for (const Kernel& child : kernel.children) children_.emplace_back(child, capacity);
    if (kernel.form != Kernel::Form::leaf) return;
    const std::vector<int> runs = kernel.type->has_lengthscale ? kernel.get_lengthscale_runs() : std::vector<int>();
    slopes_.resize(capacity * (1 + kernel.shape.size()));
    sums_.resize(1 + runs.size() + std::ranges::count(kernel.type->shape, false, &ShapeParameter::is_integer));
    if (runs.size() < 2) return;
    for (int first = 0; const int run : runs) {
      const auto columns = kernel.columns.begin() + first;
      lengthscale_leaves_.push_back({.type = kernel.type,
                                     .columns = {columns, columns + run},
                                     .lengthscales = {kernel.lengthscales[first]},
                                     .shape = kernel.shape});
      first += run;
    }
  }

  // Adds a block to the sums. `weights` is laid out as Kernel::evaluate's result, with 0 in the padding.
  void add(const Queries& queries, const Columns& points, const double* weights) {
    const Block block{queries, points, queries.count * padded(points.count)};
    forward(block);
    backward(block, weights);
  }

  // The sums so far, in the order of `hyperparameters`.
  std::vector<double> sums() const {
    std::vector<double> all = sums_;
    for (const KernelGradient& child : children_) all.append_range(child.sums());
    return all;
  }

 private:
  struct Block {
    Queries queries;
    Columns points;
    int size;

    std::span<double> get_span(std::vector<double>& buffer) const { return std::span(buffer).first(size); }
  };

  void forward(const Block& block) {
    const std::span<double> values = block.get_span(values_);
    if (kernel_->form == Kernel::Form::leaf) {
      kernel_->measure(block.queries, block.points, values.data());
      if (kernel_->type->has_lengthscale && lengthscale_leaves_.empty()) std::ranges::copy(values, scratch_.begin());
      return kernel_->type->profile(*kernel_, values, slopes_.data());
    }
    for (KernelGradient& child : children_) child.forward(block);
    std::copy_n(children_.front().values_.begin(), block.size, values.begin());
    const auto combine = kernel_->form == Kernel::Form::sum ? simd::add : simd::multiply;
    for (const KernelGradient& child : std::span(children_).subspan(1)) combine(child.values_.data(), values);
  }

  void backward(const Block& block, const double* weights) {
    if (kernel_->form == Kernel::Form::leaf) return backward_leaf(block, weights);
    for (KernelGradient& child : children_) {
      if (kernel_->form == Kernel::Form::sum) {
        child.backward(block, weights);
        continue;
      }
      // The other factors are multiplied out afresh: dividing the product by this one would fail where it is 0.
      std::copy_n(weights, block.size, scratch_.begin());
      for (const KernelGradient& other : children_) {
        if (&other != &child) simd::multiply(other.values_.data(), block.get_span(scratch_));
      }
      child.backward(block, scratch_.data());
    }
  }

  // ∂k/∂log variance = k, and ∂k/∂log ℓ = −2 s_ℓ ∂k/∂s, where s_ℓ is the part of s from the columns that ℓ scales.
  void backward_leaf(const Block& block, const double* weights) {
    auto sum = sums_.begin();
    *sum++ += simd::dot(weights, values_.data(), block.size);
    if (kernel_->type->has_lengthscale) {
      simd::multiply(weights, block.get_span(slopes_));
      for (std::size_t i = 0; i < std::max<std::size_t>(1, lengthscale_leaves_.size()); ++i) {
        if (!lengthscale_leaves_.empty()) lengthscale_leaves_[i].measure(block.queries, block.points, scratch_.data());
        *sum++ -= 2 * simd::dot(slopes_.data(), scratch_.data(), block.size);
      }
    }
    for (std::size_t i = 0; i < kernel_->shape.size(); ++i) {
      if (kernel_->type->shape[i].is_integer) continue;
      if (i == 0 && kernel_->type->measure == Measure::phase) {
        kernel_->measure_by_period(block.queries, block.points, scratch_.data());
        *sum++ += simd::dot(slopes_.data(), scratch_.data(), block.size);
        continue;
      }
      *sum++ += kernel_->shape[i] * simd::dot(weights, &slopes_[(1 + i) * block.size], block.size);
    }
  }

  const Kernel* kernel_;
  std::vector<KernelGradient> children_;
  std::vector<Kernel> lengthscale_leaves_;  // If a leaf has several length scales: the leaf over the columns of each.
  std::vector<double> values_;
  std::vector<double> slopes_;
  std::vector<double> scratch_;  // A leaf's s, or the weights for one factor of a product.
  std::vector<double> sums_;
};

}  // namespace

VectorView check_observations(const MatrixView& points, const VectorView& targets) {
  if (points.cols() != targets.size())
    fail("there are {} points but {} targets: give one for each", points.cols(), targets.size());
  if (targets.size() == 0) fail("there are no points to fit");
  if (!is_finite(points) || !is_finite(targets)) fail("the points and targets to fit must all be finite numbers");
  return targets;
}

Likelihood::Likelihood(const MatrixView& points, const VectorView& targets, double max_jitter, double min_jitter)
    : factor_(points, max_jitter, min_jitter), targets_(check_observations(points, targets)) {}

std::optional<Evidence> Likelihood::value(const Kernel& kernel, double noise_variance) {
  check_interrupt();
  if (!factor_.factorise(kernel, noise_variance)) return std::nullopt;
  whitened_ = targets_;
  solve_lower(factor_.lower(), Op::plain, whitened_);
  const double log_likelihood = log_density(factor_.lower(), whitened_);
  if (!std::isfinite(log_likelihood)) return std::nullopt;
  return Evidence{log_likelihood, factor_.jitter()};
}

std::optional<Evidence> Likelihood::value_and_gradient(const Kernel& kernel, double noise_variance) {
  std::optional<Evidence> evidence = value(kernel, noise_variance);
  if (!evidence) return std::nullopt;
  Eigen::Ref<Matrix> lower = factor_.lower();
  Vector& alpha = alpha_ = whitened_;
  solve_lower(lower, Op::transposed, alpha);
  invert_from_cholesky(lower);
  const double by_noise = 0.5 * (alpha.squaredNorm() - lower.trace());
  // Jitter is a fraction of the mean diagonal, so each Kᵢᵢ also contributes to the noise.
  const double through_jitter = by_noise * factor_.jitter_fraction() / factor_.size();

  Vector buffer(Tile::capacity);
  KernelGradient gradient(kernel, buffer.size());
  factor_.for_each_tile([&](const Tile& tile) {
    // An entry below the diagonal stands for its mirror image too, which cancels the ½.
    auto weights = tile.map_buffer(buffer);
    weights.setZero();
    for (int q = 0; q < tile.queries.count; ++q) {
      const int column = tile.column + q;
      const int first = std::max(tile.row, column);
      const int count = tile.row + tile.points.count - first;
      auto entries = weights.col(q).segment(first - tile.row, count);
      entries = alpha[column] * alpha.segment(first, count) - lower.col(column).segment(first, count);
      if (first == column) entries[0] = 0.5 * entries[0] + through_jitter;
    }
    gradient.add(tile.queries, tile.points, weights.data());
  });
  evidence->gradient = gradient.sums();
  evidence->gradient.push_back(by_noise * noise_variance * (1 + factor_.jitter_fraction()));
  if (!std::ranges::all_of(evidence->gradient, [](double slope) { return std::isfinite(slope); })) return std::nullopt;
  return evidence;
}

Vector Likelihood::times_alpha(const Kernel& kernel, double noise_variance) const {
  const double jitter = factor_.jitter_fraction() * (variances(kernel, factor_.points()).mean() + noise_variance);
  Vector product = (noise_variance + jitter) * alpha_;
  Vector buffer(Tile::capacity);
  factor_.for_each_tile([&](const Tile& tile) {
    kernel.evaluate(tile.queries, tile.points, buffer.data());
    for (int q = 0; q < tile.queries.count; ++q) {
      const int column = tile.column + q;
      const int first = std::max(tile.row, column);
      const int count = tile.row + tile.points.count - first;
      const auto entries = tile.map_buffer(buffer).col(q).segment(first - tile.row, count);
      product.segment(first, count) += alpha_[column] * entries;
      product[column] +=
          simd::dot(entries.data(), &alpha_[first], count) - (first == column ? entries[0] * alpha_[first] : 0);
    }
  });
  return product;
}

Matrix Likelihood::information(const MatrixView& slopes) const {
  // With T the lower triangle that is held, C⁻¹ = T + Tᵀ − its diagonal.
  Matrix product = slopes;
  multiply_lower(factor_.lower(), product);
  product -= 0.5 * factor_.lower().diagonal().asDiagonal() * slopes;
  Matrix half(slopes.cols(), slopes.cols());
  multiply(0.5, slopes, Op::transposed, product, Op::plain, 0, half);
  return half + half.transpose();
}

}  // namespace gpdial::gp
