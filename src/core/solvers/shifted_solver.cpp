#include "core/solvers/shifted_solver.h"

#include "core/linalg/product.h"

namespace ridgecv {

// A step that is a share s of x leaves an error of about s squared.
void correct(Matrix& x, const std::function<Matrix(const Matrix&)>& step) {
  for (int round = 0; round < 4; ++round) {
    const Matrix change = step(x);
    x += change;
    if ((column_dots(change, change).array() <= 1e-14 * column_dots(x, x).array()).all()) return;
  }
}

void project_out(const Matrix& directions, Matrix& x) {
  if (directions.cols() > 0) add_product(x, -1, directions, product(transposed(directions), x));
}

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

}  // namespace ridgecv
