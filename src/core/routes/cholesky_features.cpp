// Features for any kernel with a formula: with K = L L' among the pivots, they are
// L^-1 k(pivots, x). Each pivot is the point that those before it explain least.
#include "core/parallel.h"
#include "core/routes/feature_map.h"

namespace ridgecv {
namespace {

// Of the kernel's values. Rounded features leave about seven digits at a penalty this small.
constexpr double kLeastShare = 1e-18;

class CholeskyFeatures : public FeatureMap {
 public:
  CholeskyFeatures(const Kernel& kernel, const Matrix& points) : kernel_(kernel) {
    const Index count = points.rows();
    std::vector<Candidate> candidates(count);
    Vector diagonal(count);
    for (Index i = 0; i < count; ++i) {
      const Extended value = kernel.value(points, i, points, i);
      candidates[i] = {i, diagonal[i] = value.high, value};
    }
    check_kernel_range(diagonal);
    root_ = ExtendedMatrix(padded(count), 0);
    double least_share = 1;
    while (size() < count && choose_pivot(candidates)) {
      least_share = std::min(least_share, candidates[size()].left.high / diagonal.mean());
      add_pivot(points, candidates);
    }
    points_ = select_rows(points, pivots_);
    const bool clear = least_share > kLeastShare;
    if (size() < count || !clear) resolution_ = {kLeastShare * diagonal.mean(), clear};
  }

 private:
  struct Candidate {
    Index point;
    double square;  // k(x, x)
    Extended left;  // What the pivots leave of it.

    double worth() const { return left.high - kExtendedNoise * square; }
  };

  // Moves the best one next to the pivots, unless all that is left is rounding noise.
  bool choose_pivot(std::vector<Candidate>& candidates) {
    const Index k = size();
    const auto less = [](const Candidate& a, const Candidate& b) { return a.worth() < b.worth(); };
    const Index best =
        std::max_element(candidates.begin() + k, candidates.end(), less) - candidates.begin();
    if (!(candidates[best].worth() > 0)) return false;
    std::swap(candidates[k], candidates[best]);
    for (Matrix* part : {&root_.high, &root_.low}) {
      if (k == part->cols()) {
        part->conservativeResizeLike(
            Matrix::Zero(part->rows(), std::min(2 * k + 32, part->rows())));
      }
      part->row(k).head(k).swap(part->row(best).head(k));
    }
    return true;
  }

  void add_pivot(const Matrix& points, std::vector<Candidate>& candidates) {
    checkpoint();
    const Index k = size();
    const Index pivot = candidates[k].point;
    for (Index i = k; i < points.rows(); ++i) {
      root_.set(i, k, kernel_.value(points, candidates[i].point, points, pivot));
    }
    add_combination(root_, negated_row(k), root_, k, k / kPanel * kPanel);
    const Extended inverse = 1 / square_root(root_(k, k));
    for (Index i = k; i < points.rows(); ++i) {
      const Extended entry = root_(i, k) * inverse;
      root_.set(i, k, entry);
      candidates[i].left = candidates[i].left - entry * entry;
    }
    for (Index i = k / kPanel * kPanel; i < k; ++i) root_.set(i, k, 0);
    pivots_.push_back(pivot);
  }

  ExtendedMatrix negated_row(Index k) const {
    ExtendedMatrix row(k, 1);
    row.high = -root_.high.row(k).head(k).transpose();
    row.low = -root_.low.row(k).head(k).transpose();
    return row;
  }

  ExtendedMatrix precise_features(const Matrix& points) const override {
    ExtendedMatrix features = kernel_values(kernel_, points, points_);
    for (Index k = 0; k < size(); ++k) {
      add_combination(features, negated_row(k), features, k);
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
