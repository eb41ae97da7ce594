// A = Q T Q' with T tridiagonal, which makes each shift one short solve (Elden, 1977).
// Householder's reduction, Lanczos's and the SVD all end here.
#pragma once

#include "core/linalg/householder.h"
#include "core/solvers/solver.h"

namespace ridgecv {

class TridiagonalSolver : public Solver {
 public:
  // `scale` is the size that rounding errors in A are relative to, if that is more than its norm.
  TridiagonalSolver(HouseholderForm form, const Matrix& rhs, const Deflation& deflation,
                    double scale);
  TridiagonalSolver(Tridiagonal t, Matrix basis, Matrix reduced_rhs, const Deflation& deflation,
                    double scale);
  explicit TridiagonalSolver(Eigensystem system);

  Matrix solve(const Targets& targets) const override;
  Matrix solve_for(const Matrix& rhs, const Vector& shifts) const override;
  Vector df(const Vector& shifts) const override;
  Vector squared_norms(const Targets& targets) const override;
  double energy(Target target) const override;
  double least_useful_shift() const override;
  double log_determinant(double shift) const override;
  Eigensystem eigensystem() const override;
  std::optional<CancellingSums> path_errors(const FormInBasis& form_in,
                                            const Vector& shifts) const override;

 private:
  Matrix solve_rows(const Matrix& rhs, const Targets& targets) const;
  Matrix solve_reduced(const Matrix& rhs, const Targets& targets) const;
  Matrix reduce(const Matrix& x) const;
  Matrix expand(Matrix x) const;
  double deflated() const { return to_double(nulls().cols()); }

  Tridiagonal t_;
  std::optional<Reflections> reflections_;
  Matrix basis_;  // Q, unless the reflections are.
  Matrix rhs_;    // Q'b
  double deflated_eigenvalue_;
};

}  // namespace ridgecv
