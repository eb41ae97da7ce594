#include "core/solvers/tridiagonal_solver.h"

#include <cmath>

#include "core/solvers/path_errors.h"

namespace ridgecv {
namespace {

// A lower bound, by bisection of its logarithm on Sturm counts.
double least_eigenvalue(const Tridiagonal& t, double largest) {
  if (t.eigenvalues_below(largest / kHarmlessCondition) == 0) return largest / kHarmlessCondition;
  if (t.off_diagonal.isZero(0)) return t.diagonal.minCoeff();
  const double tiny = kEpsilon * kEpsilon * largest;
  const bool positive = t.eigenvalues_below(tiny) == 0;
  double below = positive ? tiny : -largest;
  double above = positive ? largest : -tiny;
  for (int step = 0; step < 10; ++step) {
    const double middle = below * std::sqrt(above / below);
    (t.eigenvalues_below(middle) == 0 ? below : above) = middle;
  }
  return below;
}

}  // namespace

TridiagonalSolver::TridiagonalSolver(HouseholderForm form, const Matrix& rhs,
                                     const Deflation& deflation, double scale)
    : TridiagonalSolver(std::move(form.tridiagonal), Matrix(), Matrix(), deflation, scale) {
  reflections_ = std::move(form.basis);
  rhs_ = reduce(rhs);
}

TridiagonalSolver::TridiagonalSolver(Tridiagonal t, Matrix basis, Matrix reduced_rhs,
                                     const Deflation& deflation, double scale)
    : Solver(t.size() - deflation.nulls.cols(), deflation.nulls),
      t_(std::move(t)),
      basis_(std::move(basis)),
      rhs_(std::move(reduced_rhs)),
      deflated_eigenvalue_(deflation.eigenvalue) {
  const double largest = std::max(scale, t_.largest_eigenvalue());
  bounds_ = {least_eigenvalue(t_, largest), largest,
             t_.diagonal.sum() - deflated() * deflated_eigenvalue_};
}

TridiagonalSolver::TridiagonalSolver(Eigensystem system)
    : TridiagonalSolver(Tridiagonal::from_diagonal(system.values), std::move(system.vectors),
                        std::move(system.rhs), {}, 0) {}

Matrix TridiagonalSolver::reduce(const Matrix& x) const {
  if (!reflections_) return product(transposed(basis_), x);
  Matrix reduced = x;
  project_out(nulls(), reduced);
  reflections_->apply_transposed(reduced);
  return reduced;
}

Matrix TridiagonalSolver::expand(Matrix x) const {
  if (!reflections_) return product(basis_, x);
  reflections_->apply(x);
  return x;
}

// One padded row for each target, so that the shifts lie along the vector lanes.
Matrix TridiagonalSolver::solve_rows(const Matrix& rhs, const Targets& targets) const {
  const Index count = size_of(targets);
  Matrix rows(padded(count), t_.size());
  for (Index i = 0; i < t_.size(); ++i) {
    for (Index k = 0; k < rows.rows(); ++k)
      rows(k, i) = k < count ? rhs(i, targets[k].response) : 0;
  }
  Vector shifts = Vector::Constant(rows.rows(), targets[0].lambda);
  shifts.head(count) = penalties_of(targets);
  t_.solve_rows(rows, shifts);
  return rows;
}

Matrix TridiagonalSolver::solve_reduced(const Matrix& rhs, const Targets& targets) const {
  return solve_rows(rhs, targets).topRows(size_of(targets)).transpose();
}

Matrix TridiagonalSolver::solve(const Targets& targets) const {
  return expand(solve_reduced(rhs_, targets));
}

Matrix TridiagonalSolver::solve_for(const Matrix& rhs, const Vector& shifts) const {
  return expand(solve_reduced(reduce(rhs), paired_targets(shifts)));
}

Vector TridiagonalSolver::df(const Vector& shifts) const {
  Vector df = t_.shrunk_counts(shifts);
  for (Index k = 0; k < df.size(); ++k) {
    df[k] -= deflated() * deflated_eigenvalue_ / (deflated_eigenvalue_ + shifts[k]);
    df[k] = shifts[k] == 0 ? to_double(rank()) : std::clamp(df[k], 0.0, to_double(rank()));
  }
  return df;
}

// rank - df <= shift * trace(inverse)
double TridiagonalSolver::least_useful_shift() const {
  if (bounds_.least <= 0) return 0;
  return kDfMargin / (t_.inverse_trace(0) - deflated() / deflated_eigenvalue_);
}

Vector TridiagonalSolver::squared_norms(const Targets& targets) const {
  const Matrix rows = solve_rows(rhs_, targets);
  Vector sums = Vector::Zero(rows.rows());
  simd::active().add_row_dots(View(rows).block(), rows.data(), sums.data());
  return sums.head(size_of(targets));
}

double TridiagonalSolver::energy(Target target) const {
  const Vector x = solve_reduced(rhs_, {target});
  double sum = 0;
  for (Index i = 0; i < x.size(); ++i) {
    sum += x[i] * (t_.diagonal[i] * x[i] + (i > 0 ? 2 * t_.off_diagonal[i] * x[i - 1] : 0));
  }
  return sum;
}

double TridiagonalSolver::log_determinant(double shift) const {
  return t_.log_determinant(shift) - deflated() * std::log1p(deflated_eigenvalue_ / shift);
}

Eigensystem TridiagonalSolver::eigensystem() const {
  if (!reflections_ && t_.off_diagonal.isZero(0)) return {basis_, t_.diagonal, rhs_};
  Matrix vectors;
  const Vector values = t_.eigenvalues(&vectors);
  Matrix rhs = product(transposed(vectors), rhs_);
  vectors = expand(std::move(vectors));
  project_out(nulls(), vectors);
  return {std::move(vectors), values, std::move(rhs)};
}

std::optional<CancellingSums> TridiagonalSolver::path_errors(const FormInBasis& form_in,
                                                             const Vector& shifts) const {
  const Index responses = rhs_.cols();
  if (responses < kManyResponses || rank() == 0) {
    return errors_by_response(t_, rhs_, form_in(expand(Matrix::Identity(t_.size(), t_.size()))),
                              shifts);
  }
  const Eigensystem system = eigensystem();
  return errors_by_partial_fractions(system, form_in(system.vectors), shifts);
}

}  // namespace ridgecv
