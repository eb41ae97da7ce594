#include "core/routes/model.h"

#include "core/linalg/product.h"

namespace ridgecv {

void Model::adopt(std::unique_ptr<Solver> solver, const Requirements& needs) {
  solver_ = std::move(solver);
  trusted_condition_ = needs.trusted_condition;
  refinable_condition_ = std::max(needs.refinable_condition, trusted_condition_);
  least_shift_ = solver_->bounds().least_shift(std::max(kRoughCondition, trusted_condition_));
  floor_ = problem_.floor.with({least_penalty(refinable_condition_), false});
}

// Rayleigh quotients have twice the digits of their vectors (Parlett, 1998, section 4.6).
Vector Model::df(const Vector& lambda) const {
  Vector df = solver_->df(shifts(lambda));
  const double least =
      refinable_condition_ > kDfCondition && refines() ? least_penalty(kDfCondition) : 0;
  for (Index l = 0; l < lambda.size(); ++l) {
    if (lambda[l] >= least || !floor_.admits(lambda[l])) continue;
    if (refined_spectrum_.size() == 0) {
      Eigensystem all = solver_->eigensystem();
      const Index small =
          (all.values.array() < solver_->bounds().largest / kTrustedCondition).count();
      all.values.head(small) = energies(all.vectors.leftCols(small));
      refined_spectrum_.resize(all.values.size(), 2);
      refined_spectrum_ << all.values, column_dots(all.vectors, all.vectors);
    }
    const auto values = refined_spectrum_.col(0).array();
    df[l] = (refined_spectrum_.col(1).array() * values / (values + shift(lambda[l]))).sum();
  }
  return to_double(free_rank_) + df.array();
}

Targets Model::shifted(Targets targets) const {
  for (Target& target : targets) target.lambda = shift(target.lambda);
  return targets;
}

Indices Model::ill_conditioned(const Targets& targets, double limit) const {
  const double least = least_penalty(limit);
  Indices found;
  for (Index k = 0; k < size_of(targets); ++k) {
    if (targets[k].exact && targets[k].lambda < least) found.push_back(k);
  }
  return found;
}

Coefficients complete_slopes(Matrix slopes, const Targets& targets, const Mean& centre) {
  const Index predictors = slopes.rows();
  Vector at_centre = -product(transposed(slopes), centre.low.head(predictors));
  for (Index k = 0; k < size_of(targets); ++k) {
    const Index y = predictors + targets[k].response;
    at_centre[k] = centre.high[y] + (centre.low[y] + at_centre[k]);
  }
  Vector intercept = at_centre - product(transposed(slopes), centre.high.head(predictors));
  return {std::move(slopes), std::move(at_centre), std::move(intercept)};
}

}  // namespace ridgecv
