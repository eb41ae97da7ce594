#include "core/tasks/cross_validate.h"

#include "core/progress.h"
#include "core/tasks/leave_one_out.h"

namespace ridgecv {
namespace {

Vector falling_penalties(const PenaltyRequest& request, const Model& model) {
  std::vector<double> found;
  for (const Target& target : resolve(request, model)) {
    if (target.response == 0) found.push_back(target.lambda);
  }
  if (!std::is_sorted(found.rbegin(), found.rend())) std::sort(found.rbegin(), found.rend());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return Eigen::Map<Vector>(found.data(), size_of(found));
}

// The fit on all rows sets the penalties, and gives df, the training error and leave-one-out.
CrossValidation fit_all_rows(Trainer& trainer, const Layout& layout, const Knowledge& knowledge,
                             const Validation& validation, const PenaltyRequest& request) {
  const std::unique_ptr<Model> model = trainer.train_on_all(
      validation.leave_one_out ? leave_one_out_demand(request.demand()) : request.demand());
  CrossValidation result;
  result.lambda = falling_penalties(request, *model);
  result.df = model->df(result.lambda);
  result.resolution = model->resolution().least;
  result.training = score(*model, layout, layout.whole().test, result.lambda,
                          {validation.scoring.absolute, false, validation.keep_fitted});
  if (validation.leave_one_out) {
    result.splits.push_back(leave_one_out(*model, knowledge, result.lambda, validation.scoring));
  }
  return result;
}

}  // namespace

Score average_folds(const Matrix& errors, const Vector& shares) {
  const double folds = to_double(errors.cols());
  const Vector mean = product(errors, Vector::Constant(errors.cols(), 1 / folds).eval());
  // Relative to the mean, because squares of errors near 1e300 would overflow.
  const Vector size = mean.cwiseAbs().cwiseMax(1e-300);
  const Vector inverse = (mean.array() == 0).select(1, size.cwiseInverse());
  Vector squares = Vector::Zero(errors.rows());
  for (Index k = 0; k < errors.cols(); ++k) {
    squares += (errors.col(k) - mean).cwiseProduct(inverse).cwiseAbs2();
  }
  return {product(errors, Vector(shares / shares.sum())),
          (squares / (folds * (folds - 1))).cwiseSqrt().cwiseQuotient(inverse),
          {},
          {}};
}

std::vector<Score> score_splits(Trainer& trainer, const Layout& layout, const Vector& lambda,
                                const Scoring& scoring) {
  std::vector<Score> scores(layout.splits.size());
  Demand demand = Demand::at(lambda, Demand::kSolutions);
  demand.correctable_condition = 1e11;
  trainer.train_on_splits(demand, [&](Index s, const Model& model) {
    scores[s] = score(model, layout, layout.splits[s].test, lambda, scoring);
  });
  return scores;
}

CrossValidation cross_validate(Problem& problem, Knowledge& knowledge, const Validation& validation,
                               const PenaltyRequest& request) {
  CrossValidation result;
  Progress progress(1);
  for (const Layout& layout : validation.layouts) {
    const Progress own(progress, 1 / to_double(validation.layouts.size()));
    const Index solves = size_of(layout.splits) + (validation.leave_one_out ? 8 : 1);
    Trainer trainer(problem, layout, knowledge, solves);
    if (&layout == validation.layouts.data()) {
      const Progress first(layout.splits.empty() ? 1 : 1 / to_double(solves));
      result = fit_all_rows(trainer, layout, knowledge, validation, request);
    }
    for (Score& split : score_splits(trainer, layout, result.lambda, validation.scoring)) {
      result.splits.push_back(std::move(split));
    }
  }
  return result;
}

}  // namespace ridgecv
