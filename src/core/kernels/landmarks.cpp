#include "core/kernels/landmarks.h"

#include <cmath>

#include "core/linalg/cholesky.h"
#include "core/linalg/pivoted_cholesky.h"
#include "core/parallel.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

Landmarks::Landmarks(const Problem& problem, const Kernel& kernel, const Rows& rows, bool precise)
    : FeatureBasis(KernelScaling(problem, DualRows(problem.data, problem.data.present_rows(), {}))),
      inputs_(problem.data),
      kernel_(kernel),
      count_(size_of(rows)) {
  const Matrix points = scaling().inputs(inputs_, rows);
  if (precise) {
    precise_ =
        FeatureMap::spanning(kernel, points, problem.intercept, FeatureMap::Span::kOnlyPoints);
    describe(problem, precise_->size(), precise_->floor());
  } else {
    const PenaltyFloor floor = factor(points);
    describe(problem, size_of(kept_), floor);
  }
  data_.generate = [this](RowSpan wanted) {
    return precise_ ? precise_->features(scaling().inputs(inputs_, wanted)) : features(wanted);
  };
}

PenaltyFloor Landmarks::factor(const Matrix& points) {
  Matrix gram(count_, count_);
  kernel_.evaluate(points, points, gram);
  check_kernel_range(gram.diagonal());
  const Vector noise = 8 * kEpsilon * std::sqrt(to_double(count_)) * gram.diagonal();
  const PivotedCholesky factor = pivoted_cholesky(
      {count_, count_, count_, [&](Index i, Index j) { return Extended(gram(i, j)); },
       [&](Index i, double remainder) { return remainder - noise[i]; }});
  kept_.assign(factor.order.begin(), factor.order.begin() + factor.rank);
  points_ = select_rows(points, kept_);
  const auto root = factor.lower.high.topLeftCorner(factor.rank, factor.rank);
  inverse_root_ = invert_lower(root);
  packed_inverse_root_ = Panels(inverse_root_);
  const double least = gram.diagonal().mean() / kLastResortCondition;
  const bool clear = (root.diagonal().array().square() > least).all();
  if (factor.rank == count_ && clear) return {};
  return {least, clear && !kernel_.has_formula()};
}

Matrix Landmarks::features(RowSpan rows) const {
  constexpr Index kBlock = 72;  // Its kernel values stay in cache while L^-1 streams past.
  const Index count = size_of(kept_);
  Matrix features(rows.size, count);
  parallel_chunks(rows.size, kBlock, product_of(rows.size, count, count + 100),
                  [&](Index first, Index size) {
                    Matrix values(padded(size), count);
                    values.bottomRows(values.rows() - size).setZero();
                    kernel_.evaluate(scaling().inputs(inputs_, rows.slice(first, size)), points_,
                                     values.topRows(size));
                    assign_outer_product(features.middleRows(first, size), values,
                                         packed_inverse_root_, Part::kLower);
                  });
  return features;
}

KernelExpansion Landmarks::restate(const Model& model, const Targets& /*targets*/,
                                   Coefficients& coefficients) const {
  const Matrix slopes = std::move(coefficients.values);
  if (!precise_) {
    coefficients.values = spread_rows(product(transposed(inverse_root_), slopes), kept_, count_);
    coefficients.at_centre = coefficients.intercept;
    return {};
  }
  KernelExpansion expansion = precise_->expansion(slopes, model.scaling().centre.high);
  coefficients.values = precise_->point_weights(slopes, count_);
  coefficients.intercept = coefficients.at_centre + expansion.constants();
  return expansion;
}

}  // namespace ridgecv
