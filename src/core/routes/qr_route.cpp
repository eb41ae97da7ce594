#include "core/routes/qr_route.h"

#include <cmath>

#include "core/data/gram_factor.h"
#include "core/linalg/jacobi.h"
#include "core/linalg/pivoted_qr.h"
#include "core/solvers/tridiagonal_solver.h"

namespace ridgecv {
namespace {

// Rows whose cross-products are the mean products of these columns, as the model centres them.
Matrix mean_factor(const Problem& problem, const GramFactor& factor, const Indices& columns) {
  Matrix rows(1 + factor.rows.rows(), size_of(columns));
  for (Index k = 0; k < rows.cols(); ++k) {
    rows(0, k) = problem.intercept ? 0 : factor.marginals.mean.high[columns[k]];
    rows.col(k).tail(factor.rows.rows()) =
        factor.rows.col(columns[k]) / std::sqrt(factor.marginals.weight);
  }
  return rows;
}

// A column carries our rounding, which goes with its spread, and the input's, which goes with its
// mean.
Pivoting pivoting_of(const Problem& problem, const GramFactor& factor, const Scaling& scaling,
                     const Indices& columns) {
  Pivoting pivoting{
      Vector(size_of(columns)), {}, 0, factor.marginals.count - (problem.intercept ? 1 : 0)};
  const double tolerance = rank_tolerance(factor.marginals.count, size_of(columns));
  for (Index k = 0; k < size_of(columns); ++k) {
    const Index j = columns[k];
    pivoting.noise[k] =
        tolerance * scaling.spread[j] + kEpsilon * std::abs(factor.marginals.mean.high[j]);
  }
  return pivoting;
}

// The first `size` rows of `r_transposed` are the design, and the others its regressands.
std::unique_ptr<TridiagonalSolver> solver_of(const Matrix& r_transposed, Index size) {
  SingularForm svd =
      jacobi_svd(r_transposed.topRows(size), r_transposed.bottomRows(r_transposed.rows() - size));
  return std::make_unique<TridiagonalSolver>(
      Eigensystem{std::move(svd.vectors), svd.values.cwiseAbs2(),
                  svd.values.asDiagonal() * svd.carried.transpose()});
}

std::unique_ptr<LinearModel> solve_factor(const Problem& problem, const GramFactor& factor,
                                          Evidence evidence) {
  Scaling scaling(problem, factor.marginals);
  Indices columns = scaling.free_then_penalised();
  Pivoting pivoting = pivoting_of(problem, factor, scaling, columns);
  pivoting.first_group = size_of(scaling.free);
  pivoting.priority = gather_scaled(Vector::Ones(scaling.divisor.size()), columns, scaling.divisor);
  for (Index y = problem.data.predictors; y < problem.data.width(); ++y) columns.push_back(y);

  RevealedRank qr = reveal_rank(mean_factor(problem, factor, columns), pivoting);
  Matrix& r = qr.r_transposed;
  r.topRows(pivoting.priority.size()).array().colwise() *= pivoting.priority.array();
  const Index later = r.rows() - pivoting.first_group;
  FreeColumns free;
  if (pivoting.first_group > 0) {
    free = FreeColumns(solver_of(r.leftCols(qr.first_group_rank), pivoting.first_group), later);
  }
  std::unique_ptr<TridiagonalSolver> solver = solver_of(
      r.bottomRightCorner(later, r.cols() - qr.first_group_rank), size_of(scaling.penalised));
  Requirements unlimited;
  unlimited.trusted_condition = kInfinity;
  evidence.count = factor.marginals.count;
  return std::make_unique<LinearModel>(problem, std::move(scaling), std::move(free),
                                       std::move(solver), unlimited, std::move(evidence));
}

GramFactor factor_of(const Data& data, const RowSet& set, const ExtendedMoments* moments) {
  return moments != nullptr ? factor_moments(*moments) : factor_of_rows(data, set.rows());
}

}  // namespace

std::unique_ptr<LinearModel> train_by_qr(const Problem& problem, const RowSet& train, RowSet test) {
  const auto moments = train.extended ? train.extended() : nullptr;
  return solve_factor(problem, factor_of(problem.data, train, moments.get()),
                      {0, train.rows, moments, std::move(test)});
}

// Multiplying the rows by the slopes' directions would lose the small ones. Instead each row's unit
// vector goes through the factorisation as one more response.
RowDirections row_directions_by_qr(const Problem& problem) {
  const Rows rows = problem.data.present_rows();
  const Index count = size_of(rows);
  const Index responses = problem.data.responses();
  const Vector weights = problem.data.weights_of(rows);
  const Vector heights = (weights.sum() / weights.array()).sqrt();
  Data data = problem.data;
  for (Index i = 0; i < count; ++i) data.columns.push_back({&heights[i], nullptr, 0, &rows[i], 1});
  data.units.conservativeResize(data.width());
  data.units.tail(count).setOnes();

  const Problem widened(data, problem);
  const Eigensystem system =
      solve_factor(widened, factor_of_rows(data, rows), {})->solver().eigensystem();
  const Matrix parts = system.values.cwiseSqrt().cwiseInverse().asDiagonal() * system.rhs;
  return {{parts.rightCols(count).transpose(), system.values, parts.leftCols(responses)},
          Matrix(count, 0),
          Matrix(0, responses)};
}

Dependences find_dependences(const Problem& problem, const RowSet& set) {
  const GramFactor factor =
      factor_of(problem.data, set, set.extended ? set.extended().get() : nullptr);
  const Scaling scaling(problem, factor.marginals);
  Indices columns;
  std::merge(scaling.free.begin(), scaling.free.end(), scaling.penalised.begin(),
             scaling.penalised.end(), std::back_inserter(columns));
  const RevealedRank qr = reveal_rank(mean_factor(problem, factor, columns),
                                      pivoting_of(problem, factor, scaling, columns));
  Dependences found{{},
                    {},
                    Matrix::Zero(size_of(qr.pivots), size_of(qr.dependences)),
                    scaling.centre.high.head(scaling.spread.size()),
                    scaling.spread};
  for (const Index pivot : qr.pivots) found.independent.push_back(columns[pivot]);
  for (const Dependence& dependence : qr.dependences) {
    found.weights.col(size_of(found.columns)).head(dependence.weights.size()) = dependence.weights;
    found.columns.push_back(columns[dependence.column]);
  }
  return found;
}

}  // namespace ridgecv
