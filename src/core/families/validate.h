// The fold loop's part for classes and counts.
#pragma once

#include "core/families/family.h"
#include "core/tasks/cross_validate.h"

namespace ridgecv {

// The built-in loss is the deviance. A split that has no fit or no score gets errors of NaN, and is
// left out. held_out.h has the layout of the predictions.
CrossValidation cross_validate(Specification model, const Outcome& outcome,
                               const Validation& validation, PenaltyRequest request);

}  // namespace ridgecv
