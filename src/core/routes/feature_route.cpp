#include "core/routes/feature_route.h"

#include <numeric>

#include "core/data/sparse_columns.h"
#include "core/routes/stable_route.h"
#include "core/routes/trainer.h"

namespace ridgecv {

KernelFeatures::KernelFeatures(const Problem& problem, const Rows& train, const Rows& test)
    : rows_(problem.data, train, test),
      scaling_(problem, Scaling(problem, measure(problem.data, rows_))) {
  const Data& data = problem.data;
  const Matrix points = scaling_.inputs(data, rows_.rows);
  map_ = FeatureMap::spanning(*problem.kernel, points.topRows(rows_.trained()), problem.intercept,
                              FeatureMap::Span::kAtLeastPoints);
  const Index count = map_->size();
  Matrix own(points.rows(), count + data.responses());
  own.leftCols(count) = map_->features(points);
  check_kernel_range(own.leftCols(count).rowwise().squaredNorm());
  const RowReader reader(data, rows_.rows);
  for (Index y = 0; y < data.responses(); ++y) {
    reader.read(data.predictors + y, 0, 0, own.col(count + y).data());
    own.col(count + y) /= data.units[data.predictors + y];
  }
  const Rows sources = add_repeats(data, train);
  weights_ = data.weights_of(sources);
  values_ = Matrix::NullaryExpr(size_of(sources), own.cols(), [&](Index i, Index j) {
    const int position = rows_.position[sources[i]];
    return position < 0 ? 0 : own(position, j);
  });

  linear_ = problem_on_features(problem, count, map_->resolution());
  linear_.data.rows = values_.rows();
  if (data.weights != nullptr) linear_.data.weights = weights_.data();
  for (Index j = 0; j < values_.cols(); ++j) linear_.data.columns[j] = {values_.col(j).data()};
}

// A layout takes each row once, so every repeat of a training row becomes a new row at the end.
// Returns the row of the data that each stands for.
Rows KernelFeatures::add_repeats(const Data& data, const Rows& train) {
  Rows sources(data.rows);
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<bool> taken(data.rows, false);
  for (const int row : train) {
    layout_.order.push_back(taken[row] ? static_cast<int>(sources.size()) : row);
    if (taken[row]) sources.push_back(row);
    taken[row] = true;
  }
  std::sort(layout_.order.begin(), layout_.order.end());
  return sources;
}

std::unique_ptr<Model> KernelFeatures::train(const Demand& demand) {
  if (demand.knows_lambda()) linear_.resolution.require(demand.least_lambda);
  if (size_of(layout_.order) <= map_->size()) {  // The dual route would not know the other rows.
    index_sparse_columns(linear_.data);
    return train_on_root(linear_, root_of_few_rows(linear_.data, layout_.order));
  }
  Knowledge knowledge;
  knowledge.inspected = true;
  std::unique_ptr<Model> model = Trainer(linear_, layout_, knowledge).train_on_all(demand);
  // Its summaries end with the trainer.
  dynamic_cast<LinearModel&>(*model).score_with(nullptr);
  return model;
}

KernelExpansion KernelFeatures::restate(const Model& model, const Targets& targets,
                                        Coefficients& coefficients) const {
  const Matrix slopes = std::move(coefficients.weights);
  KernelExpansion expansion = map_->expansion(slopes, model.scaling().centre.high);
  coefficients.weights = dual_weights(model, targets, slopes);
  coefficients.intercept = coefficients.level + expansion.constants();
  for (Index k = 0; k < slopes.cols(); ++k) {
    const double unit = linear_.data.units[slopes.rows() + targets[k].response];
    expansion.weights.high.col(k) /= unit;
    expansion.weights.low.col(k) /= unit;
  }
  return expansion;
}

// A row's weight is its share of the residual over lambda. At 0 many weights give the same
// function, and these are the smallest.
Matrix KernelFeatures::dual_weights(const Model& model, const Targets& targets,
                                    const Matrix& slopes) const {
  if (map_->spanned_points() == rows_.trained())
    return map_->point_weights(slopes, rows_.trained());
  const Index count = map_->size();
  const Matrix centred = RowReader(linear_.data, rows_.training_rows())
                             .read_padded(index_range(0, values_.cols()), model.scaling().centre)
                             .topRows(rows_.trained());
  Matrix weights = -product(centred.leftCols(count), slopes);
  for (Index k = 0; k < weights.cols(); ++k) {
    if (targets[k].lambda > 0) {
      weights.col(k) += centred.col(count + targets[k].response);
      weights.col(k) /= targets[k].lambda;
    } else {
      const Matrix inverse = dynamic_cast<const LinearModel&>(model).newton_step(
          Vector::Zero(count), slopes.col(k), Vector::Zero(1));
      weights.col(k) = product(centred.leftCols(count), inverse);
    }
  }
  return rows_.shares.asDiagonal() * weights;
}

std::unique_ptr<Model> train_on_features(const Problem& problem, const Rows& train,
                                         const Rows& test, const Demand& demand) {
  const auto features = std::make_shared<KernelFeatures>(problem, train, test);
  std::unique_ptr<Model> model = features->train(demand);
  model->features = features;
  return model;
}

}  // namespace ridgecv
