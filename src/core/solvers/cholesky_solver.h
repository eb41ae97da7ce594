#pragma once

#include "core/linalg/cholesky.h"
#include "core/solvers/reduction.h"

namespace ridgecv {

// The cheapest solver for a single penalty, the only one that it can answer for.
class CholeskySolver : public ShiftedSolver {
 public:
  CholeskySolver(const Symmetric& a, double lambda, Matrix rhs, const PlantedNulls& planted,
                 double scale);

  Matrix solve(const Targets& targets) const override;
  Matrix solve_for(const Matrix& rhs, const Vector& lambda) const override;
  Vector df(const Vector& lambda) const override;
  bool conditioned_within(double limit, double /*lambda*/) const override {
    return factor_.dependent().empty() && condition_ <= limit;
  }

 private:
  Cholesky factor_;
  Matrix rhs_;
  double planted_eigenvalue_;
  double condition_;
};

}  // namespace ridgecv
