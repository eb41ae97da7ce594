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

// ---- Penalty groups and REML ----

// A penalty of this many times its columns' trace leaves them a df of 1e-6, and counts as infinite.
inline constexpr double kInfinitePenaltyShare = 1e6;
// With a smaller share of the trace, Cholesky could take a penalised column for a dependent one.
inline constexpr double kLeastPenaltyShare = 1e-10;
// REML's penalty is the noise over the signal of all rows together, so it is often that small.
inline constexpr double kLeastRemlPenaltyShare = 1e-15;
// At those penalties, a smaller 1 - leverage is a row that the unpenalised columns fit alone.
inline constexpr double kSlackNoise = 1e-13;
// A descent ends when a step promises less than this share of the error: far under its standard
// error, or for REML enough for six digits of the variances.
inline constexpr double kGroupTolerance = 1e-7;
inline constexpr double kRemlTolerance = 1e-12;
// A step on the deviance costs a Newton fit of every split, so that descent ends sooner.
inline constexpr double kGroupDevianceTolerance = 1e-5;
// In the logarithm of a penalty. A quadratic says little about the error further away.
inline constexpr double kLongestDescentStep = 3;
// A step that must be cut more often is lost in rounding.
inline constexpr int kMostBacktracks = 8;
// A safeguard: BFGS needs a few steps for each group.
inline constexpr int kMostDescentSteps = 1000;
// Each group's penalty is then within a small factor of REML's.
inline constexpr int kFixedPointSteps = 4;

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
