// The geometry of the design, for diagnosis and uncertainty. Everything is in the caller's units.
#pragma once

#include "core/linalg/symmetric.h"
#include "core/planner/planner.h"
#include "core/routes/qr_route.h"

namespace ridgecv {

struct Spectrum {
  Directions directions;  // Without the right-hand sides.
  Vector prior_scale;     // 1 / (sqrt(p) s) for a penalised column, else 0.
  Indices free_columns;
  Vector centre;
  Vector spread;
  Index rank;
};

// Accurate for penalties from `least_lambda` up.
Spectrum spectrum(Specification model, double least_lambda);

Dependences dependences(Specification model);

// Rising.
Vector symmetric_eigenvalues(const Eigen::Ref<const Matrix>& lower);

}  // namespace ridgecv
