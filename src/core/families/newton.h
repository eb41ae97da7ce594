// The one solver for classes and counts: Newton's method, with as few Hessians as it can.
//
// Many penalties take limited-memory BFGS steps together (Nocedal and Wright, 2006, chapter 7), so
// that a pass over the rows is two matrix products. They start from the Hessian of least squares,
// which the coordinates make diagonal. Any that are slow get the true Hessian, as often as they
// need.
#pragma once

#include "core/families/likelihood.h"

namespace ridgecv {

// Unpenalised coefficients would have to be infinite.
struct Separated : std::exception {
  const char* what() const noexcept override { return "The likelihood has no maximum."; }
};

struct Hessian {
  Iterate at;
  Cholesky factor;
};

// Moves each iterate to its minimum, to within a bound on its relative error. The penalties fall.
// If a Hessian is given, the first steps use it.
void minimise(const Likelihood& likelihood, std::vector<Iterate>& iterates, double tolerance,
              const Hessian* given = nullptr);

}  // namespace ridgecv
