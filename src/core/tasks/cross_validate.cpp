#include "core/tasks/cross_validate.h"

#include "core/tasks/leave_one_out.h"

namespace ridgecv {
namespace {

Vector falling_penalties(const PenaltyRequest& request, const Model& model) {
  std::vector<double> found;
  for (const Target& target : resolve(request, model)) found.push_back(target.lambda);
  std::sort(found.rbegin(), found.rend());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return Eigen::Map<Vector>(found.data(), size_of(found));
}

}  // namespace

Targets all_targets(const Vector& lambda, Index responses) {
  Targets targets;
  for (Index y = 0; y < responses; ++y) {
    for (Index k = 0; k < lambda.size(); ++k) targets.push_back({lambda[k], y});
  }
  return targets;
}

std::vector<Score> score_splits(Trainer& trainer, const Layout& layout, const Vector& lambda,
                                const Scoring& scoring) {
  std::vector<Score> scores(layout.splits.size());
  trainer.train_on_splits(Demand::at(lambda, Demand::kSolutions), [&](Index s, const Model& model) {
    const Targets targets = all_targets(lambda, model.problem().data.responses());
    scores[s] = score(model, layout, layout.splits[s].test, targets, scoring);
  });
  return scores;
}

CrossValidation cross_validate(Problem& problem, Knowledge& knowledge, const Validation& validation,
                               const PenaltyRequest& request) {
  const Layout& first = validation.layouts[0];
  std::optional<Trainer> trainer(std::in_place, problem, first, knowledge);
  std::unique_ptr<Model> model = trainer->train_on_all(
      validation.leave_one_out ? leave_one_out_demand(request.demand()) : request.demand());

  CrossValidation result;
  result.lambda = falling_penalties(request, *model);
  result.df = result.lambda.unaryExpr([&](double lambda) { return model->df(lambda); });
  result.training =
      score(*model, first, first.whole().test, all_targets(result.lambda, problem.data.responses()),
            {validation.scoring.absolute, false, validation.keep_fitted});
  if (validation.leave_one_out) {
    result.splits.push_back(leave_one_out(*model, knowledge, result.lambda, validation.scoring));
  }
  model.reset();
  for (const Layout& layout : validation.layouts) {
    if (&layout != &first) trainer.emplace(problem, layout, knowledge);
    for (Score& split : score_splits(*trainer, layout, result.lambda, validation.scoring)) {
      result.splits.push_back(std::move(split));
    }
  }
  return result;
}

}  // namespace ridgecv
