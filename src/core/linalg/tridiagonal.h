// A symmetric tridiagonal matrix T. Every question about T + lambda I takes one sweep down it.
#pragma once

#include "core/types.h"

namespace ridgecv {

struct Tridiagonal {
  Vector diagonal;
  Vector off_diagonal;  // Entry i joins rows i - 1 and i, so entry 0 is 0.

  static Tridiagonal from_diagonal(const Vector& values) {
    return {values, Vector::Zero(values.size())};
  }
  Index size() const { return diagonal.size(); }

  // Replaces row k of `rows` by (T + shifts[k] I)^-1 times it. Their number is padded.
  void solve_rows(Matrix& rows, const Vector& shifts) const;

  // The sums of e / (e + shift) and of 1 / (e + shift) over the eigenvalues e.
  Vector shrunk_counts(const Vector& shifts) const;
  double inverse_trace(double shift) const;
  double log_determinant(double shift) const;  // Of I + T / shift.

  // NaN counts as below, so that a broken matrix is never trusted.
  Index eigenvalues_below(double bound) const;

  // An upper bound, within a factor of 1.5.
  double largest_eigenvalue() const;

  // The eigenvalues, rising; fills `vectors` unless it is null.
  Vector eigenvalues(Matrix* vectors) const;
};

}  // namespace ridgecv
