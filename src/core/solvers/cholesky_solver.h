#pragma once

#include "core/linalg/cholesky.h"
#include "core/solvers/solver.h"

namespace ridgecv {

// The cheapest solver for a single shift, the only one that it can answer for.
class CholeskySolver : public Solver {
 public:
  CholeskySolver(const Symmetric& a, double shift, Matrix rhs, const Deflation& deflation,
                 double scale);

  Matrix solve(const Targets& targets) const override;
  Matrix solve_for(const Matrix& rhs, const Vector& shifts) const override;
  Vector df(const Vector& shifts) const override;

 private:
  Cholesky factor_;
  Matrix rhs_;
  double deflated_eigenvalue_;
};

}  // namespace ridgecv
