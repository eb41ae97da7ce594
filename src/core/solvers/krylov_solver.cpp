#include "core/solvers/krylov_solver.h"

#include "core/parallel.h"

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

void KrylovSolver::iterate(const std::vector<Run*>& runs) {
  std::vector<Lanczos> all;
  all.reserve(runs.size());
  for (const Run* run : runs) {
    const auto affordable = static_cast<Index>(kMostKeptBytes / product_of(8, run->rhs.size()));
    const Index steps = std::clamp<Index>(affordable, 200, kMostSteps);
    all.emplace_back(run->rhs,
                     LanczosPlan{run->least_shift, run->relative_error,
                                 run->solver->provable(run->least_shift) ? steps : 0, false,
                                 run->enough * run->solver->system_.finest_share / 2});
  }
  while (true) {
    checkpoint();
    Indices active;
    std::vector<Multiplication> products;
    for (Index k = 0; k < size_of(all); ++k) {
      if (!all[k].running()) continue;
      active.push_back(k);
      products.push_back({runs[k]->solver->system_.matrix, &all[k].direction(), &all[k].image()});
    }
    if (active.empty()) break;
    runs[0]->solver->system_.multiply(products);
    parallel_for(size_of(active), product_of(100, active.size(), runs[0]->rhs.size()),
                 [&](Index a) { all[active[a]].advance(); });
  }
  for (Index k = 0; k < size_of(all); ++k) runs[k]->form = std::move(all[k]).result();
}

void KrylovSolver::plan_response(Index response, double shift, std::vector<Run*>& pending) const {
  const auto known = responses_.find(response);
  if (known != responses_.end()) {
    const Run& run = known->second;
    if (run.form ? run.least_shift <= shift : run.least_shift >= shift) return;
  }
  pending.push_back(&(responses_[response] = {this, system_.rhs.col(response), shift,
                                              system_.finest_share * kProvenError / 4,
                                              system_.enough_share(response)}));
}

// The error of the quadrature goes with the square of the residual, so loose runs are enough.
void KrylovSolver::plan_probes(double shift, std::vector<Run*>& pending) const {
  if (!probes_.empty() && probes_[0].least_shift <= shift) return;
  probes_.clear();
  const Matrix signs = probes();
  for (Index k = 0; k < kProbes; ++k) probes_.push_back({this, signs.col(k), shift, kLooseError});
  for (Run& run : probes_) pending.push_back(&run);
}

void KrylovSolver::start_together(const std::vector<const KrylovSolver*>& solvers,
                                  const Grid& grid) {
  std::vector<Run*> pending;
  for (const KrylovSolver* solver : solvers) {
    for (const Index y : solver->system_.first_wanted)
      solver->plan_response(y, solver->least_exact(all_targets(grid, 1)), pending);
  }
  iterate(pending);
}

// Sets the solution at the run's least shift, and returns its true residual.
Vector KrylovSolver::residual_of(const Run& run, Vector& x) const {
  if (!run.form) throw NotConverged();
  const Index size = run.rhs.size();
  x.setZero(padded(size));
  const Matrix weights = first_columns(run.form->tridiagonal, Vector::Constant(1, run.least_shift));
  add_product(x.head(size), run.rhs.norm(), run.form->basis(), transposed(weights));
  Vector image(x.size());
  system_.multiply({{system_.matrix, &x, &image}});
  return run.rhs - (image + run.least_shift * x).head(size);
}

// The error is at most residual / shift, and the residual shrinks as the shift grows. Where that
// bound is too coarse, a step of refinement measures the error itself.
void KrylovSolver::prove(Run& run) const {
  Vector x;
  Run correction{this, residual_of(run, x), run.least_shift, kLooseError};
  const double allowed =
      std::max(kProvenError * x.norm(), run.enough * run.rhs.norm() / run.least_shift);
  run.proven = correction.rhs.norm() <= run.least_shift * allowed;
  if (run.proven) return;
  iterate({&correction});
  const double left = residual_of(correction, x).norm();
  run.proven = x.norm() + left / run.least_shift <= allowed;
  if (!run.proven) throw NotConverged();
}

Matrix KrylovSolver::solve(const Targets& targets) const {
  Matrix x = Matrix::Zero(system_.rhs.rows(), size_of(targets));
  in_bases(targets, [&](const Indices& positions, const View& basis, const Matrix& weights) {
    // A response's targets usually stand together.
    const Index count = positions.back() - positions[0] + 1 == weights.rows() ? weights.rows() : 1;
    for (Index k = 0; k < weights.rows(); k += count)
      add_product(x.middleCols(positions[k], count), 1, basis,
                  transposed(weights.middleRows(k, count)));
  });
  return x;
}

void KrylovSolver::in_bases(const Targets& targets, const VisitBasis& visit) const {
  std::map<Index, double> least;
  by_response(targets,
              [&](Index y, const Targets& own, const Indices&) { least[y] = least_exact(own); });
  by_response(targets, [&](Index y, const Targets& own, const Indices& positions) {
    std::vector<Run*> pending;
    responses_.erase(responses_.begin(), responses_.lower_bound(y - simd::kTogether));
    plan_response(y, least[y], pending);
    if (!pending.empty() && system_.wants_df) plan_probes(least[y], pending);
    for (auto next = least.upper_bound(y);
         next != least.end() && size_of(pending) % simd::kTogether > 0; ++next) {
      plan_response(next->first, next->second, pending);
    }
    iterate(pending);
    Run& run = responses_.at(y);
    if (!run.proven) prove(run);
    const LanczosForm& form = run.form.value();
    visit(positions, form.basis(),
          run.rhs.norm() * first_columns(form.tridiagonal, penalties_of(own)));
  });
}

// By Gauss quadrature. The first response will be wanted too, and costs next to nothing now.
Vector KrylovSolver::df(const Vector& shifts) const {
  if (rank() == 0) return Vector::Zero(shifts.size());
  std::vector<Run*> pending;
  plan_probes(shifts.minCoeff(), pending);
  if (!pending.empty() && system_.wants_df) {
    for (const Index y : system_.first_wanted) plan_response(y, shifts.minCoeff(), pending);
  }
  iterate(pending);
  Vector sums = Vector::Zero(shifts.size());
  for (const Run& run : probes_) {
    if (!run.form) {
      probes_.clear();
      throw NotConverged();
    }
    const Tridiagonal& t = run.form->tridiagonal;
    const Matrix x = first_columns(t, shifts);
    sums += t.diagonal[0] * x.col(0);
    if (t.size() > 1) sums += t.off_diagonal[1] * x.col(1);
  }
  return within_limits(sums * to_double(system_.rhs.rows()) / kProbes, shifts);
}

}  // namespace ridgecv
