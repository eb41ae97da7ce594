// The kernels that the core evaluates by itself. R's constructor of the same name gives the
// parameters.
#include <array>
#include <stdexcept>

#include "core/kernels/kernel.h"

namespace ridgecv {
namespace {

// exp(t) by Horner's rule on the first terms of its series, of which only the leading ones are
// large enough to need extended precision.
Extended exp_series(Extended t, int terms, int leading) {
  static const std::array<Extended, 32> kInverseFactorials = [] {
    std::array<Extended, 32> inverses{1};
    for (int k = 1; k < 32; ++k) inverses[k] = inverses[k - 1] / k;
    return inverses;
  }();
  double tail = 0;
  for (int k = terms - 1; k >= leading; --k) tail = tail * t.high + kInverseFactorials[k].high;
  Extended sum = tail;
  for (int k = leading - 1; k >= 0; --k) sum = sum * t + kInverseFactorials[k];
  return sum;
}

// exp(-t) for t >= 0: a power of two, times an entry of a table, times a short series.
Extended precise_decay(Extended t) {
  constexpr int kSteps = 2048;
  static const Extended kStep = Extended(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56) / kSteps;
  static const std::vector<Extended> kTable = [] {
    std::vector<Extended> table(kSteps);
    for (int k = 0; k < kSteps; ++k) table[k] = 1 / exp_series(kStep * k, 32, 20);
    return table;
  }();
  if (!(t.high < 700)) return 0;  // A distance that overflows leaves NaN.
  const int steps = static_cast<int>(std::lrint(t.high / kStep.high));
  const Extended value = kTable[steps % kSteps] * exp_series(kStep * steps - t, 8, 4);
  const double scale = std::ldexp(1.0, -(steps / kSteps));
  return {value.high * scale, value.low * scale};
}

KernelFormula decaying(simd::Pairing distance, double gamma) {
  return {distance,
          [=](double* values, Index count) { simd::active().decay(values, gamma, count); },
          [=](Extended value) { return precise_decay(value * gamma); },
          {}};
}

template <class Number>
Number power(Number base, int degree) {
  Number result = base;
  for (int k = 1; k < degree; ++k) result = result * base;
  return result;
}

KernelFormula polynomial(int degree, double scale, double offset) {
  Vector coefficients = Vector::Ones(1);
  for (int k = 0; k < degree; ++k) {
    coefficients = multiply_polynomials(coefficients, Eigen::Vector2d(offset, scale));
  }
  const auto fast = [=](double* values, Index count) {
    for (Index i = 0; i < count; ++i) values[i] = power(scale * values[i] + offset, degree);
  };
  return {simd::Pairing::kProduct, fast,
          [=](Extended value) { return power(value * scale + offset, degree); }, coefficients};
}

}  // namespace

KernelFormula kernel_formula(const std::string& name, const KernelParameters& parameters) {
  const auto get = [&](const char* parameter) { return parameters.at(parameter); };
  if (name == "linear") return polynomial(1, 1, 0);
  if (name == "poly")
    return polynomial(static_cast<int>(get("degree")), get("scale"), get("offset"));
  if (name == "rbf") return decaying(simd::Pairing::kSquaredDistance, get("gamma"));
  if (name == "laplace") return decaying(simd::Pairing::kAbsoluteDistance, get("gamma"));
  throw std::invalid_argument("The core has no formula for the kernel " + name + ".");
}

}  // namespace ridgecv
