// Packing into panels, and the register-tiled product that does nearly all of the arithmetic.
#pragma once

#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

// The ragged edge of c, one entry at a time.
inline void store_edge(const PanelProduct& p, Size row, Size column, Lanes sum) {
  double* c = p.c + column * p.c_step;
  for (Size i = row; i < p.rows && i < row + kLanes; ++i) {
    c[i] = (p.accumulate ? c[i] : 0.0) + p.factor * sum[i - row];
  }
}

template <Size kHeight, Size kWidth>
void multiply_tile(const PanelProduct p, Size row, Size column) {
  const double* a[kHeight];
  RIDGECV_UNROLL
  for (Size v = 0; v < kHeight; ++v) {
    const Size first = row + v * kLanes;
    a[v] = p.a + first / kPanel * p.a_panel_step + first % kPanel;
  }
  Lanes sums[kWidth][kHeight] = {};
  const double* b = p.b + column;
  for (Size k = 0; k < p.depth; ++k, b += kPanel) {
    Lanes left[kHeight];
    RIDGECV_UNROLL
    for (Size v = 0; v < kHeight; ++v) left[v] = load(a[v] + k * p.a_depth_step);
    RIDGECV_UNROLL
    for (Size j = 0; j < kWidth; ++j) {
      RIDGECV_UNROLL
      for (Size v = 0; v < kHeight; ++v) sums[j][v] += left[v] * broadcast_entry(b, j);
    }
  }
  RIDGECV_UNROLL
  for (Size j = 0; j < kWidth; ++j) {
    if (column + j >= p.columns) break;
    RIDGECV_UNROLL
    for (Size v = 0; v < kHeight; ++v) {
      const Size first = row + v * kLanes;
      if (first + kLanes > p.rows) {
        store_edge(p, first, column + j, sums[j][v]);
        continue;
      }
      double* c = p.c + (column + j) * p.c_step + first;
      store(c, p.accumulate ? load(c) + p.factor * sums[j][v] : p.factor * sums[j][v]);
    }
  }
}

template <Size kWidth>
void multiply_strips(const PanelProduct& p) {
  for (Size row = 0; row < p.rows;) {
    const Size left = (p.rows - row + kLanes - 1) / kLanes;
    const Size height = left == 4 ? 2 : (left < 3 ? left : 3);  // 2 + 2 is faster than 3 + 1.
    for (Size column = 0; column < p.columns; column += kWidth) {
      if (height == 3) multiply_tile<3, kWidth>(p, row, column);
      if (height == 2) multiply_tile<2, kWidth>(p, row, column);
      if (height == 1) multiply_tile<1, kWidth>(p, row, column);
    }
    row += height * kLanes;
  }
}

inline void multiply_panel(const PanelProduct& p) {
  if (p.columns <= 4) {
    multiply_strips<4>(p);
  } else {
    multiply_strips<kStrip>(p);
  }
}

// A tile at the edge repeats a's last column, and drops those sums.
template <Size kWidth>
void add_dot_tile(const Block a, const Block b, Size top, Size left, double* c, Size c_step) {
  const double* columns[kStrip];
  RIDGECV_UNROLL
  for (Size i = 0; i < kStrip; ++i)
    columns[i] = a.data + (top + i < a.columns ? top + i : a.columns - 1) * a.step;
  Lanes sums[kWidth][kStrip] = {};
  for (Size k = 0; k < a.rows; k += kLanes) {
    Lanes right[kWidth];
    RIDGECV_UNROLL
    for (Size j = 0; j < kWidth; ++j) right[j] = load(b.data + (left + j) * b.step + k);
    RIDGECV_UNROLL
    for (Size i = 0; i < kStrip; ++i) {
      const Lanes own = load(columns[i] + k);
      RIDGECV_UNROLL
      for (Size j = 0; j < kWidth; ++j) sums[j][i] += own * right[j];
    }
  }
  RIDGECV_UNROLL
  for (Size j = 0; j < kWidth; ++j) {
    RIDGECV_UNROLL
    for (Size i = 0; i < kStrip; i += kLanes) {
      const Lanes dots = totals(&sums[j][i]);
      double* out = c + (left + j) * c_step;
      if (top + i + kLanes <= a.columns) {
        store(out + top + i, load(out + top + i) + dots);
      } else {
        for (Size k = top + i; k < a.columns; ++k) out[k] += dots[k - top - i];
      }
    }
  }
}

inline void add_column_dots(const Block& a, const Block& b, double* c, Size c_step) {
  for (Size top = 0; top < a.columns; top += kStrip) {
    Size left = 0;
    for (; left + 3 <= b.columns; left += 3) add_dot_tile<3>(a, b, top, left, c, c_step);
    if (b.columns - left == 2) add_dot_tile<2>(a, b, top, left, c, c_step);
    if (b.columns - left == 1) add_dot_tile<1>(a, b, top, left, c, c_step);
  }
}

inline void pack_rows(const RowPacking& packing) {
  const RowPacking p = packing;  // Local copies cannot alias the stores, so they stay in registers.
  const double* columns[kPanel];
  RIDGECV_UNROLL
  for (Size j = 0; j < kPanel; ++j) columns[j] = p.columns[j];
  for (Size i = 0; i < p.count; ++i) {
    const Size row = p.rows[i];
    const double* shift = p.shifts + p.groups[i] * kPanel;
    double* out = p.panel + p.slots[i] * kPanel;
    RIDGECV_UNROLL
    for (Size j = 0; j < kPanel; j += kLanes) {
      const Lanes x = collect([&](Size lane) { return columns[j + lane][row]; });
      store(out + j, (x * load(p.units + j) - load(shift + j)) * p.root_weights[i]);
    }
  }
}

inline void pack_panel(const double* source, Size width_step, Size depth_step, Size width,
                       Size depth, double* panel) {
  for (Size k = 0; k < depth; ++k, source += depth_step, panel += kPanel) {
    RIDGECV_UNROLL
    for (Size j = 0; j < kPanel; j += kLanes) {
      const auto entry = [&](Size lane) { return source[(j + lane) * width_step]; };
      if (width < kPanel) {
        store(panel + j, collect([&](Size lane) { return j + lane < width ? entry(lane) : 0.0; }));
      } else {
        store(panel + j, width_step == 1 ? load(source + j) : collect(entry));
      }
    }
  }
}

}  // namespace
}  // namespace ridgecv::simd
