#include "core/linalg/tridiagonal.h"

#include <cmath>

#include "core/linalg/product.h"

namespace ridgecv {
namespace {

// The derivative of log det(T + shift I) as T grows in proportion and the shift by a step. Unlike
// size - shift * trace(inverse), it does not cancel when the shift is large.
Vector log_determinant_slopes(const Tridiagonal& t, const Vector& shifts, double growth,
                              double step) {
  Vector inverse_pivots = Vector::Zero(shifts.size());
  Vector relative_slopes = inverse_pivots;
  Vector sums = inverse_pivots;
  for (Index i = 0; i < t.size(); ++i) {
    for (Index k = 0; k < shifts.size(); ++k) {
      const double removed = t.off_diagonal[i] * (t.off_diagonal[i] * inverse_pivots[k]);
      const double slope =
          growth * (t.diagonal[i] - 2 * removed) + step + removed * relative_slopes[k];
      inverse_pivots[k] = 1 / (t.diagonal[i] + shifts[k] - removed);
      relative_slopes[k] = slope * inverse_pivots[k];
      sums[k] += relative_slopes[k];
    }
  }
  return sums;
}

}  // namespace

void Tridiagonal::solve_rows(Matrix& rows, const Vector& shifts) const {
  Vector scratch(kPanel * size());
  simd::active().solve_tridiagonal(diagonal.data(), off_diagonal.data(), size(), shifts.data(),
                                   rows.data(), rows.rows(), scratch.data());
}

Vector Tridiagonal::shrunk_counts(const Vector& shifts) const {
  return log_determinant_slopes(*this, shifts, 1, 0);
}

double Tridiagonal::inverse_trace(double shift) const {
  return log_determinant_slopes(*this, Vector::Constant(1, shift), 0, 1)[0];
}

double Tridiagonal::log_determinant(double shift) const {
  double sum = 0;
  double pivot = 1;
  for (Index i = 0; i < size(); ++i) {
    const double own = diagonal[i] - off_diagonal[i] * (off_diagonal[i] / pivot);
    sum += std::log1p(own / shift);
    pivot = own + shift;
  }
  return sum;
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
  for (int step = 0; step < 2; ++step) {
    const double middle = (low + high) / 2;
    (eigenvalues_below(middle) == size() ? high : low) = middle;
  }
  return high;
}

}  // namespace ridgecv
