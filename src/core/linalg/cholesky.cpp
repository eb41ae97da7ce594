#include "core/linalg/cholesky.h"

#include <cmath>

#include "core/parallel.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

constexpr Index kCholeskyBlock = 48;

}  // namespace

Matrix invert_lower(const Eigen::Ref<const Matrix>& lower) {
  const Index n = lower.rows();
  Matrix inverse = Matrix::Identity(n, n);
  for (Index j = n - 1; j >= 0; --j) {
    if (j % kCholeskyBlock == kCholeskyBlock - 1) checkpoint();
    const Index rest = n - j - 1;
    add_product(inverse.col(j).tail(rest), -1, inverse.bottomRightCorner(rest, rest),
                lower.col(j).tail(rest));
    inverse.col(j) /= lower(j, j);
  }
  return inverse;
}

Cholesky::Cholesky(Symmetric a) : factor_(std::move(a)) {
  const Index n = factor_.size();
  Progress progress(0.4);
  factor_columns(0, n, factor_.diagonal(), progress);
  for (Index first = 0; first < n; first += kCholeskyBlock) {
    const Index width = std::min(kCholeskyBlock, n - first);
    block_inverses_.push_back(invert_lower(factor_.lower().block(first, first, width, width)));
  }
}

// By halves (Gustavson, 1997), so that nearly all of the work is in deep matrix products.
void Cholesky::factor_columns(Index first, Index end, const Vector& diagonal, Progress& progress) {
  constexpr Index kDeepest = 240;
  const Index n = factor_.size();
  while (end - first > kCholeskyBlock / 2) {
    const Index middle = first + std::min(kDeepest, padded((end - first) / 2));
    factor_columns(first, middle, diagonal, progress);
    const auto below = factor_.lower().block(middle, first, n - middle, middle - first);
    add_product(factor_.lower().block(middle, middle, n - middle, end - middle), -1, below,
                transposed(below.topRows(end - middle)), Part::kLower);
    progress.advance(product_of(3, below.cols(), end - middle, 2 * n - middle - end) /
                     product_of(n, n, n));
    first = middle;
  }
  factor_block(first, end - first, diagonal);
}

void Cholesky::factor_block(Index first, Index width, const Vector& diagonal) {
  auto l = factor_.lower();
  const Index n = l.rows();
  for (Index j = first; j < first + width; ++j) {
    const Vector row = l.row(j).segment(first, j - first);
    auto column = l.col(j).tail(n - j);
    add_product(column, -1, l.block(j, first, n - j, j - first), row);
    if (column[0] > kDependentShare * diagonal[j]) {
      column *= 1 / std::sqrt(column[0]);
    } else {
      column.setZero();
      column[0] = 1;
      dependent_.push_back(j);
    }
  }
}

void Cholesky::solve_lower(Matrix& x, Index first) const {
  const Index n = factor_.size();
  for (Index top = first; top < n; top += kCholeskyBlock) {
    checkpoint();
    const Matrix& inverse = block_inverses_[top / kCholeskyBlock];
    const Index end = top + inverse.rows();
    auto solved = x.middleRows(top - first, inverse.rows());
    solved = product(inverse, solved);
    add_product(x.bottomRows(n - end), -1, factor_.lower().block(end, top, n - end, end - top),
                solved);
  }
}

void Cholesky::solve_upper(Matrix& x, Index first) const {
  const Index n = factor_.size();
  for (Index block = size_of(block_inverses_) - 1; block >= first / kCholeskyBlock; --block) {
    const Matrix& inverse = block_inverses_[block];
    const Index top = block * kCholeskyBlock;
    const Index end = top + inverse.rows();
    auto solved = x.middleRows(top - first, inverse.rows());
    add_product(solved, -1, transposed(factor_.lower().block(end, top, n - end, end - top)),
                x.bottomRows(n - end));
    solved = product(transposed(inverse), solved);
  }
}

void Cholesky::solve(Matrix& x) const {
  solve_lower(x, 0);
  solve_upper(x, 0);
}

Matrix Cholesky::null_vectors() const {
  Matrix nulls = Matrix::Zero(factor_.size(), size_of(dependent_));
  for (Index k = 0; k < nulls.cols(); ++k) nulls(dependent_[k], k) = 1;
  solve_upper(nulls, 0);
  return nulls;
}

// Each block of columns is needed only from the diagonal down, which saves two thirds of the work.
Matrix Cholesky::inverse() const {
  const Index n = factor_.size();
  Matrix inverse(n, n);
  parallel_chunks(n, 2 * kCholeskyBlock, product_of(n, n, n), [&](Index first, Index width) {
    Matrix columns = Matrix::Identity(n - first, width);
    solve_lower(columns, first);
    solve_upper(columns, first);
    inverse.block(first, first, width, n - first) = columns.transpose();
    inverse.block(first, first, n - first, width) = columns;
  });
  return inverse;
}

Vector Cholesky::inverse_diagonal() const {
  const Index n = factor_.size();
  Vector diagonal(n);
  Progress progress(0.9);
  parallel_chunks(n, (n > 1500 ? 4 : 2) * kCholeskyBlock, product_of(n, n, n) / 3,
                  [&](Index first, Index width) {
                    progress.advance(product_of(3, width, n - first, n - first) /
                                     product_of(n, n, n + 6 * kCholeskyBlock));
                    Matrix columns = Matrix::Identity(n - first, width);
                    solve_lower(columns, first);
                    diagonal.segment(first, width) = column_dots(columns, columns);
                  });
  return diagonal;
}

}  // namespace ridgecv
