// The fast route for more rows than columns: solve from the cross-products.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

struct TrainingSet {
  const Moments& moments;
  // For what the moments cannot settle: a list of the rows, or if there are none, more digits.
  std::function<Rows()> rows;
  std::shared_ptr<const ExtendedMoments> extended;
};

// `known_nulls` are slopes that give a constant on a superset of the training rows. Null if the
// demand needs the stable route.
std::unique_ptr<LinearModel> train_on_moments(const Problem& problem, const TrainingSet& set,
                                              const Matrix& known_nulls, const Demand& demand);

}  // namespace ridgecv
