// Products, at sizes on both sides of every tile, panel and block.
#include "core/linalg/symmetric.h"
#include "expect.h"

namespace driver {
namespace {

constexpr double kRounding = 1e-14;

// The result is a block of a larger matrix, whose other entries must not change.
void test_add_product(Index rows, Index depth, Index columns) {
  const Case named("add_product", {rows, depth, columns});
  const Matrix a = random_matrix(rows, depth);
  const Matrix b = random_matrix(depth, columns);
  const Matrix a_transposed = a.transpose();
  const Matrix b_transposed = b.transpose();
  const Matrix start = random_matrix(rows + 9, columns + 2);
  Matrix expected = start;
  expected.block(1, 1, rows, columns) -= 0.5 * plain_product(a, b);
  for (const View& left : {View(a), transposed(a_transposed)}) {
    for (const View& right : {View(b), transposed(b_transposed)}) {
      Matrix found = start;
      add_product(found.block(1, 1, rows, columns), -0.5, left, right);
      expect_close(found, expected, kRounding, "it adds to its block alone");
    }
  }
}

void test_packed(Index rows, Index size) {
  const Case named("packed products", {rows, size});
  const Matrix a = random_matrix(padded(rows), size);
  const Matrix b = random_matrix(size, size).triangularView<Eigen::Lower>();
  const Matrix expected = plain_product(a.topRows(rows), b.transpose());
  for (const Part part : {Part::kAll, Part::kLower}) {
    Matrix found = Matrix::Constant(rows, size, kNaN);
    assign_outer_product(found, a, Panels(b), part);
    expect_close(found, expected, kRounding, "assign_outer_product() overwrites");
  }
  Matrix found = expected;
  add_outer_product(found, Panels(a.topRows(rows)), Panels(b));
  expect_close(found, 2 * expected, kRounding, "add_outer_product() adds");
  expect_close(column_dots(a, a), plain_gram(a).diagonal(), kRounding, "column_dots() is right");
}

void test_symmetric(Index size) {
  const Case named("Symmetric", {size});
  const Matrix a = random_matrix(size, 5);
  const Matrix full = plain_gram(a.transpose());
  Symmetric built(size);
  built.add_outer_product(1, a, a);
  expect_close(built.lower().triangularView<Eigen::Lower>(), full.triangularView<Eigen::Lower>(),
               kRounding, "it holds the lower triangle");

  const Matrix x = random_matrix(size, 2);
  expect_close(Symmetric(built).times(x), plain_product(full, x), kRounding, "a copy multiplies");
  expect_close(as_symmetric(full).times(x), plain_product(full, x), kRounding,
               "it multiplies when written by entries");

  const Index first = size / 2 / kPanel * kPanel;
  const Index rest = size - first;
  Vector in = Vector::Zero(padded(size));
  Vector out = Vector::Constant(padded(size), kNaN);
  in.head(size) = x.col(0);
  built.multiply(in.data(), out.data(), first);
  expect_close(out.segment(first, rest),
               plain_product(full.bottomRightCorner(rest, rest), in.segment(first, rest)),
               kRounding, "a trailing block multiplies");
}

}  // namespace

void test_products() {
  for (const Index rows : {0, 1, 2, 5, 6, 7, 8, 13, 23, 24, 32, 33, 50}) {
    for (const Index columns : {0, 1, 3, 4, 5, 8, 9, 15}) {
      for (const Index depth : {0, 1, 32, 33}) test_add_product(rows, depth, columns);
    }
  }
  test_add_product(197, 259, 131);
  for (const Index size : {1, 7, 8, 21}) test_packed(size + 10, size);
  for (const Index size : {1, 7, 8, 9, 33, 203, 811}) test_symmetric(size);
}

}  // namespace driver
