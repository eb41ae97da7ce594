#include "core/solvers/refine.h"

#include "core/thresholds.h"

namespace ridgecv {

void refine(Matrix& x, const Targets& targets, Indices chosen, const Vector& scale, double settled,
            const Correction& correction) {
  Vector previous = Vector::Constant(x.cols(), kInfinity);
  for (int round = 0; round < kMostRefinements && !chosen.empty(); ++round) {
    const Matrix steps = correction(select_targets(targets, chosen), select_columns(x, chosen));
    Indices unsettled;
    for (Index i = 0; i < size_of(chosen); ++i) {
      const Index k = chosen[i];
      const double size = steps.col(i).cwiseProduct(scale).norm();
      if (!(size < previous[k] / 2)) continue;
      x.col(k) += steps.col(i);
      previous[k] = size;
      if (size > settled * x.col(k).cwiseProduct(scale).norm()) unsettled.push_back(k);
    }
    chosen = std::move(unsettled);
  }
}

}  // namespace ridgecv
