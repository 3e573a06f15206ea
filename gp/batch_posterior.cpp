#include "gp/batch_posterior.hpp"

#include <algorithm>

#include "support/binary.hpp"
#include "support/error.hpp"

namespace gpdial::gp {
namespace {

void factorise(Matrix& precision) {
  if (!cholesky(precision)) fail("the fit is numerically singular: raise the noise, or lower the kernel's variance");
}

}  // namespace

// Assigns each block to the diagonal or the border, and sets A to the identity.
void BatchPosterior::allocate_factors() {
  const Structure& structure = basis_->structure;
  std::vector<int> part_sizes(structure.parts.size());
  for (int block = 0; block < structure.blocks(); ++block) {
    part_sizes[structure.part_of_block[block]] += basis_->dictionaries[block].size();
  }
  const auto largest = std::ranges::max_element(part_sizes) - part_sizes.begin();
  std::vector<int> border_sizes(structure.systems);
  for (int block = 0; block < structure.blocks(); ++block) {
    int& border = border_sizes[get_system(block)];
    offsets_.push_back(structure.part_of_block[block] == largest ? -1 : border);
    if (!is_diagonal(block)) border += basis_->dictionaries[block].size();
  }
  for (const int size : border_sizes) schur_factors_.emplace_back(Matrix::Identity(size, size));
  for (int block = 0; block < structure.blocks(); ++block) {
    const int size = is_diagonal(block) ? basis_->dictionaries[block].size() : 0;
    diagonals_.push_back({Matrix::Identity(size, size), Matrix::Zero(size, border_sizes[get_system(block)])});
  }
}

BatchPosterior::BatchPosterior(std::shared_ptr<const Basis> basis, const Gram& gram, double noise_variance)
    : basis_(std::move(basis)), noise_variance_(noise_variance), weights_(basis_->zero_weights()) {
  allocate_factors();
  const double precision = 1 / noise_variance;
  for (const auto& [blocks, sum] : gram) {
    const auto [a, b] = blocks;
    if (is_diagonal(a) && is_diagonal(b)) {
      diagonals_[a].factor += precision * sum;
    } else if (is_diagonal(a)) {
      diagonals_[a].coupling.middleCols(offsets_[b], sum.cols()) = precision * sum;
    } else if (is_diagonal(b)) {
      diagonals_[b].coupling.middleCols(offsets_[a], sum.rows()) = precision * sum.transpose();
    } else {
      schur_factors_[get_system(a)].block(offsets_[a], offsets_[b], sum.rows(), sum.cols()) += precision * sum;
    }
  }
  for (int block = 0; block < std::ssize(diagonals_); ++block) {
    DiagonalBlock& diagonal = diagonals_[block];
    factorise(diagonal.factor);
    solve_lower(diagonal.factor, Op::plain, diagonal.coupling);
    add_square(-1, diagonal.coupling, Op::transposed, schur_factors_[get_system(block)]);
  }
  for (Matrix& border : schur_factors_) factorise(border);
  mean_ = basis_->function(weights_, 0);
}

std::vector<Vector> BatchPosterior::gather_borders(const Weights& weights) const {
  std::vector<Vector> borders(schur_factors_.size());
  for (std::size_t system = 0; system < borders.size(); ++system) borders[system].resize(schur_factors_[system].rows());
  for (int block = 0; block < std::ssize(weights); ++block) {
    if (!is_diagonal(block))
      borders[get_system(block)].segment(offsets_[block], weights[block].size()) = weights[block];
  }
  return borders;
}

void BatchPosterior::substitute_back(Weights& weights, std::vector<Vector> borders) const {
  for (std::size_t system = 0; system < borders.size(); ++system)
    solve_lower(schur_factors_[system], Op::transposed, borders[system]);
  for (int block = 0; block < std::ssize(weights); ++block) {
    const Vector& border = borders[get_system(block)];
    if (is_diagonal(block)) {
      add_product(-1, diagonals_[block].coupling, Op::plain, border, weights[block]);
      solve_lower(diagonals_[block].factor, Op::transposed, weights[block]);
    } else {
      weights[block] = border.segment(offsets_[block], weights[block].size());
    }
  }
}

// w = L⁻ᵀ L⁻¹ Φᵀy / σ²
void BatchPosterior::solve(Weights correlations, double offset) {
  weights_ = std::move(correlations);
  for (Vector& segment : weights_) segment /= noise_variance_;
  std::vector<Vector> borders = gather_borders(weights_);
  for (int block = 0; block < std::ssize(weights_); ++block) {
    if (!is_diagonal(block)) continue;
    solve_lower(diagonals_[block].factor, Op::plain, weights_[block]);
    add_product(-1, diagonals_[block].coupling, Op::transposed, weights_[block], borders[get_system(block)]);
  }
  for (std::size_t system = 0; system < borders.size(); ++system)
    solve_lower(schur_factors_[system], Op::plain, borders[system]);
  substitute_back(weights_, std::move(borders));
  mean_ = basis_->function(weights_, offset);
}

// The residual, plus ‖L⁻¹ φ‖².
double BatchPosterior::variance(const Queries& point, double prior) const {
  double residual = prior;
  double weight_variance = 0;
  int system = -1;
  Vector border;
  Vector buffer;
  for (const Part& part : basis_->structure.parts) {
    const int block = part.block(point, 0);
    if (block < 0) continue;
    if (system < 0) {
      system = get_system(block);
      border.setZero(schur_factors_[system].rows());
    }
    const Dictionary& dictionary = basis_->dictionaries[block];
    buffer.resize(padded(dictionary.size()));
    dictionary.project(part.kernel, point, buffer.data());
    auto features = buffer.head(dictionary.size());
    residual -= features.squaredNorm();
    if (is_diagonal(block)) {
      solve_lower(diagonals_[block].factor, Op::plain, features);
      add_product(-1, diagonals_[block].coupling, Op::transposed, features, border);
      weight_variance += features.squaredNorm();
    } else {
      border.segment(offsets_[block], features.size()) += features;
    }
  }
  if (system >= 0) solve_lower(schur_factors_[system], Op::plain, border);
  return std::min(prior, std::max(0.0, residual) + weight_variance + border.squaredNorm());
}

// w + scale × L⁻ᵀ z
Function BatchPosterior::draw(double scale, Random& random) const {
  Weights weights = basis_->zero_weights();
  for (Vector& segment : weights) random.fill_normal({segment.data(), static_cast<std::size_t>(segment.size())});
  substitute_back(weights, gather_borders(weights));
  for (std::size_t block = 0; block < weights.size(); ++block)
    weights[block] = weights_[block] + scale * weights[block];
  return basis_->function(weights, mean_.offset);
}

void BatchPosterior::save(Writer& out) const {
  basis_->save(out);
  out.put(noise_variance_);
  out.put(mean_.offset);
  for (const Vector& segment : weights_) write_matrix(out, segment);
  for (const DiagonalBlock& diagonal : diagonals_) {
    write_matrix(out, diagonal.factor);
    write_matrix(out, diagonal.coupling);
  }
  for (const Matrix& border : schur_factors_) write_matrix(out, border);
}

BatchPosterior::BatchPosterior(Structure structure, Reader& in) {
  auto basis = std::make_shared<Basis>(std::move(structure));
  basis->load(in);
  basis_ = std::move(basis);
  noise_variance_ = in.get_finite(1e-300);
  const double offset = in.get_finite();
  for (const Dictionary& dictionary : basis_->dictionaries) {
    const int size = dictionary.size();
    weights_.emplace_back(read_matrix(in, size, 1));
    in.expect(std::size_t{1} * size * size, sizeof(double));  // Bounds what allocate_factors allocates.
  }
  allocate_factors();
  const auto fill = [&](Matrix& matrix) { matrix = read_matrix(in, matrix.rows(), matrix.cols()); };
  const auto fill_factor = [&](Matrix& factor) {
    fill(factor);
    in.require((factor.diagonal().array() > 0).all());
  };
  for (DiagonalBlock& diagonal : diagonals_) {
    fill_factor(diagonal.factor);
    fill(diagonal.coupling);
  }
  for (Matrix& border : schur_factors_) fill_factor(border);
  mean_ = basis_->function(weights_, offset);
}

std::shared_ptr<BatchPosterior> fit_batch(Structure structure, const MatrixView& points, const VectorView& targets,
                                          double noise_variance, const DictionaryOptions& options, Random random,
                                          int threads) {
  constexpr Eigen::Index batch = 2048;
  const auto basis = std::make_shared<Basis>(std::move(structure), points, options, random);
  const double offset = targets.mean();
  Gram gram;
  Weights correlations = basis->zero_weights();
  for (Eigen::Index first = 0; first < points.cols(); first += batch) {
    Design design(basis, threads);
    design.append(points.middleCols(first, std::min(batch, points.cols() - first)));
    add_to(gram, design.gram());
    add_to(correlations, design.correlate((targets.segment(first, design.size()).array() - offset).matrix()));
  }
  auto posterior = std::make_shared<BatchPosterior>(basis, gram, noise_variance);
  posterior->solve(std::move(correlations), offset);
  return posterior;
}

}  // namespace gpdial::gp
