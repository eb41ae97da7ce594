#include "eigensolver.h"

#include <Eigen/Eigenvalues>

#include "core/types.h"

namespace driver {

using ridgecv::Matrix;
using ridgecv::Vector;

bool eigensolver(int size, double* diagonal, double* off_diagonal, double* values,
                 double* vectors) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(
      Vector::Map(diagonal, size), Vector::Map(off_diagonal, size - 1),
      vectors == nullptr ? Eigen::EigenvaluesOnly : Eigen::ComputeEigenvectors);
  Vector::Map(values, size) = solver.eigenvalues();
  if (vectors != nullptr) Matrix::Map(vectors, size, size) = solver.eigenvectors();
  return solver.info() == Eigen::Success;
}

}  // namespace driver
