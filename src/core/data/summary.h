// What a set of rows comes down to. Summaries of disjoint sets merge exactly, so the data are read
// once however many training sets use them. Nothing is ever subtracted from a total: an outlier in
// the part taken away would leave no digits.
#pragma once

#include "core/data/data.h"

namespace ridgecv {

struct Marginals {
  Index count = 0;
  double weight = 0;
  Mean mean;
  Vector squares;  // The weighted sum of squares of each column about its mean.

  Marginals() = default;
  Marginals(Index rows, double total_weight, Index width)
      : count(rows), weight(total_weight), mean(Mean::zero(width)), squares(Vector::Zero(width)) {}

  double variance(Index column) const { return squares[column] / weight; }
};

// The fast summary: centred, weighted cross-products.
struct Moments : Marginals {
  Matrix products;  // All columns by the predictors; only the lower triangle is set.

  // Not an aggregate: GCC 12 destroys a braced base twice if a later member throws.
  Moments() = default;
  Moments(Marginals marginals, Index predictors)
      : Marginals(std::move(marginals)), products(squares.size(), predictors) {}
};

Moments merge(const std::vector<const Moments*>& parts);

// Replaces the first `shares.size()` values by their deviations from their weighted mean, and any
// further ones by their deviations from the same mean. The shares sum to 1. Sets that column of
// the marginals.
void centre_in_place(Eigen::Ref<Vector> values, const Vector& shares, Vector& scratch, Index column,
                     Marginals& marginals);

}  // namespace ridgecv
