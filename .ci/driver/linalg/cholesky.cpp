#include "core/linalg/cholesky.h"

#include "core/linalg/pivoted_cholesky.h"
#include "expect.h"

namespace driver {
namespace {

void test_definite(Index size) {
  const Case named("Cholesky", {size});
  const Matrix a = plain_gram(random_matrix(2 * size, size));
  const Matrix identity = Matrix::Identity(size, size);
  const Cholesky cholesky(as_symmetric(a));
  expect(cholesky.dependent().empty(), "no column is dependent");
  Matrix inverse = identity;
  cholesky.solve(inverse);
  expect_close(plain_product(a, inverse), identity, 1e-13, "it solves");
  expect_close(cholesky.inverse(), inverse, 1e-13, "it inverts");
  expect_close(cholesky.inverse_diagonal(), inverse.diagonal(), 1e-13, "it finds diag(A^-1)");

  const Matrix lower = a.triangularView<Eigen::Lower>();
  expect_close(plain_product(lower, invert_lower(a)), identity, 1e-13,
               "invert_lower() inverts, and reads the lower triangle alone");
}

void test_semidefinite() {
  const Case named("Cholesky with dependent columns");
  Matrix x = random_matrix(200, 110);
  x.col(0).setZero();
  x.col(5) *= 1e-9;  // Small, but independent.
  x.col(47) = x.col(3) - 2 * x.col(20);
  x.col(109) = x.col(1) + x.col(60);
  const Cholesky cholesky(as_symmetric(plain_gram(x)));
  expect(cholesky.dependent() == Indices{0, 47, 109}, "it finds them, and no others");

  Matrix nulls = Matrix::Zero(110, 3);
  nulls(0, 0) = nulls(47, 1) = nulls(109, 2) = 1;
  nulls(3, 1) = nulls(1, 2) = nulls(60, 2) = -1;
  nulls(20, 1) = 2;
  Matrix found = cholesky.null_vectors();
  found.row(5) *= 1e-9;
  expect_close(found, nulls, 1e-12, "it finds their null vectors");
}

// Its pivots fall far below a double's rounding.
Extended hilbert(Index i, Index j) { return Extended(1) / to_double(i + j + 1); }

// The most that L L' misses the Hilbert matrix by, in its rows and the first `columns` columns.
double largest_miss(const PivotedCholesky& found, Index columns) {
  double worst = 0;
  for (Index j = 0; j < columns; ++j) {
    for (Index i = j; i < size_of(found.order); ++i) {
      Extended miss = hilbert(found.order[i], found.order[j]);
      for (Index k = 0; k < found.rank; ++k) miss = miss - found.lower(i, k) * found.lower(j, k);
      if (!(std::abs(miss.high) <= worst)) worst = std::abs(miss.high);
    }
  }
  return worst;
}

void test_pivoted(Index size) {
  const Case named("pivoted_cholesky", {size});
  constexpr double kNoise = 1e-27;
  const auto above_noise = [](Index, double remainder) { return remainder - kNoise; };
  const PivotedCholesky found = pivoted_cholesky({size, size, size, hilbert, above_noise});
  expect(size < 20 ? found.rank == size : found.rank < 50, "it stops at the noise, and no sooner");
  expect(largest_miss(found, found.rank) < 1e-30, "L L' = A to 30 digits in the pivots' columns");
  expect(largest_miss(found, size) <= kNoise, "it leaves no more than the noise");
  const Indices rows = index_range(0, size);
  expect(std::is_permutation(rows.begin(), rows.end(), found.order.begin()), "it keeps each row");
  for (Index k = 1; k < found.rank; ++k) {
    expect(found.lower.high(k, k) <= found.lower.high(k - 1, k - 1), "the pivots fall");
    expect(found.lower.high.col(k).head(k).isZero(0), "L is triangular");
  }
}

void test_choice_of_rows() {
  const Case named("pivoted_cholesky");
  const auto latest = [](Index row, double) { return to_double(row); };
  const PivotedCholesky found = pivoted_cholesky({30, 10, 3, hilbert, latest});
  expect(
      found.rank == 3 && Indices(found.order.begin(), found.order.begin() + 3) == Indices{9, 8, 7},
      "it takes the candidates by their priority, and stops");
  expect(largest_miss(found, 3) < 1e-30, "it carries the other rows along");
  expect(pivoted_cholesky({5, 5, 5, hilbert, [](Index, double) { return 0.0; }}).rank == 0,
         "it may take no pivot");
}

void test_combination() {
  const Case named("add_combination");
  ExtendedMatrix a(3 * kPanel, 6);
  for (Index j = 0; j < 6; ++j) {
    for (Index i = 0; i < 3 * kPanel; ++i) a.set(i, j, hilbert(i, j));
  }
  ExtendedMatrix sum(3 * kPanel, 2);
  add_combination(a, negated_row(a, 5), sum, 1, kPanel, kPanel);
  for (Index i = kPanel; i < 2 * kPanel; ++i) {
    Extended miss = sum(i, 1);
    for (Index k = 0; k < 5; ++k) miss = miss + a(i, k) * a(5, k);
    expect(std::abs(miss.high) < 1e-31, "it subtracts a row's combination to 30 digits");
  }
  expect((sum.high.array() != 0).count() == kPanel, "it adds to its rows and column alone");
}

}  // namespace

void test_cholesky() {
  for (const Index size : {1, 7, 25, 48, 49, 110, 203, 499}) test_definite(size);
  test_semidefinite();
  for (const Index size : {1, 8, 13, 300}) test_pivoted(size);
  test_choice_of_rows();
  test_combination();
}

}  // namespace driver
