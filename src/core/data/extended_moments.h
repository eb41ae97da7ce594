// The stable summary: the moments to about 30 digits. Cross-products lose twice as many digits to
// ill-conditioning as the data do, so these hold all that the rows could tell a ridge fit.
#pragma once

#include "core/data/summary.h"
#include "core/linalg/extended.h"

namespace ridgecv {

// The Moments are the high parts, so they serve the fast route as they are.
struct ExtendedMoments : Moments {
  double weight_low = 0;
  Vector squares_low;
  Matrix products_low;

  ExtendedMoments() = default;
  ExtendedMoments(Index width, Index predictors);  // The entries are not set.

  Index width() const { return products.rows(); }
  Index predictors() const { return products.cols(); }

  Extended total_weight() const { return {weight, weight_low}; }
  Extended mean_of(Index j) const { return {mean.high[j], mean.low[j]}; }
  // Of any two columns, unless they are different responses.
  Extended product(Index i, Index j) const {
    if (i == j) return {squares[j], squares_low[j]};
    if (i < j) std::swap(i, j);
    return {products(i, j), products_low(i, j)};
  }

  void set_weight(Extended value);
  void set_mean(Index j, Extended value);
  void set_product(Index i, Index j, Extended value);  // For i >= j.

  // Calls visit(i, j), with i >= j, for each product that is kept.
  template <class Visit>
  void for_each_pair(Visit visit) const {
    for (Index j = 0; j < width(); ++j) {
      for (Index i = j; i < (j < predictors() ? width() : j + 1); ++i) visit(i, j);
    }
  }
};

void absorb(ExtendedMoments& total, const ExtendedMoments& part);
ExtendedMoments merge(const std::vector<const ExtendedMoments*>& parts);

// New columns, each a combination of the old ones. A response comes from one old response.
struct ColumnMap {
  struct Source {
    Index column;
    double factor;
  };
  std::vector<std::vector<Source>> sources;  // By new column.
  Index predictors;
};

// The moments of the same rows on other columns, with their weights times `weight_factor`.
ExtendedMoments restate(const ExtendedMoments& moments, const ColumnMap& map, double weight_factor);

}  // namespace ridgecv
