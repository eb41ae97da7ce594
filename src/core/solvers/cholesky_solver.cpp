#include "core/solvers/cholesky_solver.h"

#include <cmath>

namespace ridgecv {
namespace {

Symmetric shifted(Symmetric a, double shift) {
  a.lower().diagonal().array() += shift;
  return a;
}

// A few steps of the power method find the largest eigenvalue to within a factor of about 2.
template <class Multiply>
double largest_eigenvalue(Index size, Multiply multiply) {
  Matrix x(size, 1);
  for (Index i = 0; i < size; ++i) x(i) = std::sin(product_of(i + 1, i + 2));  // No pattern.
  for (int step = 0; step < 4; ++step) {
    x /= x.norm();
    multiply(x);
  }
  return x.norm();
}

}  // namespace

CholeskySolver::CholeskySolver(const Symmetric& a, double shift, Matrix rhs,
                               const Deflation& deflation, double scale)
    : Solver(a.size() - deflation.nulls.cols(), deflation.nulls),
      factor_(shifted(a, shift)),
      rhs_(std::move(rhs)),
      deflated_eigenvalue_(deflation.eigenvalue) {
  const double largest = largest_eigenvalue(a.size(), [&](Matrix& x) { x = a.times(x); });
  const double inverse = largest_eigenvalue(a.size(), [&](Matrix& x) { factor_.solve(x); });
  const double least = factor_.dependent().empty() ? 1 / (2 * inverse) : 0;
  bounds_ = {least - shift, std::max(largest, scale), a.diagonal().sum()};
}

Matrix CholeskySolver::solve(const Targets& targets) const {
  Matrix rhs(rhs_.rows(), size_of(targets));
  for (Index k = 0; k < rhs.cols(); ++k) rhs.col(k) = rhs_.col(targets[k].response);
  return solve_for(rhs, {});
}

Matrix CholeskySolver::solve_for(const Matrix& rhs, const Vector& /*shifts*/) const {
  Matrix x = rhs;
  project_out(nulls(), x);
  factor_.solve(x);
  return x;
}

Vector CholeskySolver::df(const Vector& shifts) const {
  const double deflated = to_double(nulls().cols()) / (deflated_eigenvalue_ + shifts[0]);
  const double lost =
      shifts[0] == 0 ? 0 : shifts[0] * (factor_.inverse_diagonal().sum() - deflated);
  return Vector::Constant(shifts.size(), to_double(rank()) - lost);
}

}  // namespace ridgecv
