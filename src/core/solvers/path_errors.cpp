#include "core/solvers/path_errors.h"

#include <cmath>

#include "core/linalg/product.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// `errors` and the size of their `squares` are shifts by responses.
CancellingSums completed(const Matrix& errors, const Matrix& squares, const QuadraticForm& error) {
  const Index count = errors.rows();
  CancellingSums all{Vector(errors.size()), Vector(errors.size())};
  for (Index y = 0; y < errors.cols(); ++y) {
    all.sums.segment(y * count, count) = errors.col(y).array() + error.constant[y];
    all.terms.segment(y * count, count) =
        squares.col(y).head(count).array() + error.constant_terms[y];
  }
  return all;
}

}  // namespace

// The shifts lie along the vector lanes.
CancellingSums errors_by_response(const Tridiagonal& t, const Matrix& rhs,
                                  const QuadraticForm& error, const Vector& shifts) {
  const simd::Routines& fast = simd::active();
  const Index count = padded(shifts.size());
  Vector lanes = Vector::Ones(count);
  lanes.head(shifts.size()) = shifts;
  const Panels square(error.square);
  Matrix z(count, t.size());
  Matrix gradient(count, t.size());
  Matrix errors = Matrix::Zero(count, rhs.cols());
  Matrix square_lengths = Matrix::Zero(count, rhs.cols());
  for (Index y = 0; y < rhs.cols(); ++y) {
    if (y % 16 == 15) checkpoint();
    for (Index i = 0; i < t.size(); ++i) z.col(i).setConstant(rhs(i, y));
    t.solve_rows(z, lanes);
    assign_outer_product(gradient, z, square);
    fast.add_row_dots(View(z).block(), gradient.data(), errors.col(y).data());
    fast.add_row_dots(View(z).block(), z.data(), square_lengths.col(y).data());
    add_product(errors.col(y), -2, z, error.linear.col(y));
  }
  const double largest = t.size() == 0 ? 0 : error.square_terms.maxCoeff();
  return completed(errors.topRows(shifts.size()), largest * square_lengths, error);
}

// With d_i = 1 / (e_i + shift), d_i d_j = (d_i - d_j) / (e_j - e_i). That moves the shift out of
// the quadratic term, so one product serves all shifts. Close eigenvalues keep the direct form.
CancellingSums errors_by_partial_fractions(const Eigensystem& system, const QuadraticForm& error,
                                           const Vector& shifts) {
  const Vector& e = system.values;
  const Matrix& g = system.rhs;
  const Index size = e.size();
  Matrix shrink(shifts.size(), size);
  for (Index i = 0; i < size; ++i) shrink.col(i) = (shifts.array() + e[i]).inverse();
  Matrix coupling(size, size);
  std::vector<std::pair<Index, Index>> close;
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) {
      const double gap = e[j] - e[i];
      const bool apart =
          std::abs(gap) > kCloseEigenvalues * std::max(e[i], e[j]) + e[size - 1] / kRoughCondition;
      coupling(i, j) = apart ? error.square(i, j) / gap : 0;
      if (!apart && i <= j) close.emplace_back(i, j);
    }
  }
  if (size_of(close) > size * size / 16)
    return errors_by_response(Tridiagonal::from_diagonal(e), g, error, shifts);

  const Matrix first_order = 2 * g.cwiseProduct(product(coupling, g) - error.linear);
  Matrix errors = product(shrink, first_order);
  const Matrix g_transposed = g.transpose();
  for (Index first = 0; first < size_of(close); first += size) {
    const Index count = std::min(size, size_of(close) - first);
    Matrix shrinks(shifts.size(), count);
    Matrix sizes(g.cols(), count);
    for (Index k = 0; k < count; ++k) {
      const auto [i, j] = close[first + k];
      shrinks.col(k) =
          (i == j ? 1 : 2) * error.square(i, j) * shrink.col(i).cwiseProduct(shrink.col(j));
      sizes.col(k) = g_transposed.col(i).cwiseProduct(g_transposed.col(j));
    }
    add_product(errors, 1, shrinks, transposed(sizes));
  }
  return completed(
      errors,
      product(Matrix(shrink.cwiseAbs2() * error.square_terms.asDiagonal()), Matrix(g.cwiseAbs2())),
      error);
}

}  // namespace ridgecv
