// For columns of very different sizes: conjugate gradients with Jacobi's preconditioner, at a few
// dozen shifts, from which the others follow by rational interpolation.
#pragma once

#include "core/linalg/shift_interpolation.h"
#include "core/solvers/iterative_solver.h"

namespace ridgecv {

class PreconditionedSolver : public IterativeSolver {
 public:
  explicit PreconditionedSolver(IterativeSystem system);

  Matrix solve(const Targets& targets) const override;
  Vector df(const Vector& shifts) const override;
  double least_cheap_shift() const override;

 private:
  struct Path {
    ShiftInterpolation interpolation;
    Matrix solutions;  // At its nodes.
    Vector errors;     // Bounds on theirs.

    double least_shift() const { return interpolation.nodes()[0]; }
    Matrix at(const Vector& shifts) const;
  };
  struct Accuracy {
    double relative_error;
    bool proven;  // Or else the preconditioner estimates it.
  };
  // Gives the start for a column, and which columns are solved so far.
  using Start = std::function<Vector(Index, const Indices&)>;

  Vector descend(const Vector& rhs, const Vector& shifts, Accuracy accuracy, const Start& start,
                 Matrix& x) const;
  Path follow(const Vector& rhs, ShiftInterpolation interpolation, Accuracy accuracy) const;
  Matrix solve_exactly(Index response, const Vector& shifts, double least) const;
  Matrix estimate(Index response, const Vector& shifts, double least) const;

  Approximator approximate_;
  mutable std::optional<Path> last_;
  mutable Index last_response_ = -1;
};

}  // namespace ridgecv
