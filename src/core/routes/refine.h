#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// The mean of (x - centre) * residual for each column of slopes, in plain precision. A correction
// from it is as accurate as a QR.
Matrix residual_correlations(const Data& data, const Mean& centre, const Rows& rows,
                             const Matrix& slopes, const Targets& targets);

// Iterative refinement of the chosen columns of `coefficients`. The gradient comes from the rows in
// extended precision, so the result is limited by the input's digits and not by the solver's.
void refine(const LinearModel& model, const Rows& rows, const Targets& targets,
            const Indices& chosen, Coefficients& coefficients);

}  // namespace ridgecv
