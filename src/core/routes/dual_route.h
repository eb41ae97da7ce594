// The fast route for more columns than rows: the dual form, on the columns' own inner products.
#pragma once

#include "core/routes/model.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

std::unique_ptr<Model> train_dual(const Problem& problem, DualRows rows, const Requirements& needs);

}  // namespace ridgecv
