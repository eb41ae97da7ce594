// Tridiagonal matrices, and the two reductions to them.
#include "core/linalg/householder.h"
#include "core/linalg/lanczos.h"
#include "core/linalg/shift_interpolation.h"
#include "expect.h"

namespace driver {
namespace {

Matrix dense(const Tridiagonal& t, double shift = 0) {
  Matrix full = Matrix::Zero(t.size(), t.size());
  for (Index i = 0; i < t.size(); ++i) {
    full(i, i) = t.diagonal[i] + shift;
    if (i > 0) full(i, i - 1) = full(i - 1, i) = t.off_diagonal[i];
  }
  return full;
}

// The matrix of second differences, whose eigenvalues are known.
void test_known_spectrum(Index size) {
  const Case named("Tridiagonal", {size});
  Tridiagonal t{Vector::Constant(size, 2), Vector::Constant(size, -1)};
  t.off_diagonal[0] = 0;
  Vector values(size);
  for (Index k = 0; k < size; ++k) {
    values[k] = std::pow(2 * std::sin(std::acos(0.0) * to_double(k + 1) / to_double(size + 1)), 2);
    expect(t.eigenvalues_below(values[k] - 1e-9) == k, "it counts eigenvalues");
  }
  expect(t.eigenvalues_below(kNaN) == size, "NaN counts as below");
  const double excess = t.largest_eigenvalue() / values[size - 1];
  expect(excess >= 1 - 4 * kEpsilon && excess <= 1.5, "it bounds the largest eigenvalue");
  expect_close(t.eigenvalues(nullptr), values, 1e-13, "it finds the eigenvalues");

  Vector shifts(kPanel);
  shifts << 1e-2, 0.1, 1, 3, 10, 1e4, 1e12, 1e100;
  const Vector counts = t.shrunk_counts(shifts);
  for (Index k = 0; k < kPanel; ++k) {
    const Vector inverses = (values.array() + shifts[k]).inverse();
    expect_close(counts[k], values.dot(inverses), 1e-13, "shrunk_counts() never cancels");
    expect_close(t.inverse_trace(shifts[k]), inverses.sum(), 1e-12, "inverse_trace() is right");
  }
  if (size > 100) return;

  Matrix vectors;
  t.eigenvalues(&vectors);
  expect_close(plain_product(dense(t), vectors), vectors * values.asDiagonal(), 1e-13,
               "it finds the eigenvectors");
  const Matrix rhs = random_matrix(kPanel, size);
  Matrix solved = rhs;
  t.solve_rows(solved, shifts);
  for (Index k = 0; k < kPanel; ++k) {
    expect_close(plain_product(solved.row(k), dense(t, shifts[k])), rhs.row(k), 1e-13, "it solves");
  }
}

void test_tridiagonalize(const std::string& kind, const Matrix& a) {
  const Index size = a.rows();
  const Case named("tridiagonalize " + kind, {size});
  const HouseholderForm form = tridiagonalize(as_symmetric(a));
  const Matrix identity = Matrix::Identity(size, size);
  Matrix q = identity;
  form.basis.apply(q);
  expect_close(plain_gram(q), identity, 1e-14, "Q is orthogonal");
  expect_close(plain_product(plain_product(q, dense(form.tridiagonal)), q.transpose()), a, 3e-14,
               "A = Q T Q'");
  form.basis.apply_transposed(q);
  expect_close(q, identity, 1e-14, "Q' undoes Q");
}

void test_lanczos(bool orthogonal) {
  const Case named(orthogonal ? "Lanczos, reorthogonalised" : "Lanczos");
  constexpr Index kSize = 150;
  constexpr double kLeastLambda = 1;
  const Matrix a = plain_gram(random_matrix(kSize / 2, kSize));
  const Symmetric stored = as_symmetric(a);
  const Operator times = [&](const Vector& x, Vector& y) { stored.multiply(x.data(), y.data()); };
  const Vector solution = random_matrix(kSize, 1);
  for (const double lambda : {kLeastLambda, 1e3}) {
    const Vector rhs = plain_product(a, solution) + lambda * solution;
    const auto form = lanczos(times, rhs, {kLeastLambda, 1e-10, 4 * kSize, orthogonal});
    expect(form.has_value(), "it converges");
    if (!form) continue;
    const Index steps = form->tridiagonal.size();
    Matrix rows = Matrix::Zero(kPanel, steps);
    rows(0, 0) = rhs.norm();
    form->tridiagonal.solve_rows(rows, Vector::Constant(kPanel, lambda));
    const Vector found = plain_product(form->basis(), rows.row(0).transpose());
    expect((found - solution).norm() <= 1e-10 * solution.norm(), "it keeps its error bound");
    if (orthogonal) {
      expect_close(plain_gram(form->basis()), Matrix::Identity(steps, steps), 1e-14,
                   "the basis is orthonormal");
    }
  }
  const LanczosPlan few_steps{kLeastLambda, 1e-10, 5, orthogonal};
  expect(!lanczos(times, solution, few_steps), "it gives nothing when the steps run out");
  expect(!lanczos(times, Vector::Zero(kSize), few_steps), "it gives nothing for a zero vector");
}

void test_shift_interpolation(Index decades) {
  const Case named("interpolation between shifts", {decades});
  const double least = std::pow(10, -to_double(decades));
  const ShiftInterpolation interpolation(least, 1, 1e-9);
  const Vector nodes = to_vector(interpolation.nodes());
  double worst = 0;
  for (int s = 0; s < 150; ++s) {
    const double shift = least * std::pow(1.37, s);
    const Vector weights = interpolation.weights(shift);
    for (int e = 0; e < 200; ++e) {
      const double eigenvalue = std::pow(0.73, e);
      const double found = (weights.array() / (nodes.array() + eigenvalue)).sum();
      worst = std::max(worst, std::abs(found * (shift + eigenvalue) - 1));
    }
  }
  expect(worst <= 1e-9, "it keeps its bound");
  expect(to_double(nodes.size()) <= 10 + 5.2 * to_double(decades), "its nodes are few");
}

}  // namespace

void test_tridiagonal() {
  for (const Index decades : {0, 3, 8, 16}) test_shift_interpolation(decades);
  for (const Index size : {1, 2, 9, 100, 1501}) test_known_spectrum(size);
  for (const Index size : {0, 1, 2, 3, 8, 31, 32, 33, 65, 150}) {
    test_tridiagonalize("dense", plain_gram(random_matrix(size, size)));
    test_tridiagonalize("of rank 2", plain_gram(random_matrix(2, size)));
    test_tridiagonalize("diagonal", Vector(random_matrix(size, 1)).asDiagonal());
  }
  test_lanczos(true);
  test_lanczos(false);
}

}  // namespace driver
