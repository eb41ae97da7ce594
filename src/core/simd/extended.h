// Loops in extended precision: each keeps the rounding errors of its products and sums.
#pragma once

#include "core/simd/error_free.h"
#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

// (high, low) += a * b, if high is so large that it changes by less than half.
inline void add_small_product(Lanes a, Lanes b, Lanes& high, Lanes& low) {
#ifdef RIDGECV_HAS_FMA
  const Lanes sum = fused(a, b, high);
  low += fused(a, b, high - sum);
#else
  const auto [product, error] = two_product(a, b);
  const Lanes sum = high + product;
  low += (product + (high - sum)) + error;
#endif
  high = sum;
}

// (high, low) += x + error, where `error` is small beside x.
template <class Number>
inline void add_extended(Number x, Number error, Number& high, Number& low) {
  const ErrorFree<Number> sum = two_sum(high, x);
  low += sum.error + error;
  high = sum.value;
}

inline void add_product_extended(Lanes a, Lanes b, Lanes& high, Lanes& low) {
  const auto [product, error] = two_product(a, b);
  add_extended(product, error, high, low);
}

inline void add_scaled_extended(const double* x, double factor, ExtendedSpan sum, Size count) {
  for (Size i = 0; i < count; i += kLanes) {
    Lanes high = load(sum.high + i);
    Lanes low = load(sum.low + i);
    add_product_extended(load(x + i), broadcast(factor), high, low);
    store(sum.high + i, high);
    store(sum.low + i, low);
  }
}

inline void add_dot_extended(const double* x, ExtendedSpan y, ExtendedSpan sum, Size count) {
  Lanes high = {};
  Lanes low = {};
  for (Size i = 0; i < count; i += kLanes) {
    add_product_extended(load(x + i), load(y.high + i), high, low);
    low += load(x + i) * load(y.low + i);
  }
  for (Size lane = 0; lane < kLanes; ++lane) {
    add_extended<double>(high[lane], low[lane], *sum.high, *sum.low);
  }
}

inline void add_times_vector_extended(const Block& a, ExtendedSpan x, ExtendedSpan sum) {
  constexpr Size kColumns = 16;  // As many streams as the processor will fetch ahead.
  for (Size first = 0; first < a.columns; first += kColumns) {
    const Size end = first + kColumns < a.columns ? first + kColumns : a.columns;
    for (Size i = 0; i < a.rows; i += kLanes) {
      Lanes high = load(sum.high + i);
      Lanes low = load(sum.low + i);
      for (Size j = first; j < end; ++j) {
        const Lanes values = load(a.data + j * a.step + i);
        const auto [product, error] = two_product(values, broadcast(x.high[j]));
        add_extended(product, error + values * x.low[j], high, low);
      }
      store(sum.high + i, high);
      store(sum.low + i, low);
    }
  }
}

// Each sum starts at four times its Cauchy-Schwarz bound, so that every product is small beside it.
template <bool kWeighted>
void multiply_strip_extended(const ExtendedTile t, Size row, Size column) {
  Lanes starts[kStrip];
  Lanes highs[kStrip];
  Lanes lows[kStrip] = {};
  RIDGECV_UNROLL
  for (Size j = 0; j < kStrip; ++j) {
    highs[j] = starts[j] = rounded(load(t.a_lengths + row) * (4 * t.b_lengths[column + j]));
  }
  for (Size k = 0; k < t.depth; ++k) {
    Lanes left = load(t.a + k * kPanel + row);
    Lanes left_error = {};
    if constexpr (kWeighted) {
      const auto weighted = two_product(left, broadcast(t.weights[k]));
      left = weighted.value;
      left_error = weighted.error;
    }
    RIDGECV_UNROLL
    for (Size j = 0; j < kStrip; ++j) {
      const Lanes right = broadcast(t.b[k * kPanel + column + j]);
      add_small_product(left, right, highs[j], lows[j]);
      if constexpr (kWeighted) lows[j] += left_error * right;
    }
  }
  RIDGECV_UNROLL
  for (Size j = 0; j < kStrip; ++j) {
    const Size at = (column + j) * t.c_step + row;
    Lanes high = load(t.c.high + at);
    Lanes low = load(t.c.low + at);
    add_extended(highs[j] - starts[j], lows[j], high, low);
    Lanes rest = {};
    add_extended(low, Lanes{}, high, rest);  // Else `low` would grow with the rows.
    store(t.c.high + at, high);
    store(t.c.low + at, rest);
  }
}

inline void multiply_tile_extended(const ExtendedTile& tile) {
  for (Size row = 0; row < kPanel; row += kLanes) {
    for (Size column = 0; column < kPanel; column += kStrip) {
      if (tile.weights == nullptr) {
        multiply_strip_extended<false>(tile, row, column);
      } else {
        multiply_strip_extended<true>(tile, row, column);
      }
    }
  }
}

}  // namespace
}  // namespace ridgecv::simd
