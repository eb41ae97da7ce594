// Predicting new rows. Everything here is in the caller's units, and `out` is rows by targets.
#pragma once

#include "core/tasks/fit.h"

namespace ridgecv {

void predict_linear(Data data, const Vector& centre, const Matrix& slopes, const Vector& at_centre,
                    Output out);
// The sum of squares of each row of (x - centre) * slopes, which is never held whole.
Vector row_squares(Data data, const Vector& centre, const Matrix& slopes);

// From a fit's expansion or, if it has none, from its weights on the `support` rows.
void predict_kernel(const Data& data, const Kernel& kernel, const Fit& fit, const Data& support,
                    Output out);

}  // namespace ridgecv
