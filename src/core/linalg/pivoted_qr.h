// Rank-revealing QR that judges each column against its own noise, so that a small column is never
// mistaken for the rounding error of a large one.
#pragma once

#include "core/types.h"

namespace ridgecv {

// How to treat the leading columns. Any further ones are carried along as right-hand sides.
struct Pivoting {
  Vector noise;     // The length of the error that each column may carry.
  Vector priority;  // The pivot has the largest remainder times this. If empty, the next in order.
  Index first_group;  // This many columns come before all of the others.
  Index most_rank;
};

// column = sum over k of weights[k] * pivots[k]
struct Dependence {
  Index column;
  Vector weights;
};

struct RevealedRank {
  Matrix r_transposed;  // One column per pivot, in the order of the input's columns.
  Indices pivots;
  Index first_group_rank = 0;
  std::vector<Dependence> dependences;  // Only for columns taken in order.
};

RevealedRank reveal_rank(const Matrix& a, const Pivoting& pivoting);

// The share of a column's length that the rounding errors of a QR of this size can reach.
double rank_tolerance(Index rows, Index columns);

}  // namespace ridgecv
