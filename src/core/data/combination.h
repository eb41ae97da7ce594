#pragma once

#include "core/data/data.h"
#include "core/linalg/product.h"

namespace ridgecv {

// (x - centre) * slopes for any rows. Centring first keeps the digits under a large mean, and a
// sparse column costs only its entries.
class Combination {
 public:
  Combination(const Data& data, const Mean& centre, const Matrix& slopes)
      : Combination(data, centre, index_range(0, data.predictors), slopes) {}
  // With a row of slopes for each of these columns. The others have none, and take no room.
  Combination(const Data& data, const Mean& centre, const Indices& columns, const Matrix& slopes);

  Matrix operator()(RowSpan rows) const;
  void assign(RowSpan rows, Output out) const;

 private:
  void set_sparse_slopes(const Indices& row_of, const Matrix& slopes);
  void add_sparse(RowSpan rows, Output& out) const;

  const Data& data_;
  const Mean& centre_;
  const Indices& numeric_;
  Matrix numeric_slopes_;
  Panels packed_slopes_{0, 0};
  Matrix sparse_slopes_;  // Zeros, then the sparse columns that have slopes, with a row per target.
  Indices slots_;         // Where each sparse column is in that.
  Vector sparse_offset_;  // What centring them subtracts.
};

// What reading one row costs, in dense entries.
double row_cost(const Data& data);

// How many rows to take at a time, so that a block of this many columns stays in cache.
inline Index rows_per_block(Index columns) {
  return std::clamp<Index>(32768 / std::max<Index>(columns, 1) / 48 * 48, 48, 2016);
}

}  // namespace ridgecv
