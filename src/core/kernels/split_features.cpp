#include "core/kernels/split_features.h"

namespace ridgecv {

SplitFeatures::SplitFeatures(const Problem& problem, const Kernel& kernel, const Rows& train,
                             DualRows rows)
    : FeatureBasis(KernelScaling(problem, rows)), rows_(std::move(rows)) {
  const Data& data = problem.data;
  const Matrix points = scaling().inputs(data, rows_.rows);
  map_ = FeatureMap::spanning(kernel, points.topRows(rows_.trained()), problem.intercept,
                              FeatureMap::Span::kAtLeastPoints);
  const Index count = map_->size();
  Matrix own(points.rows(), count + data.responses());
  own.leftCols(count) = map_->features(points);
  check_kernel_range(own.leftCols(count).rowwise().squaredNorm());
  const RowReader reader(data, rows_.rows);
  for (Index y = 0; y < data.responses(); ++y) {
    reader.read(data.predictors + y, 0, 0, own.col(count + y).data());
    own.col(count + y) /= data.response_unit(y);
  }
  const Rows sources = add_repeats(data, train);
  weights_ = data.weights_of(sources);
  values_ = Matrix::NullaryExpr(size_of(sources), own.cols(), [&](Index i, Index j) {
    const int position = rows_.position[sources[i]];
    return position < 0 ? 0 : own(position, j);
  });

  describe(problem, count, map_->floor());
  data_.rows = values_.rows();
  if (data.weights != nullptr) data_.weights = weights_.data();
  for (Index j = 0; j < values_.cols(); ++j) data_.columns[j] = {values_.col(j).data()};
}

// A layout takes each row once, so every repeat of a training row becomes a new row at the end.
// Returns the row of the data that each stands for.
Rows SplitFeatures::add_repeats(const Data& data, const Rows& train) {
  Rows sources(data.rows);
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<bool> taken(data.rows, false);
  for (const int row : train) {
    training_rows_.push_back(taken[row] ? static_cast<int>(sources.size()) : row);
    if (taken[row]) sources.push_back(row);
    taken[row] = true;
  }
  std::sort(training_rows_.begin(), training_rows_.end());
  return sources;
}

KernelExpansion SplitFeatures::restate(const Model& model, const Targets& targets,
                                       Coefficients& coefficients) const {
  const Matrix slopes = std::move(coefficients.values);
  KernelExpansion expansion = map_->expansion(slopes, model.scaling().centre.high);
  coefficients.values = dual_weights(model, targets, slopes);
  coefficients.intercept = coefficients.at_centre + expansion.constants();
  return expansion;
}

// A row's weight is its share of the residual over lambda. At 0 many weights give the same
// function, and these are the smallest.
Matrix SplitFeatures::dual_weights(const Model& model, const Targets& targets,
                                   const Matrix& slopes) const {
  if (map_->spanned_points() == rows_.trained())
    return map_->point_weights(slopes, rows_.trained());
  const Index count = map_->size();
  const Matrix centred = RowReader(data_, rows_.training_rows())
                             .read_padded(index_range(0, values_.cols()), model.scaling().centre)
                             .topRows(rows_.trained());
  Matrix weights = -product(centred.leftCols(count), slopes);
  for (Index k = 0; k < weights.cols(); ++k) {
    if (targets[k].lambda > 0) {
      weights.col(k) += centred.col(count + targets[k].response);
      weights.col(k) /= targets[k].lambda;
    } else {
      const Indices& used = model.scaling().penalised;
      const Matrix inverse =
          model.solver().solve_for(select_rows(slopes.col(k), used), Vector::Zero(1));
      weights.col(k) = product(centred.leftCols(count), spread_rows(inverse, used, count));
    }
  }
  return rows_.shares.asDiagonal() * weights;
}

}  // namespace ridgecv
