#include "core/solvers/krylov_solver.h"

#include <random>

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

constexpr double kProvenError = 1e-8;
constexpr double kMostBasisBytes = 1e9;
constexpr Index kMostSteps = 10000;
constexpr Index kProbes = 2;

// Rows of (T + lambda I)^-1 e1, one per penalty.
Matrix first_columns(const Tridiagonal& t, const Vector& lambda) {
  Matrix rows = Matrix::Zero(padded(lambda.size()), t.size());
  rows.col(0).setOnes();
  Vector shifts = Vector::Constant(rows.rows(), lambda[0]);
  shifts.head(lambda.size()) = lambda;
  t.solve_rows(rows, shifts);
  return rows.topRows(lambda.size());
}

// From a generator of its own, whose sequence the C++ standard fixes.
Vector random_signs(Index size, Index seed) {
  std::mt19937 bits(seed + 1);
  return Vector::NullaryExpr(size, [&] { return bits() % 2 == 0 ? 1.0 : -1.0; });
}

}  // namespace

KrylovSolver::KrylovSolver(Operator a, Matrix rhs, Vector diagonal, Index rows, double finest_share)
    : PathSolver(std::min(rows, rhs.rows()), Matrix(rhs.rows(), 0)),
      a_(std::move(a)),
      rhs_(std::move(rhs)),
      diagonal_(std::move(diagonal)),
      trace_(diagonal_.sum()),
      rows_(rows),
      finest_share_(finest_share) {}

// The best penalty is near a typical column's variance times columns / rows times noise / signal.
// Two decades under that, for a signal of twice the noise, is usually as far as the grid must go.
double KrylovSolver::lowest_useful(double /*margin*/) const {
  Vector sorted = diagonal_;
  double* median = sorted.data() + sorted.size() / 2;
  std::nth_element(sorted.data(), median, sorted.data() + sorted.size());
  return 5e-3 * *median * std::min(1.0, to_double(sorted.size()) / to_double(rows_));
}

LanczosForm KrylovSolver::iterate(const Vector& rhs, double lambda, double relative_error) const {
  const auto affordable = static_cast<Index>(kMostBasisBytes / product_of(8, rhs.size()));
  const Index steps = std::clamp<Index>(affordable, 200, kMostSteps);
  // Below this, the rounding of the residual alone is more than the proof allows.
  const bool provable = lambda * kProvenError > kEpsilon * trace_ / to_double(rhs.size());
  std::optional<LanczosForm> form;
  if (provable) form = lanczos(a_, rhs, {lambda, relative_error, steps, false});
  if (!form) throw NotConverged();
  return *std::move(form);
}

// The error is at most residual / lambda, and the residual shrinks as lambda grows.
KrylovSolver::Run KrylovSolver::certified_run(const Vector& rhs, double lambda,
                                              Index response) const {
  Run run{iterate(rhs, lambda, finest_share_ * kProvenError / 4), rhs.norm(), lambda, response};
  const Index size = rhs.size();
  Matrix solution = Matrix::Zero(padded(size), 1);
  add_solutions(run, Vector::Constant(1, lambda), solution, 0);
  const Vector x = solution;
  Vector image(x.size());
  a_(x, image);
  const double residual = (rhs - image.head(size) - lambda * x.head(size)).norm();
  if (!(residual <= kProvenError * lambda * x.norm())) throw NotConverged();
  return run;
}

void KrylovSolver::add_solutions(const Run& run, const Vector& lambda, Matrix& x, Index first) {
  add_product(x.block(0, first, run.form.size, lambda.size()), run.length, run.form.basis(),
              transposed(first_columns(run.form.tridiagonal, lambda)));
}

Matrix KrylovSolver::solve(const Targets& targets) const {
  Matrix x = Matrix::Zero(rhs_.rows(), size_of(targets));
  Progress progress(0.7);
  std::vector<Indices> by_response(rhs_.cols());
  for (Index k = 0; k < x.cols(); ++k) by_response[targets[k].response].push_back(k);
  for (Index y = 0; y < rhs_.cols(); ++y) {
    const Indices& own = by_response[y];
    if (own.empty() || rhs_.col(y).isZero(0)) continue;
    Vector lambda(size_of(own));
    for (Index k = 0; k < lambda.size(); ++k) lambda[k] = targets[own[k]].lambda;
    if (!last_run_ || last_run_->response != y || last_run_->least_lambda > lambda.minCoeff()) {
      last_run_.reset();
      last_run_ = certified_run(rhs_.col(y), lambda.minCoeff(), y);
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
  const KrylovSolver solver(a_, rhs, diagonal_, rows_, finest_share_);
  return solver.solve(paired_targets(lambda));
}

// Hutchinson's estimate: the mean of z'A(A + lambda I)^-1 z over random signs z, by Gauss
// quadrature. Its error goes with the square of the residual, so a loose run is enough.
Vector KrylovSolver::df(const Vector& lambda) const {
  if (rank() == 0) return Vector::Zero(lambda.size());
  Matrix kept(lambda.size(), kProbes);
  parallel_for(kProbes, kInfinity, [&](Index k) {
    const Tridiagonal t =
        iterate(random_signs(rhs_.rows(), k), lambda.minCoeff(), 1e-2).tridiagonal;
    const Matrix x = first_columns(t, lambda);
    kept.col(k) = t.diagonal[0] * x.col(0);
    if (t.size() > 1) kept.col(k) += t.off_diagonal[1] * x.col(1);
  });
  const Vector df = to_double(rhs_.rows()) * kept.rowwise().mean();
  return df.cwiseMin(trace_ * lambda.cwiseInverse()).cwiseMin(to_double(rank()));
}

}  // namespace ridgecv
