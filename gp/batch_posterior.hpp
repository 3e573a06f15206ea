// A sparse GP fitted to all of its data at once, in a fixed basis. New targets for the same points cost one solve.
#pragma once

#include <memory>
#include <vector>

#include "gp/design.hpp"
#include "gp/posterior.hpp"

namespace gpdial::gp {

// The weights have precision A = I + ΦᵀΦ / σ². No point lies in two blocks of one part, so with the largest part's
// blocks (the diagonal, r) first and all others (the border, h) last, each system's A and its Cholesky factor are
// block-arrowhead matrices:
//
//   A = | A_r   A_rh |    L = | L_r  0   |    L_r L_rᵀ = A_r,   C = L_r⁻¹ A_rh,
//       | A_hr  A_h  |        | Cᵀ   L_h |    L_h L_hᵀ = A_h − Σ CᵀC, the Schur complement.
class BatchPosterior final : public Posterior {
 public:
  // The mean is 0 until `solve`.
  BatchPosterior(std::shared_ptr<const Basis> basis, const Gram& gram, double noise_variance);
  BatchPosterior(Structure structure, Reader& in);

  // Sets the mean from Φᵀ(y − offset), where `offset` is the prior mean.
  void solve(Weights correlations, double offset);
  const Weights& weights() const { return weights_; }

  const Basis& basis() const override { return *basis_; }
  const std::shared_ptr<const Basis>& shared_basis() const { return basis_; }
  const Function& mean() const override { return mean_; }
  double variance(const Queries& point, double prior) const override;
  Function draw(double scale, Random& random) const override;
  void save(Writer& out) const override;

 private:
  struct DiagonalBlock {
    Matrix factor;    // L_r
    Matrix coupling;  // C
  };

  void allocate_factors();
  bool is_diagonal(int block) const { return offsets_[block] < 0; }
  int get_system(int block) const { return basis_->structure.system_of_block[block]; }
  // The weights of the border blocks, as one vector for each system.
  std::vector<Vector> gather_borders(const Weights& weights) const;
  // weights = L⁻ᵀ weights, with the weights of the border blocks given in `borders`.
  void substitute_back(Weights& weights, std::vector<Vector> borders) const;

  std::shared_ptr<const Basis> basis_;
  double noise_variance_ = 1;
  std::vector<int> offsets_;              // Each block's offset in its system's border, or −1 for a diagonal block.
  std::vector<DiagonalBlock> diagonals_;  // By block.
  std::vector<Matrix> schur_factors_;     // L_h, by system.
  Weights weights_;
  Function mean_;
};

// Picks dictionaries among the points, which are one to a column, and fits. The prior mean is the targets' mean.
std::shared_ptr<BatchPosterior> fit_batch(Structure structure, const MatrixView& points, const VectorView& targets,
                                          double noise_variance, const DictionaryOptions& options, Random random,
                                          int threads = 1);

}  // namespace gpdial::gp
