#include "core/groups/reml.h"

#include <cmath>

#include "core/groups/grouped_system.h"
#include "core/linalg/cholesky.h"
#include "core/routes/row_residuals.h"

namespace ridgecv {
namespace {

double spare_rows(const Model& model, Index rows) {
  return to_double(rows - model.free_rank() - (model.problem().intercept ? 1 : 0));
}

double trace_of(const Model& model) {
  return model.problem().penalty(model.solver().bounds().trace);
}

// What the penalty adds to the objective, in the caller's units.
Vector penalties_paid(const Model& model, const Targets& targets) {
  const Data& data = model.problem().data;
  Vector paid = model.penalty_norms(targets);
  for (Index k = 0; k < paid.size(); ++k) {
    const double unit = data.response_unit(targets[k].response);
    paid[k] = targets[k].lambda * paid[k] / unit / unit;
  }
  return paid;
}

Evaluation log_gml(const Trained& trained, Determinants& determinants, Index rows, Target target) {
  const Model& model = *trained.model;
  const Grid grid{Vector::Constant(1, target.lambda)};
  model.floor().require(grid);
  const double spare = spare_rows(model, rows);
  const double paid = penalties_paid(model, {target})[0];
  const double objective = score(model, trained.test_rows, grid, {}).error[target.response] + paid;
  const double df = determinants.df(trained, target.lambda);
  return {std::log(objective) + determinants.logarithms(trained, grid)[0] / spare,
          Vector::Constant(1, paid / objective - df / spare)};
}

// Of F'WF, for the intercept and the unpenalised columns that do not depend on earlier ones.
double fixed_log_determinant(const Trained& trained, Index rows) {
  const Scaling& scaling = trained.model->scaling();
  const Data& data = trained.model->problem().data;
  const double each = std::log(to_double(rows));
  double sum = trained.model->problem().intercept ? each : 0;
  const Index count = size_of(scaling.free);
  if (count == 0) return sum;
  const Summaries& known = trained.stage->design.summaries();
  const Moments* moments = known.moments ? known.moments.get() : known.extended.get();
  Symmetric products(count);
  products.lower() =
      moments != nullptr
          ? ScaledProducts(*moments, scaling, scaling.free).xx
          : combination_products(data, scaling.centre, data.present_rows(),
                                 slopes_on(scaling.free, scaling, Matrix::Identity(count, count)));
  const Cholesky factor(std::move(products));
  const Indices& dependent = factor.dependent();
  for (Index k = 0; k < count; ++k) {
    if (std::binary_search(dependent.begin(), dependent.end(), k)) continue;
    sum += each + 2 * std::log(scaling.divisor[scaling.free[k]] / data.units[scaling.free[k]]);
  }
  return sum + factor.log_determinant();
}

}  // namespace

Vector gml_scores(const Trained& trained, Determinants& determinants, Index rows, const Grid& grid,
                  const Vector& training) {
  const Model& model = *trained.model;
  const Vector growth =
      (determinants.logarithms(trained, grid) / spare_rows(model, rows)).array().exp();
  const Targets targets = all_targets(grid, model.problem().data.responses());
  Vector scores = training;
  in_batches(targets, [&](Index first, const Targets& batch) {
    scores.segment(first, size_of(batch)) += penalties_paid(model, batch);
  });
  for (Index k = 0; k < scores.size(); ++k) {
    scores[k] *= growth[k % grid.size()];
    if (targets[k].lambda == 0 || std::isnan(scores[k])) scores[k] = kInfinity;
  }
  return scores;
}

Vector reml_optima(Planner& planner, Determinants& determinants, const Curve& curve) {
  Vector optima = select_rows(curve.lambda, curve.best());
  double trace = 0;
  planner.on_all_rows([&](const Trained& trained) {
    trace = trained.model->solver().rank() > 0 ? trace_of(*trained.model) : 0;
  });
  for (Index y = 0; trace > 0 && y < optima.size(); ++y) {
    const Criterion criterion = [&](const Vector& lambda) {
      Evaluation found{};
      planner.on_all_rows([&](const Trained& trained) {
        found = log_gml(trained, determinants, planner.rows(), {lambda[0], y});
      });
      return found;
    };
    // The planner says how small a penalty can be.
    const Descent descent{Vector::Constant(1, trace), kLeastSquarable, kRemlTolerance};
    const Minimum start = descent.evaluate(criterion, optima.segment(y, 1));
    optima[y] = descent.minimise(criterion, start, Vector::Zero(1)).lambda[0];
  }
  return optima;
}

Matrix finish_reml(Planner& planner, Curve& curve) {
  constexpr double kLogTwoPi = 1.8378770664093454836;
  const Indices best = curve.best();
  Matrix variances(2, size_of(best));
  planner.on_all_rows([&](const Trained& trained) {
    const Model& model = *trained.model;
    const double rows = to_double(planner.rows());
    const double spare = spare_rows(model, planner.rows());
    for (Index y = 0; y < size_of(best); ++y) {
      const double lambda = curve.lambda[best[y]];
      const double training = curve.training.error[y * curve.lambda.size() + best[y]];
      const double each = (training + penalties_paid(model, {{lambda, y}})[0]) / spare;
      const bool none = model.solver().rank() == 0 || counts_as_infinite(lambda, trace_of(model));
      variances.col(y) << (none ? 0 : each / lambda), each * rows;
    }
    Vector& errors = curve.overall.error;
    errors = spare * (errors.array().log() + (std::log(rows / spare) + kLogTwoPi + 1)) +
             fixed_log_determinant(trained, planner.rows());
  });
  return variances;
}

}  // namespace ridgecv
