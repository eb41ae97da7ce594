// What the QR route factorises in place of the rows.
#pragma once

#include "core/data/extended_moments.h"

namespace ridgecv {

// A few rows that have the same centred cross-products as the data, among the predictors and
// between them and the responses.
struct GramFactor {
  Marginals marginals;
  Matrix rows;
};

// A Cholesky factor, rounded: as accurate as the R of a QR of the rows.
GramFactor factor_moments(const ExtendedMoments& moments);

// The rows themselves, centred and weighted: the smallest factor if there are more columns.
GramFactor factor_of_rows(const Data& data, RowSpan rows);

}  // namespace ridgecv
