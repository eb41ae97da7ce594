#include "core/solvers/krylov_solver.h"

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

// Rows of (T + lambda I)^-1 e1, one per penalty.
Matrix first_columns(const Tridiagonal& t, const Vector& lambda) {
  Matrix rows = Matrix::Zero(padded(lambda.size()), t.size());
  rows.col(0).setOnes();
  Vector shifts = Vector::Constant(rows.rows(), lambda[0]);
  shifts.head(lambda.size()) = lambda;
  t.solve_rows(rows, shifts);
  return rows.topRows(lambda.size());
}

}  // namespace

double median(Vector values) {
  if (values.size() == 0) return 0;
  double* middle = values.data() + values.size() / 2;
  std::nth_element(values.data(), middle, values.data() + values.size());
  return *middle;
}

KrylovSolver::KrylovSolver(KrylovSystem system)
    : Solver(std::min(system.rows, system.rhs.rows()), Matrix(system.rhs.rows(), 0)),
      system_(std::move(system)) {
  const double trace = system_.diagonal.sum();
  bounds_ = {trace, trace, trace};  // Each solution has its own proof, so no bound is needed.
}

double KrylovSolver::least_useful_shift() const { return least_cheap_shift() / kKernelCondition; }

double KrylovSolver::least_cheap_shift() const {
  const double aspect = to_double(system_.rhs.rows()) / to_double(system_.rows);
  return kCheapShiftShare * median(system_.diagonal) * std::min(1.0, aspect);
}

LanczosForm KrylovSolver::iterate(const Vector& rhs, double lambda, double relative_error) const {
  const auto affordable = static_cast<Index>(kMostKeptBytes / product_of(8, rhs.size()));
  const Index steps = std::clamp<Index>(affordable, 200, kMostSteps);
  const bool provable = lambda * kRoughCondition > bounds_.trace / to_double(rhs.size());
  std::optional<LanczosForm> form;
  if (provable) form = lanczos(system_.multiply, rhs, {lambda, relative_error, steps, false});
  if (!form) throw NotConverged();
  return *std::move(form);
}

// Sets the solution at the run's least penalty, and returns its true residual.
Vector KrylovSolver::residual_of(const Run& run, const Vector& rhs, Vector& x) const {
  Matrix solution = Matrix::Zero(padded(rhs.size()), 1);
  add_solutions(run, Vector::Constant(1, run.least_lambda), solution, 0);
  x = solution;
  Vector image(x.size());
  system_.multiply(x, image);
  return rhs - (image + run.least_lambda * x).head(rhs.size());
}

// The error is at most residual / lambda, and the residual shrinks as lambda grows. Where that
// bound is too coarse, a step of refinement measures the error itself.
KrylovSolver::Run KrylovSolver::certified_run(const Vector& rhs, double lambda,
                                              Index response) const {
  const auto run_for = [&](const Vector& b, double error) -> Run {
    return {iterate(b, lambda, error), b.norm(), lambda, response};
  };
  Run run = run_for(rhs, system_.finest_share * system_.tolerance / 4);
  Vector x;
  const Vector residual = residual_of(run, rhs, x);
  const double allowed = system_.tolerance * x.norm();
  if (residual.norm() <= lambda * allowed) return run;
  const double left = residual_of(run_for(residual, kLooseError), residual, x).norm();
  if (!(x.norm() + left / lambda <= allowed)) throw NotConverged();
  return run;
}

void KrylovSolver::add_solutions(const Run& run, const Vector& lambda, Matrix& x, Index first) {
  add_product(x.block(0, first, run.form.size, lambda.size()), run.length, run.form.basis(),
              transposed(first_columns(run.form.tridiagonal, lambda)));
}

Matrix KrylovSolver::solve(const Targets& targets) const {
  Matrix x = Matrix::Zero(system_.rhs.rows(), size_of(targets));
  Progress progress(0.7);
  std::vector<Indices> by_response(system_.rhs.cols());
  for (Index k = 0; k < x.cols(); ++k) by_response[targets[k].response].push_back(k);
  for (Index y = 0; y < system_.rhs.cols(); ++y) {
    const Indices& own = by_response[y];
    if (own.empty() || system_.rhs.col(y).isZero(0)) continue;
    Vector lambda(size_of(own));
    for (Index k = 0; k < lambda.size(); ++k) lambda[k] = targets[own[k]].lambda;
    double least = kInfinity;  // Estimates come from the basis that the exact solutions need.
    for (const Index k : own) least = targets[k].exact ? std::min(least, targets[k].lambda) : least;
    if (!last_run_ || last_run_->response != y || last_run_->least_lambda > least) {
      last_run_.reset();
      last_run_ = certified_run(system_.rhs.col(y),
                                std::min(least, lambda.maxCoeff() + least_cheap_shift()), y);
    }
    if (own.back() - own.front() + 1 == lambda.size()) {
      add_solutions(*last_run_, lambda, x, own.front());
    } else {
      for (Index k = 0; k < lambda.size(); ++k)
        add_solutions(*last_run_, lambda.segment(k, 1), x, own[k]);
    }
    progress.advance(to_double(own.size()) / to_double(targets.size()));
  }
  return x;
}

Matrix KrylovSolver::solve_for(const Matrix& rhs, const Vector& lambda) const {
  KrylovSystem system = system_;
  system.rhs = rhs;
  return KrylovSolver(std::move(system)).solve(paired_targets(lambda));
}

// Hutchinson's estimate: the mean of z'A(A + lambda I)^-1 z over random signs z, by Gauss
// quadrature. Its error goes with the square of the residual, so a loose run is enough.
Vector KrylovSolver::df(const Vector& lambda) const {
  if (rank() == 0) return Vector::Zero(lambda.size());
  Matrix kept(lambda.size(), kProbes);
  const Matrix probes = random_signs(system_.rhs.rows(), kProbes);
  parallel_for(kProbes, kInfinity, [&](Index k) {
    const Tridiagonal t = iterate(probes.col(k), lambda.minCoeff(), kLooseError).tridiagonal;
    const Matrix x = first_columns(t, lambda);
    kept.col(k) = t.diagonal[0] * x.col(0);
    if (t.size() > 1) kept.col(k) += t.off_diagonal[1] * x.col(1);
  });
  const Vector df = to_double(system_.rhs.rows()) * kept.rowwise().mean();
  return df.cwiseMin(bounds_.trace * lambda.cwiseInverse()).cwiseMin(to_double(rank()));
}

}  // namespace ridgecv
