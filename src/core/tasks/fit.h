// Fitting all rows, and predicting new ones. Everything here is in the caller's units.
#pragma once

#include "core/routes/kernel_terms.h"
#include "core/routes/trainer.h"
#include "core/tasks/penalties.h"

namespace ridgecv {

struct Fit {
  Vector lambda;  // One entry or column per target, here and below.
  Vector df;
  Coefficients coefficients;
  KernelExpansion expansion;  // If there is one, a kernel fit predicts from it.
  Vector centre;  // Predictions are level + (x - centre) * slopes, or a kernel's of the same
  Vector scale;   // divided by `scale`. For a linear model, `scale` is just each column's spread.
};

Fit fit(Problem& problem, Knowledge& knowledge, const PenaltyRequest& request);

// The root mean square of the residuals of slopes in the caller's units, one response after another
// in turn, on the rows that the moments summarise.
Vector residual_sizes(const Problem& problem, const ExtendedMoments& moments, const Matrix& slopes);

// `out` is rows by targets.
void predict_linear(Data data, const Vector& centre, const Matrix& slopes, const Vector& level,
                    Output out);
// The sum of squares of each row of (x - centre) * slopes, which is never held whole.
Vector row_squares(Data data, const Vector& centre, const Matrix& slopes);

}  // namespace ridgecv
