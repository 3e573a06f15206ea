#include "gp/basis.hpp"

#include <algorithm>

namespace gpdial::gp {

Basis::Basis(Structure kernel_structure) : structure(std::move(kernel_structure)) {
  dictionaries.reserve(structure.blocks());
  for (int block = 0; block < structure.blocks(); ++block) {
    dictionaries.emplace_back(structure.get_block_kernel(block), structure.columns);
  }
}

Basis::Basis(Structure kernel_structure, const MatrixView& points, const DictionaryOptions& options, Random random)
    : Basis(std::move(kernel_structure)) {
  const Queries queries = as_queries(points);
  std::vector<std::vector<int>> members(structure.blocks());
  for (const Part& part : structure.parts) {
    for (int point = 0; point < queries.count; ++point) {
      if (const int block = part.block(queries, point); block >= 0) members[block].push_back(point);
    }
  }
  for (int block = 0; block < structure.blocks(); ++block) {
    const Part& part = structure.parts[structure.part_of_block[block]];
    if (options.pivoted) random.subsample(members[block], Dictionary::candidates_per_point * options.limit(part));
    const Matrix candidates = select_columns(points, members[block]);
    if (options.pivoted) {
      dictionaries[block] =
          Dictionary::pivoted(part.kernel, candidates, options.limit(part), options.threshold, random);
      continue;
    }
    Dictionary& dictionary = dictionaries[block];
    std::vector<double> features(padded(options.limit(part)));
    for (int i = 0; i < candidates.cols() && dictionary.size() < options.limit(part); ++i) {
      const Queries point = as_queries(candidates).slice(i);
      dictionary.project(part.kernel, point, features.data());
      dictionary.try_add(part.kernel, point, features.data(), options.threshold);
    }
  }
}

int Basis::size() const {
  int total = 0;
  for (const Dictionary& dictionary : dictionaries) total += dictionary.size();
  return total;
}

Weights Basis::zero_weights() const {
  Weights weights;
  for (const Dictionary& dictionary : dictionaries) weights.push_back(Vector::Zero(dictionary.size()));
  return weights;
}

Function Basis::function(const Weights& weights, double offset) const {
  Function result{offset, std::vector<std::vector<double>>(dictionaries.size())};
  for (std::size_t block = 0; block < dictionaries.size(); ++block) {
    dictionaries[block].expand(weights[block].data(), result.coefficients[block]);
  }
  return result;
}

void Basis::evaluate(const Function& function, const Queries& queries, Scope scope, double* out) const {
  std::fill_n(out, queries.count, function.offset);
  for (const Part& part : structure.parts) {
    const bool same_for_all = part.last_column < queries.shared_column_count();
    if (same_for_all && scope == Scope::differences) continue;
    // Neighbouring queries of one block are evaluated together, and share the work on their shared columns.
    for (int first = 0, end = 0; first < queries.count; first = end) {
      const int block = part.block(queries, first);
      for (end = first + 1; end < queries.count && part.block(queries, end) == block;) ++end;
      if (block < 0) continue;
      double common = 0;
      dictionaries[block].add_values(part.kernel, function.coefficients[block],
                                     queries.slice(first, same_for_all ? 1 : end - first),
                                     same_for_all ? &common : out + first);
      for (int q = first; same_for_all && q < end; ++q) out[q] += common;
    }
  }
}

void Basis::prior_variance(const Queries& queries, double* out) const {
  thread_local std::vector<double> part_variances;
  part_variances.resize(padded(queries.count));
  std::fill_n(out, queries.count, 0);
  for (const Part& part : structure.parts) {
    part.kernel.diagonal(queries, part_variances.data());
    for (int q = 0; q < queries.count; ++q) out[q] += part_variances[q];
  }
}

void Basis::save(Writer& out) const {
  for (const Dictionary& dictionary : dictionaries) dictionary.save(out);
}

void Basis::load(Reader& in) {
  for (Dictionary& dictionary : dictionaries) dictionary.load(in);
}

}  // namespace gpdial::gp
