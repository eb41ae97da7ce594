// A = L L', passing over the columns that depend on earlier ones.
#pragma once

#include "core/linalg/symmetric.h"
#include "core/progress.h"

namespace ridgecv {

// The inverse of the lower triangle.
Matrix invert_lower(const Eigen::Ref<const Matrix>& lower);

class Cholesky {
 public:
  explicit Cholesky(Symmetric a);

  // The columns of which all but 1e-11 lies in the span of earlier ones. Each is a column of the
  // identity in L.
  const Indices& dependent() const { return dependent_; }

  // One null vector of A for each dependent column.
  Matrix null_vectors() const;

  // x = A^-1 x
  void solve(Matrix& x) const;
  Matrix solved(Matrix x) const {
    solve(x);
    return x;
  }
  Matrix inverse() const;

  // Of A without the dependent columns.
  double log_determinant() const { return 2 * factor_.diagonal().array().log().sum(); }

  // The diagonal of A^-1.
  Vector inverse_diagonal() const;

 private:
  void factor_columns(Index first, Index end, const Vector& diagonal, Progress& progress);
  void factor_block(Index first, Index width, const Vector& diagonal);
  // x = L^-1 x and x = L'^-1 x, where x holds the rows from `first` (the start of a block) on.
  void solve_lower(Matrix& x, Index first) const;
  void solve_upper(Matrix& x, Index first) const;

  Symmetric factor_;
  std::vector<Matrix> block_inverses_;
  Indices dependent_;
};

}  // namespace ridgecv
