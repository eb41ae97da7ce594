// Kernels, as sums of products of a few basic ones.
#pragma once

#include <functional>

#include "core/linalg/product.h"

namespace ridgecv {

struct BasicKernel {
  enum Kind { kPolynomial, kGaussian, kLaplace, kCustom };

  Kind kind;
  double scale = 1;  // gamma, or the polynomial's scale.
  double offset = 0;
  int degree = 1;
  std::function<Matrix(const Matrix&, const Matrix&)> custom;  // Only for the calling thread.
};

struct KernelTerm {
  double coefficient;
  std::vector<BasicKernel> factors;
};

struct KernelOverflow : std::exception {
  const char* what() const noexcept override { return "The kernel's values overflow."; }
};

// Throws unless the solvers can square these values of k(x, x), which bound all others.
inline void check_kernel_range(const Vector& diagonal) {
  const bool tiny = (diagonal.array().abs() < 1e-120).all() && !diagonal.isZero(0);
  if (tiny || !(diagonal.array().abs() < 1e140).all()) throw KernelOverflow();
}

struct Kernel {
  std::vector<KernelTerm> terms;  // None if the predictors already are the kernel matrix.

  bool precomputed() const { return terms.empty(); }
  bool calls_back() const;

  // out(i, j) = k(row i of x, row j of z)
  void evaluate(const Matrix& x, const Matrix& z, Output out, Part part = Part::kAll) const;
};

}  // namespace ridgecv
