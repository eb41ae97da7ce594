// The one loop of iterative refinement (Higham, 2002, chapter 12). Its residuals come from the data
// and not from their Gram matrix, so the result is limited by their digits and not by the solver's.
#pragma once

#include <functional>

#include "core/types.h"

namespace ridgecv {

// Given some targets and their current solutions, the change that the residuals ask for.
using Correction = std::function<Matrix(const Targets&, const Matrix&)>;

// Refines the `chosen` columns of x, one per target, until a step is under the share `settled` of
// its column, or stops shrinking. Each row counts in those sizes times its `scale`.
void refine(Matrix& x, const Targets& targets, Indices chosen, const Vector& scale, double settled,
            const Correction& correction);

}  // namespace ridgecv
