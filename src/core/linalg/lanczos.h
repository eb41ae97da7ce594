// The Lanczos process: a tridiagonal reduction that starts from the right-hand side, and so can
// stop as soon as it holds the solution for every penalty.
#pragma once

#include <functional>
#include <optional>

#include "core/linalg/product.h"
#include "core/linalg/tridiagonal.h"

namespace ridgecv {

// y = A x for a positive semi-definite A, on vectors that are padded with zeros.
using Operator = std::function<void(const Vector& x, Vector& y)>;

struct LanczosPlan {
  double least_lambda;
  double relative_error;
  Index most_steps;
  // Keeps the basis orthonormal and the steps few, at a cost that grows with their square. The run
  // also gives up early, if it is far behind.
  bool orthogonal;
};

struct LanczosForm {
  Tridiagonal tridiagonal;
  Matrix storage;
  Index size;

  // Its first column is the direction of the right-hand side.
  auto basis() const { return storage.topLeftCorner(size, tridiagonal.size()); }
};

// Solves (A + lambda I) x = rhs for all lambda >= least_lambda, to the relative error or to the
// rounding of rhs. Gives nothing if the steps run out.
std::optional<LanczosForm> lanczos(const Operator& a, const Vector& rhs, const LanczosPlan& plan);

}  // namespace ridgecv
