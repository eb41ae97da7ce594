#include "core/solvers/cholesky_solver.h"

#include <cmath>

namespace ridgecv {
namespace {

Symmetric shifted(Symmetric a, double lambda) {
  a.lower().diagonal().array() += lambda;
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

CholeskySolver::CholeskySolver(const Symmetric& a, double lambda, Matrix rhs,
                               const PlantedNulls& planted, double scale)
    : ShiftedSolver(a.size() - planted.vectors.cols(), planted.vectors),
      factor_(shifted(a, lambda)),
      rhs_(std::move(rhs)),
      planted_eigenvalue_(planted.eigenvalue) {
  const double largest = largest_eigenvalue(a.size(), [&](Matrix& x) { x = a.times(x); });
  const double inverse = largest_eigenvalue(a.size(), [&](Matrix& x) { factor_.solve(x); });
  condition_ = 2 * (std::max(largest, scale) + lambda) * inverse;
}

Matrix CholeskySolver::solve(const Targets& targets) const {
  Matrix rhs(rhs_.rows(), size_of(targets));
  for (Index k = 0; k < rhs.cols(); ++k) rhs.col(k) = rhs_.col(targets[k].response);
  return solve_for(rhs, {});
}

Matrix CholeskySolver::solve_for(const Matrix& rhs, const Vector& /*lambda*/) const {
  Matrix x = rhs;
  project_out(nulls(), x);
  factor_.solve(x);
  return x;
}

Vector CholeskySolver::df(const Vector& lambda) const {
  const double planted = to_double(nulls().cols()) / (planted_eigenvalue_ + lambda[0]);
  const double lost = lambda[0] == 0 ? 0 : lambda[0] * (factor_.inverse_diagonal().sum() - planted);
  return Vector::Constant(lambda.size(), to_double(rank()) - lost);
}

}  // namespace ridgecv
