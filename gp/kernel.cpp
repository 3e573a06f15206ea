#include "gp/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "gp/simd.hpp"

namespace gpdial::gp {
namespace {

// Buffers that a thread keeps from call to call, so that evaluation allocates nothing.
struct Workspace {
  std::vector<simd::Term> shared_terms;
  std::vector<simd::Term> unshared_terms;
  std::vector<double> shared_sums;
  std::deque<std::vector<double>> levels;

  double* level(std::size_t depth, std::size_t size) {
    if (levels.size() <= depth) levels.resize(depth + 1);
    if (levels[depth].size() < size) levels[depth].resize(size);
    return levels[depth].data();
  }
};

// Calls add(index of the leaf's column, the query's value in it, the points' values, the query's sums).
template <class Add>
void sum_by_column(const Kernel& leaf, const Queries& queries, const Columns& points, double* out, const Add& add) {
  const std::size_t stride = padded(points.count);
  std::fill_n(out, stride * queries.count, 0);
  for (int q = 0; q < queries.count; ++q) {
    for (int i = 0; i < std::ssize(leaf.columns); ++i) {
      const int column = leaf.columns[i];
      add(i, queries.at(q, column), points.data + column * points.stride, std::span(out + q * stride, stride));
    }
  }
}

void measure_phases(const Kernel& leaf, bool by_period, const Queries& queries, const Columns& points, double* out) {
  sum_by_column(leaf, queries, points, out, [&](int i, double value, const double* values, std::span<double> sums) {
    simd::add_phases({value, leaf.shape[0], leaf.weight(i), by_period}, values, sums);
  });
}

void measure_overlaps(const Kernel& leaf, const Queries& queries, const Columns& points, double* out) {
  sum_by_column(leaf, queries, points, out, [&](int i, double value, const double* values, std::span<double> sums) {
    const double origin = leaf.origins[i];
    const double low = std::min(origin, value);
    const double high = std::max(origin, value);
    const double scale = std::sqrt(leaf.weight(i));
    for (std::size_t j = 0; j < sums.size(); ++j)
      sums[j] += scale * std::abs(std::min(std::max(values[j], low), high) - origin);
  });
}

void measure_block(const Kernel& leaf, const Queries& queries, const Columns& points, double* out, Workspace& work) {
  if (leaf.type->measure == Measure::phase) return measure_phases(leaf, false, queries, points, out);
  if (leaf.type->measure == Measure::overlap) return measure_overlaps(leaf, queries, points, out);
  const bool product = leaf.type->measure == Measure::product;
  const bool uniform = leaf.has_uniform_weight();
  const auto sum = [&](std::span<const simd::Term> terms, const double* start, double* to) {
    if (product) return simd::combine(terms, points, start, to);
    simd::distances(terms, uniform, points, start, to);
  };
  work.shared_terms.clear();
  work.unshared_terms.clear();
  const double common_weight = leaf.weight(0);
  for (std::size_t i = 0; i < leaf.columns.size(); ++i) {
    const int column = leaf.columns[i];
    const double weight = uniform ? common_weight : leaf.weight(i);
    if (column >= queries.shared_column_count()) {
      work.unshared_terms.push_back({column, 0, weight});
    } else if (!product || queries.shared[column] != 0) {
      work.shared_terms.push_back({column, queries.shared[column] * (product ? weight : 1), weight});
    }
  }
  const std::size_t stride = padded(points.count);
  const double* start = nullptr;
  if (!work.shared_terms.empty()) {
    if (work.shared_sums.size() < stride) work.shared_sums.resize(stride);
    sum(work.shared_terms, nullptr, work.shared_sums.data());
    start = work.shared_sums.data();
  }
  for (int q = 0; q < queries.count; ++q) {
    const double* unshared = queries.get_unshared(q);
    for (simd::Term& term : work.unshared_terms) {
      term.value = unshared[term.column - queries.shared_column_count()] * (product ? term.weight : 1);
    }
    sum(work.unshared_terms, start, out + q * stride);
  }
}

void measure_diagonal(const Kernel& leaf, const Queries& queries, std::span<double> out) {
  std::ranges::fill(out, 0);
  for (std::size_t i = 0; i < leaf.origins.size(); ++i) {
    for (int q = 0; q < queries.count; ++q)
      out[q] += std::sqrt(leaf.weight(i)) * std::abs(queries.at(q, leaf.columns[i]) - leaf.origins[i]);
  }
  if (leaf.type->measure != Measure::product) return;
  const bool uniform = leaf.has_uniform_weight();
  // One group's columns lie side by side.
  const int first = leaf.columns.front();
  const bool all_shared = leaf.columns.back() < queries.shared_column_count();
  if (uniform && leaf.over.size() == 1 && (all_shared || first >= queries.shared_column_count())) {
    for (int q = 0; q < queries.count; ++q) {
      const double* group =
          all_shared ? &queries.shared[first] : queries.get_unshared(q) + (first - queries.shared_column_count());
      out[q] = all_shared && q > 0 ? out[0] : leaf.weight(0) * simd::dot(group, group, std::ssize(leaf.columns));
    }
    return;
  }
  double shared = 0;
  for (std::size_t i = 0; i < leaf.columns.size(); ++i) {
    const int column = leaf.columns[i];
    const double weight = uniform ? 1 : leaf.weight(i);
    if (column < queries.shared_column_count()) {
      if (const double value = queries.shared[column]; value != 0) shared += weight * value * value;
    } else {
      for (int q = 0; q < queries.count; ++q) out[q] += weight * queries.at(q, column) * queries.at(q, column);
    }
  }
  const double scale = uniform ? leaf.weight(0) : 1;
  for (int q = 0; q < queries.count; ++q) out[q] = scale * (out[q] + shared);
}

// Fills `out` with the tree's values, given a way to fill a buffer with a leaf's measure.
template <class MeasureLeaf>
void fold_tree(const Kernel& kernel, std::span<double> out, std::size_t depth, Workspace& work,
               const MeasureLeaf& measure) {
  if (kernel.form == Kernel::Form::leaf) {
    measure(kernel, out);
    return kernel.type->profile(kernel, out, nullptr);
  }
  fold_tree(kernel.children.front(), out, depth, work, measure);
  double* other = work.level(depth, out.size());
  const auto combine = kernel.form == Kernel::Form::sum ? simd::add : simd::multiply;
  for (const Kernel& child : std::span(kernel.children).subspan(1)) {
    fold_tree(child, {other, out.size()}, depth + 1, work, measure);
    combine(other, out);
  }
}

Workspace& get_workspace() {
  thread_local Workspace workspace;
  return workspace;
}

}  // namespace

void Kernel::evaluate(const Queries& queries, const Columns& points, double* out) const {
  Workspace& work = get_workspace();
  const std::size_t stride = padded(points.count);
  if (stride == 0) return;
  // Each pass over a batch of queries finds the last pass's results still in the cache.
  const int batch = static_cast<int>(std::max<std::size_t>(1, 4096 / stride));
  for (int first = 0; first < queries.count; first += batch) {
    const Queries query_batch = queries.slice(first, std::min(batch, queries.count - first));
    fold_tree(
        *this, {out + first * stride, query_batch.count * stride}, 0, work,
        [&](const Kernel& leaf, std::span<double> to) { measure_block(leaf, query_batch, points, to.data(), work); });
  }
}

void Kernel::measure(const Queries& queries, const Columns& points, double* out) const {
  measure_block(*this, queries, points, out, get_workspace());
}

void Kernel::measure_by_period(const Queries& queries, const Columns& points, double* out) const {
  measure_phases(*this, true, queries, points, out);
}

void Kernel::diagonal(const Queries& queries, double* out) const {
  fold_tree(*this, {out, static_cast<std::size_t>(padded(queries.count))}, 0, get_workspace(),
            [&](const Kernel& leaf, std::span<double> to) { measure_diagonal(leaf, queries, to); });
}

std::vector<const Kernel*> Kernel::leaves() const {
  if (form == Form::leaf) return {this};
  std::vector<const Kernel*> all;
  for (const Kernel& child : children) all.append_range(child.leaves());
  return all;
}

}  // namespace gpdial::gp
