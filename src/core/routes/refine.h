#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// Iterative refinement of the chosen columns of `coefficients`. The gradient comes from the rows in
// extended precision, so the result is limited by the input's digits and not by the solver's.
void refine(const LinearModel& model, const Rows& rows, const Targets& targets,
            const Indices& chosen, Coefficients& coefficients);

}  // namespace ridgecv
