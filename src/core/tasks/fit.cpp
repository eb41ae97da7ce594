#include "core/tasks/fit.h"

#include "core/routes/moment_residuals.h"

namespace ridgecv {
namespace {

void undo_response_units(const Data& data, const Targets& targets, Fit& fit) {
  for (Index k = 0; k < size_of(targets); ++k) {
    const double unit = data.response_unit(targets[k].response);
    if (unit == 1) continue;
    fit.coefficients.values.col(k) /= unit;
    fit.coefficients.at_centre[k] /= unit;
    fit.coefficients.intercept[k] /= unit;
    if (fit.expansion.empty()) continue;
    fit.expansion.weights.high.col(k) /= unit;
    fit.expansion.weights.low.col(k) /= unit;
  }
}

void describe_columns(const Model& model, Fit& fit) {
  const Data& data = model.problem().data;
  const auto units = data.units.head(data.predictors);
  fit.centre = model.scaling().centre.high.head(data.predictors).cwiseQuotient(units);
  fit.scale = model.scaling().spread.cwiseQuotient(units);
  if (!units.isOnes(0)) fit.coefficients.values.array().colwise() *= units.array();
}

void describe_kernel(const Trained& trained, const Targets& targets, Fit& fit) {
  const Model& model = *trained.model;
  const FeatureBasis* features = trained.stage->features.get();
  if (features != nullptr) fit.expansion = features->restate(model, targets, fit.coefficients);
  const KernelScaling scaling =
      features != nullptr ? features->scaling() : KernelScaling(model.problem(), model.scaling());
  fit.centre = scaling.centre;
  fit.scale = scaling.scale;
}

}  // namespace

void describe_fit(const Trained& trained, bool kernel, const Targets& targets, Fit& fit) {
  fit.route = trained.route_name;
  fit.df_estimated = trained.route.method == Route::kIteration;
  if (kernel) {
    describe_kernel(trained, targets, fit);
  } else {
    describe_columns(*trained.model, fit);
  }
}

Fit fit(Planner& planner, const PenaltyRequest& request, const Vector& known_df) {
  if (request.kind == PenaltyRequest::kSearch) deepen_if_cheap(planner);
  Fit result;
  planner.on_all_rows([&](const Trained& trained) {
    const Model& model = *trained.model;
    const Targets targets = resolve(request, model);
    result.lambda = penalties_of(targets);
    result.coefficients = model.coefficients(targets);
    result.df = known_df.size() > 0 ? known_df : model.df_of(targets);
    describe_fit(trained, planner.specification().kernel.has_value(), targets, result);
    undo_response_units(model.problem().data, targets, result);
  });
  return result;
}

Vector residual_sizes(const Specification& model, const Matrix& slopes) {
  if (!model.known.extended) throw RowsNeeded();
  const ExtendedMoments& moments = *model.known.extended;
  Data data = model.data;
  data.units = model.known.units;
  Targets targets(slopes.cols());
  Vector units(slopes.cols());
  for (Index k = 0; k < slopes.cols(); ++k) {
    targets[k] = {0, k % data.responses()};
    units[k] = data.response_unit(targets[k].response);
  }
  const Matrix own = Matrix::NullaryExpr(slopes.rows(), slopes.cols(), [&](Index j, Index k) {
    return slopes(j, k) * (units[k] / data.units[j]);
  });
  const Mean centre = model.objective.intercept ? moments.mean : Mean::zero(data.width());
  return mean_squares(moments, centre, own, targets).cwiseSqrt().cwiseQuotient(units);
}

}  // namespace ridgecv
