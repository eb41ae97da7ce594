// The default search for the penalty of least error. It knows nothing of models or folds.
//
// A grid in the logarithm covers the range in which df changes, and a few decades and 0 follow it.
// Where exact errors would cost more, estimates stand in, until one of them could win. Each later
// round looks only where the errors so far leave room for a lower one: in a valley that is narrow
// beside the grid's step, or beyond an end at which the error still falls.
#pragma once

#include "core/tasks/penalties.h"

namespace ridgecv {

class Searchable {
 public:
  virtual ~Searchable() = default;

  virtual PenaltyRange range() = 0;
  // Penalties by responses. Throws Declined if no route is exact on the whole grid.
  virtual Matrix errors(const Grid& grid) = 0;
  // For each response, the share of the error at `rough_from` that smaller penalties may remove.
  virtual Vector hidden_gains() = 0;
  // Lowers the range's `exact_from` and `rough_from`, if anything can.
  virtual bool go_deeper() = 0;
  // Whether a penalty of 0 has a single solution.
  virtual bool has_least_squares() = 0;
};

struct Searched {
  Vector lambda;   // Falling. The errors at each were exact when they were last asked for.
  bool cut_short;  // The error was still falling at the least penalty that any route could serve.
};

// `smooth` says that the loss has no corners, so that a valley's floor is round. The `hints`
// are tried with the first grid.
Searched search(Searchable& subject, bool smooth, const Vector& hints);

}  // namespace ridgecv
