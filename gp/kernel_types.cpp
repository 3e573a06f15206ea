// The kinds of leaf. To add one, write its profile and give it a line in the table. A profile that is defined in
// another file must be declared here.
#include <algorithm>
#include <cmath>

#include "gp/kernel.hpp"
#include "gp/simd.hpp"

namespace gpdial::gp {
namespace {

void constant(const Kernel& leaf, std::span<double> values, double* /*slopes*/) {
  std::ranges::fill(values, leaf.variance);
}

void linear(const Kernel& leaf, std::span<double> values, double* slopes) {
  for (double& value : values) value *= leaf.variance;
  if (slopes != nullptr) std::fill_n(slopes, values.size(), leaf.variance);
}

// (offset + s)^degree
void polynomial(const Kernel& leaf, std::span<double> values, double* slopes) {
  const int degree = static_cast<int>(leaf.shape[0]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double base = leaf.shape[1] + values[i];
    double lower_power = leaf.variance;
    for (int power = 1; power < degree; ++power) lower_power *= base;
    values[i] = lower_power * base;
    if (slopes != nullptr) slopes[i] = slopes[2 * values.size() + i] = degree * lower_power;
  }
}

// exp(−s/2)
void rbf(const Kernel& leaf, std::span<double> values, double* slopes) {
  simd::decay({false, 0.5, leaf.variance}, values, slopes);
}

// exp(−r) for ν = 1/2, times 1 + r for ν = 3/2, or times 1 + r + r²/3 for ν = 5/2, where r = √(2νs).
template <int twice_nu>
void matern(const Kernel& leaf, std::span<double> values, double* slopes) {
  const double c1 = twice_nu >= 3 ? leaf.variance : 0;
  const double c2 = twice_nu == 5 ? leaf.variance / 3 : 0;
  simd::decay({true, std::sqrt(twice_nu), leaf.variance, c1, c2}, values, slopes);
}

// (1 + s / 2α)^−α
void rational_quadratic(const Kernel& leaf, std::span<double> values, double* slopes) {
  simd::power_decay(leaf.variance, leaf.shape[0], values, slopes);
}

// 1 where all inputs are equal, else 0.
void delta(const Kernel& leaf, std::span<double> values, double* /*slopes*/) {
  for (double& value : values) value = value == 0 ? leaf.variance : 0;
}

}  // namespace

const std::vector<KernelType>& kernel_types() {
  static const std::vector<KernelType> types = {
      {"constant", Measure::nothing, false, {}, constant},
      {"linear", Measure::product, true, {}, linear},
      {"polynomial", Measure::product, true, {{"degree", 2, 1, 8, true}, {"offset", 1, 0, 1e6}}, polynomial},
      {"rbf", Measure::distance, true, {}, rbf},
      {"matern12", Measure::distance, true, {}, matern<1>},
      {"matern32", Measure::distance, true, {}, matern<3>},
      {"matern52", Measure::distance, true, {}, matern<5>},
      {"rational_quadratic", Measure::distance, true, {{"alpha", 1, 1e-6, 1e6}}, rational_quadratic},
      {"periodic", Measure::phase, true, {{"period", 1, scale_limits.low, scale_limits.high}}, rbf},
      {"random_walk", Measure::overlap, false, {}, linear},
      {"delta", Measure::distance, false, {}, delta},
  };
  return types;
}

const KernelType* find_kernel_type(std::string_view name) {
  const auto found = std::ranges::find(kernel_types(), name, &KernelType::name);
  return found == kernel_types().end() ? nullptr : &*found;
}

}  // namespace gpdial::gp
