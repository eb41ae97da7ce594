#include "core/linalg/jacobi.h"

#include <atomic>
#include <cmath>
#include <stdexcept>

#include "core/linalg/householder.h"
#include "core/linalg/pivoted_qr.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

// Two blocks of columns stay in cache while all their pairs turn.
constexpr Index kJacobiBlock = 16;

class Sweeper {
 public:
  Sweeper(Matrix& columns, Index measured_rows)
      : columns_(columns),
        rows_(measured_rows),
        tolerance_(8 * kEpsilon * std::sqrt(to_double(measured_rows))) {}

  // Turns every pair of columns once, and says whether all were already orthogonal. Pairs of blocks
  // with the same sum share no column, and taking the sums in turn equals going row by row.
  bool sweep() {
    squares_ = column_dots(columns_.topRows(rows_), columns_.topRows(rows_));
    orthogonal_ = true;
    const Progress progress(0.2);
    const Index blocks = ceil_div(columns_.cols(), kJacobiBlock);
    for (Index sum = 0; sum < 2 * blocks - 1; ++sum) {
      checkpoint();
      const Index first = std::max<Index>(0, sum - blocks + 1);
      const Index count = sum / 2 - first + 1;
      parallel_for(count, product_of(16, count, kJacobiBlock, kJacobiBlock, columns_.rows()),
                   [&](Index k) { turn_blocks(first + k, sum - first - k); });
    }
    return orthogonal_;
  }

 private:
  // Neighbouring turns share no column here either, so the processor can overlap them.
  void turn_blocks(Index left, Index right) {
    bool orthogonal = true;
    for (Index sum = 0; sum < 2 * kJacobiBlock - 1; ++sum) {
      for (Index k = std::max<Index>(0, sum - kJacobiBlock + 1);
           k <= std::min(sum, kJacobiBlock - 1); ++k) {
        const Index i = left * kJacobiBlock + k;
        const Index j = right * kJacobiBlock + sum - k;
        if (i < j && j < columns_.cols()) orthogonal = turn(i, j) && orthogonal;
      }
    }
    if (!orthogonal) orthogonal_ = false;
  }

  bool turn(Index i, Index j) {
    double* x = columns_.col(i).data();
    double* y = columns_.col(j).data();
    double& xx = squares_[i];
    double& yy = squares_[j];
    const double xy = simd::active().dot(x, y, rows_);
    // A tiny angle with a far larger column still decides the small entries of the smaller one.
    if (std::abs(xy) <= tolerance_ / 4 * std::min(xx, yy)) return true;
    const bool orthogonal = std::abs(xy) <= tolerance_ * std::sqrt(xx) * std::sqrt(yy);
    const double ratio = (yy - xx) / (2 * xy);
    const double hypotenuse =
        ratio * ratio * kEpsilon > 1 ? std::abs(ratio) : std::sqrt(1 + ratio * ratio);
    const double tangent = 1 / (ratio + std::copysign(hypotenuse, ratio));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    simd::active().rotate(x, y, columns_.rows(), cosine, cosine * tangent);
    xx = updated_square(x, xx, -tangent * xy);
    yy = updated_square(y, yy, tangent * xy);
    return orthogonal;
  }

  double updated_square(const double* x, double square, double change) const {
    return change > -0.9 * square ? square + change : simd::active().dot(x, x, rows_);
  }

  Matrix& columns_;
  Index rows_;
  double tolerance_;
  Vector squares_;
  std::atomic<bool> orthogonal_{true};
};

// Turns a run of columns by the eigenvectors of their cross-products, which leaves the sweeps
// little to do. Mixing columns costs the short ones the ratio of the lengths, so a run stays within
// 1e3.
void precondition(Matrix& columns, Index measured_rows) {
  const Vector squares =
      column_dots(columns.topRows(measured_rows), columns.topRows(measured_rows));
  for (Index first = 0, end = 0; first < columns.cols(); first = end) {
    double least = squares[first];
    double most = least;
    for (end = first + 1; end < columns.cols(); ++end) {
      least = std::min(least, squares[end]);
      most = std::max(most, squares[end]);
      if (most > kTrustedCondition * least) break;
    }
    if (end - first < kLeastPreconditionedSize) continue;
    auto run = columns.middleCols(first, end - first);
    const Matrix scaled = run.topRows(measured_rows) / std::sqrt(squares[first]);
    Symmetric products(end - first);
    products.add_outer_product(1, transposed(scaled), transposed(scaled));
    const HouseholderForm form = tridiagonalize(std::move(products));
    Matrix turn;
    form.tridiagonal.eigenvalues(&turn);
    form.basis.apply(turn);
    turn.rowwise().reverseInPlace();
    run = product(run, turn);
  }
}

}  // namespace

SingularForm jacobi_svd(const Matrix& a, const Matrix& carried) {
  const Index rows = padded(a.rows());
  Matrix columns = Matrix::Zero(rows + padded(carried.rows()), a.cols());
  columns.topRows(a.rows()) = a;
  columns.middleRows(rows, carried.rows()) = carried;
  precondition(columns, rows);
  Sweeper sweeper(columns, rows);
  for (int sweeps = 0; !sweeper.sweep(); ++sweeps) {
    if (sweeps == kMostSweeps) throw std::runtime_error("The SVD did not converge.");
  }
  const auto turned = columns.topRows(a.rows());
  const Vector values = column_dots(turned, turned).cwiseSqrt();
  return {turned * values.cwiseInverse().asDiagonal(), values,
          columns.middleRows(rows, carried.rows())};
}

SingularForm truncated_svd(const Matrix& a) {
  const Vector noise = rank_tolerance(a.rows(), a.cols()) * column_dots(a, a).cwiseSqrt();
  const Matrix r = reveal_rank(a, {noise, Vector::Ones(a.cols()), 0, a.cols()}).r_transposed;
  return jacobi_svd(r, Matrix(0, r.cols()));
}

}  // namespace ridgecv
