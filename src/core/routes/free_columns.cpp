#include "core/routes/free_columns.h"

namespace ridgecv {

FreeColumns::FreeColumns(std::unique_ptr<Solver> free_solver, Index regressands)
    : solver(std::move(free_solver)),
      regression(solver->solve(all_targets({Vector::Zero(1)}, regressands))) {}

FreeColumns FreeColumns::eliminate(GramSystem own, Matrix& rhs) {
  const Matrix overlap = own.rhs.leftCols(rhs.rows());
  std::unique_ptr<Solver> solver = solve_gram(std::move(own), {});
  if (solver->bounds().least_shift(kTrustedCondition) > 0) throw Declined();
  FreeColumns free(std::move(solver), rhs.rows() + rhs.cols());
  add_product(rhs, -1, transposed(overlap), free.regression.rightCols(rhs.cols()));
  return free;
}

Matrix FreeColumns::slopes(const Scaling& scaling, const Matrix& coefficients) const {
  Matrix slopes = slopes_on(scaling.penalised, scaling, coefficients);
  if (!solver) return slopes;
  scatter_scaled(-product(regression.leftCols(coefficients.rows()), coefficients), scaling.free,
                 scaling.divisor, slopes);
  return slopes;
}

}  // namespace ridgecv
