#include "core/data/gram_factor.h"

#include "core/linalg/pivoted_cholesky.h"
#include "core/linalg/pivoted_qr.h"

namespace ridgecv {

// Takes the predictor that has the largest share of its squares left, each time. Rounding errors
// then never grow, and what remains at the end is noise in every column.
GramFactor factor_moments(const ExtendedMoments& moments) {
  // Above the moments' rounding, and under anything that the QR route would keep.
  const double tolerance = rank_tolerance(moments.count, moments.predictors()) / 16;
  const double noise = std::max(10 * kExtendedNoise, tolerance * tolerance);
  const PivotedCholesky factor = pivoted_cholesky(
      {moments.width(), moments.predictors(), std::min(moments.predictors(), moments.count),
       [&](Index i, Index j) { return moments.product(i, j); },
       [&](Index j, double remainder) {
         return moments.squares[j] > 0 ? remainder / moments.squares[j] - noise : 0;
       }});
  Matrix rows(factor.rank, moments.width());
  for (Index i = 0; i < rows.cols(); ++i) {
    rows.col(factor.order[i]) = factor.lower.high.row(i).head(factor.rank);
  }
  return {moments, std::move(rows)};
}

GramFactor factor_of_rows(const Data& data, RowSpan rows) {
  const Vector weights = data.weights_of(rows);
  const Vector root_weights = weights.cwiseSqrt();
  const Vector shares = weights / weights.sum();
  GramFactor factor{Marginals(rows.size, weights.sum(), data.width()),
                    Matrix(rows.size, data.width())};
  const RowReader reader(data, rows);
  Vector scratch;
  for (Index j = 0; j < data.width(); ++j) {
    reader.read(j, 0, 0, factor.rows.col(j).data());
    centre_in_place(factor.rows.col(j), shares, scratch, j, factor.marginals);
    factor.rows.col(j).array() *= root_weights.array();
  }
  return factor;
}

}  // namespace ridgecv
