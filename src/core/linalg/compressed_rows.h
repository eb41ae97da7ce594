// A sparse matrix, stored by rows, and its products with kPanel vectors at once.
#pragma once

#include "core/linalg/product.h"

namespace ridgecv {

// kPanel vectors in two layouts. The first is a panel, for the side that is visited at random.
using Interleaved = Eigen::Array<double, kPanel, Eigen::Dynamic>;
using SideBySide = Eigen::Array<double, Eigen::Dynamic, kPanel>;

struct CompressedRows {
  Indices starts{0};
  std::vector<int> positions;
  std::vector<double> values;
  Rows rows;  // 0, 1, 2, ...

  Index entries() const { return size_of(values); }
  void add(Index position, double value) {
    positions.push_back(static_cast<int>(position));
    values.push_back(value);
  }
  // Ends a row of the entries that were added since the last.
  void end_row();
  // Its rows have their entries by rising position.
  CompressedRows transposed(Index columns) const;

  SideBySide times(const Interleaved& x) const;
  void add_transposed_times(const SideBySide& x, Interleaved& y) const;
};

}  // namespace ridgecv
