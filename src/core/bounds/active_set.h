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
  Vector pull{};  // See Faces::pull(). Set if these are the minimum at `lambda`.
  double lambda = kNaN;
};

// The minima at one penalty after another. Each is found from the last, so steps should be short.
class BoundedPath {
 public:
  // From the nearest point to `start` that is within the bounds.
  BoundedPath(Faces& faces, const Vector& start);

  // Throws Unsettled.
  const Feasible& move_to(double lambda);

 private:
  Sides likely_face(double lambda) const;

  Faces& faces_;
  Feasible last_;
  Feasible before_;
};

}  // namespace ridgecv
