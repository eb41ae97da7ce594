#include "core/solvers/solver.h"

#include <random>

#include "core/linalg/product.h"

namespace ridgecv {

void project_out(const Matrix& directions, Matrix& x) {
  if (directions.cols() > 0) add_product(x, -1, directions, product(transposed(directions), x));
}

// Gram-Schmidt, twice, which is enough (Giraud, Langou and Rozloznik, 2005).
void extend_basis(Matrix& basis, const Matrix& candidates, double least_share) {
  Index count = basis.cols();
  basis.conservativeResize(candidates.rows(), count + candidates.cols());
  for (Index k = 0; k < candidates.cols(); ++k) {
    Vector v = candidates.col(k);
    const double length = v.norm();
    const auto known = basis.leftCols(count);
    for (int round = 0; round < 2; ++round)
      add_product(v, -1, known, product(transposed(known), v));
    if (v.norm() > least_share * length) basis.col(count++) = v.normalized();
  }
  basis.conservativeResize(Eigen::NoChange, count);
}

// The C++ standard fixes this generator's sequence.
Matrix random_signs(Index rows, Index columns) {
  std::mt19937 bits(columns);
  Matrix signs(rows, columns);
  for (Index i = 0; i < signs.size(); ++i) signs(i) = bits() % 2 == 0 ? 1 : -1;
  return signs;
}

}  // namespace ridgecv
