// Features for any kernel with a formula: with K = L L' among the pivots, they are
// L^-1 k(pivots, x). Each pivot is the point that those before it explain least.
#include "core/kernels/feature_map.h"

namespace ridgecv {
namespace {

class CholeskyFeatures : public FeatureMap {
 public:
  CholeskyFeatures(const Kernel& kernel, const Matrix& points) : kernel_(kernel) {
    const Index count = points.rows();
    const auto entry = [&](Index i, Index j) { return kernel.value(points, i, points, j); };
    const Vector diagonal = Vector::NullaryExpr(count, [&](Index i) { return entry(i, i).high; });
    check_kernel_range(diagonal);
    PivotedCholesky factor =
        pivoted_cholesky({count, count, count, entry, [&](Index i, double remainder) {
                            return remainder - kExtendedNoise * diagonal[i];
                          }});
    pivots_.assign(factor.order.begin(), factor.order.begin() + factor.rank);
    root_ = std::move(factor.lower);
    points_ = select_rows(points, pivots_);
    const double least = kLeastFeatureShare * diagonal.mean();
    const bool clear = (root_.high.diagonal().head(size()).array().square() > least).all();
    if (size() < count || !clear) floor_ = {least, clear};
  }

 private:
  ExtendedMatrix precise_features(const Matrix& points) const override {
    ExtendedMatrix features = kernel_values(kernel_, points, points_);
    for (Index k = 0; k < size(); ++k) {
      add_combination(features, negated_row(root_, k), features, k);
      const Extended inverse = 1 / root_(k, k);
      for (Index i = 0; i < points.rows(); ++i) features.set(i, k, features(i, k) * inverse);
    }
    return features;
  }

  void weigh_terms(const Vector& slopes, ExtendedMatrix& weights, Index column) const override {
    solve_root_transposed(slopes, weights, column);
  }

  KernelExpansion blank_expansion(Index targets) const override {
    return {points_, ExtendedMatrix(size() + 1, targets)};
  }

  const Kernel& kernel_;
  Matrix points_;  // Of the pivots.
};

}  // namespace

std::unique_ptr<FeatureMap> cholesky_features(const Kernel& kernel, const Matrix& points) {
  return std::make_unique<CholeskyFeatures>(kernel, points);
}

}  // namespace ridgecv
