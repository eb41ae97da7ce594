// The route for any data: a rank-revealing QR of a Gram factor, then an SVD. It never rounds a
// cross-product to a double, so it loses half as many digits, and none to the columns' scales.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// From the extended moments if the set has them, and else from its rows.
std::unique_ptr<LinearModel> train_by_qr(const Problem& problem, const RowSet& train, RowSet test);

// For all rows, when the columns can interpolate them.
RowDirections row_directions_by_qr(const Problem& problem);

// Each of `columns` is the earlier `independent` ones times its column of `weights`, plus a
// constant if there is an intercept. Constant and excluded columns are in neither list.
struct Dependences {
  Indices columns;
  Indices independent;
  Matrix weights;
  Vector centre;
  Vector spread;
};
Dependences find_dependences(const Problem& problem, const RowSet& set);

}  // namespace ridgecv
