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

// A relative error: its estimate, which is the next step, and a bound on it.
struct Miss {
  double estimate = kInfinity;
  double bound = kInfinity;
};

class Newton {
 public:
  // The tolerance is for a bound on the relative error. If a Hessian is given, the first steps use
  // it.
  Newton(const Likelihood& likelihood, double tolerance, const Hessian* given = nullptr);
  Newton(const Newton&) = delete;
  Newton& operator=(const Newton&) = delete;
  ~Newton();

  // The iterate holds a starting point, and must stay where it is until it is final.
  void add(Iterate& iterate);
  // Takes one step from each new starting point, and tells how bad the worst was.
  Miss first_step();
  // Moves each iterate to its minimum. Those within `rough` of it may wait for the next call, where
  // they share the passes of any that were added since.
  void minimise(double rough = 0);

 private:
  class Descent;
  using Descents = std::vector<std::unique_ptr<Descent>>;

  void step(const std::vector<Descent*>& active, const Hessian* hessian) const;
  void descend(const Descents& all, const Hessian* hessian, Index most_steps, double rough) const;
  void finish_with_hessians(Descents slow) const;

  const Likelihood& likelihood_;
  double tolerance_;
  const Hessian* given_;
  Descents descents_;
};

}  // namespace ridgecv
