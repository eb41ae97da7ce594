// The restricted likelihood (Patterson and Thompson, 1971) of the mixed model in which the
// penalised coefficients are random, and the residual variance is at its best.
//
// A search sees it as Wahba's (1985) GML score: the objective, times the determinant of
// I + A / lambda to the power of one over the spare rows. That has the same minimum, and like other
// errors it is positive and in the squared units of the response.
#pragma once

#include "core/groups/determinants.h"
#include "core/tasks/curve.h"

namespace ridgecv {

// For all_targets(), from their training errors. The model needs Requirements::kWholePath.
Vector gml_scores(const Trained& trained, Determinants& determinants, Index rows, const Grid& grid,
                  const Vector& training);

// Each response's best penalty, from the best of the curve's scores.
Vector reml_optima(Planner& planner, Determinants& determinants, const Curve& curve);

// Turns the curve's scores into minus twice the log-likelihood, as if all weights were equal.
// Returns the variances of the coefficients and of the residuals, at each response's best penalty.
Matrix finish_reml(Planner& planner, Curve& curve);

}  // namespace ridgecv
