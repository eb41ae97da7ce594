// A linear model's mean squared error on a test set, from that set's summary alone.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// NaN where the fit is so close that the quadratic form would cancel.
Vector squared_errors(const LinearModel& model, const Moments& test, const Vector& lambda);
// Never NaN.
Vector squared_errors(const LinearModel& model, const ExtendedMoments& test, const Vector& lambda);

}  // namespace ridgecv
