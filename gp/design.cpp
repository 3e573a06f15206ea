#include "gp/design.hpp"

#include <algorithm>

#include "support/parallel.hpp"

namespace gpdial::gp {

constexpr int chunks_per_task = 16;  // For matrix-vector products. Smaller tasks do not repay starting a thread.

void add_to(Gram& sum, const Gram& addend) {
  for (const auto& [blocks, product] : addend) {
    if (const auto [entry, is_new] = sum.try_emplace(blocks, product); !is_new) entry->second += product;
  }
}

void add_to(Weights& sum, const Weights& addend) {
  for (std::size_t block = 0; block < sum.size(); ++block) sum[block] += addend[block];
}

void Design::append(const MatrixView& points, const double* scales) {
  constexpr std::size_t chunk_size = 256;
  const Queries queries = as_queries(points);
  std::map<std::vector<int>, std::vector<int>> cells;
  std::vector<int> blocks;
  for (int point = 0; point < queries.count; ++point) {
    blocks.clear();
    for (const Part& part : basis_->structure.parts) {
      const int block = part.block(queries, point);
      if (block >= 0 && basis_->dictionaries[block].size() > 0) blocks.push_back(block);
    }
    if (!blocks.empty()) cells[blocks].push_back(point);
  }
  std::vector<std::pair<const std::vector<int>*, std::span<const int>>> parts;
  for (const auto& [cell, members] : cells) {
    for (std::size_t first = 0; first < members.size(); first += chunk_size)
      parts.emplace_back(&cell, std::span(members).subspan(first, std::min(chunk_size, members.size() - first)));
  }
  const int threads = std::min(threads_, 1 + queries.count / static_cast<int>(chunk_size));
  const std::size_t old = chunks_.size();
  chunks_.resize(old + parts.size());
  parallel_for(static_cast<int>(parts.size()), threads,
               [&](int i) { chunks_[old + i] = make_chunk(points, scales, *parts[i].first, parts[i].second); });
  add_to_gram(std::span(chunks_).subspan(old), threads);
  size_ += queries.count;
}

std::shared_ptr<const Design::Chunk> Design::make_chunk(const MatrixView& points, const double* scales,
                                                        const std::vector<int>& blocks,
                                                        std::span<const int> members) const {
  auto chunk = std::make_shared<Chunk>();
  const Matrix member_points = select_columns(points, members);
  for (const int member : members) chunk->points.push_back(size_ + member);
  int width = 0;
  for (const int block : blocks) {
    chunk->segments.push_back({block, width, basis_->dictionaries[block].size()});
    width += chunk->segments.back().size;
  }
  chunk->features.resize(width, member_points.cols());
  for (const Segment& segment : chunk->segments) {
    auto rows = chunk->features.middleRows(segment.first, segment.size);
    basis_->dictionaries[segment.block].project(basis_->structure.get_block_kernel(segment.block), member_points, rows);
    for (Eigen::Index i = 0; scales != nullptr && i < rows.cols(); ++i) rows.col(i) *= scales[members[i]];
  }
  return chunk;
}

// One thread sums each pair of blocks.
void Design::add_to_gram(std::span<const std::shared_ptr<const Chunk>> chunks, int threads) {
  struct Product {
    const Matrix* features;
    Segment a;
    Segment b;
  };
  std::map<std::pair<int, int>, std::vector<Product>> by_pair;
  for (const auto& chunk : chunks) {
    for (const Segment& a : chunk->segments) {
      for (const Segment& b : chunk->segments) {
        if (b.block <= a.block) by_pair[{a.block, b.block}].push_back({&chunk->features, a, b});
      }
    }
  }
  std::vector<std::pair<Matrix*, std::vector<Product>>> sums(by_pair.size());
  for (int i = 0; auto& [blocks, products] : by_pair) sums[i++] = {&gram_[blocks], std::move(products)};
  parallel_for(static_cast<int>(sums.size()), threads, [&](int i) {
    Matrix& sum = *sums[i].first;
    for (const auto& [features, a, b] : sums[i].second) {
      if (sum.size() == 0) sum.setZero(a.size, b.size);
      const auto rows = features->middleRows(a.first, a.size);
      if (a.block == b.block) {
        add_square(1, rows, Op::plain, sum);
      } else {
        multiply(1, rows, Op::plain, features->middleRows(b.first, b.size), Op::transposed, 1, sum);
      }
    }
  });
}

Vector Design::predict(const Weights& weights) const {
  Vector values = Vector::Zero(size_);
  parallel_for_chunks(static_cast<int>(chunks_.size()), chunks_per_task, threads_, [&](int first, int end) {
    Vector stacked;
    Vector chunk_values;
    for (const auto& chunk : std::span(chunks_).subspan(first, end - first)) {
      stacked.resize(chunk->features.rows());
      for (const Segment& segment : chunk->segments)
        stacked.segment(segment.first, segment.size) = weights[segment.block];
      chunk_values.setZero(chunk->features.cols());
      add_product(1, chunk->features, Op::transposed, stacked, chunk_values);
      for (Eigen::Index i = 0; i < chunk_values.size(); ++i) values[chunk->points[i]] = chunk_values[i];
    }
  });
  return values;
}

Weights Design::correlate(const VectorView& targets) const {
  std::vector<Vector> partial_sums(chunks_.size());
  parallel_for_chunks(static_cast<int>(chunks_.size()), chunks_per_task, threads_, [&](int first, int end) {
    for (int i = first; i < end; ++i) {
      partial_sums[i].setZero(chunks_[i]->features.rows());
      add_product(1, chunks_[i]->features, Op::plain, select_entries(targets, chunks_[i]->points), partial_sums[i]);
    }
  });
  Weights sums = basis_->zero_weights();
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    for (const Segment& segment : chunks_[i]->segments)
      sums[segment.block] += partial_sums[i].segment(segment.first, segment.size);
  }
  return sums;
}

}  // namespace gpdial::gp
