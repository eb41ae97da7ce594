#include "core/routes/problem.h"

#include <cmath>

#include "core/linalg/pivoted_qr.h"

namespace ridgecv {

Problem::Problem(const Data& inspected, Objective objective)
    : Objective(std::move(objective)), data(inspected) {
  int lowest = std::numeric_limits<int>::max();
  int highest = std::numeric_limits<int>::min();
  for (Index j = 0; j < data.predictors; ++j) {
    const int exponent = standardize[j] ? 0 : -std::ilogb(data.units[j]);
    lowest = std::min(lowest, exponent);
    highest = std::max(highest, exponent);
  }
  if (data.predictors > 0) gain = std::ldexp(1.0, (lowest + highest) / 2);
}

double Problem::spread(double mean, double variance) const {
  if (!intercept) return std::sqrt(std::max(variance, 0.0) + mean * mean);
  const double sd = std::sqrt(std::max(variance, 0.0));
  return sd > kEpsilon * std::abs(mean) ? sd : 0;
}

double Problem::divisor(Index column, double spread) const {
  const double factor = penalty_factor[column];
  if (spread == 0 || factor == kInfinity) return 0;
  if (fixed_scaling != nullptr) spread = fixed_scaling->spread[column];
  const double scale = standardize[column] ? spread : data.units[column];
  return scale * gain * (factor > 0 ? std::sqrt(factor) : 1);
}

Scaling::Scaling(const Problem& problem, const Marginals& marginals)
    : centre(problem.intercept ? marginals.mean : Mean::zero(problem.data.width())),
      spread(problem.data.predictors),
      divisor(problem.data.predictors) {
  penalised.reserve(problem.data.predictors);
  for (Index j = 0; j < problem.data.predictors; ++j) {
    const double mean = std::abs(marginals.mean.high[j]);
    if (mean > 0 && mean < kLeastSquarable &&
        marginals.variance(j) < kLeastSquarable * kLeastSquarable && problem.data.units[j] < 1) {
      throw SpanTooWide(j);
    }
    spread[j] = problem.spread(marginals.mean.high[j], marginals.variance(j));
    divisor[j] = problem.divisor(j, spread[j]);
    if (divisor[j] > 0) (problem.penalty_factor[j] == 0 ? free : penalised).push_back(j);
  }
}

Indices Scaling::free_then_penalised() const {
  Indices columns = free;
  columns.insert(columns.end(), penalised.begin(), penalised.end());
  return columns;
}

bool Scaling::within_rounding(const Vector& mean_squares, const Matrix& slopes, Index rows) const {
  const Vector sizes = (spread.asDiagonal() * slopes).colwise().squaredNorm();
  const double tolerance = rank_tolerance(rows, spread.size());
  return (mean_squares.array() <= tolerance * tolerance * sizes.array()).all();
}

Matrix gather_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor) {
  Matrix out(size_of(wanted), x.cols());
  for (Index k = 0; k < x.cols(); ++k) {
    for (Index i = 0; i < out.rows(); ++i) out(i, k) = x(wanted[i], k) / divisor[wanted[i]];
  }
  return out;
}

void scatter_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor, Matrix& out) {
  const Vector inverse = divisor.cwiseInverse();
  for (Index k = 0; k < x.cols(); ++k) {
    for (Index i = 0; i < x.rows(); ++i) out(wanted[i], k) += x(i, k) * inverse[wanted[i]];
  }
}

Matrix slopes_on(const Indices& columns, const Scaling& scaling, const Matrix& coefficients) {
  Matrix slopes = Matrix::Zero(scaling.divisor.size(), coefficients.cols());
  scatter_scaled(coefficients, columns, scaling.divisor, slopes);
  return slopes;
}

}  // namespace ridgecv
