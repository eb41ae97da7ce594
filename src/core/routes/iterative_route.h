// The route for sparse data with many rows and many columns: neither matrix of inner products is
// formed, and each step of the solver reads the stored entries once.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// The model throws NotConverged if it cannot prove an answer.
std::unique_ptr<LinearModel> train_iteratively(const Problem& problem, const Rows& train);

}  // namespace ridgecv
