#include "core/linalg/tridiagonal.h"

#include <cmath>
#include <stdexcept>

#include "core/linalg/product.h"

namespace ridgecv {
namespace {

TridiagonalEigensolver eigensolver = nullptr;

// The derivative of log det(T + shift I) as T grows in proportion and the shift by a step. Unlike
// size - shift * trace(inverse), it does not cancel when the shift is large.
double log_determinant_slope(const Tridiagonal& t, double shift, double growth, double step) {
  double pivot = 1;
  double relative_slope = 0;
  double sum = 0;
  for (Index i = 0; i < t.size(); ++i) {
    const double removed = t.off_diagonal[i] * (t.off_diagonal[i] / pivot);
    pivot = t.diagonal[i] + shift - removed;
    const double slope = growth * (t.diagonal[i] - 2 * removed) + step + removed * relative_slope;
    relative_slope = slope / pivot;
    sum += relative_slope;
  }
  return sum;
}

}  // namespace

void set_tridiagonal_eigensolver(TridiagonalEigensolver solver) { eigensolver = solver; }

void Tridiagonal::solve_rows(Matrix& rows, const Vector& shifts) const {
  Vector scratch(kPanel * size());
  simd::active().solve_tridiagonal(diagonal.data(), off_diagonal.data(), size(), shifts.data(),
                                   rows.data(), rows.rows(), scratch.data());
}

double Tridiagonal::shrunk_count(double shift) const {
  return log_determinant_slope(*this, shift, 1, 0);
}

double Tridiagonal::inverse_trace(double shift) const {
  return log_determinant_slope(*this, shift, 0, 1);
}

// Sylvester's law of inertia: as many pivots of T - bound I are negative as eigenvalues are.
Index Tridiagonal::eigenvalues_below(double bound) const {
  Index count = 0;
  double pivot = 1;
  for (Index i = 0; i < size(); ++i) {
    pivot = diagonal[i] - bound - off_diagonal[i] * (off_diagonal[i] / pivot);
    if (pivot == 0) pivot = -std::numeric_limits<double>::min();
    if (!(pivot > 0)) ++count;
  }
  return count;
}

double Tridiagonal::largest_eigenvalue() const {
  if (size() == 0) return 0;
  double low = diagonal.maxCoeff();
  double high = low + 2 * off_diagonal.cwiseAbs().maxCoeff();
  for (int step = 0; step < 5; ++step) {
    const double middle = (low + high) / 2;
    (eigenvalues_below(middle) == size() ? high : low) = middle;
  }
  return high;
}

Vector Tridiagonal::eigenvalues(Matrix* vectors) const {
  Vector values(size());
  if (vectors != nullptr) vectors->resize(size(), size());
  if (size() == 0) return values;
  Vector main = diagonal;
  Vector off = Vector::Zero(size());
  off.head(size() - 1) = off_diagonal.tail(size() - 1);
  const bool finite = std::isfinite(main.sum() + off.sum());
  if (!finite || !eigensolver(static_cast<int>(size()), main.data(), off.data(), values.data(),
                              vectors == nullptr ? nullptr : vectors->data())) {
    throw std::runtime_error("The eigendecomposition did not converge.");
  }
  return values;
}

}  // namespace ridgecv
