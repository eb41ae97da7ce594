#include "core/kernels/feature_map.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

// The powers of such a column are so alike that rounding them would blur their differences.
bool has_column_far_from_zero(const Matrix& points) {
  const Eigen::ArrayXd lowest = points.colwise().minCoeff();
  const Eigen::ArrayXd highest = points.colwise().maxCoeff();
  return ((highest + lowest).abs() > 2 * (highest - lowest)).any();
}

std::unique_ptr<FeatureMap> choose_map(const Kernel& kernel, const Matrix& points, bool intercept,
                                       FeatureMap::Span span) {
  const Vector polynomial = kernel.polynomial();
  const double count = Monomials::count(polynomial, points.cols());
  if (count > kMostMonomials) return cholesky_features(kernel, points);
  Monomials monomials(polynomial, points.cols());
  const bool plain = span == FeatureMap::Span::kAtLeastPoints &&
                     polynomial.size() <= kMostPlainDegree + 1 &&
                     count < to_double(points.rows()) && !has_column_far_from_zero(points);
  if (plain) return plain_monomials(std::move(monomials));
  if (intercept) {
    // The points' differences span less than the points do, unless they span every monomial.
    std::unique_ptr<FeatureMap> anchored = rotated_monomials(monomials, points, true);
    const bool complete = anchored->size() + (polynomial[0] != 0 ? 1 : 0) == monomials.size();
    if (complete || span == FeatureMap::Span::kAtLeastPoints) return anchored;
  }
  return rotated_monomials(std::move(monomials), points, false);
}

}  // namespace

std::unique_ptr<FeatureMap> FeatureMap::spanning(const Kernel& kernel, const Matrix& points,
                                                 bool intercept, Span span) {
  std::unique_ptr<FeatureMap> map = choose_map(kernel, points, intercept, span);
  const bool anchored = map->spanned_points() > map->size();
  if (intercept && !anchored && !map->pivots_.empty()) map->origin_ = map->root_(0, 0);
  return map;
}

Matrix FeatureMap::features(const Matrix& points) const {
  Matrix features(points.rows(), size());
  if (size() == 0) return features;
  const double flops = product_of(16, features.size(), size() + 50);
  parallel_chunks(points.rows(), 64, flops, [&](Index first, Index count) {
    const ExtendedMatrix own = precise_features(points.middleRows(first, count));
    features.middleRows(first, count) = own.high.topRows(count);
    for (Index i = 0; i < count; ++i) {
      const double shifted = (own(i, 0) - origin_).high;
      features(first + i, 0) = std::abs(shifted) > kExtendedNoise * origin_.high ? shifted : 0;
    }
  });
  return features;
}

KernelExpansion FeatureMap::expansion(const Matrix& slopes, const Vector& centre) const {
  KernelExpansion expansion = blank_expansion(slopes.cols());
  for (Index k = 0; k < slopes.cols() && size() > 0; ++k) {
    weigh_terms(slopes.col(k), expansion.weights, k);
    Extended constant = origin_ * slopes(0, k);
    for (Index j = 0; j < size(); ++j) constant = constant + Extended(centre[j]) * slopes(j, k);
    expansion.weights.add(expansion.weights.high.rows() - 1, k, -constant);
  }
  return expansion;
}

Matrix FeatureMap::point_weights(const Matrix& slopes, Index points) const {
  ExtendedMatrix weights(slopes.rows(), slopes.cols());
  for (Index k = 0; k < slopes.cols(); ++k) solve_root_transposed(slopes.col(k), weights, k);
  return spread_rows(weights.high, pivots_, points);
}

void FeatureMap::solve_root_transposed(const Vector& slopes, ExtendedMatrix& weights,
                                       Index column) const {
  checkpoint();
  for (Index j = slopes.size() - 1; j >= 0; --j) {
    Extended left = slopes[j];
    for (Index i = j + 1; i < slopes.size(); ++i) left = left - root_(i, j) * weights(i, column);
    weights.set(j, column, left / root_(j, j));
  }
}

}  // namespace ridgecv
