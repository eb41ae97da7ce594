// The Gram matrix [B C'; C D] of scaled columns that end with the levels of one factor. Those share
// no row, so D is diagonal, and easy to eliminate (Henderson, 1975, calls this absorption). Sparse
// columns are not centred, which a column of ones makes up for.
#pragma once

#include "core/linalg/compressed_rows.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

inline constexpr Index kOnes = -1;

struct FactorGram {
  Indices columns;  // The predictor at each place, or kOnes.
  Index others;     // Before the levels.
  Vector diagonal{};
  CompressedRows own{};    // B off its diagonal, with each pair of columns once.
  CompressedRows cross{};  // C

  // The columns keep their order, except that any intercept goes first, and the factor's go last.
  FactorGram(const Problem& problem, Indices used, const Categorical& factor);
  Index levels() const { return size_of(columns) - others; }

  // Returns false as soon as it has stored more entries than `most`.
  bool sum(const Problem& problem, const DualRows& rows, const Scaling& scaling,
           double most = kInfinity);

 private:
  void sort_levels(CompressedRows& with_levels);
};

}  // namespace ridgecv
