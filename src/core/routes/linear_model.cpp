#include "core/routes/linear_model.h"

#include "core/data/combination.h"
#include "core/routes/moment_residuals.h"
#include "core/routes/qr_route.h"
#include "core/routes/summary_errors.h"
#include "core/solvers/refine.h"

namespace ridgecv {

LinearModel::LinearModel(const Problem& problem, Scaling scaling, FreeColumns free,
                         std::unique_ptr<Solver> solver, const Requirements& needs,
                         Evidence evidence)
    : Model(problem, std::move(scaling)), free_(std::move(free)), evidence_(std::move(evidence)) {
  adopt(std::move(solver), needs);
  if (free_.solver) free_rank_ = free_.solver->rank();
}

Matrix LinearModel::free_fit() const {
  return slopes_on(scaling_.free, scaling_, free_.regression.rightCols(problem_.data.responses()));
}

Matrix LinearModel::solve(const Targets& targets) const {
  Matrix slopes = slopes_of(solver_->solve(shifted(targets)));
  if (!free_.solver) return slopes;
  Matrix own(size_of(scaling_.free), size_of(targets));
  for (Index k = 0; k < own.cols(); ++k) {
    own.col(k) = free_.regression.col(size_of(scaling_.penalised) + targets[k].response);
  }
  scatter_scaled(own, scaling_.free, scaling_.divisor, slopes);
  return slopes;
}

Matrix LinearModel::projected_gram(const Matrix& vectors) const {
  return combination_products(problem_.data, scaling_.centre, evidence_.rows(), slopes_of(vectors));
}

Indices LinearModel::doubtful(const Targets& targets, double condition) const {
  const bool free_is_fine = !free_.solver || free_.solver->bounds().least_shift(condition) == 0;
  return free_is_fine ? ill_conditioned(targets, condition) : index_range(0, size_of(targets));
}

bool LinearModel::cheap_to_polish(Index targets) const {
  return product_of(evidence_.count, problem_.data.predictors, targets) <= kCheapPolish;
}

// The change in `slopes` that zeroes the objective's gradient, given the mean of x * residual.
Matrix LinearModel::newton_step(const Matrix& slopes, const Matrix& correlations,
                                const Targets& targets) const {
  const Vector& divisor = scaling_.divisor;
  const Vector own = shifts(penalties_of(targets));
  Matrix gradient = gather_scaled(correlations, scaling_.penalised, divisor);
  gradient -= gather_scaled(slopes, scaling_.penalised, divisor.cwiseInverse()) * own.asDiagonal();
  const Matrix free_gradient = gather_scaled(correlations, scaling_.free, divisor);
  if (free_.solver) {
    add_product(gradient, -1, transposed(free_.regression.leftCols(gradient.rows())),
                free_gradient);
  }
  Matrix step = slopes_of(solver_->solve_for(gradient, own));
  if (free_.solver) {
    scatter_scaled(free_.solver->solve_for(free_gradient, 0 * own), scaling_.free, divisor, step);
  }
  return step;
}

// Refinement with residuals in extended precision. The intercept rides along as one more row, since
// a step still has the digits that adding it to the slopes rounds away.
void LinearModel::polish(const Targets& targets, Indices chosen, bool from_rows,
                         Coefficients& found) const {
  if (chosen.empty()) return;
  const Index d = problem_.data.predictors;
  const Rows rows = from_rows ? evidence_.rows() : Rows();
  Matrix x = one_above_other(found.values, found.intercept.transpose());
  const auto correction = [&](const Targets& own, const Matrix& current) {
    const Matrix slopes = current.topRows(d);
    const Gradient gradient =
        from_rows ? gradient_on(problem_, rows, scaling_.centre, slopes, own)
                  : gradient_on(*evidence_.extended, problem_.intercept, slopes, own);
    Matrix step(d + 1, current.cols());
    step.topRows(d) = newton_step(slopes, gradient.correlations, own);
    const Vector moved = product(transposed(step.topRows(d)), scaling_.centre.high.head(d));
    step.row(d) = (gradient.intercept - moved).transpose() - current.row(d);
    return step;
  };
  refine(x, targets, std::move(chosen), spread_rows(scaling_.spread, index_range(0, d), d + 1),
         kSettledExtended, correction);
  found.values = x.topRows(d);
  found.intercept = x.row(d);
}

Matrix LinearModel::slopes(const Targets& targets) const {
  Matrix slopes = solve(targets);
  Indices chosen =
      doubtful(targets, evidence_.extended || refines() ? kTrustedCondition : kQrCondition);
  if (chosen.empty()) return slopes;
  if (refines()) {
    const Rows rows = evidence_.rows();
    const auto correction = [&](const Targets& own, const Matrix& current) {
      return newton_step(
          current, residual_correlations(problem_.data, scaling_.centre, rows, current, own), own);
    };
    refine(slopes, targets, std::move(chosen), scaling_.spread, kSettledPlain, correction);
    return slopes;
  }
  if (!evidence_.extended && !cheap_to_polish(size_of(chosen))) return slopes;
  Coefficients found = complete_slopes(std::move(slopes), targets, scaling_.centre);
  polish(targets, std::move(chosen), !evidence_.extended, found);
  return std::move(found.values);
}

// Hashed words leave most columns empty, so slopes are spread over all only if more must be done.
Predictor LinearModel::predictor(const Targets& targets) const {
  if (free_.solver || !doubtful(targets, kTrustedCondition).empty()) {
    return Combination(problem_.data, scaling_.centre, slopes(targets));
  }
  Matrix own = solver_->solve(shifted(targets));
  own.array().colwise() *=
      Vector(select_rows(scaling_.divisor, scaling_.penalised).cwiseInverse()).array();
  return Combination(problem_.data, scaling_.centre, scaling_.penalised, own);
}

Coefficients LinearModel::coefficients(const Targets& targets) const {
  const Data& data = problem_.data;
  // Generated features are no more exact than their predictions.
  if (data.generate) return complete_slopes(slopes(targets), targets, scaling_.centre);
  Coefficients found = complete_slopes(solve(targets), targets, scaling_.centre);
  const bool from_rows = data.rows > 0 && evidence_.rows;
  if (!from_rows && !evidence_.extended) return found;
  const bool all = !from_rows || cheap_to_polish(size_of(targets));
  polish(targets, all ? index_range(0, size_of(targets)) : doubtful(targets, kStrictCondition),
         from_rows, found);
  return found;
}

Vector LinearModel::summary_errors(const Grid& grid,
                                   const std::function<Rows()>& /*test_rows*/) const {
  const Data& data = problem_.data;
  const RowSet& test = evidence_.test;
  // A summary costs columns squared per target, and the rows cost their own entries.
  const double entries = product_of(test.count, row_cost(data));
  const bool slower = data.rows > 0 && entries < product_of(data.predictors, data.predictors) / 2;
  if (!test.moments || (slower && data.responses() == 1)) return unknown_errors(grid);
  return test.extended ? extended_errors(*this, *test.extended(), grid)
                       : squared_errors(*this, *test.moments(), grid);
}

Vector LinearModel::penalty_norms(const Targets& targets) const {
  return solver_->squared_norms(shifted(targets)) / problem_.gain / problem_.gain;
}

Directions LinearModel::directions() const {
  const Eigensystem penalised = solver_->eigensystem();
  const Index predictors = problem_.data.predictors;
  const Index responses = problem_.data.responses();
  if (!free_.solver) {
    return {free_.slopes(scaling_, penalised.vectors), penalised.values, penalised.rhs, 0,
            Matrix(0, predictors)};
  }
  const Eigensystem free = free_.solver->eigensystem();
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

Components LinearModel::components() const {
  Eigensystem penalised = solver_->eigensystem();
  Eigensystem free = free_.solver ? free_.solver->eigensystem() : Eigensystem();
  drop_nulls(penalised);
  drop_nulls(free);
  const Index count = free.values.size() + penalised.values.size();
  Components found{
      Vector(count), free.values.size(), Matrix(problem_.data.predictors, count), {}, {}};
  found.variances << free.values, penalised.values.cwiseMax(0);
  found.directions.leftCols(found.free) = slopes_on(scaling_.free, scaling_, free.vectors);
  found.directions.rightCols(count - found.free) = slopes_of(penalised.vectors);
  return found;
}

// A solver for large penalties may overstate the rank, so QR has the last word.
std::optional<RowDirections> LinearModel::row_directions() const {
  const Index needed = evidence_.count - (problem_.intercept ? 1 : 0) - free_rank_;
  if (solver_->rank() < needed) return std::nullopt;
  RowDirections found = row_directions_by_qr(problem_);
  if (found.penalised.values.size() < needed) return std::nullopt;
  return found;
}

// Inverse iteration finds the directions that the Gram matrix has lost, and the rows say how much
// of the residuals they explain.
std::optional<Vector> LinearModel::unseen_shares() const {
  const Data& data = problem_.data;
  if (data.rows == 0 || data.generate) return std::nullopt;
  const Vector seen = solver_->df(Vector::Constant(1, kUnseenMargin * shift(0)));
  const Index count = std::min(solver_->rank(), solver_->rank() - std::lrint(seen[0]) + 1);
  Matrix unseen = random_signs(size_of(scaling_.penalised), count);
  for (int step = 0; step < 2; ++step) {
    const Matrix image = solver_->solve_for(unseen, Vector::Constant(unseen.cols(), shift(0)));
    unseen.resize(Eigen::NoChange, 0);
    extend_basis(unseen, image, 0);
  }
  unseen = slopes_of(unseen);
  const Rows rows = evidence_.rows();
  const Targets targets = all_targets({Vector::Zero(1)}, data.responses());
  const Matrix sums = residual_correlations(data, scaling_.centre, rows, solve(targets), targets);
  const Matrix gradient = product(transposed(unseen), sums.topRows(data.predictors));
  GramSystem system{Symmetric(unseen.cols()), gradient, Matrix(unseen.cols(), 0), 0, false, {}};
  system.matrix.lower() = combination_products(data, scaling_.centre, rows, unseen);
  const double noise = kEigenvalueNoise * system.matrix.diagonal().sum() +
                       kEpsilon * kEpsilon * solver_->bounds().largest;
  const Matrix steps = solve_gram(std::move(system), {})
                           ->solve(all_targets({Vector::Constant(1, noise)}, data.responses()));
  return column_dots(gradient, steps).cwiseQuotient(sums.bottomRows(1).transpose());
}

}  // namespace ridgecv
