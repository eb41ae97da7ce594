// Double-double numbers: unevaluated sums of two doubles, which hold about 32 digits.
// Dekker (1971), "A floating-point technique for extending the available precision".
#pragma once

#include <cmath>

#include "core/linalg/product.h"
#include "core/simd/error_free.h"

namespace ridgecv {

struct Extended {
  double high;
  double low;

  Extended(double value = 0, double rest = 0) : high(value), low(rest) {}
};

// a + b and a * b exactly, unless they overflow or the product's error underflows.
inline Extended two_sum(double a, double b) {
  const auto [sum, error] = simd::two_sum(a, b);
  return {sum, error};
}

inline Extended two_product(double a, double b) {
  const auto [product, error] = simd::two_product(a, b);
  return {product, error};
}

inline Extended operator+(Extended a, Extended b) {
  const Extended sum = two_sum(a.high, b.high);
  return two_sum(sum.high, sum.low + (a.low + b.low));
}

inline Extended operator-(Extended a) { return {-a.high, -a.low}; }
inline Extended operator-(Extended a, Extended b) { return a + -b; }

inline Extended operator*(Extended a, Extended b) {
  const Extended product = two_product(a.high, b.high);
  return two_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

inline Extended operator/(Extended a, Extended b) {
  const double quotient = a.high / b.high;
  return two_sum(quotient, (a - b * quotient).high / b.high);
}

inline Extended square_root(Extended a) {
  const double root = std::sqrt(a.high);
  return two_sum(root, (a - Extended(root) * root).high / (2 * root));
}

// The two parts are kept apart, for the vector routines.
struct ExtendedMatrix {
  Matrix high;
  Matrix low;

  ExtendedMatrix(Index rows, Index columns)
      : high(Matrix::Zero(rows, columns)), low(Matrix::Zero(rows, columns)) {}

  // The vector routines let `low` grow, so this tidies the sum.
  Extended operator()(Index i, Index j = 0) const { return two_sum(high(i, j), low(i, j)); }
  void set(Index i, Index j, Extended value) {
    high(i, j) = value.high;
    low(i, j) = value.low;
  }
  simd::ExtendedSpan from(Index i = 0, Index j = 0) { return {&high(i, j), &low(i, j)}; }

  void add(Index i, Index j, Extended value) { set(i, j, Extended(high(i, j), low(i, j)) + value); }
  void add(const ExtendedMatrix& other) {
    for (Index j = 0; j < high.cols(); ++j) {
      for (Index i = 0; i < high.rows(); ++i) add(i, j, other(i, j));
    }
  }
};

}  // namespace ridgecv
