// Loops that read a matrix once.
#pragma once

#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

template <Size kWidth>
void add_columns(const double* a, Size step, Size rows, const double* x, double factor, double* y) {
  double amounts[kWidth];
  RIDGECV_UNROLL
  for (Size j = 0; j < kWidth; ++j) amounts[j] = factor * x[j];
  Size i = 0;
  for (; i + kLanes <= rows; i += kLanes) {
    Lanes sum = load(y + i);
    RIDGECV_UNROLL
    for (Size j = 0; j < kWidth; ++j) sum += load(a + j * step + i) * amounts[j];
    store(y + i, sum);
  }
  for (; i < rows; ++i) {
    double sum = y[i];
    RIDGECV_UNROLL
    for (Size j = 0; j < kWidth; ++j) sum += a[j * step + i] * amounts[j];
    y[i] = sum;
  }
}

inline void add_scaled(const double* x, double factor, double* y, Size count) {
  add_columns<1>(x, 0, count, &factor, 1, y);
}

inline void add_times_vector(const Block& a, const double* x, double factor, double* y) {
  Size j = 0;
  for (; j + 4 <= a.columns; j += 4) {
    add_columns<4>(a.data + j * a.step, a.step, a.rows, x + j, factor, y);
  }
  for (; j < a.columns; ++j) add_scaled(a.data + j * a.step, factor * x[j], y, a.rows);
}

inline double dot(const double* x, const double* y, Size count) {
  Lanes sums[4] = {};
  Size i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    RIDGECV_UNROLL
    for (Size c = 0; c < 4; ++c) sums[c] += load(x + i + c * kLanes) * load(y + i + c * kLanes);
  }
  for (; i + kLanes <= count; i += kLanes) sums[0] += load(x + i) * load(y + i);
  double sum = total((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < count; ++i) sum += x[i] * y[i];
  return sum;
}

inline void transpose_times_vector(const Block& a, const double* x, double* y) {
  const Size whole = a.rows / kLanes * kLanes;
  Size j = 0;
  for (; j + kStrip <= a.columns; j += kStrip) {
    const double* strip = a.data + j * a.step;
    Lanes sums[kStrip] = {};
    for (Size i = 0; i < whole; i += kLanes) {
      RIDGECV_UNROLL
      for (Size c = 0; c < kStrip; ++c) sums[c] += load(strip + c * a.step + i) * load(x + i);
    }
    RIDGECV_UNROLL
    for (Size c = 0; c < kStrip; ++c) {
      double sum = total(sums[c]);
      for (Size i = whole; i < a.rows; ++i) sum += strip[c * a.step + i] * x[i];
      y[j + c] = sum;
    }
  }
  for (; j < a.columns; ++j) y[j] = dot(a.data + j * a.step, x, a.rows);
}

inline void add_symmetric_times_vector(const Block& lower, const double* x, double* y) {
  const Block a = lower;
  for (Size j = 0; j < a.columns; j += kStrip) {
    const double* strip = a.data + j * a.step;
    const Size tile = j / kPanel * kPanel;
    Lanes sums[kStrip] = {};
    Lanes amounts[kStrip];
    RIDGECV_UNROLL
    for (Size c = 0; c < kStrip; ++c) {
      amounts[c] = broadcast(x[j + c]);
      for (Size i = tile; i < tile + kPanel; i += kLanes) {
        sums[c] += load(strip + c * a.step + i) * load(x + i);
      }
    }
    for (Size i = tile + kPanel; i < a.rows; i += kLanes) {
      const Lanes xs = load(x + i);
      Lanes ys = load(y + i);
      RIDGECV_UNROLL
      for (Size c = 0; c < kStrip; ++c) {
        const Lanes entries = load(strip + c * a.step + i);
        sums[c] += entries * xs;
        ys += entries * amounts[c];
      }
      store(y + i, ys);
    }
    RIDGECV_UNROLL
    for (Size c = 0; c < kStrip; ++c) y[j + c] += total(sums[c]);
  }
}

inline void add_row_dots(const Block& a, const double* b, double* out) {
  for (Size i = 0; i < a.rows; i += kLanes) {
    Lanes sum = load(out + i);
    for (Size k = i; k < a.columns * a.step; k += a.step) sum += load(a.data + k) * load(b + k);
    store(out + i, sum);
  }
}

inline void solve_tridiagonal(const double* diagonal, const double* off_diagonal, Size size,
                              const double* shifts, double* x, Size padded_rows, double* scratch) {
  for (Size row = 0; row < padded_rows; row += kLanes) {
    const Lanes shift = load(shifts + row);
    Lanes inverse_pivot = {};
    Lanes value = {};
    for (Size i = 0; i < size; ++i) {
      const Lanes ratio = off_diagonal[i] * inverse_pivot;
      inverse_pivot = 1 / (shift + diagonal[i] - off_diagonal[i] * ratio);
      value = load(x + i * padded_rows + row) - ratio * value;
      store(x + i * padded_rows + row, value);
      store(scratch + i * kLanes, inverse_pivot);
    }
    Lanes carried = {};
    for (Size i = size - 1; i >= 0; --i) {
      value = (load(x + i * padded_rows + row) - carried) * load(scratch + i * kLanes);
      store(x + i * padded_rows + row, value);
      carried = off_diagonal[i] * value;
    }
  }
}

inline void shifted_sums(const Block& scores, const double* values, const double* rhs,
                         const double* shifts, double* fit, double* leverage) {
  for (Size i = 0; i < scores.rows; i += kLanes) {
    const Lanes shift = load(shifts + i);
    Lanes fits = {};
    Lanes leverages = {};
    for (Size k = 0; k < scores.columns; ++k) {
      const Lanes score = load(scores.data + k * scores.step + i);
      const Lanes shrunk = score / (values[k] + shift);
      fits += shrunk * rhs[k];
      leverages += shrunk * score;
    }
    store(fit + i, fits);
    store(leverage + i, leverages);
  }
}

template <Pairing kPairing, Size kHeight>
void pair_tile(const Block& x, Size row, const double* z, double* out) {
  Lanes sums[kHeight] = {};
  for (Size k = 0; k < x.columns; ++k) {
    RIDGECV_UNROLL
    for (Size v = 0; v < kHeight; ++v) {
      const Lanes entries = load(x.data + k * x.step + row + v * kLanes);
      const Lanes gap = entries - z[k];
      if (kPairing == Pairing::kProduct) sums[v] += entries * z[k];
      if (kPairing == Pairing::kSquaredDistance) sums[v] += gap * gap;
      if (kPairing == Pairing::kAbsoluteDistance) sums[v] += magnitude(gap);
    }
  }
  RIDGECV_UNROLL
  for (Size v = 0; v < kHeight; ++v) store(out + row + v * kLanes, sums[v]);
}

template <Pairing kPairing>
void pair_all(const Block& x, const double* z, double* out) {
  Size i = 0;
  for (; i + 8 * kLanes <= x.rows; i += 8 * kLanes) pair_tile<kPairing, 8>(x, i, z, out);
  for (; i < x.rows; i += kLanes) pair_tile<kPairing, 1>(x, i, z, out);
}

inline void pair_rows(const Block& x, const double* z, Pairing pairing, double* out) {
  if (pairing == Pairing::kProduct) pair_all<Pairing::kProduct>(x, z, out);
  if (pairing == Pairing::kSquaredDistance) pair_all<Pairing::kSquaredDistance>(x, z, out);
  if (pairing == Pairing::kAbsoluteDistance) pair_all<Pairing::kAbsoluteDistance>(x, z, out);
}

}  // namespace
}  // namespace ridgecv::simd
