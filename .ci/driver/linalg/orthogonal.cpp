// Pivoted QR and Jacobi's SVD, which must keep the digits of every column, however small it is.
#include "core/linalg/householder.h"
#include "core/linalg/jacobi.h"
#include "core/linalg/pivoted_qr.h"
#include "expect.h"

namespace driver {
namespace {

// Powers of two from 1 down to 2^-bits, in a scrambled order.
Vector grades(Index size, int bits) {
  Vector scales(size);
  for (Index j = 0; j < size; ++j) {
    scales[j] = std::ldexp(1.0, -static_cast<int>(j * 11 % size * bits / size));
  }
  return scales;
}

Pivoting by_length(const Matrix& a, Index candidates) {
  const Vector lengths = a.leftCols(candidates).colwise().norm();
  return {rank_tolerance(a.rows(), candidates) * lengths, Vector::Ones(candidates), 0, a.rows()};
}

void test_reflection(Index size) {
  const Case named("make_reflection", {size});
  const Vector x = random_matrix(size, 1);
  Vector v = x;
  const Reflection h = make_reflection(v.data(), size);
  expect_close(x - h.factor * v.dot(x) * v, h.length * Vector::Unit(size, 0), 1e-15,
               "it maps x to the first axis");
}

// The last two columns are right-hand sides.
void test_graded_qr(Index rows, Index columns, Index rank) {
  const Case named("reveal_rank", {rows, columns, rank});
  const Vector scales = grades(columns + 2, 200);
  const Matrix even = plain_product(random_matrix(rows, rank), random_matrix(rank, columns + 2));
  const Matrix a = even * scales.asDiagonal();
  const RevealedRank qr = reveal_rank(a, by_length(a, columns));
  expect(size_of(qr.pivots) == rank, "it finds the rank");
  const Matrix r = (scales.cwiseInverse().asDiagonal() * qr.r_transposed).transpose();
  expect_close(plain_gram(r), plain_gram(even), 1e-12, "R'R = A'A, whatever a column's scale");
  for (Index k = 0; k < size_of(qr.pivots); ++k) {
    const auto row = qr.r_transposed.col(k);
    expect(row.head(columns).cwiseAbs().maxCoeff() <= std::abs(row[qr.pivots[k]]) * (1 + 1e-6),
           "each pivot is the largest of its row");
    expect(r.col(qr.pivots[k]).tail(r.rows() - k - 1).isZero(0), "R is triangular");
  }
}

void test_choice_of_pivots() {
  const Case named("reveal_rank");
  Matrix a = random_matrix(120, 90);
  a.col(1) = 3 * a.col(0);
  a.col(80) = a.col(2) - 2 * a.col(70);
  a.col(85) = a.col(4) + 1e-10 * a.col(85);  // Nearly dependent, but well above the noise.
  a.col(89) *= 1e6;

  Pivoting pivoting = by_length(a, a.cols());
  pivoting.first_group = 3;
  const RevealedRank grouped = reveal_rank(a, pivoting);
  expect(size_of(grouped.pivots) == 88, "it tells near dependence from dependence");
  expect(grouped.first_group_rank == 2 && grouped.pivots[0] == 1 && grouped.pivots[2] == 89,
         "the first group comes first");

  pivoting.first_group = 0;
  pivoting.priority[7] = 1e9;
  pivoting.most_rank = 2;
  expect(reveal_rank(a, pivoting).pivots == Indices{7, 89}, "it follows the priorities and stops");

  pivoting = by_length(a, a.cols());
  pivoting.priority.resize(0);
  const std::vector<Dependence> found = reveal_rank(a, pivoting).dependences;
  expect(found.size() == 2, "in order, it lists the dependent columns");
  if (found.size() != 2) return;
  expect(found[0].column == 1 && found[1].column == 80, "it blames the later column");
  expect_close(found[0].weights, Vector::Constant(1, 3), 1e-14, "it finds a multiple");
  expect_close(found[1].weights, Vector::Unit(79, 1) - 2 * Vector::Unit(79, 69), 1e-13,
               "it finds a combination");
}

// Without pivoting on the rows, a heavy row's rounding would bury the others.
void test_graded_rows() {
  Matrix a = random_matrix(4, 3);
  a.row(3) << 1e30, 1e30, 0;
  const Pivoting exact{Vector::Zero(3), Vector::Ones(3), 0, 3};
  const RevealedRank qr = reveal_rank(a, exact);
  // The heavy row takes the sum of the first two columns, which leaves their difference.
  Matrix light(3, 2);
  light << a.col(0).head(3) - a.col(1).head(3), a.col(2).head(3);
  const Matrix gram = plain_gram(light);
  expect_close(std::abs(qr.r_transposed(qr.pivots[1], 1) * qr.r_transposed(qr.pivots[2], 2)),
               std::sqrt(gram(0, 0) * gram(1, 1) - gram(0, 1) * gram(0, 1)), 1e-13,
               "reveal_rank() keeps light rows apart from a heavy one");
}

// Orthogonal vectors that rebuild each column to its own scale fix every singular value to as many
// digits, since the columns are well conditioned but for their scale.
void test_jacobi(Index size, int bits) {
  const Case named("jacobi_svd", {size, bits});
  const Matrix even = random_matrix(2 * size + 1, size);
  Vector scales = grades(size, bits);
  std::sort(scales.data(), scales.data() + size, std::greater<>());
  const Matrix identity = Matrix::Identity(size, size);
  const SingularForm svd = jacobi_svd(even * scales.asDiagonal(), identity);
  expect_close(plain_gram(svd.vectors), identity, 1e-13, "the left vectors are orthonormal");
  expect_close(plain_gram(svd.carried), identity, 1e-13, "the right vectors are orthonormal");
  const Matrix rebuilt =
      plain_product(svd.vectors * svd.values.asDiagonal(), svd.carried.transpose());
  expect_close(rebuilt * scales.cwiseInverse().asDiagonal(), even, 1e-12,
               "it rebuilds each column to its own scale");
}

// With A'A = V S^2 V', the columns of A V / S are orthonormal.
void test_truncated_svd(Index rows, Index columns, Index rank) {
  const Case named("truncated_svd", {rows, columns, rank});
  const Matrix a = plain_product(random_matrix(rows, rank), random_matrix(rank, columns));
  const SingularForm svd = truncated_svd(a);
  expect(svd.values.size() == rank, "it drops what is only rounding");
  const Matrix identity = Matrix::Identity(rank, rank);
  expect_close(plain_gram(svd.vectors), identity, 1e-13, "the right vectors are orthonormal");
  expect_close(plain_gram(plain_product(a, svd.vectors) * svd.values.cwiseInverse().asDiagonal()),
               identity, 1e-12, "so are the left vectors that they imply");
  expect_close(svd.values.norm(), a.norm(), 1e-14, "it keeps all of the matrix");
}

void test_small_singular_value() {
  Matrix a(2, 2);
  a << 1, 1e-40, 1, -1e-40;
  expect_close(truncated_svd(a).values.minCoeff(), std::sqrt(2) * 1e-40, 1e-15,
               "truncated_svd() does not take a small column for rounding");
}

}  // namespace

void test_orthogonal() {
  for (const Index size : {1, 2, 9, 40}) test_reflection(size);
  test_graded_qr(1, 1, 1);
  test_graded_qr(30, 7, 7);
  test_graded_qr(9, 40, 9);
  test_graded_qr(150, 100, 100);
  test_graded_qr(150, 100, 70);
  test_graded_qr(90, 200, 75);
  test_choice_of_pivots();
  test_graded_rows();
  for (const Index size : {1, 2, 17, 40, 170}) {
    for (const int bits : {0, 8, 200}) test_jacobi(size, bits);
  }
  test_truncated_svd(5, 3, 0);
  test_truncated_svd(40, 9, 9);
  test_truncated_svd(9, 40, 9);
  test_truncated_svd(70, 50, 21);
  test_small_singular_value();
}

}  // namespace driver
