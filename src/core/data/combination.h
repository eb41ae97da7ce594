#pragma once

#include "core/data/data.h"
#include "core/linalg/product.h"

namespace ridgecv {

// (x - centre) * slopes for any rows. Centring first keeps the digits under a large mean, and a
// factor is looked up, not expanded.
class Combination {
 public:
  Combination(const Data& data, const Mean& centre, const Matrix& slopes);

  Matrix operator()(RowSpan rows) const;
  void assign(RowSpan rows, Output out) const;

 private:
  void add_factors(RowSpan rows, Output& out) const;

  const Data& data_;
  const Mean& centre_;
  Indices numeric_;
  Matrix numeric_slopes_;
  Panels packed_slopes_;
  std::vector<Matrix> level_effects_;  // Per factor, targets by codes, with the centring included.
};

// How many rows to take at a time, so that a block of this many columns stays in cache.
inline Index rows_per_block(Index columns) {
  return std::clamp<Index>(32768 / std::max<Index>(columns, 1) / 48 * 48, 48, 2016);
}

}  // namespace ridgecv
