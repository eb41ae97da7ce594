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

// The same, and fetches the line of the `table` that a later entry will need. Rare columns miss the
// cache, and the processor does not look far enough ahead to overlap those waits.
template <class Visit>
inline void for_each_entry(const SparseRows& a, Size row, const double* table, Visit visit) {
  constexpr Size kAhead = 48;
  Size ahead = a.starts == nullptr ? 0 : a.starts[row] + kAhead;
  const Size end = a.starts == nullptr ? 0 : a.starts[a.rows[a.count - 1]];
  for_each_entry(a, row, [&](Size p, double x) {
    if (ahead < end) __builtin_prefetch(table + a.positions[ahead++] * kPanel);
    visit(p, x);
  });
}

// Two sums take turns, so that the additions overlap.
template <Size kVectors>
void gather_rows(const SparseRows a, const double* panel, double* c, Size c_step, Size columns) {
  for (Size i = 0; i < a.count; ++i) {
    Lanes sums[kVectors] = {};
    Lanes others[kVectors] = {};
    for_each_entry(a, a.rows[i], panel, [&](Size p, double x) {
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
    for_each_entry(a, a.rows[i], panel, [&](Size p, double x) {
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

// The same width on every processor. In memory it is aligned like one double. A variable of that
// second type crashes MinGW's compiler at -O0.
using Together [[gnu::vector_size(kTogether * sizeof(double))]] = double;
using StoredTogether [[gnu::aligned(8), gnu::may_alias]] = Together;

inline StoredTogether& slopes_in(double* table, Size column) {
  return *reinterpret_cast<StoredTogether*>(table + column * kPanel);
}
inline StoredTogether& sums_in(double* table, Size column) {
  return slopes_in(table + kTogether, column);
}

// The number of factors is a constant where it is small, since such rows are short.
template <Size kFactors>
void add_gram_rows(GramPass p) {
  if (kFactors >= 0) p.sparse.factor_count = kFactors;
  const Together offsets = *reinterpret_cast<const StoredTogether*>(p.offsets);
  const auto* centres = reinterpret_cast<const StoredTogether*>(p.centres);
  Together totals = {};
  for (Size i = 0; i < p.sparse.count; ++i) {
    const Size row = p.sparse.rows[i];
    const double* x = p.dense.data + i;
    Together sum = offsets;
    for (Size k = 0; k < p.dense.columns; ++k) {
      sum += ((x[k * p.dense.step] - centres[2 * k]) - centres[2 * k + 1]) *
             slopes_in(p.dense_table, k);
    }
    Together other = {};
    for_each_entry(p.sparse, row, p.sparse_table, [&](Size j, double entry) {
      const Together next = other + entry * slopes_in(p.sparse_table, j);
      other = sum;
      sum = next;
    });
    const Together shares = {p.shares[0][row], p.shares[1][row], p.shares[2][row],
                             p.shares[3][row]};
    const Together value = shares * (sum + other);
    totals += value;
    for_each_entry(p.sparse, row,
                   [&](Size j, double entry) { sums_in(p.sparse_table, j) += entry * value; });
    for (Size k = 0; k < p.dense.columns; ++k) {
      sums_in(p.dense_table, k) +=
          ((x[k * p.dense.step] - centres[2 * k]) - centres[2 * k + 1]) * value;
    }
  }
  slopes_in(p.totals, 0) += totals;
}

inline void add_gram_products(const GramPass& p) {
  if (p.sparse.factor_count == 1) return add_gram_rows<1>(p);
  if (p.sparse.factor_count == 2) return add_gram_rows<2>(p);
  add_gram_rows<-1>(p);
}

}  // namespace
}  // namespace ridgecv::simd
