// The fast route for more rows than columns: solve from the cross-products.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// `rows` lists the training rows, and is called only to confirm a new dependence. `known_nulls` are
// slopes that give a constant on a superset of them. Null if the demand needs the stable route.
std::unique_ptr<LinearModel> train_on_moments(const Problem& problem, const Moments& moments,
                                              const std::function<Rows()>& rows,
                                              const Matrix& known_nulls, const Demand& demand);

}  // namespace ridgecv
