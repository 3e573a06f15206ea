#include "gp/online_posterior.hpp"

#include <algorithm>

#include "gp/simd.hpp"
#include "support/binary.hpp"
#include "support/error.hpp"

namespace gpdial::gp {

struct OnlinePosterior::Projection {
  std::vector<simd::Term> terms;           // φ, as indices into the system and values.
  std::vector<double> features;            // The same values, in the same order.
  std::vector<double> covariance_product;  // Σ φ

  // Sets `covariance_product`, and returns φᵀ Σ φ.
  double variance(const System& system) {
    covariance_product.resize(padded(system.size));
    simd::combine(terms, as_columns(system.covariance, system.size), nullptr, covariance_product.data());
    return std::max(0.0, dot(covariance_product.data()));
  }
  // φᵀφ
  double prior() const { return simd::dot(features.data(), features.data(), static_cast<int>(terms.size())); }
  double dot(const double* weights) const {
    double total = 0;
    for (const simd::Term& term : terms) total += term.value * weights[term.column];
    return total;
  }
};

OnlinePosterior::OnlinePosterior(Structure structure)
    : basis_(std::move(structure)), systems_(basis_.structure.systems), feature_indices_(basis_.structure.blocks()) {
  mean_.coefficients.resize(feature_indices_.size());
  for (int block = 0; block < std::ssize(feature_indices_); ++block) {
    systems_[basis_.structure.system_of_block[block]].blocks.push_back(block);
  }
}

int OnlinePosterior::project(const Queries& point, Projection& out) const {
  int system = -1;
  std::size_t count = 0;
  for (const Part& part : basis_.structure.parts) {
    const int block = part.block(point, 0);
    if (block < 0) continue;
    system = basis_.structure.system_of_block[block];
    const std::vector<int>& indices = feature_indices_[block];
    out.features.resize(std::max(out.features.size(), count + padded(static_cast<int>(indices.size()))));
    out.terms.resize(count + indices.size());
    basis_.dictionaries[block].project(part.kernel, point, out.features.data() + count);
    for (const int feature_index : indices) {
      out.terms[count] = {feature_index, out.features[count]};
      ++count;
    }
  }
  out.terms.resize(count);
  return system;
}

void OnlinePosterior::grow(const Queries& point, const DictionaryOptions& options, Projection& projection) {
  std::size_t next = 0;
  for (const Part& part : basis_.structure.parts) {
    const int block = part.block(point, 0);
    if (block < 0) continue;
    Dictionary& dictionary = basis_.dictionaries[block];
    const double* features = projection.features.data() + next;
    next += dictionary.size();
    if (dictionary.size() >= options.limit(part)) continue;
    const double feature = dictionary.try_add(part.kernel, point, features, options.threshold);
    if (feature == 0) continue;
    System& system = systems_[basis_.structure.system_of_block[block]];
    const int feature_index = system.size++;
    reserve(system.mean, system.size, 1);
    reserve(system.covariance, system.size, system.size);
    system.covariance(feature_index, feature_index) = 1;
    feature_indices_[block].push_back(feature_index);
    projection.features.resize(std::max(projection.features.size(), projection.terms.size() + 1));
    projection.features[projection.terms.size()] = feature;
    projection.terms.push_back({feature_index, feature});
  }
}

void OnlinePosterior::observe(const Queries& queries, const double* targets, double noise_variance,
                              const DictionaryOptions& options) {
  thread_local Projection projection;
  std::vector<bool> touched(systems_.size());
  for (int q = 0; q < queries.count; ++q) {
    const int index = project(queries.slice(q), projection);
    if (index < 0) continue;
    grow(queries.slice(q), options, projection);
    System& system = systems_[index];
    if (system.size == 0) continue;
    const double variance = projection.variance(system);
    // Where the value is already known to within Σ's rounding errors, an update would only amplify them.
    if (variance <= 1e-12 * projection.prior()) continue;
    const double gain = 1 / (noise_variance + variance);
    const double innovation = targets[q] - projection.dot(system.mean.data());
    system.mean.col(0).head(system.size) +=
        gain * innovation * Eigen::Map<Vector>(projection.covariance_product.data(), system.size);
    simd::add_outer(-gain, projection.covariance_product.data(), system.size, system.covariance.data(),
                    system.covariance.rows());
    touched[index] = true;
  }
  for (std::size_t index = 0; index < systems_.size(); ++index) {
    if (touched[index]) expand(systems_[index], systems_[index].mean.data(), mean_);
  }
}

void OnlinePosterior::expand(const System& system, const double* weights, Function& into) const {
  thread_local std::vector<double> block_weights;
  for (const int block : system.blocks) {
    block_weights.clear();
    for (const int feature_index : feature_indices_[block]) block_weights.push_back(weights[feature_index]);
    basis_.dictionaries[block].expand(block_weights.data(), into.coefficients[block]);
  }
}

double OnlinePosterior::variance(const Queries& point, double prior) const {
  thread_local Projection projection;
  const int index = project(point, projection);
  if (index < 0) return prior;
  return std::min(prior, std::max(0.0, prior - projection.prior()) + projection.variance(systems_[index]));
}

Function OnlinePosterior::draw(double scale, Random& random) const {
  Function function = mean_;
  for (const System& system : systems_) {
    if (system.size == 0) continue;
    // Rounding in the updates can leave Σ a little short of positive definite.
    Matrix factor = system.covariance.topLeftCorner(system.size, system.size);
    factor.diagonal().array() += 1e-9;
    if (!cholesky(factor)) fail("the posterior is too narrow to draw from: raise the noise");
    Vector weights(system.size);
    random.fill_normal({weights.data(), static_cast<std::size_t>(system.size)});
    multiply_lower(factor, weights);
    weights = system.mean.col(0).head(system.size) + scale * weights;
    expand(system, weights.data(), function);
  }
  return function;
}

void OnlinePosterior::save(Writer& out) const {
  basis_.save(out);
  for (const System& system : systems_) {
    if (system.size == 0) continue;
    for (const int block : system.blocks) out.raw(feature_indices_[block].data(), feature_indices_[block].size());
    write_matrix(out, system.mean.topRows(system.size));
    write_matrix(out, system.covariance.topLeftCorner(system.size, system.size));
  }
}

OnlinePosterior::OnlinePosterior(Structure structure, Reader& in) : OnlinePosterior(std::move(structure)) {
  basis_.load(in);
  for (System& system : systems_) {
    for (const int block : system.blocks) system.size += basis_.dictionaries[block].size();
    if (system.size == 0) continue;
    for (const int block : system.blocks) {
      for (int i = 0; i < basis_.dictionaries[block].size(); ++i)
        feature_indices_[block].push_back(in.get(0, system.size - 1));
    }
    system.mean = read_matrix(in, system.size, 1);
    system.covariance = read_matrix(in, system.size, system.size);
    reserve(system.mean, padded(system.size), 1);
    reserve(system.covariance, padded(system.size), system.size);
    expand(system, system.mean.data(), mean_);
  }
}

}  // namespace gpdial::gp
