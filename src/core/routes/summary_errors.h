// A linear model's mean squared error on a test set, from that set's summary alone.
#pragma once

#include "core/routes/linear_model.h"

namespace ridgecv {

// The errors of all_targets(), with NaN for exact ones that cancelled or lie under a `least`
// penalty.
Vector sound_errors(CancellingSums errors, const Grid& grid, double least);

// The errors of all_targets(), from each one's slopes.
CancellingSums errors_by_slopes(const Model& model, const Moments& test, const Grid& grid);

// NaN where an exact error needs the rows, as when the fit is so close that its terms cancel.
Vector squared_errors(const LinearModel& model, const Moments& test, const Grid& grid);
// Never NaN.
Vector extended_errors(const Model& model, const ExtendedMoments& test, const Grid& grid);

}  // namespace ridgecv
