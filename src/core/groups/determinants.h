// log det(I + A / lambda) for the model of all rows, and its slope. A direct route has them. Beside
// iteration, they are interpolated between a few factorisations that eliminate the largest factor.
#pragma once

#include "core/groups/level_elimination.h"
#include "core/linalg/shift_interpolation.h"
#include "core/planner/planner.h"

namespace ridgecv {

class Determinants {
 public:
  Vector logarithms(const Trained& trained, const Grid& grid);
  // Minus the slope in the logarithm of the penalty, which is the penalised columns' df.
  double df(const Trained& trained, double lambda);

 private:
  void cover(const Trained& trained, double least_shift);
  double interpolated(double shift) const { return interpolation_->weights(shift).dot(at_nodes_); }
  double slope(double shift) const;

  std::unique_ptr<LevelElimination> elimination_;
  std::unique_ptr<ShiftInterpolation> interpolation_;
  Vector at_nodes_;
};

}  // namespace ridgecv
