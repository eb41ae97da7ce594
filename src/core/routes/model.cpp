#include "core/routes/model.h"

namespace ridgecv {

void Model::correct_doubtful(
    const Targets& targets, Matrix& x,
    const std::function<Matrix(const Targets&, const Matrix&)>& step) const {
  Indices columns;
  Targets doubtful;
  for (Index k = 0; k < size_of(targets); ++k) {
    if (solver_->conditioned_within(kTrustedCondition, shift(targets[k].lambda))) continue;
    columns.push_back(k);
    doubtful.push_back(targets[k]);
  }
  if (columns.empty()) return;
  Matrix part(x.rows(), size_of(columns));
  for (Index k = 0; k < part.cols(); ++k) part.col(k) = x.col(columns[k]);
  correct(part, [&](const Matrix& current) { return step(doubtful, current); });
  for (Index k = 0; k < part.cols(); ++k) x.col(columns[k]) = part.col(k);
}

Coefficients complete_slopes(Matrix slopes, const Targets& targets, const Mean& centre) {
  const Index predictors = slopes.rows();
  Vector level = -product(transposed(slopes), centre.low.head(predictors));
  for (Index k = 0; k < size_of(targets); ++k) {
    const Index y = predictors + targets[k].response;
    level[k] = centre.high[y] + (centre.low[y] + level[k]);
  }
  Vector intercept = level - product(transposed(slopes), centre.high.head(predictors));
  return {std::move(slopes), std::move(level), std::move(intercept)};
}

}  // namespace ridgecv
