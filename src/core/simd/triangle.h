// Householder QR of a triangle stacked on new rows, one panel of reflections at a time.
#pragma once

#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

// Reflection j is I - factor[j] v v', where v is head[j] in the triangle's row j, and column j of
// the panel below it.
struct PanelReflections {
  double head[kPanel];
  double factor[kPanel];
  double overlap[kPanel][kPanel];  // overlap[j][k] = v_j . v_k, for k < j
};

// The products of one column of a panel with all of its columns.
inline void column_products(const double* panel, Size rows, Size column, double* out) {
  constexpr Size kChains = 4;
  for (Size j = 0; j < kPanel; j += kLanes) {
    Lanes sums[kChains] = {};
    const double* row = panel;
    Size i = 0;
    for (; i + kChains <= rows; i += kChains) {
      RIDGECV_UNROLL
      for (Size c = 0; c < kChains; ++c, row += kPanel) sums[c] += load(row + j) * row[column];
    }
    for (; i < rows; ++i, row += kPanel) sums[0] += load(row + j) * row[column];
    store(out + j, (sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
}

// Returns false if the panel was already zero.
inline bool factor_panel(double* corner, Size step, double* panel, Size rows, PanelReflections& h) {
  constexpr double kNegligibleSquare = 1e-290;
  bool any = false;
  for (Size j = 0; j < kPanel; ++j) {
    double* products = h.overlap[j];
    column_products(panel, rows, j, products);
    h.head[j] = h.factor[j] = 0;
    if (products[j] < kNegligibleSquare) continue;
    any = true;
    double* top = corner + j * step;
    const double length = __builtin_sqrt(top[j] * top[j] + products[j]);
    const double pivot = top[j] > 0 ? -length : length;
    h.head[j] = top[j] - pivot;
    h.factor[j] = -1 / (pivot * h.head[j]);
    top[j] = pivot;
    double amounts[kPanel] = {};
    for (Size k = j + 1; k < kPanel; ++k) {
      amounts[k] = h.factor[j] * (h.head[j] * top[k] + products[k]);
      top[k] -= h.head[j] * amounts[k];
    }
    for (Size k = (j + 1) / kLanes * kLanes; k < kPanel; k += kLanes) {
      const Lanes amount = load(amounts + k);
      for (double* row = panel; row < panel + rows * kPanel; row += kPanel) {
        store(row + k, load(row + k) - amount * row[j]);
      }
    }
  }
  return any;
}

// Applies a panel's reflections to kLanes later columns: `top` in the triangle, `below` in a panel.
inline void apply_reflections(const PanelReflections& h, const double* v, Size rows, double* top,
                              Size step, double* below) {
  Lanes amounts[kPanel] = {};
  for (Size i = 0; i < rows * kPanel; i += kPanel) {
    const Lanes x = load(below + i);
    RIDGECV_UNROLL
    for (Size j = 0; j < kPanel; ++j) amounts[j] += x * v[i + j];
  }
  RIDGECV_UNROLL
  for (Size j = 0; j < kPanel; ++j) {
    const Lanes x = load(top + j * step);
    Lanes product = amounts[j] + h.head[j] * x;
    RIDGECV_UNROLL
    for (Size k = 0; k < j; ++k) product -= h.overlap[j][k] * amounts[k];
    amounts[j] = h.factor[j] * product;
    store(top + j * step, x - h.head[j] * amounts[j]);
  }
  for (Size i = 0; i < rows * kPanel; i += kPanel) {
    Lanes x = load(below + i);
    RIDGECV_UNROLL
    for (Size j = 0; j < kPanel; ++j) x -= amounts[j] * v[i + j];
    store(below + i, x);
  }
}

inline void absorb_rows(const TriangleUpdate& u) {
  PanelReflections h;
  for (Size p = 0; p < u.pivot_panels; ++p) {
    double* top = u.triangle + p * kPanel * u.triangle_step;
    double* pivots = u.panels + p * u.panel_step;
    if (!factor_panel(top + p * kPanel, u.triangle_step, pivots, u.rows, h)) continue;
    for (Size column = (p + 1) * kPanel; column < u.panel_count * kPanel; column += kLanes) {
      double* below = u.panels + column / kPanel * u.panel_step + column % kPanel;
      apply_reflections(h, pivots, u.rows, top + column, u.triangle_step, below);
    }
  }
}

}  // namespace
}  // namespace ridgecv::simd
