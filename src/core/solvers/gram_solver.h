// The cheapest solver for a stored Gram matrix. Its bounds tell the caller how far to trust it.
#pragma once

#include "core/linalg/symmetric.h"
#include "core/solvers/solver.h"

namespace ridgecv {

struct GramSystem {
  Symmetric matrix;
  Matrix rhs;
  Matrix nulls;      // Known and orthonormal.
  double scale = 0;  // What rounding errors are relative to, if the entries came by cancellation.
  bool expects_nulls = false;
  // Inner products cannot tell a null vector from one of length 1e-8, so this asks the data. If it
  // is empty, no more are looked for.
  std::function<bool(const Matrix&)> confirms_nulls;
};

std::unique_ptr<Solver> solve_gram(GramSystem system, const Requirements& needs);

// For a matrix that is all there is to know. Where a gap parts the eigenvalues that are rounding
// noise from the rest, they are taken as nulls (a truncated eigendecomposition), and `truncated` is
// set.
std::unique_ptr<Solver> solve_given_gram(GramSystem system, const Requirements& needs,
                                         bool& truncated);

}  // namespace ridgecv
