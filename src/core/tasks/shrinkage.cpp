#include "core/tasks/shrinkage.h"

#include "core/parallel.h"

namespace ridgecv {

Shrinkage::Shrinkage(Vector values, Matrix rhs, Vector lambda, double equal_share)
    : values_(std::move(values)), rhs_(std::move(rhs)), lambda_(std::move(lambda)) {
  if (equal_share == 0) return;
  Matrix inverse(lambda_.size(), values_.size());
  for (Index k = 0; k < inverse.cols(); ++k) {
    inverse.col(k) = (values_[k] + (1 - equal_share) * lambda_.array()).inverse();
  }
  factors_.resize(1 + rhs_.cols(), Panels(0, 0));
  parallel_for(size_of(factors_), product_of(16, inverse.size(), factors_.size()), [&](Index k) {
    factors_[k] = k == 0 ? Panels(inverse) : Panels(Matrix(inverse * rhs_.col(k - 1).asDiagonal()));
  });
}

void Shrinkage::sums(const View& scores, const Vector& shares, Index response, Matrix& fit,
                     Matrix& leverage) const {
  fit.resize(scores.rows, lambda_.size());
  leverage.resize(scores.rows, lambda_.size());
  if (factors_.empty()) {
    for (Index l = 0; l < lambda_.size(); ++l) {
      const Vector shifts = lambda_[l] * (1 - shares.array());
      simd::active().shifted_sums(scores.block(), values_.data(), rhs_.col(response).data(),
                                  shifts.data(), fit.col(l).data(), leverage.col(l).data());
    }
    return;
  }
  assign_outer_product(fit, scores, factors_[1 + response]);
  if (response > 0) return;
  Matrix squares(scores.rows, scores.columns);
  for (Index k = 0; k < scores.columns; ++k) {
    const double* column = scores.data + k * scores.column_step;
    simd::active().multiply_entries(column, column, 1, squares.col(k).data(), scores.rows);
  }
  assign_outer_product(leverage, squares, factors_[0]);
}

}  // namespace ridgecv
