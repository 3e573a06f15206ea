// The design matrix Φ of a data set in a fixed basis, and the products of it that a fit needs.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "gp/basis.hpp"

namespace gpdial::gp {

// ΦᵀΦ, for each pair of blocks (a, b) with a ≥ b that share a point. Where a = b, the lower triangle alone.
using Gram = std::map<std::pair<int, int>, Matrix>;

void add_to(Gram& sum, const Gram& addend);
void add_to(Weights& sum, const Weights& addend);

// Points that lie in the same blocks are stored together, without the zeros of the other blocks. Copies share that
// storage. Sums are taken in an order that depends only on the calls to append, and not on the threads.
class Design {
 public:
  explicit Design(std::shared_ptr<const Basis> basis, int threads = 1) : basis_(std::move(basis)), threads_(threads) {}

  // Adds points, given one to a column. Unless null, `scales` multiplies each one's row of Φ.
  void append(const MatrixView& points, const double* scales = nullptr);

  int size() const { return size_; }
  const std::shared_ptr<const Basis>& basis() const { return basis_; }
  const Gram& gram() const { return gram_; }
  // Φ w
  Vector predict(const Weights& weights) const;
  // Φᵀ y
  Weights correlate(const VectorView& targets) const;

 private:
  struct Segment {
    int block;
    int first;
    int size;
  };
  struct Chunk {
    std::vector<int> points;
    std::vector<Segment> segments;  // Which rows of `features` belong to which block.
    Matrix features;                // A column for each point.
  };

  std::shared_ptr<const Chunk> make_chunk(const MatrixView& points, const double* scales,
                                          const std::vector<int>& blocks, std::span<const int> members) const;
  void add_to_gram(std::span<const std::shared_ptr<const Chunk>> chunks, int threads);

  std::shared_ptr<const Basis> basis_;
  int threads_;
  std::vector<std::shared_ptr<const Chunk>> chunks_;
  Gram gram_;
  int size_ = 0;
};

}  // namespace gpdial::gp
