// The functions of a row that a kernel's precise fit is a sum of, in extended precision.
#pragma once

#include "core/kernels/kernel.h"
#include "core/linalg/pivoted_cholesky.h"

namespace ridgecv {

// Every monomial that a polynomial kernel holds, scaled so that their inner product is the kernel.
// Unlike the kernel's values, they keep a column in small units apart from one in large units.
class Monomials {
 public:
  Monomials(const Vector& polynomial, Index variables);
  // Without making them; infinite if the kernel is not a polynomial.
  static double count(const Vector& polynomial, Index variables);

  Index size() const { return size_of(used_); }
  // Points by monomials, with a padded number of rows.
  ExtendedMatrix at(const Matrix& points) const;

 private:
  // An earlier monomial times a variable, which is its last, and then has this power.
  struct Step {
    Index parent;
    Index variable;
    int power;
    int degree;
    double orderings;  // The multinomial coefficient.
  };

  std::vector<Step> steps_;
  std::vector<std::pair<Index, double>> used_;  // A step and its scale.
};

// Points by pivots, with a padded number of rows.
ExtendedMatrix kernel_values(const Kernel& kernel, const Matrix& points, const Matrix& pivots);

// A fitted function, less its level. Its terms cancel far beyond a double's digits.
struct KernelExpansion {
  Matrix pivots;  // The terms are the kernel at these points or, with none, its monomials.
  ExtendedMatrix weights{0, 0};  // By term and target. The last row is a constant.

  bool empty() const { return weights.high.size() == 0; }
  Vector constants() const { return weights.high.bottomRows(1).transpose(); }
  Matrix at(const Kernel& kernel, const Matrix& points) const;
};

}  // namespace ridgecv
