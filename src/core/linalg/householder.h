// A = Q T Q' by blocked Householder reflections. One such reduction serves every penalty, at a
// tenth of the cost of an eigendecomposition.
#pragma once

#include "core/linalg/symmetric.h"
#include "core/linalg/tridiagonal.h"

namespace ridgecv {

// Q, kept as the reflections that it is a product of.
class Reflections {
 public:
  Reflections(Matrix vectors, Vector factors);

  void apply(Matrix& x) const;             // x = Q x
  void apply_transposed(Matrix& x) const;  // x = Q' x

 private:
  View block_vectors(Index block) const;
  void apply_block(Index block, bool transpose, Matrix& x) const;

  Matrix vectors_;
  Vector factors_;
  std::vector<Matrix> couplings_;  // A block of reflections V acts as I - V coupling V'.
};

struct HouseholderForm {
  Tridiagonal tridiagonal;
  Reflections basis;
};

HouseholderForm tridiagonalize(Symmetric a);

// Turns x into the v for which I - factor v v' maps the old x to (length, 0, ..., 0).
struct Reflection {
  double factor;
  double length;
};
Reflection make_reflection(double* x, Index count);

}  // namespace ridgecv
