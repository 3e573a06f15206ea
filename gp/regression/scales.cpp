#include "gp/regression/scales.hpp"

#include <complex>
#include <numbers>
#include <numeric>

#include "support/binary.hpp"

namespace gpdial::gp {
namespace {

// Computed relative to the first value, so that the mean of equal values is exact.
double compute_mean(const Eigen::ArrayXd& values) { return values[0] + (values - values[0]).mean(); }

// The standard deviation, or 1 if the values are all the same.
double compute_deviation(const Eigen::ArrayXd& values, std::string_view name) {
  constexpr Range usable{1e-20, 1e20};
  const double spread = std::sqrt((values - compute_mean(values)).square().mean());
  if ((values == values[0]).all()) return 1;
  if (!(spread >= usable.low && spread <= usable.high)) {
    fail("the standard deviation of {} is not from {} to {}: give it in another unit", name, usable.low, usable.high);
  }
  return spread;
}

// The normalised residuals of y after polynomial trends of degree 1, 3 and 8, one per column.
Matrix detrend(const Eigen::ArrayXd& x, Vector y, std::size_t distinct) {
  Matrix left(y.size(), 3);
  std::vector<Vector> basis{Vector::Ones(y.size()).normalized()};
  for (int column = 0; const std::size_t degree : {1, 3, 8}) {
    while (basis.size() <= std::min(degree, 1 + distinct / 8)) {
      Vector next = x * basis.back().array();
      for (const Vector& earlier : basis) next -= earlier.dot(next) * earlier;
      basis.push_back(next.normalized());
      y -= basis.back().dot(y) * basis.back();
    }
    left.col(column++) = y.normalized();
  }
  return left;
}

// The period with the highest periodogram power in any detrended residual. It is at most half the span of x, and at
// least twice the median gap between points.
double find_strongest_period(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
  constexpr int steps_per_cycle = 8;
  constexpr double max_operations = 2e8;
  const double span = x.maxCoeff() - x.minCoeff();
  if (span == 0) return 1;
  std::vector<double> gaps(x.begin(), x.end());
  std::ranges::sort(gaps);
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  gaps.front() = 0;
  std::erase(gaps, 0.0);
  std::ranges::sort(gaps);
  const Matrix left = detrend(x, y, gaps.size() + 1);
  const double cycles = (span / gaps[gaps.size() / 2] + 1) / 2;
  const auto steps =
      static_cast<int>(std::min(steps_per_cycle * cycles, max_operations / static_cast<double>(x.size())));
  const Eigen::ArrayXcd turn = (std::complex(0.0, 2 * std::numbers::pi / span / steps_per_cycle) * x).exp();
  Eigen::ArrayXcd waves = Eigen::ArrayXcd::Ones(x.size());
  double period = span / 2;
  double highest = 0;
  for (int step = 1; step < steps; ++step) {
    waves *= turn;
    for (const auto& residual : left.colwise()) {
      const double power = std::norm((waves * residual.array()).sum());
      if (step < 2 * steps_per_cycle || power <= highest) continue;
      highest = power;
      period = span * steps_per_cycle / step;
    }
  }
  return period;
}

}  // namespace

Scales Scales::make_identity(const std::vector<std::string>& names) {
  Scales scales{{.noun = "column"}, Vector::Zero(std::ssize(names)), 0};
  for (const std::string& name : names) scales.inputs.add(name, 1);
  return scales;
}

Scales Scales::from_data(const std::vector<std::string>& names, const MatrixView& points, const VectorView& targets) {
  Scales scales = make_identity(names);
  scales.offset = compute_mean(targets);
  scales.inputs.variance = std::pow(compute_deviation(targets, "the targets"), 2);
  for (InputGroup& input : scales.inputs.groups) {
    const Eigen::ArrayXd values = points.row(input.first);
    scales.centres[input.first] = compute_mean(values);
    input.scale = input.period = compute_deviation(values, input.name);
    // A walk has no variance at its origin, so that lies beyond any forecast. It costs three digits of conditioning.
    constexpr double spans_before = 1000;
    const double span = std::max(values.maxCoeff() - values.minCoeff(), input.scale);
    input.origin = values.minCoeff() - scales.centres[input.first] - spans_before * span;
  }
  return scales;
}

void Scales::find_periods(const MatrixView& points, const VectorView& targets) {
  for (InputGroup& input : inputs.groups) {
    const Eigen::ArrayXd values = points.row(input.first);
    input.period = find_strongest_period(values - compute_mean(values), targets.array() - compute_mean(targets));
  }
}

// Defaults are left out: a stored kernel spells out all that it needs of them.
void Scales::save(Writer& out) const {
  out.put(offset);
  out.put<std::uint64_t>(inputs.groups.size());
  for (const InputGroup& input : inputs.groups) {
    out.put(input.name);
    for (const double value : {input.scale, input.origin}) out.put(value);
  }
  write_matrix(out, centres);
}

Scales Scales::load(Reader& in) {
  Scales scales = make_identity({});
  scales.offset = in.get_finite();
  for (std::size_t left = in.count(); left > 0; --left) {
    scales.inputs.add(std::string(in.text()), 1);
    scales.inputs.groups.back().scale = in.get(scale_limits.low, scale_limits.high);
    scales.inputs.groups.back().origin = in.get_finite();
  }
  scales.centres = read_matrix(in, scales.inputs.size(), 1);
  return scales;
}

}  // namespace gpdial::gp
