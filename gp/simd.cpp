// Highway compiles this file once for each instruction set, by including it again.
#include "gp/simd.hpp"

#include <numbers>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gp/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpdial::gp::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;

enum class Sum { products, squares, weighted_squares };

template <Sum sum>
HWY_INLINE Vector step(Vector total, const double* address, Vector value, Vector weight) {
  const Vector point = hn::LoadU(Tag(), address);
  if constexpr (sum == Sum::products) return hn::MulAdd(point, value, total);
  const Vector gap = hn::Sub(point, value);
  return hn::MulAdd(sum == Sum::squares ? gap : hn::Mul(gap, weight), gap, total);
}

// Sums the terms for as many vectors of points as there are totals, which stay in registers.
template <Sum sum, class... Totals>
HWY_INLINE void sum_tile(std::span<const Term> terms, const Columns& points, std::size_t first, const double* start,
                         double* out, Totals... totals) {
  const Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (const Term& term : terms) {
    const double* address = points.data + term.column * points.stride + first;
    const Vector value = hn::Set(tag, term.value);
    const Vector weight = hn::Set(tag, term.weight);
    ((totals = step<sum>(totals, address, value, weight), address += lanes), ...);
  }
  const Vector scale = hn::Set(tag, sum == Sum::squares && !terms.empty() ? terms[0].weight : 1.0);
  ((hn::StoreU(hn::MulAdd(totals, scale, start ? hn::LoadU(tag, start + first) : hn::Zero(tag)), tag, out + first),
    first += lanes),
   ...);
}

template <Sum sum>
HWY_INLINE void sum_terms(std::span<const Term> terms, const Columns& points, const double* start, double* out) {
  const std::size_t lanes = hn::Lanes(Tag());
  const std::size_t end = padded(points.count);
  const Vector z = hn::Zero(Tag());
  std::size_t i = 0;
  for (; i + 8 * lanes <= end; i += 8 * lanes) sum_tile<sum>(terms, points, i, start, out, z, z, z, z, z, z, z, z);
  for (; i + 4 * lanes <= end; i += 4 * lanes) sum_tile<sum>(terms, points, i, start, out, z, z, z, z);
  for (; i + 2 * lanes <= end; i += 2 * lanes) sum_tile<sum>(terms, points, i, start, out, z, z);
  if (i < end) sum_tile<sum>(terms, points, i, start, out, z);
}

void combine(std::span<const Term> terms, const Columns& points, const double* start, double* out) {
  sum_terms<Sum::products>(terms, points, start, out);
}

void distances(std::span<const Term> terms, bool uniform, const Columns& points, const double* start, double* out) {
  if (uniform) return sum_terms<Sum::squares>(terms, points, start, out);
  sum_terms<Sum::weighted_squares>(terms, points, start, out);
}

// exp(−r) for r from 0 to 700, within two units of the last place. Highway's, which takes any number, is half as fast.
HWY_INLINE Vector exp_of_minus(Vector r) {
  const Tag tag;
  const hn::RebindToSigned<Tag> integer_tag;
  // Adding this rounds to a whole number k, and leaves it in the lowest bits. Then exp(−r) = 2ᵏ exp(x), with x small.
  const Vector rounder = hn::Set(tag, 0x1.8p52);
  const Vector rounded = hn::NegMulAdd(r, hn::Set(tag, std::numbers::log2e), rounder);
  const Vector k = hn::Sub(rounded, rounder);
  const Vector x =
      hn::NegMulSub(k, hn::Set(tag, 0x1.a39ef35793c76p-33), hn::MulAdd(k, hn::Set(tag, 0x1.62e42feep-1), r));
  // Taylor's series, as two chains that run side by side.
  const Vector square = hn::Mul(x, x);
  Vector even = hn::Set(tag, 1.0 / 479'001'600);
  for (const double factorial : {3'628'800, 40'320, 720, 24, 2})
    even = hn::MulAdd(even, square, hn::Set(tag, 1 / factorial));
  Vector odd = hn::Set(tag, 1.0 / 39'916'800);
  for (const double factorial : {362'880, 5'040, 120, 6, 1}) odd = hn::MulAdd(odd, square, hn::Set(tag, 1 / factorial));
  const Vector series = hn::MulAdd(hn::MulAdd(even, x, odd), x, hn::Set(tag, 1.0));
  return hn::BitCast(tag,
                     hn::Add(hn::BitCast(integer_tag, series), hn::ShiftLeft<52>(hn::BitCast(integer_tag, rounded))));
}

template <bool with_slopes>
HWY_INLINE void decay_values(const Decay& shape, std::span<double> values, double* slopes) {
  const Tag tag;
  const Vector rate = hn::Set(tag, shape.rate);
  const Vector c0 = hn::Set(tag, shape.c0);
  const Vector c1 = hn::Set(tag, shape.c1);
  const Vector c2 = hn::Set(tag, shape.c2);
  // Products of smaller results would be subnormal, which is a hundred times slower. exp(−300) is 0 for any purpose.
  const Vector max_exponent = hn::Set(tag, 300.0);
  // Roots are taken some way ahead: they then overlap the exponentials, and do not lengthen their chain of
  // instructions.
  const std::size_t ahead = shape.root ? std::min<std::size_t>(32, values.size()) : 0;
  for (std::size_t i = 0; i < ahead; i += hn::Lanes(tag))
    hn::StoreU(hn::Sqrt(hn::LoadU(tag, &values[i])), tag, &values[i]);
  const std::size_t roots_left = shape.root ? values.size() - ahead : 0;
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(tag)) {
    if (i < roots_left) hn::StoreU(hn::Sqrt(hn::LoadU(tag, &values[i + ahead])), tag, &values[i + ahead]);
    const Vector r = hn::Min(hn::Mul(hn::LoadU(tag, &values[i]), rate), max_exponent);
    const Vector exponential = exp_of_minus(r);
    hn::StoreU(hn::Mul(hn::MulAdd(hn::MulAdd(c2, r, c1), r, c0), exponential), tag, &values[i]);
    if constexpr (with_slopes) {
      // (c1 − c0 + (2 c2 − c1) r − c2 r²) exp(−r), times dr/ds, which is rate, or rate² / 2r with a root.
      const Vector inner = hn::NegMulAdd(c2, r, hn::Set(tag, 2 * shape.c2 - shape.c1));
      const Vector by_r = hn::Mul(hn::MulAdd(inner, r, hn::Sub(c1, c0)), exponential);
      const Vector r_slope =
          shape.root ? hn::IfThenZeroElse(hn::Eq(r, hn::Zero(tag)), hn::Div(hn::Mul(rate, rate), hn::Add(r, r))) : rate;
      hn::StoreU(hn::Mul(by_r, r_slope), tag, slopes + i);
    }
  }
}

void decay(const Decay& shape, std::span<double> values, double* slopes) {
  if (slopes != nullptr) return decay_values<true>(shape, values, slopes);
  decay_values<false>(shape, values, nullptr);
}

void power_decay(double scale, double alpha, std::span<double> values, double* slopes) {
  const Tag tag;
  const Vector one = hn::Set(tag, 1.0);
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(tag)) {
    const Vector excess = hn::Min(hn::Mul(hn::LoadU(tag, &values[i]), hn::Set(tag, 0.5 / alpha)), hn::Set(tag, 1e300));
    const Vector logarithm = hn::Log1p(tag, excess);
    const Vector exponent = hn::Min(hn::Mul(logarithm, hn::Set(tag, alpha)), hn::Set(tag, 300.0));
    const Vector value = hn::Mul(exp_of_minus(exponent), hn::Set(tag, scale));
    hn::StoreU(value, tag, &values[i]);
    if (slopes == nullptr) continue;
    const Vector over_base = hn::Div(value, hn::Add(one, excess));
    hn::StoreU(hn::Mul(over_base, hn::Set(tag, -0.5)), tag, slopes + i);
    hn::StoreU(hn::NegMulAdd(value, logarithm, hn::Mul(over_base, excess)), tag, slopes + values.size() + i);
  }
}

void add_phases(const Phase& phase, const double* values, std::span<double> sums) {
  const Tag tag;
  const Vector pi = hn::Set(tag, std::numbers::pi);
  const Vector weight = hn::Set(tag, (phase.by_period ? -4 * std::numbers::pi : 4) * phase.weight);
  for (std::size_t i = 0; i < sums.size(); i += hn::Lanes(tag)) {
    const Vector turns =
        hn::Div(hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, phase.value)), hn::Set(tag, phase.period));
    // Highway's sine is only accurate for small angles.
    const Vector angle = hn::Mul(pi, hn::Sub(turns, hn::Round(turns)));
    const Vector sine = hn::Sin(tag, phase.by_period ? hn::Add(angle, angle) : angle);
    const Vector term = hn::Mul(sine, phase.by_period ? turns : sine);
    hn::StoreU(hn::MulAdd(term, weight, hn::LoadU(tag, &sums[i])), tag, &sums[i]);
  }
}

void add(const double* values, std::span<double> to) {
  const Tag tag;
  for (std::size_t i = 0; i < to.size(); i += hn::Lanes(tag)) {
    hn::StoreU(hn::Add(hn::LoadU(tag, values + i), hn::LoadU(tag, &to[i])), tag, &to[i]);
  }
}

void multiply(const double* values, std::span<double> into) {
  const Tag tag;
  for (std::size_t i = 0; i < into.size(); i += hn::Lanes(tag)) {
    hn::StoreU(hn::Mul(hn::LoadU(tag, values + i), hn::LoadU(tag, &into[i])), tag, &into[i]);
  }
}

double dot(const double* a, const double* b, int count) {
  const Tag tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  Vector even = hn::Zero(tag);
  Vector odd = hn::Zero(tag);
  int i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + i + lanes), hn::LoadU(tag, b + i + lanes), odd);
  }
  double total = hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
  for (; i < count; ++i) total += a[i] * b[i];
  return total;
}

void add_outer(double scale, const double* v, int count, double* matrix, std::size_t stride) {
  const Tag tag;
  const std::size_t rows = padded(count);
  for (int column = 0; column < count; ++column, matrix += stride) {
    const Vector factor = hn::Set(tag, scale * v[column]);
    for (std::size_t i = 0; i < rows; i += hn::Lanes(tag)) {
      hn::StoreU(hn::MulAdd(hn::LoadU(tag, v + i), factor, hn::LoadU(tag, matrix + i)), tag, matrix + i);
    }
  }
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace gpdial::gp::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpdial::gp::simd {

HWY_EXPORT(combine);
HWY_EXPORT(distances);
HWY_EXPORT(decay);
HWY_EXPORT(power_decay);
HWY_EXPORT(add_phases);
HWY_EXPORT(add);
HWY_EXPORT(multiply);
HWY_EXPORT(dot);
HWY_EXPORT(add_outer);
HWY_EXPORT(instruction_set);

void combine(std::span<const Term> terms, const Columns& points, const double* start, double* out) {
  HWY_DYNAMIC_DISPATCH(combine)(terms, points, start, out);
}
void distances(std::span<const Term> terms, bool uniform, const Columns& points, const double* start, double* out) {
  HWY_DYNAMIC_DISPATCH(distances)(terms, uniform, points, start, out);
}
void decay(const Decay& shape, std::span<double> values, double* slopes) {
  HWY_DYNAMIC_DISPATCH(decay)(shape, values, slopes);
}
void power_decay(double scale, double alpha, std::span<double> values, double* slopes) {
  HWY_DYNAMIC_DISPATCH(power_decay)(scale, alpha, values, slopes);
}
void add_phases(const Phase& phase, const double* values, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_phases)(phase, values, sums);
}
void add(const double* values, std::span<double> to) { HWY_DYNAMIC_DISPATCH(add)(values, to); }
void multiply(const double* values, std::span<double> into) { HWY_DYNAMIC_DISPATCH(multiply)(values, into); }
double dot(const double* a, const double* b, int count) { return HWY_DYNAMIC_DISPATCH(dot)(a, b, count); }
void add_outer(double scale, const double* v, int count, double* matrix, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(add_outer)(scale, v, count, matrix, stride);
}
const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace gpdial::gp::simd
#endif
