// A dictionary for each block of a kernel: the features in which a sparse GP is a Bayesian linear regression.
#pragma once

#include <vector>

#include "gp/dictionary.hpp"
#include "gp/structure.hpp"

namespace gpdial::gp {

struct DictionaryOptions {
  double threshold = 1e-3;  // ν: a point joins if its residual is larger.
  int size = 1000;          // The maximum dictionary size of a block that a delta selects.
  int shared_size = 1000;   // The maximum dictionary size of a block that contains all points.
  bool pivoted = true;      // Selects a batch's points by pivoted Cholesky, instead of in order.

  int limit(const Part& part) const { return part.keys.empty() ? shared_size : size; }
};

// One weight for each feature, block by block.
using Weights = std::vector<Vector>;

// One function in the span of a basis: the mean of a posterior, or a draw from it.
struct Function {
  double offset = 0;
  std::vector<std::vector<double>> coefficients;  // See Dictionary::expand.
};

enum class Scope {
  absolute,
  differences,  // Omits the terms that are equal for all queries, which do not affect their ranking.
};

struct Basis {
  // With empty dictionaries.
  explicit Basis(Structure kernel_structure);
  // With dictionaries picked from a sample of the points, which are one to a column.
  Basis(Structure kernel_structure, const MatrixView& points, const DictionaryOptions& options, Random random);

  Structure structure;
  std::vector<Dictionary> dictionaries;

  int size() const;
  Weights zero_weights() const;
  Function function(const Weights& weights, double offset) const;
  void evaluate(const Function& function, const Queries& queries, Scope scope, double* out) const;
  // k(x, x) for each query.
  void prior_variance(const Queries& queries, double* out) const;

  void save(Writer& out) const;
  void load(Reader& in);
};

}  // namespace gpdial::gp
