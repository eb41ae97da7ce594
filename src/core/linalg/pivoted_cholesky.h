// Cholesky with diagonal pivoting (Higham, 2002, section 10.3), in extended precision. It asks for
// the pivots' columns alone, so a matrix of low rank is never formed (Fine and Scheinberg, 2001).
#pragma once

#include <functional>

#include "core/linalg/extended.h"

namespace ridgecv {

struct PivotedCholeskyPlan {
  Index rows;
  Index candidates;  // The first rows may be pivots. The others are carried along.
  Index most_rank;
  std::function<Extended(Index row, Index column)> entry;
  // Given what the pivots so far leave of a diagonal entry. The largest goes next, if positive.
  std::function<double(Index row, double remainder)> priority;
};

struct PivotedCholesky {
  Indices order;  // The row that each row of L stands for: the pivots first.
  Index rank;
  ExtendedMatrix lower;  // L, and perhaps further columns of zeros. Its rows are padded.
};

PivotedCholesky pivoted_cholesky(const PivotedCholeskyPlan& plan);

// sum += the first columns of a, times x, on `rows` rows from `top`, both multiples of kPanel.
// `sum` is as high as a.
void add_combination(const ExtendedMatrix& a, ExtendedMatrix x, ExtendedMatrix& sum, Index column,
                     Index top = 0, Index rows = std::numeric_limits<Index>::max());

// Minus the entries of row k before the diagonal, as a column.
ExtendedMatrix negated_row(const ExtendedMatrix& lower, Index k);

}  // namespace ridgecv
