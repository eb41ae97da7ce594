#pragma once

#include "core/linalg/product.h"

namespace ridgecv {

// The two sums over eigen-directions k that leave-one-out needs, for each row i and penalty:
//   fit = sum(score_ik rhs_k / (value_k + mu))    leverage = sum(score_ik^2 / (value_k + mu))
// Without row i the objective has less weight, so mu = lambda * (1 - that row's share).
class Shrinkage {
 public:
  // `equal_share` is every row's share of the weight, or 0 if they differ.
  Shrinkage(Vector values, Matrix rhs, Vector lambda, double equal_share);

  // The rows are padded. Call it for the responses in turn: leverages may carry over from the
  // first.
  void sums(const View& scores, const Vector& shares, Index response, Matrix& fit,
            Matrix& leverage) const;

 private:
  Vector values_;
  Matrix rhs_;
  Vector lambda_;
  // With equal shares both sums are matrix products: these hold the leverages' factor, then each
  // response's.
  std::vector<Panels> factors_;
};

}  // namespace ridgecv
