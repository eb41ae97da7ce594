// The route for sparse data with many rows and many columns: neither matrix of inner products is
// formed, and each step of the solver reads the stored entries once.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// The models throw NotConverged if they cannot prove an answer. They are trained together, and make
// a start on the grid together if there is one. That of a training set that is declined is null.
std::vector<std::unique_ptr<Model>> train_iteratively(const Problem& problem,
                                                      const std::vector<RowSet>& trains,
                                                      const Grid& grid, bool wants_df);

}  // namespace ridgecv
