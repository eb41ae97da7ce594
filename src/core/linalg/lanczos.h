// The Lanczos process: a tridiagonal reduction that starts from the right-hand side, and so can
// stop as soon as it holds the solution for every penalty.
#pragma once

#include <optional>

#include "core/linalg/symmetric.h"
#include "core/linalg/tridiagonal.h"

namespace ridgecv {

struct LanczosForm {
  Tridiagonal tridiagonal;
  Matrix basis;  // Orthonormal; its first column is the direction of the right-hand side.
};

// Solves (a + lambda I) x = rhs for all lambda >= least_lambda, to a relative error of 1e-12 or to
// the rounding of rhs. Gives nothing if that would cost more than reducing the whole matrix.
std::optional<LanczosForm> lanczos(const Symmetric& a, const Vector& rhs, double least_lambda);

}  // namespace ridgecv
