// Running totals of one group of rows, from which its summary follows.
//
// Both kinds take packed rows: (1, chosen columns - origin). The origin is near the group's mean,
// so that taking the mean out afterwards cancels little.
#pragma once

#include "core/data/extended_moments.h"
#include "core/data/sparse_columns.h"

namespace ridgecv {

// The rows of one group within a packed chunk.
struct PackedRun {
  const Panels* panels;
  Index first;
  RowSpan rows;
};

// A row's entries in the sparse columns, times its packed 1.
struct SparseRow {
  int number;
  Indices positions;
  std::vector<double> values;
  Index count;
};

// Calls visit(the row in the first panel, its sparse entries) for each row of the run.
template <class Visit>
void for_each_sparse_row(const SparseColumns& sparse, const PackedRun& run, Visit visit) {
  SparseRow row{0, Indices(sparse.count()), std::vector<double>(sparse.count()), 0};
  for (Index i = 0; i < run.rows.size; ++i) {
    const double* packed = run.panels->panel(0) + (run.first + i) * kPanel;
    const double root_weight = packed[0];
    Index count = 0;
    sparse.for_each(run.rows[i], [&](Index position, double value) {
      row.positions[count] = position;
      row.values[count++] = value * root_weight;
    });
    row.number = run.rows[i];
    row.count = count;
    visit(packed, row);
  }
}

// The columns to pack: the dense predictors, then the responses.
Indices packed_columns(const Data& data);

// Cross-products. Those of sparse columns are summed entry by entry.
class MomentAccumulator {
 public:
  static constexpr bool kWantsWeightedRows = true;  // Each packed row is times sqrt(weight).

  MomentAccumulator(const Data& data, const Indices& columns);

  // A run is added in independent pieces, which threads may share.
  Index pieces() const;
  void add(const PackedRun& run, Index piece);
  void absorb(const MomentAccumulator& other);
  Moments finish(const Vector& origin) const;

 private:
  Index product_pieces() const;
  void add_products(const PackedRun& run, Index piece);
  void add_sparse(const PackedRun& run);
  void finish_numeric(const Vector& origin, Moments& moments) const;
  void finish_sparse(Moments& moments) const;

  const Data* data_;
  const Indices* columns_;
  Matrix products_;         // Packed columns by the panels that hold the ones and the predictors.
  Matrix response_tiles_;   // The diagonal tiles of the other panels.
  Matrix sparse_sums_;      // Packed columns by sparse columns.
  Matrix sparse_products_;  // Not centred; the lower triangle.
};

// The same sums in extended precision.
class ExtendedAccumulator {
 public:
  static constexpr bool kWantsWeightedRows = false;  // That would round them.

  ExtendedAccumulator(const Data& data, const Indices& columns);

  Index pieces() const;
  void add(const PackedRun& run, Index piece);
  void absorb(const ExtendedAccumulator& other);
  ExtendedMoments finish(const Vector& origin) const;

 private:
  void add_products(const PackedRun& run, Index piece);
  void add_sparse(const PackedRun& run);
  Extended sum_at(Index a, Index b) const;  // Counting the packed columns, then the sparse ones.

  const Data* data_;
  const Indices* columns_;
  ExtendedMatrix products_;
  ExtendedMatrix response_tiles_;
  ExtendedMatrix sparse_sums_;
  ExtendedMatrix sparse_products_;
};

}  // namespace ridgecv
