#include "core/linalg/symmetric.h"

#include <cmath>

#include "core/parallel.h"

namespace ridgecv {
namespace {

// Visits the part of each column that is stored. The rest is never touched, so it costs no memory.
template <class Visit>
void for_each_column(Index size, Visit visit) {
  parallel_chunks(size, 64, product_of(8, size, size), [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) visit(j, size - j / kPanel * kPanel);
  });
}

}  // namespace

Symmetric::Symmetric(Index size) : size_(size), storage_(padded(size), padded(size)) {
  for_each_column(storage_.cols(), [&](Index j, Index n) { storage_.col(j).tail(n).setZero(); });
}

Symmetric::Symmetric(const Symmetric& other)
    : size_(other.size_), storage_(padded(size_), padded(size_)) {
  for_each_column(storage_.cols(), [&](Index j, Index n) {
    storage_.col(j).tail(n) = other.storage_.col(j).tail(n);
  });
}

void Symmetric::mirror_diagonal_tiles() {
  for (Index j = 0; j < size_; ++j) {
    for (Index i = j / kPanel * kPanel; i < j; ++i) storage_(i, j) = storage_(j, i);
  }
}

void Symmetric::add_outer_product(double factor, const View& a, const View& b, Index first) {
  add_product(storage_.block(first, first, size_ - first, size_ - first), factor, a, b.transposed(),
              Part::kLower);
}

void Symmetric::multiply(const double* x, double* y, Index first) const {
  const Index end = storage_.rows();
  const auto add_columns = [&](Index from, Index to, double* sum) {
    if (from == to) return;
    simd::active().add_symmetric_times_vector({&storage_(from, from), end, end - from, to - from},
                                              x + from, sum + from);
  };
  std::fill(y + first, y + end, 0.0);
  const Index rows = end - first;
  const Index pieces = std::min<Index>(8, rows / 400 * 2);
  if (pieces < 2) {
    add_columns(first, end, y);
    return;
  }
  const auto cut = [&](Index piece) {  // Pieces of equal area.
    const double height =
        to_double(rows) * std::sqrt(to_double(pieces - piece) / to_double(pieces));
    return end - padded(static_cast<Index>(height));
  };
  Matrix sums(end, pieces);
  parallel_for(pieces, product_of(2, rows, rows), [&](Index piece) {
    sums.col(piece).tail(end - cut(piece)).setZero();
    add_columns(cut(piece), cut(piece + 1), sums.col(piece).data());
  });
  for (Index piece = 0; piece < pieces; ++piece) {
    simd::active().add_scaled(&sums(cut(piece), piece), 1, y + cut(piece), end - cut(piece));
  }
}

Matrix Symmetric::times(const Matrix& x) const {
  Matrix result(size_, x.cols());
  Vector in = Vector::Zero(storage_.rows());
  Vector out(storage_.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    in.head(size_) = x.col(j);
    multiply(in.data(), out.data());
    result.col(j) = out.head(size_);
  }
  return result;
}

}  // namespace ridgecv
