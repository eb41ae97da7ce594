// Iteration for a matrix with a few huge columns, whose rounding would drown the others' residuals.
//
// They are eliminated as if they had no shift, which leaves a Schur complement P that all shifts
// share. Their own shift then returns as a correction of low rank (Woodbury, 1950): with R the
// regression of the other columns on them, and d their part of the solution, the rest is
// (P + shift I)^-1 (b + shift R'd).
#pragma once

#include "core/solvers/iterative_solver.h"

namespace ridgecv {

// As solve_iteratively(), where some of the systems have a border.
IterativeSolvers solve_bordered(std::vector<IterativeSystem> systems, const Grid& grid);

}  // namespace ridgecv
