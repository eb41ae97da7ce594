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

// Only an eigenvalue that equals the deflation's can have its vectors mixed with the nulls.
void drop_nulls(Eigensystem& system) {
  Indices kept;
  Matrix mixed(system.vectors.rows(), 0);
  for (Index k = 0; k < system.values.size(); ++k) {
    const double length = system.vectors.col(k).norm();
    if (length < 1 - kLanczosError) {
      const Index before = mixed.cols();
      if (length > kLeastNewShare / 10) extend_basis(mixed, system.vectors.col(k), kLeastNewShare);
      if (mixed.cols() == before) continue;
      system.vectors.col(k) = mixed.col(before);
    }
    kept.push_back(k);
  }
  system = {select_columns(system.vectors, kept), select_rows(system.values, kept), {}};
}

// The C++ standard fixes this generator's sequence.
Matrix random_signs(Index rows, Index columns) {
  std::mt19937 bits(columns);
  Matrix signs(rows, columns);
  for (Index i = 0; i < signs.size(); ++i) signs(i) = bits() % 2 == 0 ? 1 : -1;
  return signs;
}

}  // namespace ridgecv
