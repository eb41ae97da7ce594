// Two classes or counts within bounds, by the proximal Newton method (Lee, Sun and Saunders, 2014):
// each step is least squares within the same bounds, on the working weights and response.
#pragma once

#include "core/families/likelihood.h"

namespace ridgecv {

// Moves the iterate to its minimum, to within kNewtonError. What is at a bound in `neighbour`, the
// coordinates of a fit nearby, starts there. Throws Separated or Unsettled.
void minimise_within_bounds(const Likelihood& likelihood, Iterate& at, const Vector& neighbour);

// From the Hessian of the columns that are off their bounds, if that is affordable.
double df_within_bounds(const Likelihood& likelihood, const Iterate& at);

}  // namespace ridgecv
