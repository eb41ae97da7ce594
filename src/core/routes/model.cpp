#include "core/routes/model.h"

#include "core/linalg/householder.h"

namespace ridgecv {

void Model::adopt(std::unique_ptr<Solver> solver, const Requirements& needs) {
  solver_ = std::move(solver);
  trusted_condition_ = needs.trusted_condition;
  refinable_condition_ = std::max(needs.refinable_condition, trusted_condition_);
  least_shift_ = solver_->bounds().least_shift(std::max(kRoughCondition, trusted_condition_));
  floor_ = problem_.floor.with({least_penalty(refinable_condition_), false});
}

bool Model::has_full_rank() const {
  const Index used = size_of(scaling_.free) + size_of(scaling_.penalised);
  return rank() + size_of(problem_.data.categoricals) >= used;
}

// Rounding has blurred the small eigenvalues, but not the space that their vectors span. So the
// data give them again, on that space (Rayleigh-Ritz; Parlett, 1998, chapter 11).
Vector Model::df(const Vector& lambda) const {
  Vector df = solver_->df(shifts(lambda));
  const double least =
      refinable_condition_ > kDfCondition && refines() ? least_penalty(kDfCondition) : 0;
  for (Index l = 0; l < lambda.size(); ++l) {
    if (lambda[l] >= least || !floor_.admits(lambda[l])) continue;
    if (!refined_spectrum_) refined_spectrum_ = refine_spectrum();
    const auto& [small, large, counts] = *refined_spectrum_;
    const double own = shift(lambda[l]);
    df[l] = small.shrunk_counts(Vector::Constant(1, own))[0] +
            (counts.array() * large.array() / (large.array() + own)).sum();
  }
  return to_double(free_rank_) + df.array();
}

Model::Spectrum Model::refine_spectrum() const {
  const Eigensystem all = solver_->eigensystem();
  const Index small = (all.values.array() < solver_->bounds().largest / kTrustedCondition).count();
  const Index large = all.values.size() - small;
  Symmetric block(small);
  block.lower() = projected_gram(all.vectors.leftCols(small));
  return {tridiagonalize(std::move(block)).tridiagonal, all.values.tail(large),
          column_dots(all.vectors, all.vectors).tail(large)};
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
