#include "core/tasks/fit.h"

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/routes/feature_route.h"
#include "core/routes/moment_residuals.h"

namespace ridgecv {
namespace {

void undo_units(const Problem& problem, const Targets& targets, Coefficients& coefficients) {
  const Data& data = problem.data;
  for (Index k = 0; k < size_of(targets); ++k) {
    const double unit = data.units[data.predictors + targets[k].response];
    if (problem.kernel == nullptr) {
      coefficients.weights.col(k).array() *= data.units.head(data.predictors).array() / unit;
    } else {
      coefficients.weights.col(k) /= unit;
    }
    coefficients.level[k] /= unit;
    coefficients.intercept[k] /= unit;
  }
}

// Calls visit(first row, (x - centre) * slopes) for blocks of rows in parallel.
template <class Visit>
void combine_blocks(Data& data, const Vector& centre, const Matrix& slopes, Visit visit) {
  index_sparse_columns(data, 0.5);
  const Mean mean{centre, Vector::Zero(centre.size())};
  const Combination combination(data, mean, slopes);
  const Rows rows = data.present_rows();
  const Index held = slopes.cols() == 1 ? 1 : size_of(data.sparse->dense_columns()) + slopes.cols();
  const double flops = product_of(data.rows, row_cost(data), 2 * slopes.cols() + 16);
  parallel_chunks(data.rows, rows_per_block(held), flops, [&](Index first, Index count) {
    visit(first, combination(RowSpan(rows).slice(first, count)));
  });
}

}  // namespace

Fit fit(Problem& problem, Knowledge& knowledge, const PenaltyRequest& request) {
  const Data& data = problem.data;
  const Layout layout{data.present_rows(), {}};
  Trainer trainer(problem, layout, knowledge);
  const std::unique_ptr<Model> model = trainer.train_on_all(request.demand());
  Fit result;
  const Targets targets = resolve(request, *model);
  result.lambda = penalties_of(targets);
  result.df = model->df(result.lambda);
  result.coefficients = model->coefficients(targets);
  if (model->features) {
    result.expansion = model->features->restate(*model, targets, result.coefficients);
  }
  undo_units(problem, targets, result.coefficients);
  if (problem.kernel != nullptr) {
    const KernelScaling scaling =
        model->features ? model->features->scaling() : KernelScaling(problem, model->scaling());
    result.centre = scaling.centre;
    result.scale = scaling.scale;
    return result;
  }
  const auto units = data.units.head(data.predictors);
  result.centre = model->scaling().centre.high.head(data.predictors).cwiseQuotient(units);
  result.scale = model->scaling().spread.cwiseQuotient(units);
  return result;
}

Vector residual_sizes(const Problem& problem, const ExtendedMoments& moments,
                      const Matrix& slopes) {
  const Data& data = problem.data;
  Targets targets(slopes.cols());
  Vector units(slopes.cols());
  for (Index k = 0; k < slopes.cols(); ++k) {
    targets[k] = {0, k % data.responses()};
    units[k] = data.units[data.predictors + targets[k].response];
  }
  const Matrix own = Matrix::NullaryExpr(slopes.rows(), slopes.cols(), [&](Index j, Index k) {
    return slopes(j, k) * (units[k] / data.units[j]);
  });
  const Mean centre = Scaling(problem, moments).centre;
  return mean_squares(moments, centre, own, targets).cwiseSqrt().cwiseQuotient(units);
}

void predict_linear(Data data, const Vector& centre, const Matrix& slopes, const Vector& level,
                    Output out) {
  combine_blocks(data, centre, slopes, [&](Index first, const Matrix& values) {
    out.middleRows(first, values.rows()) = values.rowwise() + level.transpose();
  });
}

Vector row_squares(Data data, const Vector& centre, const Matrix& slopes) {
  Vector sums = Vector::Zero(data.rows);
  combine_blocks(data, centre, slopes, [&](Index first, const Matrix& values) {
    for (Index k = 0; k < values.cols(); ++k) {
      sums.segment(first, values.rows()) += values.col(k).cwiseAbs2();
    }
  });
  return sums;
}

}  // namespace ridgecv
