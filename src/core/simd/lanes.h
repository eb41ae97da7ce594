// One vector register of doubles, in the vector extension that GCC and clang share.
#pragma once

#include "core/simd/simd.h"

// Arrays of Lanes live in registers only if the loops over them are fully unrolled.
#define RIDGECV_UNROLL _Pragma("GCC unroll 16")

namespace ridgecv::simd {
namespace {

inline constexpr Size kLanes = RIDGECV_LANES;
inline constexpr Size kLanesPerPanel = kPanel / kLanes;
#if RIDGECV_LANES == 8 || defined(__aarch64__)
inline constexpr Size kRegisters = 32;
#else
inline constexpr Size kRegisters = 16;
#endif
// Columns handled at once. The product's tile keeps three registers of sums for each.
inline constexpr Size kStrip = kRegisters / 4;

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));

inline Lanes load(const double* from) {
  Lanes lanes;
  __builtin_memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

inline void store(double* to, Lanes lanes) { __builtin_memcpy(to, &lanes, sizeof lanes); }

inline Lanes broadcast(double value) { return value - Lanes{}; }

// row[j] in every lane. Arm multiplies by one lane of a register, so two entries can share one.
inline Lanes broadcast_entry(const double* row, Size j) {
#ifdef __aarch64__
  Lanes pair = load(row + j / 2 * 2);
  asm("" : "+w"(pair));  // Else GCC loads each entry alone, and runs out of registers.
  return broadcast(pair[j % 2]);
#else
  return broadcast(row[j]);
#endif
}

// Lanes{value(0), value(1), ...}
template <class Value>
inline Lanes collect(Value value) {
#if RIDGECV_LANES == 8
  return Lanes{value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)};
#elif RIDGECV_LANES == 4
  return Lanes{value(0), value(1), value(2), value(3)};
#else
  return Lanes{value(0), value(1)};
#endif
}

inline double total(Lanes lanes) {
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  Pair sum = {lanes[0], lanes[1]};
  RIDGECV_UNROLL
  for (Size i = 2; i < kLanes; i += 2) sum += Pair{lanes[i], lanes[i + 1]};
  return sum[0] + sum[1];
}

// Lanes{total(sums[0]), total(sums[1]), ...}, in far fewer shuffles.
template <Size kCount = kLanes>
inline Lanes totals(const Lanes* sums) {
  if constexpr (kCount == 1) {
    return sums[0];
  } else {
    constexpr Size kHalf = kCount / 2;
    const Lanes a = totals<kHalf>(sums);
    const Lanes b = totals<kHalf>(sums + kHalf);
    return collect([&](Size i) { return (i & kHalf) != 0 ? b[i] : a[i]; }) +
           collect([&](Size i) { return (i & kHalf) != 0 ? b[i ^ kHalf] : a[i ^ kHalf]; });
  }
}

inline Lanes smaller(Lanes a, Lanes b) { return a < b ? a : b; }

inline Lanes magnitude(Lanes a) { return a < -a ? -a : a; }

}  // namespace
}  // namespace ridgecv::simd
