// Explicit features whose inner products are a kernel. They are found in extended precision and
// only then rounded, each against its own size, so a linear route can solve for the smallest
// penalties.
#pragma once

#include "core/kernels/terms.h"
#include "core/routes/penalty_floor.h"

namespace ridgecv {

class FeatureMap {
 public:
  // Whether the features may reach beyond the span of the points, which a ridge fit on those very
  // points cannot notice.
  enum class Span { kAtLeastPoints, kOnlyPoints };

  // With `intercept`, the features are shifted, so that a large constant costs them no digits.
  static std::unique_ptr<FeatureMap> spanning(const Kernel& kernel, const Matrix& points,
                                              bool intercept, Span span);
  virtual ~FeatureMap() = default;

  virtual Index size() const { return size_of(pivots_); }
  // How many of the points it takes to span the others, if the features were made from them.
  virtual Index spanned_points() const { return size_of(pivots_); }
  PenaltyFloor floor() const { return floor_; }

  // Points by features.
  Matrix features(const Matrix& points) const;
  // (features - centre) * slopes, as a function of the point.
  KernelExpansion expansion(const Matrix& slopes, const Vector& centre) const;
  // The same function, but for a constant, as one weight on the kernel at each of the points. The
  // features must span only those, and a point that the others determine gets 0.
  virtual Matrix point_weights(const Matrix& slopes, Index points) const;

 protected:
  virtual ExtendedMatrix precise_features(const Matrix& points) const = 0;
  // Sets a column of the weights in an expansion.
  virtual void weigh_terms(const Vector& slopes, ExtendedMatrix& weights, Index column) const = 0;
  // With no weights yet.
  virtual KernelExpansion blank_expansion(Index targets) const = 0;

  void solve_root_transposed(const Vector& slopes, ExtendedMatrix& weights, Index column) const;

  Indices pivots_;  // The points that span the others, if the features were made from them.
  ExtendedMatrix root_{0, 0};  // The pivots' own features, which are a lower triangle.
  PenaltyFloor floor_;
  Extended origin_;  // Taken from the first feature.
};

// What spanning() chooses between. `anchored` measures each point's monomials from the first's.
std::unique_ptr<FeatureMap> cholesky_features(const Kernel& kernel, const Matrix& points);
std::unique_ptr<FeatureMap> plain_monomials(Monomials monomials);
std::unique_ptr<FeatureMap> rotated_monomials(Monomials monomials, const Matrix& points,
                                              bool anchored);

}  // namespace ridgecv
