#include "core/kernels/terms.h"

namespace ridgecv {

Monomials::Monomials(const Vector& polynomial, Index variables) : steps_{{0, 0, 0, 0, 1}} {
  for (Index k = 0; k < size_of(steps_); ++k) {
    const Step step = steps_[k];
    const double coefficient = polynomial[step.degree];
    if (coefficient != 0) used_.emplace_back(k, std::sqrt(coefficient * step.orderings));
    const int degree = step.degree + 1;
    for (Index j = step.variable; j < variables && degree < polynomial.size(); ++j) {
      const int power = j == step.variable ? step.power + 1 : 1;
      steps_.push_back({k, j, power, degree, step.orderings * degree / power});
    }
  }
}

double Monomials::count(const Vector& polynomial, Index variables) {
  if (polynomial.size() == 0) return kInfinity;
  double count = 1;
  for (Index k = 1; k < polynomial.size(); ++k)
    count = count * to_double(variables + k) / to_double(k);
  return count;
}

ExtendedMatrix Monomials::at(const Matrix& points) const {
  ExtendedMatrix terms(padded(points.rows()), size());
  std::vector<Extended> values(steps_.size(), 1);
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index k = 1; k < size_of(steps_); ++k) {
      values[k] = values[steps_[k].parent] * points(i, steps_[k].variable);
    }
    for (Index k = 0; k < size(); ++k) terms.set(i, k, values[used_[k].first] * used_[k].second);
  }
  return terms;
}

ExtendedMatrix kernel_values(const Kernel& kernel, const Matrix& points, const Matrix& pivots) {
  ExtendedMatrix values(padded(points.rows()), pivots.rows());
  for (Index j = 0; j < pivots.rows(); ++j) {
    for (Index i = 0; i < points.rows(); ++i) values.set(i, j, kernel.value(points, i, pivots, j));
  }
  return values;
}

Matrix KernelExpansion::at(const Kernel& kernel, const Matrix& points) const {
  const Index count = weights.high.rows() - 1;
  const ExtendedMatrix terms = pivots.rows() == count
                                   ? kernel_values(kernel, points, pivots)
                                   : Monomials(kernel.polynomial(), points.cols()).at(points);
  ExtendedMatrix sums(terms.high.rows(), weights.high.cols());
  ExtendedMatrix own(count, 1);
  for (Index k = 0; k < sums.high.cols(); ++k) {
    sums.high.col(k).setConstant(weights.high(count, k));
    sums.low.col(k).setConstant(weights.low(count, k));
    own.high = weights.high.col(k).head(count);
    own.low = weights.low.col(k).head(count);
    add_combination(terms, own, sums, k);
  }
  Matrix values = (sums.high + sums.low).topRows(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    if (!points.row(i).allFinite()) values.row(i).setConstant(kNaN);
  }
  return values;
}

}  // namespace ridgecv
