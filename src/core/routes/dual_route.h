// The route for more columns than rows, and for kernels: solve for one weight per training row.
#pragma once

#include "core/routes/model.h"

namespace ridgecv {

// The model predicts for these rows only. Null if the demand needs the stable route.
std::unique_ptr<Model> train_dual(const Problem& problem, const Rows& train, const Rows& test,
                                  const Demand& demand);

}  // namespace ridgecv
