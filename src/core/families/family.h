// The likelihoods of classes and counts. Their arithmetic is in simd/likelihoods.h.
#pragma once

#include <array>

#include "core/linalg/product.h"

namespace ridgecv {

// The caller's response, with one entry for each row of the data.
struct Outcome {
  enum Kind { kBinomial, kMultinomial, kPoisson };

  Kind kind;
  Index classes = 0;               // 0 for counts.
  const double* y = nullptr;       // The share of successes, the class from 0, or the count.
  const double* offset = nullptr;  // Null if there is none.
  const double* trials = nullptr;  // How many rows each stands for. The weights include that.

  // How many predictions a row has.
  Index columns() const { return kind == kMultinomial ? classes : 1; }
};

// See simd::RowTerms. The residual has a column for each linear predictor.
struct Terms {
  Matrix mean;
  Matrix residual;
  Vector deviance;
  Vector curvature;
  Vector least_curvature;
  std::array<Matrix, 2> by_class;  // Scratch.
};

// A likelihood as one training set sees it. A multinomial has one linear predictor fewer than the
// classes that the set holds: orthonormal contrasts, so that the penalty is that on the classes.
class Family {
 public:
  Family(const Outcome& outcome, RowSpan rows, const Vector& weights);

  const Outcome& outcome() const { return outcome_; }
  // Not with one class, or only zeros.
  bool has_fit() const { return size_of(seen_) > (outcome_.classes > 0 ? 1 : 0); }
  // Whether the set would have no fit, or one class fewer, without this row.
  bool hinges_on(int row) const;
  // The row's response as evaluate() reads it, or -1 if the set lacks its class.
  double code(int row) const;

  Index width() const { return contrasts_.rows(); }
  // Linear predictors by the caller's columns. Those of a class that the set lacks are 0.
  Matrix contrasts() const;
  const Indices& seen() const { return seen_; }
  // The intercepts and the mean curvature with no predictor. With an offset they may be rough.
  const Vector& null_intercepts() const { return null_intercepts_; }
  double null_curvature() const { return null_curvature_; }

  // `eta` is contiguous, with a padded number of rows.
  void evaluate(const View& eta, const double* y, Terms& terms) const;
  // Each row's second derivative in two of its linear predictors.
  Vector second_derivatives(const Terms& terms, Index a, Index b) const;

 private:
  void set_null_model(RowSpan rows, const Vector& shares);

  const Outcome& outcome_;
  Indices seen_;       // The classes that the set holds. Positive counts are class 0.
  Indices positions_;  // Of each class among those, or -1.
  Indices counts_;     // How many rows hold each class.
  Matrix contrasts_ = Matrix::Ones(1, 1);
  Panels to_classes_{0, 0};
  Panels from_classes_{0, 0};
  Vector null_intercepts_;
  double null_curvature_ = 0;
};

}  // namespace ridgecv
