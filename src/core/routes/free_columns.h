// The unpenalised columns, eliminated by regressing the penalised columns and the responses on them
// (the Frisch-Waugh-Lovell theorem). What is left to solve is a Schur complement.
#pragma once

#include "core/routes/problem.h"
#include "core/solvers/gram_solver.h"

namespace ridgecv {

struct FreeColumns {
  std::unique_ptr<Solver> solver;  // Null if there are none.
  Matrix regression;               // The penalised columns' coefficients, then the responses'.

  FreeColumns() = default;
  FreeColumns(std::unique_ptr<Solver> free_solver, Index regressands);
  // From their own normal equations. Takes their share out of the penalised columns' `rhs`.
  static FreeColumns eliminate(GramSystem own, Matrix& rhs);

  // The slopes that go with these scaled, penalised coefficients, when the response is zero.
  Matrix slopes(const Scaling& scaling, const Matrix& coefficients) const;
};

}  // namespace ridgecv
