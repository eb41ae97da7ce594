// One-sided Jacobi SVD. After a pivoted QR it finds every singular value and vector to high
// relative accuracy however the columns are scaled (Drmac and Veselic, 2008), where methods that
// bidiagonalise can lose the small ones.
#pragma once

#include "core/linalg/product.h"

namespace ridgecv {

// a = vectors * diag(values) * U', and carried = the caller's `carried` times U.
struct SingularForm {
  Matrix vectors;
  Vector values;
  Matrix carried;
};

// The columns of `a` must be independent.
SingularForm jacobi_svd(const Matrix& a, const Matrix& carried);

// The right singular vectors of any `a`, without those that are the rounding of its columns.
SingularForm truncated_svd(const Matrix& a);

}  // namespace ridgecv
