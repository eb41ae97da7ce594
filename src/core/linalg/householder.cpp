#include "core/linalg/householder.h"

#include <cmath>

#include "core/parallel.h"
#include "core/progress.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

constexpr Index kReflectorBlock = 32;

// Reduces one block of columns at a time. Within a block, the matrix is A - V W' - W V' but A is
// only read; the update is then one matrix product.
class Reducer {
 public:
  explicit Reducer(Symmetric a)
      : a_(std::move(a)),
        n_(a_.size()),
        t_{Vector::Zero(n_), Vector::Zero(n_)},
        factors_(n_),
        pairs_(padded(n_), 2 * std::min(kReflectorBlock, n_)) {}

  HouseholderForm run() && {
    Progress progress(0.8);
    const auto work_from = [&](Index first) {
      return std::pow(to_double(n_ - first) / to_double(n_), 3);
    };
    for (Index first = 0; first < n_; first += kReflectorBlock) {
      const Index width = std::min(kReflectorBlock, n_ - first);
      if (n_ > kReflectorBlock) progress.advance(work_from(first) - work_from(first + width));
      pairs_.bottomRows(pairs_.rows() - first).setZero();
      for (Index k = 0; k < width; ++k) reduce_column(first + k, k);
      finish_block(first, width);
    }
    return {std::move(t_), Reflections(std::move(a_).release(), std::move(factors_))};
  }

 private:
  void reduce_column(Index j, Index k) {
    const simd::Routines& fast = simd::active();
    const Index top = j / kPanel * kPanel;
    const Index rows = pairs_.rows() - top;
    const simd::Block earlier{&pairs_(top, 0), pairs_.rows(), rows, 2 * k};
    double* v = pairs_.col(2 * k).data();
    double* w = pairs_.col(2 * k + 1).data();
    double amounts[2 * kReflectorBlock];

    std::copy_n(&a_.lower()(j, j), n_ - j, v + j);
    for (Index c = 0; c < 2 * k; ++c) amounts[c] = pairs_(j, c ^ 1);
    fast.add_times_vector(earlier, amounts, -1, v + top);
    t_.diagonal[j] = v[j];
    std::fill(v + top, v + j + 1, 0.0);
    const Reflection h = make_reflection(v + j + 1, n_ - j - 1);
    factors_[j] = h.factor;
    if (j + 1 < n_) t_.off_diagonal[j + 1] = h.length;

    a_.multiply(v, w, top);
    fast.transpose_times_vector(earlier, v + top, amounts);
    for (Index c = 0; c < 2 * k; c += 2) std::swap(amounts[c], amounts[c + 1]);
    fast.add_times_vector(earlier, amounts, -1, w + top);
    fast.centre(w + top, rows, h.factor, 0, 0, w + top);
    fast.add_scaled(v + top, -h.factor / 2 * fast.dot(v + top, w + top, rows), w + top, rows);
  }

  void finish_block(Index first, Index width) {
    for (Index k = 0; k < width; ++k) {
      a_.lower().col(first + k).tail(n_ - first) = pairs_.col(2 * k).segment(first, n_ - first);
    }
    const Index rest = n_ - first - width;
    if (rest == 0) return;
    const auto below = pairs_.middleRows(first + width, rest);
    Matrix swapped(rest, pairs_.cols());
    for (Index c = 0; c < pairs_.cols(); ++c) swapped.col(c) = below.col(c ^ 1);
    a_.add_outer_product(-1, below, swapped, first + width);
  }

  Symmetric a_;
  Index n_;
  Tridiagonal t_;
  Vector factors_;
  Matrix pairs_;  // v and w of each column of the block, side by side.
};

}  // namespace

Reflection make_reflection(double* x, Index count) {
  if (count == 0) return {0, 0};
  const double head = x[0];
  const double tail = simd::active().dot(x + 1, x + 1, count - 1);
  x[0] = 1;
  if (tail < kLeastSquarable * kLeastSquarable) return {0, head};
  const double length = -std::copysign(std::sqrt(head * head + tail), head);
  simd::active().centre(x + 1, count - 1, 1 / (head - length), 0, 0, x + 1);
  return {(length - head) / length, length};
}

Reflections::Reflections(Matrix vectors, Vector factors)
    : vectors_(std::move(vectors)),
      factors_(std::move(factors)),
      couplings_(ceil_div(factors_.size(), kReflectorBlock)) {
  parallel_for(size_of(couplings_), product_of(kReflectorBlock, vectors_.size()), [&](Index block) {
    const View v = block_vectors(block);
    const Matrix overlaps = product(v.transposed(), v);
    Matrix& coupling = couplings_[block] = Matrix::Zero(v.columns, v.columns);
    for (Index k = 0; k < v.columns; ++k) {
      coupling(k, k) = factors_[block * kReflectorBlock + k];
      for (Index j = 0; j < k; ++j) {
        coupling.col(k).head(j + 1) -=
            coupling(k, k) * overlaps(j, k) * coupling.col(j).head(j + 1);
      }
    }
  });
}

View Reflections::block_vectors(Index block) const {
  const Index first = block * kReflectorBlock;
  const Index rows = factors_.size() - first;
  return vectors_.block(first, first, rows, std::min(kReflectorBlock, rows));
}

void Reflections::apply_block(Index block, bool transpose, Matrix& x) const {
  const View v = block_vectors(block);
  const View coupling = couplings_[block];
  const Matrix along = product(v.transposed(), x.bottomRows(v.rows));
  add_product(x.bottomRows(v.rows), -1, v,
              product(transpose ? coupling.transposed() : coupling, along));
}

void Reflections::apply(Matrix& x) const {
  for (Index block = size_of(couplings_) - 1; block >= 0; --block) apply_block(block, false, x);
}

void Reflections::apply_transposed(Matrix& x) const {
  for (Index block = 0; block < size_of(couplings_); ++block) apply_block(block, true, x);
}

HouseholderForm tridiagonalize(Symmetric a) { return Reducer(std::move(a)).run(); }

}  // namespace ridgecv
