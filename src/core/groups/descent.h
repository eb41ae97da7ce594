// Finds the penalties that minimise a smooth criterion, by projected BFGS (Nocedal and Wright,
// 2006, chapter 6).
//
// It moves in log(1 + trace / lambda), where `trace` is that of the Gram matrix of the columns that
// the penalty acts on. That is the logarithm of a small penalty but the inverse of a large one, so
// an infinite penalty is a few steps away, and the gradient does not vanish there.
#pragma once

#include <functional>

#include "core/thresholds.h"

namespace ridgecv {

struct Evaluation {
  double value;     // The logarithm of an error.
  Vector gradient;  // In the logarithms of the penalties.
};

// Throws Declined where it has no value.
using Criterion = std::function<Evaluation(const Vector& lambda)>;

struct Minimum {
  Vector lambda;
  Evaluation at;  // Infinite if even the start had no value.
};

struct Descent {
  Vector traces;
  double least_share;  // Of its trace, for each penalty.
  double tolerance;

  Vector within_bounds(const Vector& lambda) const {
    return lambda.cwiseMax(least_share * traces).cwiseMin(kInfinitePenaltyShare * traces);
  }
  Minimum evaluate(const Criterion& criterion, const Vector& lambda) const;
  // `curvature` guesses the second derivatives in the logarithms, and may be 0.
  Minimum minimise(const Criterion& criterion, Minimum start, const Vector& curvature) const;
};

inline bool counts_as_infinite(double lambda, double trace) {
  return lambda > 0.5 * kInfinitePenaltyShare * trace;
}

}  // namespace ridgecv
