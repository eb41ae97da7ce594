#include "core/solvers/iterative_solver.h"

#include "core/parallel.h"
#include "core/progress.h"
#include "core/solvers/bordered_solver.h"
#include "core/solvers/krylov_solver.h"
#include "core/solvers/preconditioned_solver.h"

namespace ridgecv {
namespace {

// Lanczos cannot be preconditioned, and a trial on the diagonal alone shows what that costs.
bool needs_preconditioner(const IterativeSystem& system) {
  const Vector& diagonal = system.diagonal;
  if (diagonal.size() == 0) return false;
  const Operator scale = [&](const Vector& x, Vector& y) {
    y.head(diagonal.size()) = diagonal.cwiseProduct(x.head(diagonal.size()));
  };
  return !lanczos(scale, diagonal.cwiseSqrt(),
                  {system.cheap_shift(), kLooseError, kMostUnevenSteps, false});
}

}  // namespace

double median(Vector values) {
  if (values.size() == 0) return 0;
  double* middle = values.data() + values.size() / 2;
  std::nth_element(values.data(), middle, values.data() + values.size());
  return *middle;
}

IterativeSolver::IterativeSolver(IterativeSystem system)
    : Solver(std::min(system.rows, system.rhs.rows()), Matrix(system.rhs.rows(), 0)),
      system_(std::move(system)) {
  const double trace = system_.diagonal.sum();
  bounds_ = {trace, trace, trace};  // Each solution has its own proof, so no bound is needed.
}

void IterativeSolver::in_bases(const Targets& targets, const VisitBasis& visit) const {
  by_response(targets, [&](Index, const Targets& own, const Indices& positions) {
    visit(positions, solve(own), Matrix::Identity(size_of(own), size_of(own)));
  });
}

Matrix IterativeSolver::solve_for(const Matrix& rhs, const Vector& shifts) const {
  IterativeSystem system = system_;
  system.rhs = rhs;
  system.wants_df = false;
  system.enough = Vector();
  return solve_iteratively({std::move(system)}, {})[0]->solve(paired_targets(shifts));
}

Vector IterativeSolver::within_limits(const Vector& df, const Vector& shifts) const {
  return df.cwiseMin(bounds_.trace * shifts.cwiseInverse()).cwiseMin(to_double(rank())).cwiseMax(0);
}

double IterativeSolver::least_exact(const Targets& targets) const {
  double least = penalties_of(targets).maxCoeff() + least_cheap_shift();
  for (const Target& target : targets)
    least = target.exact ? std::min(least, target.lambda) : least;
  return least;
}

void IterativeSolver::by_response(
    const Targets& targets,
    const std::function<void(Index, const Targets&, const Indices&)>& visit) const {
  Progress progress(0.7);
  std::vector<Indices> positions(system_.rhs.cols());
  for (Index k = 0; k < size_of(targets); ++k) positions[targets[k].response].push_back(k);
  for (Index y = 0; y < system_.rhs.cols(); ++y) {
    if (positions[y].empty() || system_.rhs.col(y).isZero(0)) continue;
    visit(y, select_targets(targets, positions[y]), positions[y]);
    progress.advance(to_double(positions[y].size()) / to_double(targets.size()));
  }
}

IterativeSolvers solve_iteratively(std::vector<IterativeSystem> systems, const Grid& grid) {
  const auto has_border = [](const IterativeSystem& own) { return !own.border.columns.empty(); };
  if (std::any_of(systems.begin(), systems.end(), has_border))
    return solve_bordered(std::move(systems), grid);
  IterativeSolvers solvers(systems.size());
  std::vector<const KrylovSolver*> plain(systems.size());
  const double flops = product_of(1000, systems.size(), systems[0].diagonal.size());
  parallel_for(size_of(systems), flops, [&](Index k) {
    if (needs_preconditioner(systems[k])) {
      solvers[k] = std::make_unique<PreconditionedSolver>(std::move(systems[k]));
      return;
    }
    auto solver = std::make_unique<KrylovSolver>(std::move(systems[k]));
    plain[k] = solver.get();
    solvers[k] = std::move(solver);
  });
  plain.erase(std::remove(plain.begin(), plain.end(), nullptr), plain.end());
  if (grid.size() > 0) KrylovSolver::start_together(plain, grid);
  return solvers;
}

}  // namespace ridgecv
