// Products of sparse rows with one panel. An entry costs one cache line, whatever the panel holds.
#pragma once

#include "core/simd/lanes.h"

namespace ridgecv::simd {
namespace {

template <class Visit>
inline void for_each_entry(const SparseRows& a, Size row, Visit visit) {
  for (Size f = 0; f < a.factor_count; ++f) {
    const int code = a.factors[f].codes[row];
    if (code > 0) visit(a.factors[f].first_column + code - 1, 1.0);
    if (code < 0) visit(a.factors[f].first_column, __builtin_nan(""));
  }
  if (a.starts == nullptr) return;
  const Size end = a.starts[row + 1];
  for (Size k = a.starts[row]; k < end; ++k) visit(a.positions[k], a.values[k]);
}

// Two sums take turns, so that the additions overlap.
template <Size kVectors>
void gather_rows(const SparseRows a, const double* panel, double* c, Size c_step, Size columns) {
  for (Size i = 0; i < a.count; ++i) {
    Lanes sums[kVectors] = {};
    Lanes others[kVectors] = {};
    for_each_entry(a, a.rows[i], [&](Size p, double x) {
      RIDGECV_UNROLL
      for (Size v = 0; v < kVectors; ++v) {
        const Lanes sum = others[v] + x * load(panel + p * kPanel + v * kLanes);
        others[v] = sums[v];
        sums[v] = sum;
      }
    });
    double row[kPanel];
    RIDGECV_UNROLL
    for (Size v = 0; v < kVectors; ++v) store(row + v * kLanes, sums[v] + others[v]);
    for (Size j = 0; j < columns; ++j) c[j * c_step + i] += row[j];
  }
}

template <Size kVectors>
void scatter_rows(const SparseRows a, const Block b, double* panel) {
  for (Size i = 0; i < a.count; ++i) {
    Lanes own[kVectors];
    RIDGECV_UNROLL
    for (Size v = 0; v < kVectors; ++v) {
      own[v] = collect([&](Size lane) {
        return v * kLanes + lane < b.columns ? b.data[(v * kLanes + lane) * b.step + i] : 0.0;
      });
    }
    for_each_entry(a, a.rows[i], [&](Size p, double x) {
      RIDGECV_UNROLL
      for (Size v = 0; v < kVectors; ++v) {
        double* sum = panel + p * kPanel + v * kLanes;
        store(sum, load(sum) + x * own[v]);
      }
    });
  }
}

inline void add_sparse_product(const SparseRows& a, const double* panel, double* c, Size c_step,
                               Size columns) {
  if (columns <= kLanes) return gather_rows<1>(a, panel, c, c_step, columns);
  gather_rows<kLanesPerPanel>(a, panel, c, c_step, columns);
}

inline void add_sparse_transposed_product(const SparseRows& a, const Block& b, double* panel) {
  if (b.columns <= kLanes) return scatter_rows<1>(a, b, panel);
  scatter_rows<kLanesPerPanel>(a, b, panel);
}

}  // namespace
}  // namespace ridgecv::simd
