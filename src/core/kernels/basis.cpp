#include "core/kernels/basis.h"

namespace ridgecv {

void FeatureBasis::describe(const Problem& source, Index features, PenaltyFloor floor) {
  objective_ = {source.intercept, Vector::Ones(features), std::vector<bool>(features, false),
                nullptr, floor.with(source.floor)};
  const Index responses = source.data.responses();
  data_.rows = source.data.rows;
  data_.weights = source.data.weights;
  data_.predictors = features;
  data_.columns.resize(features);
  data_.columns.insert(data_.columns.end(), source.data.columns.end() - responses,
                       source.data.columns.end());
  data_.units = Vector::Ones(data_.width());
  data_.units.tail(responses) = source.data.units.tail(responses);
}

}  // namespace ridgecv
