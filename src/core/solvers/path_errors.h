// A quadratic error for all_targets(), without ever leaving the solver's basis.
#pragma once

#include "core/linalg/tridiagonal.h"
#include "core/solvers/solver.h"

namespace ridgecv {

// One matrix product for each response.
CancellingSums errors_by_response(const Tridiagonal& t, const Matrix& rhs,
                                  const QuadraticForm& error, const Vector& shifts);

// One matrix product for them all.
CancellingSums errors_by_partial_fractions(const Eigensystem& system, const QuadraticForm& error,
                                           const Vector& shifts);

}  // namespace ridgecv
