// The inner loops. Each runs with the widest vector instructions that the processor has. Every length but dot's is
// a multiple of 8.
#pragma once

#include <span>

#include "gp/inputs.hpp"

namespace gpdial::gp::simd {

struct Term {
  int column;
  double value;
  double weight;
};

// out[i] = start[i] + Σ value × points[i][column]. Here and below, a null `start` is 0, and it may be `out`.
void combine(std::span<const Term> terms, const Columns& points, const double* start, double* out);

// out[i] = start[i] + Σ weight × (points[i][column] − value)². With `uniform`, all weights equal the first.
void distances(std::span<const Term> terms, bool uniform, const Columns& points, const double* start, double* out);

// Replaces each s by (c0 + c1 r + c2 r²) exp(−r), where r = rate × s, or rate × √s with `root`. Unless null,
// `slopes` gets the derivative by s, which is given as 0 at the root of 0.
struct Decay {
  bool root;
  double rate;
  double c0;
  double c1 = 0;
  double c2 = 0;
};
void decay(const Decay& shape, std::span<double> values, double* slopes);

// Replaces each s by scale × (1 + s / 2α)^−α. Unless null, `slopes` gets a row of derivatives by s and one by α.
void power_decay(double scale, double alpha, std::span<double> values, double* slopes);

// sums[i] += weight × 4 sin²(π (values[i] − value) / period), or with `by_period` its derivative by log period.
struct Phase {
  double value;
  double period;
  double weight;
  bool by_period;
};
void add_phases(const Phase& phase, const double* values, std::span<double> sums);

void add(const double* values, std::span<double> to);
void multiply(const double* values, std::span<double> into);
double dot(const double* a, const double* b, int count);

// matrix += scale × v vᵀ, for `count` columns that lie `stride` apart.
void add_outer(double scale, const double* v, int count, double* matrix, std::size_t stride);

// The instruction set in use, such as "AVX2".
const char* instruction_set();

}  // namespace gpdial::gp::simd
