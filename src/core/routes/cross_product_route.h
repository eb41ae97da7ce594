// The fast route for more rows than columns: the normal equations, from centred cross-products.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// `known_nulls` are slopes that may predict nothing, such as those found on more rows.
std::unique_ptr<LinearModel> train_on_cross_products(const Problem& problem, const RowSet& train,
                                                     RowSet test, const Matrix& known_nulls,
                                                     const Requirements& needs);

}  // namespace ridgecv
