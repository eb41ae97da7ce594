// Loops over the entries of vectors.
#pragma once

#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

inline void rotate(double* x, double* y, Size count, double cosine, double sine) {
  for (Size i = 0; i < count; i += kLanes) {
    const Lanes xs = load(x + i);
    const Lanes ys = load(y + i);
    store(x + i, cosine * xs - sine * ys);
    store(y + i, sine * xs + cosine * ys);
  }
}

inline void centre(const double* x, Size count, double unit, double high, double low, double* out) {
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) store(out + i, (load(x + i) * unit - high) - low);
  for (; i < count; ++i) out[i] = (x[i] * unit - high) - low;
}

template <bool kConsecutive>
void read_rows(const ColumnRead* columns, const int* rows, Size count) {
  const ColumnRead all[kReadTogether] = {columns[0], columns[1], columns[2], columns[3]};
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    Size at[kLanes];
    RIDGECV_UNROLL
    for (Size lane = 0; lane < kLanes; ++lane) at[lane] = rows[i + lane];
    RIDGECV_UNROLL
    for (const ColumnRead& own : all) {
      __builtin_prefetch(own.later + at[kLanes - 1]);
      const Lanes x = kConsecutive ? load(own.values + at[0])
                                   : collect([&](Size lane) { return own.values[at[lane]]; });
      store(own.out + i, (x * own.unit - own.high) - own.low);
    }
  }
  for (const ColumnRead& own : all) {
    for (Size k = i; k < count; ++k)
      centre(own.values + rows[k], 1, own.unit, own.high, own.low, own.out + k);
  }
}

inline void read_together(const ColumnRead* columns, const int* rows, Size count,
                          bool consecutive) {
  if (consecutive) return read_rows<true>(columns, rows, count);
  read_rows<false>(columns, rows, count);
}

inline void multiply_entries(const double* x, const double* y, double factor, double* out,
                             Size count) {
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) store(out + i, load(x + i) * load(y + i) * factor);
  for (; i < count; ++i) out[i] = x[i] * y[i] * factor;
}

inline void tally_losses(const double* r, const double* w, Size count, bool absolute, double* out) {
  Lanes sums = {};
  Lanes squares = {};
  const auto add = [&](Size first, bool whole) {
    const auto read = [&](const double* from) {
      if (whole) return load(from + first);
      return collect([&](Size lane) { return first + lane < count ? from[first + lane] : 0.0; });
    };
    const Lanes residual = read(r);
    const Lanes loss = absolute ? magnitude(residual) : residual * residual;
    const Lanes weighted = loss * read(w);
    sums += weighted;
    squares += weighted * loss;
  };
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) add(i, true);
  if (i < count) add(i, false);
  out[0] += total(sums);
  out[1] += total(squares);
}

inline void deleted_residuals(const double* y, const double* base, const double* share,
                              const double* leverage, double* fit, double* least, Size count) {
  for (Size i = 0; i < count; i += kLanes) {
    const Lanes slack = load(base + i) - load(share + i) * load(leverage + i);
    store(least + i, smaller(load(least + i), slack));
    store(fit + i, (load(y + i) - load(fit + i)) / slack);
  }
}

using Bits = unsigned long long __attribute__((vector_size(sizeof(Lanes))));
// Adding it leaves the nearest integer in the low bits.
inline constexpr double kRounder = 0x1.8p52;
inline constexpr double kLog2High = 0x1.62e42fee00000p-1;
inline constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

// exp(t) = 2^k exp(r) with |r| <= log(2) / 2, where 14 terms of the series are exact to rounding.
// For t under 709.
inline Lanes exponential(Lanes t) {
  constexpr double kUnderflow = -708;
  const Lanes shifted = t * (1 / (kLog2High + kLog2Low)) + kRounder;
  const Lanes k = shifted - kRounder;
  const Lanes r = (t - k * kLog2High) - k * kLog2Low;
  // The odd and the even terms are summed side by side, which halves the wait for them.
  double coefficient = 1 / 6227020800.0;  // 1 / 13!
  Lanes odd = {};
  Lanes even = {};
  RIDGECV_UNROLL
  for (int power = 13; power > 1; power -= 2) {
    odd = power == 13 ? broadcast(coefficient) : odd * (r * r) + coefficient;
    coefficient *= power;
    even = power == 13 ? broadcast(coefficient) : even * (r * r) + coefficient;
    coefficient *= power - 1;
  }
  const Lanes series = 1 + (r + (r * r) * (even + r * odd));
  const Bits exponent = (reinterpret_cast<Bits>(shifted) + 1023) << 52;
  return t < kUnderflow ? Lanes{} : series * reinterpret_cast<Lanes>(exponent);
}

// log(2^k m) = k log(2) + 2 atanh((m - 1) / (m + 1)) with m^2 between 1/2 and 2, where 10 terms of
// the series are exact to rounding. It is finite at 0.
inline Lanes logarithm(Lanes x) {
  constexpr unsigned long long kOneLessRootHalf = 0x3ff0000000000000 - 0x3fe6a09e667f3bcd;
  const Bits power = ((reinterpret_cast<Bits>(x) + kOneLessRootHalf) >> 52) - 1023;
  const auto m = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(x) - (power << 52));
  const Lanes k =
      reinterpret_cast<Lanes>(reinterpret_cast<Bits>(broadcast(kRounder)) + power) - kRounder;
  const Lanes s = (m - 1) / (m + 1);
  Lanes series = broadcast(2.0 / 19);
  RIDGECV_UNROLL
  for (int odd = 17; odd > 0; odd -= 2) series = series * (s * s) + 2.0 / odd;
  return k * kLog2High + (s * series + k * kLog2Low);
}

inline void decay(double* x, double rate, Size count) {
  for (Size i = 0; i < count; i += kLanes) store(x + i, exponential(-rate * load(x + i)));
}

}  // namespace
}  // namespace ridgecv::simd
