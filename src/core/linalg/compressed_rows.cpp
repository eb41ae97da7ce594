#include "core/linalg/compressed_rows.h"

#include <numeric>

namespace ridgecv {
namespace {

simd::SparseRows view_of(const CompressedRows& a) {
  return {nullptr,        0, a.starts.data(), a.positions.data(), a.values.data(), a.rows.data(),
          size_of(a.rows)};
}

}  // namespace

void CompressedRows::end_row() {
  rows.push_back(static_cast<int>(rows.size()));
  starts.push_back(entries());
}

CompressedRows CompressedRows::transposed(Index columns) const {
  CompressedRows t{Indices(columns + 1), positions, values, Rows(columns)};
  std::iota(t.rows.begin(), t.rows.end(), 0);
  for (const int j : positions) ++t.starts[j + 1];
  std::partial_sum(t.starts.begin(), t.starts.end(), t.starts.begin());
  Indices next = t.starts;
  for (const int i : rows) {
    for (Index k = starts[i]; k < starts[i + 1]; ++k) {
      const Index at = next[positions[k]]++;
      t.positions[at] = i;
      t.values[at] = values[k];
    }
  }
  return t;
}

SideBySide CompressedRows::times(const Interleaved& x) const {
  SideBySide y = SideBySide::Zero(size_of(rows), kPanel);
  simd::active().add_sparse_product(view_of(*this), x.data(), y.data(), y.rows(), kPanel);
  return y;
}

void CompressedRows::add_transposed_times(const SideBySide& x, Interleaved& y) const {
  simd::active().add_sparse_transposed_product(view_of(*this), View(x).block(), y.data());
}

}  // namespace ridgecv
