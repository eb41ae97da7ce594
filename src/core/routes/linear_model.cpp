#include "core/routes/linear_model.h"

#include "core/data/combination.h"
#include "core/routes/moment_residuals.h"
#include "core/routes/row_residuals.h"
#include "core/routes/stable_route.h"

namespace ridgecv {

Matrix gather_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor) {
  Matrix out(size_of(wanted), x.cols());
  for (Index k = 0; k < x.cols(); ++k) {
    for (Index i = 0; i < out.rows(); ++i) out(i, k) = x(wanted[i], k) / divisor[wanted[i]];
  }
  return out;
}

void scatter_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor, Matrix& out) {
  const Vector inverse = divisor.cwiseInverse();
  for (Index k = 0; k < x.cols(); ++k) {
    for (Index i = 0; i < x.rows(); ++i) out(wanted[i], k) += x(i, k) * inverse[wanted[i]];
  }
}

Matrix free_slopes(const Scaling& scaling, const Matrix& coefficients) {
  Matrix slopes = Matrix::Zero(scaling.divisor.size(), coefficients.cols());
  scatter_scaled(coefficients, scaling.free, scaling.divisor, slopes);
  return slopes;
}

FreePart::FreePart(std::unique_ptr<ShiftedSolver> free_solver, Index regressands)
    : solver(std::move(free_solver)) {
  regression = solver->solve(all_targets(Vector::Zero(1), regressands));
}

Matrix FreePart::slopes(const Scaling& scaling, const Matrix& coefficients) const {
  Matrix slopes = Matrix::Zero(scaling.divisor.size(), coefficients.cols());
  scatter_scaled(coefficients, scaling.penalised, scaling.divisor, slopes);
  if (!solver) return slopes;
  scatter_scaled(-product(regression.leftCols(coefficients.rows()), coefficients), scaling.free,
                 scaling.divisor, slopes);
  return slopes;
}

LinearModel::LinearModel(const Problem& problem, Scaling scaling, FreePart free,
                         std::unique_ptr<ShiftedSolver> solver, Index rows)
    : Model(problem, std::move(scaling)), free_(std::move(free)), rows_(rows) {
  solver_ = std::move(solver);
  if (free_.solver) free_rank_ = free_.solver->rank();
}

Matrix LinearModel::solve(const Targets& targets) const {
  Matrix slopes = free_.slopes(scaling_, solver_->solve(shifted(targets)));
  if (!free_.solver) return slopes;
  Matrix own(size_of(scaling_.free), size_of(targets));
  for (Index k = 0; k < own.cols(); ++k) {
    own.col(k) = free_.regression.col(size_of(scaling_.penalised) + targets[k].response);
  }
  scatter_scaled(own, scaling_.free, scaling_.divisor, slopes);
  return slopes;
}

Indices LinearModel::ill_conditioned(const Targets& targets, double limit) const {
  const bool free_is_fine = !free_.solver || free_.solver->conditioned_within(limit, 0);
  return free_is_fine ? Model::ill_conditioned(targets, limit) : index_range(0, size_of(targets));
}

void LinearModel::improve_on(Rows train, Improvement improvement) {
  train_ = std::move(train);
  improvement_ = improvement;
}

bool LinearModel::cheap_to_refine(Index targets) const {
  return product_of(rows_, problem_.data.predictors, targets) <= 3e5;
}

GradientOf LinearModel::gradient_from_rows(const Rows& rows) const {
  return [this, &rows](const Matrix& slopes, const Targets& targets) {
    return gradient_on(problem_, rows, scaling_.centre, slopes, targets);
  };
}

GradientOf LinearModel::gradient_from_moments() const {
  return [this](const Matrix& slopes, const Targets& targets) {
    return gradient_on(*moments_, problem_.intercept, slopes, targets);
  };
}

Matrix LinearModel::corrected_slopes(const Targets& targets) const {
  // In units of each column's spread, so that all columns count in the size of a step.
  const Vector spread = (scaling_.spread.array() > 0).select(scaling_.spread, 1);
  const Vector to_slopes = spread.cwiseInverse();
  Matrix x = spread.asDiagonal() * solve(targets);
  correct_doubtful(targets, x, [&](const Targets& doubtful, const Matrix& current) -> Matrix {
    const Matrix slopes = to_slopes.asDiagonal() * current;
    const Matrix correlations =
        residual_correlations(problem_.data, scaling_.centre, train_, slopes, doubtful);
    return spread.asDiagonal() * newton_step(slopes, correlations, penalties_of(doubtful));
  });
  return to_slopes.asDiagonal() * x;
}

Matrix LinearModel::slopes(const Targets& targets) const {
  if (corrects()) return corrected_slopes(targets);
  if (!moments_ && improvement_ == Improvement::kNone) return solve(targets);
  Coefficients coefficients = complete_slopes(solve(targets), targets, scaling_.centre);
  if (moments_) {
    const Indices doubtful = ill_conditioned(targets, kTrustedCondition);
    refine(*this, gradient_from_moments(), targets, doubtful, coefficients);
  } else if (const Indices doubtful = ill_conditioned(targets, 1e10);
             cheap_to_refine(size_of(doubtful))) {
    refine(*this, gradient_from_rows(train_), targets, doubtful, coefficients);
  }
  return std::move(coefficients.weights);
}

Predictor LinearModel::predictor(const Targets& targets) const {
  return Combination(problem_.data, scaling_.centre, slopes(targets));
}

Coefficients LinearModel::coefficients(const Targets& targets) const {
  Coefficients coefficients = complete_slopes(solve(targets), targets, scaling_.centre);
  // Generated features are no more exact than the solution already is, and iteration has its proof.
  if (problem_.data.generate || problem_.iterative) return coefficients;
  const Indices all = index_range(0, size_of(targets));
  if (problem_.data.rows == 0) {
    if (moments_) refine(*this, gradient_from_moments(), targets, all, coefficients);
    return coefficients;
  }
  const Indices chosen = cheap_to_refine(size_of(targets)) ? all : ill_conditioned(targets, 1e5);
  if (chosen.empty()) return coefficients;
  const Rows rows = problem_.data.present_rows();
  refine(*this, gradient_from_rows(rows), targets, chosen, coefficients);
  return coefficients;
}

Matrix LinearModel::newton_step(const Matrix& slopes, const Matrix& correlations,
                                const Vector& lambda) const {
  const Vector& divisor = scaling_.divisor;
  const Vector shifts = problem_.shift(lambda);
  Matrix gradient = gather_scaled(correlations, scaling_.penalised, divisor);
  gradient -=
      gather_scaled(slopes, scaling_.penalised, divisor.cwiseInverse()) * shifts.asDiagonal();
  const Matrix free_gradient = gather_scaled(correlations, scaling_.free, divisor);
  if (free_.solver) {
    add_product(gradient, -1, transposed(free_.regression.leftCols(gradient.rows())),
                free_gradient);
  }
  Matrix step = free_.slopes(scaling_, solver_->solve_for(gradient, shifts));
  if (free_.solver) {
    scatter_scaled(free_.solver->solve_for(free_gradient, 0 * shifts), scaling_.free, divisor,
                   step);
  }
  return step;
}

Vector LinearModel::summary_errors(const Ranges& test, const Vector& lambda) const {
  const Data& data = problem_.data;
  // A summary costs columns squared per target, and the rows cost their own entries.
  const double entries = product_of(row_count(test), row_cost(data));
  const bool slower = data.rows > 0 && entries < product_of(data.predictors, data.predictors) / 2;
  if (!scorer_ || (slower && data.responses() == 1)) return Model::summary_errors(test, lambda);
  return scorer_(*this, test, lambda);
}

double LinearModel::penalty_norm(Target target) const {
  return path().squared_norm({shift(target.lambda), target.response}) / problem_.gain /
         problem_.gain;
}

Directions LinearModel::directions() const {
  const Eigensystem penalised = reduction().eigensystem();
  const Index predictors = problem_.data.predictors;
  const Index responses = problem_.data.responses();
  if (!free_.solver) {
    return {free_.slopes(scaling_, penalised.vectors), penalised.values, penalised.rhs, 0,
            Matrix(0, predictors)};
  }
  const Eigensystem free = dynamic_cast<const Reduction&>(*free_.solver).eigensystem();
  const Index total = free.values.size() + penalised.values.size();
  Directions all{Matrix::Zero(predictors, total), Vector(total), Matrix(total, responses),
                 free.values.size(), Matrix::Zero(size_of(scaling_.free), predictors)};
  scatter_scaled(free.vectors, scaling_.free, scaling_.divisor, all.directions);
  all.directions.rightCols(total - all.free) = free_.slopes(scaling_, penalised.vectors);
  all.values << free.values, penalised.values;
  all.rhs << free.rhs.rightCols(responses), penalised.rhs;
  for (Index i = 0; i < size_of(scaling_.free); ++i) {
    for (Index j = 0; j < size_of(scaling_.penalised); ++j) {
      all.free_response(i, scaling_.penalised[j]) =
          -free_.regression(i, j) / scaling_.divisor[scaling_.free[i]];
    }
  }
  return all;
}

// A solver for large penalties may overstate the rank, so the stable route has the last word.
std::optional<RowDirections> LinearModel::row_directions() const {
  const Index needed = rows_ - (problem_.intercept ? 1 : 0) - free_rank_;
  if (solver_->rank() < needed) return std::nullopt;
  RowDirections found = stable_row_directions(problem_);
  if (found.penalised.values.size() < needed) return std::nullopt;
  return found;
}

}  // namespace ridgecv
