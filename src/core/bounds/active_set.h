// Which face holds the minimum. Block principal pivoting (Judice and Pires, 1994) swaps every
// column that is on the wrong side at once, and usually ends in a step or two. Where it stalls, the
// primal active-set method (Lawson and Hanson, 1974, chapter 23) goes on, since that cannot cycle.
// Either way, the answer has met the Karush-Kuhn-Tucker conditions.
#pragma once

#include "core/bounds/faces.h"

namespace ridgecv {

// Slopes that are within the bounds, and the face that they lie on.
struct Feasible {
  Vector slopes;
  Sides sides;
};

// The nearest such point.
Feasible project(const Faces& faces, const Vector& slopes);

// The start is best the minimum at a nearby penalty. Throws Unsettled.
Feasible minimum_within_bounds(Faces& faces, Feasible start, double lambda);

}  // namespace ridgecv
