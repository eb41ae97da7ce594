#pragma once

namespace driver {

// Stands in for R's LAPACK.
bool eigensolver(int size, double* diagonal, double* off_diagonal, double* values, double* vectors);

}  // namespace driver
