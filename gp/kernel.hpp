// The kernel algebra: a tree of sums and products, built at run time and evaluated on blocks of points.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "gp/inputs.hpp"
#include "support/settings.hpp"

namespace gpdial::gp {

struct Kernel;

// A kind of leaf: k(x, x′) = profile(s), where s is one of these sums over the inputs that the leaf reads.
enum class Measure {
  nothing,   // 0
  product,   // Σ x x′ / ℓ²
  distance,  // Σ (x − x′)² / ℓ²
  phase,     // Σ 4 sin²(π (x − x′) / period) / ℓ², where the period is the first shape parameter
  overlap,   // Σ the length of the overlap of [origin, x] and [origin, x′]: min(x, x′) for origin 0
};

struct ShapeParameter {
  std::string name;
  double initial;
  double low;
  double high;
  bool is_integer = false;
};

// Replaces each s by k, variance included. The length is a multiple of 8.
// Unless null, `slopes` has rows of that length, for ∂k/∂s and then ∂k/∂p of each shape parameter. A type without
// length scales need not fill the first, nor any type the row of a whole number. Where s = 0 is a distance, any
// finite ∂k/∂s will do.
using Profile = void(const Kernel& leaf, std::span<double> values, double* slopes);

struct KernelType {
  std::string name;
  Measure measure;
  bool has_lengthscale;
  std::vector<ShapeParameter> shape;
  Profile* profile;
};

const std::vector<KernelType>& kernel_types();
// Null if there is none.
const KernelType* find_kernel_type(std::string_view name);

struct Kernel {
  enum class Form { leaf, sum, product };

  Form form = Form::leaf;
  std::vector<Kernel> children;

  const KernelType* type = nullptr;
  std::vector<std::string> over;  // The groups that a leaf reads,
  std::vector<int> columns;       // and their columns, in that order.
  double variance = 1;
  std::vector<double> lengthscales{1};  // One for all columns, or one for each.
  std::vector<double> shape;            // As type->shape lists them.
  // The unit of each column, for columns with different spreads that share a length scale. Otherwise empty.
  std::vector<double> units;
  std::vector<double> origins;  // For each column, under Measure::overlap.

  // Constraints on tuning. Parameters are named by their keys in the spec.
  std::vector<int> tied;  // If length scales were given by group: how many columns share each.
  std::map<std::string, Range> bounds;
  std::vector<std::string> fixed;

  bool is(std::string_view name) const { return form == Form::leaf && type->name == name; }
  // 1/ℓ² for the leaf's index-th column.
  double weight(std::size_t index) const {
    const double length = lengthscales[lengthscales.size() == 1 ? 0 : index] * (units.empty() ? 1 : units[index]);
    return 1 / (length * length);
  }
  bool has_uniform_weight() const { return lengthscales.size() == 1 && units.empty(); }

  // For each distinct length scale, how many entries of `lengthscales` hold it.
  std::vector<int> get_lengthscale_runs() const {
    return tied.empty() ? std::vector<int>(lengthscales.size(), 1) : tied;
  }

  // out[q × padded(points.count) + i] = k(query q, point i). Inputs must be finite.
  void evaluate(const Queries& queries, const Columns& points, double* out) const;
  // The same for a leaf's s.
  void measure(const Queries& queries, const Columns& points, double* out) const;
  // The same for ∂s/∂log period, under Measure::phase.
  void measure_by_period(const Queries& queries, const Columns& points, double* out) const;
  // out[q] = k(query q, query q). `out` holds padded(queries.count) numbers.
  void diagonal(const Queries& queries, double* out) const;

  // Every leaf, from left to right.
  std::vector<const Kernel*> leaves() const;
};

inline constexpr int max_kernel_leaves = 64;
// Of variances and length scales.
inline constexpr Range scale_limits{1e-60, 1e60};

Kernel parse_kernel(const Yaml& spec, const Inputs& inputs);
// A spec that parses back to the same kernel.
Yaml to_yaml(const Kernel& kernel);

}  // namespace gpdial::gp
