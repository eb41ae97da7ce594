#include "core/linalg/shift_interpolation.h"

#include <cmath>

namespace ridgecv {
namespace {

// The relative error is the product over the nodes of (e - pole) / (e + node), times that of
// (shift - node) / (shift + pole). A Moebius map pairs each eigenvalue e with a shift.
struct Pairs {
  Eigen::ArrayXd eigenvalues;
  Eigen::ArrayXd shifts;

  // Zolotarev's points are even in the argument of the elliptic function dn. Two terms of its
  // series do, since the error is measured. They start at the least shift, and end just short of
  // infinity.
  Pairs(double least, double largest, Index count) : eigenvalues(count), shifts(count) {
    const double span = std::log1p(largest / least);
    const double period = span + std::log(16);
    const auto log_dn = [&](double u) {
      return std::log(1 / std::cosh(u * period / 2) + 1 / std::cosh((2 - u) * period / 2));
    };
    for (Index k = 0; k < count; ++k) {
      const double u = to_double(k) / (to_double(count) - 0.5);
      const double t = span * std::max(0.0, (log_dn(u) - log_dn(0)) / (log_dn(1) - log_dn(0)));
      eigenvalues[k] = least * std::expm1(t);
      shifts[k] = k == 0 ? least : largest / std::expm1(span - t);
    }
  }

  Eigen::ArrayXd by_eigenvalue(double pole, double node) const {
    return (eigenvalues - pole).abs() / (eigenvalues + node);
  }
  Eigen::ArrayXd by_shift(double pole, double node) const {
    return (shifts - node).abs() / (shifts + pole);
  }
};

double worst_error(const Pairs& chosen, const Pairs& samples) {
  Eigen::ArrayXd first = Eigen::ArrayXd::Ones(samples.shifts.size());
  Eigen::ArrayXd second = first;
  double error = 2;  // The peak may lie between samples.
  for (Index k = 0; k < chosen.shifts.size(); ++k) {
    first *= samples.by_eigenvalue(chosen.eigenvalues[k], chosen.shifts[k]);
    second *= samples.by_shift(chosen.eigenvalues[k], chosen.shifts[k]);
    error *= first.maxCoeff() * second.maxCoeff();
    first /= first.maxCoeff();
    second /= second.maxCoeff();
  }
  return error;
}

}  // namespace

ShiftInterpolation::ShiftInterpolation(double least, double largest, double relative_error) {
  largest = std::max(largest, least);
  const double digits = -std::log10(relative_error);
  auto count = 1 + static_cast<Index>(digits * (std::log1p(largest / least) + 2) / 4.2);
  const auto pairs = [&](Index size) { return Pairs(least, largest, size); };
  while (worst_error(pairs(count), pairs(8 * count)) > relative_error) ++count;
  const Pairs chosen = pairs(count);
  Eigen::ArrayXd errors = Eigen::ArrayXd::Ones(count);
  for (Index next = 0; size_of(nodes_) < count; errors /= errors.maxCoeff(&next)) {
    poles_.push_back(chosen.eigenvalues[next]);
    nodes_.push_back(chosen.shifts[next]);
    errors *= chosen.by_eigenvalue(poles_.back(), nodes_.back());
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
