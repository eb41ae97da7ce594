// Fitting all rows. Everything here is in the caller's units.
#pragma once

#include "core/planner/planner.h"
#include "core/tasks/penalties.h"

namespace ridgecv {

struct Fit {
  Vector lambda;  // One entry or column per target, here and below.
  Vector df;
  Coefficients coefficients;
  KernelExpansion expansion;  // If there is one, a kernel fit predicts from it.
  Vector centre;  // Predictions are at_centre + (x - centre) * slopes, or a kernel's of the same
  Vector scale;   // divided by `scale`. For a linear model, `scale` is just each column's spread.
  std::string route;
  bool df_estimated = false;
};

// The planner must have been made for at least the request's needs.
Fit fit(Planner& planner, const PenaltyRequest& request, const Vector& known_df = {});

// Puts the model's coefficients in the caller's terms, and adds its centre, scale and route.
void describe_fit(const Trained& trained, bool kernel, const Targets& targets, Fit& fit);

// The root mean square of the residuals of these slopes, one response after another in turn, on the
// rows that the model's extended moments summarise.
Vector residual_sizes(const Specification& model, const Matrix& slopes);

}  // namespace ridgecv
