#pragma once

#include "core/linalg/lanczos.h"
#include "core/solvers/solver.h"

namespace ridgecv {

struct NotConverged : Declined {
  const char* what() const noexcept override { return "The iteration missed its error bound."; }
};

struct KrylovSystem {
  Operator multiply;
  Matrix rhs;
  Vector diagonal;
  Index rows;  // The independent rows that A was made from.
  // If some entries of the solution matter at this share of the size of the others, the iteration
  // goes on to that share of the tolerance.
  double finest_share = 1;
  double tolerance = kProvenError;
};

double median(Vector values);

// For a matrix too large to form. It iterates when asked, and either proves from the true residual
// that the relative error is within the tolerance, or throws NotConverged. Only its df is an
// estimate.
class KrylovSolver : public Solver {
 public:
  explicit KrylovSolver(KrylovSystem system);

  Matrix solve(const Targets& targets) const override;
  Matrix solve_for(const Matrix& rhs, const Vector& lambda) const override;
  Vector df(const Vector& lambda) const override;
  double least_useful_shift() const override;
  double least_cheap_shift() const override;

 private:
  struct Run {
    LanczosForm form;
    double length;  // Of the right-hand side.
    double least_lambda;
    Index response;
  };

  LanczosForm iterate(const Vector& rhs, double lambda, double relative_error) const;
  Vector residual_of(const Run& run, const Vector& rhs, Vector& x) const;
  Run certified_run(const Vector& rhs, double lambda, Index response) const;
  static void add_solutions(const Run& run, const Vector& lambda, Matrix& x, Index first);

  KrylovSystem system_;
  mutable std::optional<Run> last_run_;
};

}  // namespace ridgecv
