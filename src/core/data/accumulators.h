// Running totals of one group of rows, from which its summary follows.
//
// Both kinds take packed rows: sqrt(w) * (1, chosen columns - shift). The shift is near the group's
// mean, so that taking the mean out afterwards cancels nothing.
#pragma once

#include "core/data/summary.h"
#include "core/linalg/triangle.h"

namespace ridgecv {

// The rows of one group within a packed chunk.
struct PackedRun {
  Panels* panels;
  Index first;
  RowSpan rows;
};

// Cross-products. Those of thin columns are summed entry by entry.
class MomentAccumulator {
 public:
  static Indices packed_columns(const Data& data);

  MomentAccumulator(const Data& data, const Indices& columns);

  // A run is added in independent pieces, which threads may share.
  Index pieces() const;
  void add(const PackedRun& run, Index piece);
  void absorb(const MomentAccumulator& other);
  Moments finish(const Vector& shift) const;

 private:
  Index product_pieces() const;
  void add_products(const PackedRun& run, Index piece);
  void add_thin(const PackedRun& run);
  void finish_numeric(const Vector& shift, Moments& moments) const;
  void finish_thin(Moments& moments) const;

  const Data* data_;
  const Indices* columns_;
  Matrix products_;        // Packed columns by the panels that hold the ones and the predictors.
  Matrix response_tiles_;  // The diagonal tiles of the other panels.
  Matrix thin_sums_;       // Packed columns by thin columns.
  Matrix thin_products_;   // Not centred; the lower triangle.
};

// A QR factorisation.
class RootAccumulator {
 public:
  static Indices packed_columns(const Data& data) { return index_range(0, data.width()); }

  RootAccumulator(const Data& data, const Indices& /*columns*/)
      : responses_(data.responses()), triangle_(1 + data.width(), 1 + data.predictors) {}

  static Index pieces() { return 1; }
  void add(const PackedRun& run, Index /*piece*/) {
    triangle_.absorb(*run.panels, run.first, run.rows.size);
  }
  void absorb(const RootAccumulator& other) { triangle_.absorb(other.triangle_); }
  Root finish(const Vector& shift) const;

 private:
  Index responses_;
  Triangle triangle_;
};

}  // namespace ridgecv
