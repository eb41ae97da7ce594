// Kernels, as sums of products of a few basic ones.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/linalg/extended.h"
#include "core/thresholds.h"

namespace ridgecv {

// k(x, z) as a function of one number: the rows' product, or their distance.
struct KernelFormula {
  simd::Pairing pairing;
  std::function<void(double*, Index)> fast;  // In place, on a padded number of pairings.
  std::function<Extended(Extended)> precise;
  Vector polynomial;  // If it is one in the rows' product: its coefficients, constant first.
};

using KernelParameters = std::map<std::string, double>;

// Throws if there is no formula of that name.
KernelFormula kernel_formula(const std::string& name, const KernelParameters& parameters);

// It has a formula, or else calls back.
struct BasicKernel {
  std::optional<KernelFormula> formula;
  double unit = 1;  // The formula sees the rows times this power of two, which keeps them in range.
  std::function<Matrix(const Matrix&, const Matrix&)> callback;  // Only for the calling thread.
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
  const bool tiny = (diagonal.array().abs() < kLeastKernelValue).all() && !diagonal.isZero(0);
  if (tiny || !(diagonal.array().abs() < kMostKernelValue).all()) throw KernelOverflow();
}

struct Kernel {
  std::vector<KernelTerm> terms;  // None if the predictors already are the kernel matrix.

  bool precomputed() const { return terms.empty(); }
  bool calls_back() const;
  bool has_formula() const { return !precomputed() && !calls_back(); }
  // Its coefficients as a polynomial in x'z, constant first; none if it is no such thing.
  Vector polynomial() const;

  // out(i, j) = k(row i of x, row j of z)
  void evaluate(const Matrix& x, const Matrix& z, Output out, Part part = Part::kAll) const;
  // k(row i of x, row j of z) to about 30 digits, if it has a formula.
  Extended value(const Matrix& x, Index i, const Matrix& z, Index j) const;
};

// The product of two polynomials, constant first.
Vector multiply_polynomials(const Vector& a, const Vector& b);

}  // namespace ridgecv
