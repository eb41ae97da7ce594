// Features for a polynomial kernel: its monomials, as they are or turned by an orthogonal matrix.
#include "core/kernels/feature_map.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

class PlainMonomials : public FeatureMap {
 public:
  explicit PlainMonomials(Monomials monomials) : monomials_(std::move(monomials)) {}

  Index size() const override { return monomials_.size(); }

 protected:
  ExtendedMatrix precise_features(const Matrix& points) const override {
    return monomials_.at(points);
  }

  void weigh_terms(const Vector& slopes, ExtendedMatrix& weights, Index column) const override {
    weights.high.col(column).head(slopes.size()) = slopes;
  }

  KernelExpansion blank_expansion(Index targets) const override {
    return {Matrix(), ExtendedMatrix(monomials_.size() + 1, targets)};
  }

  Monomials monomials_;
};

// Gram-Schmidt on the points' monomials, the longest remainder first. Turning them leaves the
// penalty as it is, and brings what tells them apart into features of its own.
class RotatedMonomials : public PlainMonomials {
 public:
  RotatedMonomials(Monomials monomials, const Matrix& points, bool anchored)
      : PlainMonomials(std::move(monomials)),
        anchor_(monomials_.at(points.topRows(anchored ? 1 : 0))) {
    ExtendedMatrix left = monomials_.at(points);
    check_kernel_range(left.high.rowwise().squaredNorm());
    const Vector sizes =
        left.high.cwiseAbs().colwise().maxCoeff().cwiseMax(std::numeric_limits<double>::min());
    noise_ = kExtendedNoise * sizes;
    subtract_anchor(left, points.rows());
    drop_noise(left);
    const Index most = std::min(points.rows(), monomials_.size());
    ExtendedMatrix features(left.high.rows(), most);
    Index pivot = 0;
    while (size() < most && left.high.rowwise().squaredNorm().maxCoeff(&pivot) > 0) {
      checkpoint();
      const Vector remainder = left.high.row(pivot);
      if (remainder.cwiseQuotient(sizes).lpNorm<Eigen::Infinity>() < kLeastMonomialShare) {
        floor_ = {std::max(floor_.least, kBlurredMargin * remainder.squaredNorm()), false};
      }
      add_direction(left, pivot);
      take_feature(size() - 1, left, features);
      left.high.row(pivot).setZero();
      left.low.row(pivot).setZero();
      drop_noise(left);
    }
    root_ = ExtendedMatrix(size(), size());
    root_.high = select_rows(features.high, pivots_).leftCols(size());
    root_.low = select_rows(features.low, pivots_).leftCols(size());
  }

  Index size() const override { return size_of(pivots_); }

  Index spanned_points() const override { return size() + (anchored() ? 1 : 0); }

  Matrix point_weights(const Matrix& slopes, Index points) const override {
    Matrix weights = FeatureMap::point_weights(slopes, points);
    if (anchored()) weights.row(0) = -weights.colwise().sum().eval();
    return weights;
  }

 private:
  bool anchored() const { return anchor_.high.rows() > 0; }

  void subtract_anchor(ExtendedMatrix& terms, Index points) const {
    for (Index j = 0; anchored() && j < monomials_.size(); ++j) {
      for (Index i = 0; i < points; ++i) terms.add(i, j, -anchor_(0, j));
    }
  }

  void add_direction(const ExtendedMatrix& left, Index pivot) {
    ExtendedMatrix direction(monomials_.size(), 1);
    Extended square;
    for (Index j = 0; j < monomials_.size(); ++j) square = square + left(pivot, j) * left(pivot, j);
    const Extended inverse = 1 / square_root(square);
    for (Index j = 0; j < monomials_.size(); ++j) direction.set(j, 0, left(pivot, j) * inverse);
    directions_.push_back(std::move(direction));
    pivots_.push_back(pivot);
  }

  // Moves the part along direction k from `left` to column k of `features`.
  void take_feature(Index k, ExtendedMatrix& left, ExtendedMatrix& features) const {
    const simd::Routines& fast = simd::active();
    const ExtendedMatrix& direction = directions_[k];
    const Index rows = left.high.rows();
    add_combination(left, direction, features, k);
    for (Index i = 0; i < rows; ++i) features.set(i, k, features(i, k));
    for (Index j = 0; j < left.high.cols(); ++j) {
      fast.add_scaled_extended(&features.high(0, k), -direction.high(j), left.from(0, j), rows);
      fast.add_scaled(&features.high(0, k), -direction.low(j), &left.low(0, j), rows);
      fast.add_scaled(&features.low(0, k), -direction.high(j), &left.low(0, j), rows);
    }
    // After cancelling, the low parts can be as large as the high ones.
    for (Index at = 0; at < left.high.size(); ++at) {
      const Extended tidy = two_sum(left.high(at), left.low(at));
      left.high(at) = tidy.high;
      left.low(at) = tidy.low;
    }
  }

  // Else the rounding errors of a large monomial would bury the small ones.
  void drop_noise(ExtendedMatrix& left) const {
    for (Index j = 0; j < left.high.cols(); ++j) {
      if (left.high.col(j).lpNorm<Eigen::Infinity>() > noise_[j]) continue;
      left.high.col(j).setZero();
      left.low.col(j).setZero();
    }
  }

  ExtendedMatrix precise_features(const Matrix& points) const override {
    ExtendedMatrix left = monomials_.at(points);
    subtract_anchor(left, points.rows());
    ExtendedMatrix features(left.high.rows(), size());
    for (Index k = 0; k < size(); ++k) take_feature(k, left, features);
    return features;
  }

  // Undoes the steps in reverse, which is exact even where the directions are not quite orthogonal.
  void weigh_terms(const Vector& slopes, ExtendedMatrix& weights, Index column) const override {
    for (Index k = size() - 1; k >= 0; --k) {
      const ExtendedMatrix& direction = directions_[k];
      Extended amount = slopes[k];
      for (Index j = 0; j < monomials_.size(); ++j) {
        amount = amount - direction(j) * weights(j, column);
      }
      for (Index j = 0; j < monomials_.size(); ++j) weights.add(j, column, direction(j) * amount);
    }
    for (Index j = 0; anchored() && j < monomials_.size(); ++j) {
      weights.add(monomials_.size(), column, -anchor_(0, j) * weights(j, column));
    }
  }

  ExtendedMatrix anchor_;  // The first point's monomials, or no rows.
  Vector noise_;
  std::vector<ExtendedMatrix> directions_;
};

}  // namespace

std::unique_ptr<FeatureMap> plain_monomials(Monomials monomials) {
  return std::make_unique<PlainMonomials>(std::move(monomials));
}

std::unique_ptr<FeatureMap> rotated_monomials(Monomials monomials, const Matrix& points,
                                              bool anchored) {
  return std::make_unique<RotatedMonomials>(std::move(monomials), points, anchored);
}

}  // namespace ridgecv
