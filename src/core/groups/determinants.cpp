#include "core/groups/determinants.h"

#include <cmath>

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {

// log(1 + e / shift) is the integral of 1 / (t + shift) up to e, so the interpolation's bound
// holds.
void Determinants::cover(const Trained& trained, double least_shift) {
  if (interpolation_ && interpolation_->nodes()[0] <= least_shift) return;
  if (!(least_shift >= kLeastSquarable)) throw Declined();
  const Problem& problem = trained.model->problem();
  if (!elimination_)
    elimination_ = std::make_unique<LevelElimination>(problem, trained.training_rows());
  if (interpolation_) least_shift /= 10;  // A search is on its way down.
  auto wider = std::make_unique<ShiftInterpolation>(least_shift, elimination_->largest_eigenvalue(),
                                                    kDeterminantError);
  Vector values(size_of(wider->nodes()));
  Progress progress(0.8);
  parallel_for(values.size(), kInfinity, [&](Index k) {
    const Progress own(progress, 1 / to_double(values.size()));
    const Vector shifts = Vector::Constant(problem.data.predictors, wider->nodes()[k]);
    values[k] = LevelElimination::Factorisation(*elimination_, shifts).log_determinant();
  });
  interpolation_ = std::move(wider);
  at_nodes_ = std::move(values);
}

double Determinants::slope(double shift) const {
  const double step = std::cbrt(kEpsilon) * 10;
  return (interpolated(shift * std::exp(step)) - interpolated(shift * std::exp(-step))) /
         (2 * step);
}

Vector Determinants::logarithms(const Trained& trained, const Grid& grid) {
  const Model& model = *trained.model;
  const Vector shifts = model.shifts(grid.lambda);
  if (trained.route.method != Route::kIteration) {
    return shifts.unaryExpr([&](double shift) { return model.solver().log_determinant(shift); });
  }
  const double least = std::max(shifts.minCoeff(), model.shift(grid.exact_from));
  cover(trained, least);
  return shifts.unaryExpr([&](double shift) {  // Estimates go on in a straight line.
    return shift >= least ? interpolated(shift)
                          : interpolated(least) + slope(least) * std::log(shift / least);
  });
}

double Determinants::df(const Trained& trained, double lambda) {
  const Model& model = *trained.model;
  if (trained.route.method != Route::kIteration) {
    return model.df(Vector::Constant(1, lambda))[0] - to_double(model.free_rank());
  }
  cover(trained, model.shift(lambda));
  return -slope(model.shift(lambda));
}

}  // namespace ridgecv
