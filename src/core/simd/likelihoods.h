// Each family's deviance, gradient and curvature. Probabilities near 1 are never subtracted from
// it, so the rows of separated classes keep their digits.
#pragma once

#include "core/simd/entrywise.h"

namespace ridgecv::simd {
namespace {

// y is the share of successes.
inline void binomial_terms(const RowTerms& terms) {
  const RowTerms t = terms;  // A local copy cannot alias the stores.
  // Short loops let the processor overlap more rows.
  for (Size i = 0; i < t.rows; i += kLanes)
    store(t.mean + i, exponential(-magnitude(load(t.eta + i))));
  for (Size i = 0; i < t.rows; i += kLanes) store(t.deviance + i, logarithm(1 + load(t.mean + i)));
  for (Size i = 0; i < t.rows; i += kLanes) {
    const Lanes eta = load(t.eta + i);
    const Lanes y = load(t.y + i);
    const Lanes odds = load(t.mean + i);
    const Lanes likely = 1 / (1 + odds);
    const Lanes unlikely = odds * likely;
    const Lanes surprises = eta < 0 ? y : 1 - y;
    const Lanes log_total = load(t.deviance + i) + (odds - ((1 + odds) - 1)) * likely;
    store(t.mean + i, eta < 0 ? unlikely : likely);
    store(t.residual + i, eta < 0 ? unlikely - surprises : surprises - unlikely);
    store(t.deviance + i, 2 * (log_total + surprises * magnitude(eta)));
    store(t.curvature + i, likely * unlikely);
    store(t.least_curvature + i, likely * unlikely);
  }
}

inline void poisson_terms(const RowTerms& terms) {
  constexpr double kOverflow = 709;
  const RowTerms t = terms;
  for (Size i = 0; i < t.rows; i += kLanes) store(t.deviance + i, logarithm(load(t.y + i)));
  for (Size i = 0; i < t.rows; i += kLanes) {
    const Lanes eta = load(t.eta + i);
    const Lanes y = load(t.y + i);
    const Lanes mean = eta < kOverflow ? exponential(eta) : broadcast(__builtin_inf());
    store(t.mean + i, mean);
    store(t.residual + i, mean - y);
    store(t.deviance + i, 2 * ((mean - y) - y * (eta - load(t.deviance + i))));
    store(t.curvature + i, mean);
    store(t.least_curvature + i, mean);
  }
}

// y is the class, from 0. The directions are those whose entries sum to 0.
inline void multinomial_terms(const RowTerms& terms) {
  const RowTerms t = terms;
  for (Size i = 0; i < t.rows; i += kLanes) {
    const Lanes y = load(t.y + i);
    Lanes top = load(t.eta + i);
    for (Size k = 1; k < t.columns; ++k) top = -smaller(-top, -load(t.eta + k * t.rows + i));
    Lanes own = {};
    Lanes others = {};
    Lanes pairs = {};
    Lanes sum = {};
    for (Size k = 0; k < t.columns; ++k) {
      const Lanes gap = load(t.eta + k * t.rows + i) - top;
      const Lanes odds = exponential(gap);
      store(t.mean + k * t.rows + i, odds);
      own = y == static_cast<double>(k) ? gap : own;
      others += y == static_cast<double>(k) ? Lanes{} : odds;
      pairs += sum * odds;
      sum += odds;
    }
    const Lanes share = 1 / sum;
    Lanes least = share;
    for (Size k = 0; k < t.columns; ++k) {
      const Lanes p = load(t.mean + k * t.rows + i) * share;
      store(t.mean + k * t.rows + i, p);
      store(t.residual + k * t.rows + i, y == static_cast<double>(k) ? -others * share : p);
      least = smaller(least, p);
    }
    store(t.deviance + i, 2 * (logarithm(sum) - own));
    store(t.curvature + i, pairs * share * share * (2 / static_cast<double>(t.columns - 1)));
    store(t.least_curvature + i, least);
  }
}

}  // namespace
}  // namespace ridgecv::simd
