#include "core/linalg/shift_interpolation.h"

#include <cmath>

namespace ridgecv {

// The relative error is the product over the nodes of (e - pole) / (e + node), times that of
// (shift - node) / (shift + pole). A Moebius map pairs each eigenvalue with a shift, so that both
// products peak at the same pair, which is the next one taken.
ShiftInterpolation::ShiftInterpolation(double least, double largest, double relative_error) {
  constexpr double kPi = 3.141592653589793;
  largest = std::max(largest, least);
  const double span = std::log1p(largest / least);
  const auto candidates = static_cast<Index>(32 * (span + 4));
  Eigen::ArrayXd eigenvalues(candidates);
  Eigen::ArrayXd shifts(candidates);
  for (Index g = 0; g < candidates; ++g) {  // Closer towards the ends, as the nodes are.
    const double t = span * (1 - std::cos(kPi * to_double(g) / to_double(candidates))) / 2;
    eigenvalues[g] = least * std::expm1(t);
    shifts[g] = largest / std::expm1(span - t);
  }
  shifts[0] = least;
  Eigen::ArrayXd by_eigenvalue = Eigen::ArrayXd::Ones(candidates);
  Eigen::ArrayXd by_shift = by_eigenvalue;
  Index next = 0;
  for (double error = 1; 2 * error > relative_error;) {  // The peak may lie between candidates.
    poles_.push_back(eigenvalues[next]);
    nodes_.push_back(shifts[next]);
    by_eigenvalue *= (eigenvalues - poles_.back()).abs() / (eigenvalues + nodes_.back());
    by_shift *= (shifts - nodes_.back()).abs() / (shifts + poles_.back());
    const double first = by_eigenvalue.maxCoeff(&next);
    const double second = by_shift.maxCoeff();
    by_eigenvalue /= first;
    by_shift /= second;
    error *= first * second;
  }
}

Vector ShiftInterpolation::weights(double shift, const Indices& used) const {
  return Vector::NullaryExpr(size_of(used), [&](Index k) {
    const double own = nodes_[used[k]];
    double weight = 1;
    for (const Index j : used) {
      weight *= (own + poles_[j]) / (shift + poles_[j]);
      if (j != used[k]) weight *= (shift - nodes_[j]) / (own - nodes_[j]);
    }
    return weight;
  });
}

}  // namespace ridgecv
