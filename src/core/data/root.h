// What the stable route factorises in place of the rows.
#pragma once

#include "core/data/extended_moments.h"

namespace ridgecv {

// A few rows that have the same centred cross-products as the data, among the predictors and
// between them and the responses.
struct Root : Marginals {
  Matrix rows;
};

// A Cholesky factor, rounded: as accurate as the R of a QR of the rows.
Root root_of_moments(const ExtendedMoments& moments);

// The rows themselves, centred and weighted: the smallest root if there are more columns than rows.
Root root_of_few_rows(const Data& data, RowSpan rows);

}  // namespace ridgecv
