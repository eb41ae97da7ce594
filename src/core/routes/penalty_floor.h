#pragma once

#include "core/solvers/solver.h"

namespace ridgecv {

struct BelowFloor : Declined {
  explicit BelowFloor(double least_lambda) { least = least_lambda; }
  const char* what() const noexcept override { return "The penalty is lost in rounding."; }
};

// Rounding hides the last digits of the fit at this penalty.
struct Unsettled : Declined {
  explicit Unsettled(double lambda) { least = lambda; }
  const char* what() const noexcept override { return "An iteration missed its error bound."; }
};

// The penalties whose answers rounding has not already decided.
struct PenaltyFloor {
  double least = 0;
  bool zero = true;  // Whether 0 is one, because what is lost stands well apart from the rest.

  bool admits(double lambda) const { return lambda >= least || (lambda == 0 && zero); }
  bool admits(const Grid& grid) const {
    return std::all_of(grid.lambda.data(), grid.lambda.data() + grid.size(),
                       [&](double lambda) { return lambda < grid.exact_from || admits(lambda); });
  }
  template <class Penalties>
  void require(const Penalties& penalties) const {
    if (!admits(penalties)) throw BelowFloor(least);
  }
  PenaltyFloor with(const PenaltyFloor& other) const {
    return {std::max(least, other.least), admits(0) && other.admits(0)};
  }
};

}  // namespace ridgecv
