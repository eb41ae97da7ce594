// What a likelihood's coefficients multiply: the intercept, then the training set's principal
// components. Least squares' routes find those, so the rank, the unpenalised columns and any kernel
// are settled before a family sees them. Data too large for that keep their scaled columns,
// and so do those with bounds.
#pragma once

#include "core/families/family.h"
#include "core/planner/planner.h"

namespace ridgecv {

// Some rows of a split. The vectors and the matrix are padded with zeros.
struct Sample {
  Rows rows;
  Vector shares;  // Of the weight.
  Vector y;
  Vector offset;  // Empty if there is none.
  Matrix stored;  // The rows' coordinates, where they are worth keeping.

  Index size() const { return size_of(rows); }
};

class Coordinates {
 public:
  // Rows are visited in at most so many stripes, each by one thread.
  static constexpr Index kMostStripes = 8;
  // Gets a stripe, the position of a block's first row, and the block's linear predictors.
  using Visit = std::function<void(Index, Index, Matrix&)>;

  Coordinates(const Trained& trained, bool must_store);

  Index size() const { return variances_.size(); }
  Index intercepts() const { return intercepts_; }
  Index free() const { return intercepts_ + components_.free; }  // The unpenalised come first.
  const Vector& variances() const { return variances_; }
  bool uncorrelated() const { return !iterates_; }

  Sample sample(const Family& family, Rows rows) const;

  // One pass over the rows, which visits X z. If asked, it returns X' times what the visits left.
  Matrix sweep(const Sample& sample, const Matrix& z, bool and_back, const Visit& visit) const;
  // X' diag(weights) X, if the coordinates are uncorrelated.
  Matrix cross_products(const Sample& sample, const Vector& weights) const;

  // Of the model's own columns, for each column of z.
  Coefficients coefficients(const Matrix& z) const;
  Matrix slopes(const Matrix& z) const;
  // The reverse, for scaled columns. `level` is the prediction at the centre.
  Vector of_slopes(double level, const Vector& slopes) const;
  // The coefficients here that predict this training set as z does there.
  bool can_translate(const Coordinates& other) const;
  Matrix translate(const Coordinates& other, const Matrix& z) const;
  const Model& model() const { return model_; }

 private:
  // Between coordinates and the columns as they are read: ones, the dense, then the sparse.
  Matrix to_columns(const Matrix& z) const;
  Matrix from_columns(const Matrix& products) const;
  Matrix read(RowSpan rows, Index columns) const;

  const Model& model_;
  const Data& data_;
  Index intercepts_;
  bool iterates_;
  bool stores_;
  Components components_;  // With padded directions, which products can read in place.
  Vector variances_;
  Indices scaled_;  // If it iterates, the predictor of each coordinate.
  Vector divisor_;
  Indices order_;  // The predictors as they are read.
  Vector sparse_means_;
};

}  // namespace ridgecv
