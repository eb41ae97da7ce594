// Extended precision, against 128-bit integers.
#include "core/linalg/extended.h"

#include "expect.h"

namespace driver {
namespace {

__extension__ using Wide = __int128;

constexpr int kTrials = 20000;

// For an x that is a whole multiple of 2^exponent.
Wide whole(Extended x, int exponent = 0) {
  return static_cast<Wide>(std::ldexp(x.high, -exponent)) +
         static_cast<Wide>(std::ldexp(x.low, -exponent));
}

Matrix whole_numbers(Index rows, Index columns, int bits) {
  Matrix m(rows, columns);
  for (Index i = 0; i < m.size(); ++i) m(i) = to_double(random_integer(bits));
  return m;
}

void test_two_sum() {
  bool exact = true;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double a = std::ldexp(to_double(random_integer(53)), trial % 70);
    const double b = std::ldexp(to_double(random_integer(53)), trial / 70 % 70);
    const Extended sum = two_sum(a, b);
    exact = exact && sum.high == a + b && whole(sum) == whole(a) + whole(b);
  }
  expect(exact, "two_sum() is exact");
}

// The first factor goes up to 9e307, and the error down to 1e-301.
void test_two_product() {
  for (const int exponent : {0, 970, -950}) {
    const Case named("two_product", {exponent});
    bool exact = true;
    for (int trial = 0; trial < kTrials; ++trial) {
      const std::int64_t a = random_integer(53);
      const std::int64_t b = random_integer(53);
      const Extended found =
          two_product(std::ldexp(to_double(a), exponent), std::ldexp(to_double(b), -53));
      exact = exact && whole(found, exponent - 53) == static_cast<Wide>(a) * b;
    }
    expect(exact, "it is exact");
  }
}

// A compiler that fuses would carry the unrounded product into the sum.
void test_sum_of_a_product() {
  bool exact = true;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::int64_t a = random_integer(40);
    const std::int64_t b = random_integer(40);
    const double c = to_double(random_integer(53));
    const double product = to_double(static_cast<Wide>(a) * b);
    exact = exact && whole(two_sum(to_double(a) * to_double(b), c)) == whole(product) + whole(c);
  }
  expect(exact, "two_sum() takes a product as it was rounded");
}

void test_arithmetic() {
  double worst = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Matrix parts = random_matrix(4, 1);
    const Extended a = two_sum(2 + parts(0), parts(1) * kEpsilon);
    const Extended b = two_sum(2 + parts(2), parts(3) * kEpsilon);
    for (const Extended again : {a * b / b, square_root(a * a), a + b - b}) {
      const double error = std::abs((again.high - a.high) + (again.low - a.low));
      if (!(error <= worst)) worst = error;
    }
  }
  expect(worst < 1e-30, "each operation is undone to 30 digits");
}

// Sums of products of 40-bit numbers need about 85 bits.
void test_vector_routines() {
  constexpr Index kRows = 3 * kPanel;
  constexpr Index kColumns = 19;
  const simd::Routines& fast = simd::active();
  const Matrix a = whole_numbers(kRows, kColumns, 40);
  ExtendedMatrix x(kRows, 1);
  x.high = whole_numbers(kRows, 1, 40);
  x.low = whole_numbers(kRows, 1, 2);

  ExtendedMatrix by_columns(kRows, 1);
  ExtendedMatrix at_once(kRows, 1);
  for (Index j = 0; j < kColumns; ++j) {
    fast.add_scaled_extended(&a(0, j), x(j).high, by_columns.from(), kRows);
  }
  fast.add_times_vector_extended(View(a).block(), x.from(), at_once.from());
  ExtendedMatrix dot(1, 1);
  fast.add_dot_extended(a.data(), x.from(), dot.from(), kRows);

  Wide exact_dot = 0;
  for (Index i = 0; i < kRows; ++i) {
    Wide exact = 0;
    for (Index j = 0; j < kColumns; ++j) exact += whole(a(i, j)) * whole(x(j));
    expect(whole(by_columns(i)) == exact, "add_scaled_extended() is exact");
    expect(whole(at_once(i)) == exact, "add_times_vector_extended() is exact");
    exact_dot += whole(a(i, 0)) * whole(x(i));
  }
  expect(whole(dot(0)) == exact_dot, "add_dot_extended() is exact");
}

// Each panel holds its rows side by side.
void test_tile(bool weighted) {
  constexpr Index kDepth = 50;
  const Matrix a = whole_numbers(kPanel, kDepth, 36);
  const Matrix b = whole_numbers(kPanel, kDepth, 30);
  const Vector weights = weighted ? whole_numbers(kDepth, 1, 22) : Matrix::Ones(kDepth, 1);
  const Vector a_lengths = (a * weights.asDiagonal()).rowwise().norm();
  const Vector b_lengths = b.rowwise().norm();
  ExtendedMatrix c(kPanel, kPanel);
  simd::active().multiply_tile_extended({a.data(), b.data(), weighted ? weights.data() : nullptr,
                                         a_lengths.data(), b_lengths.data(), kDepth, c.from(),
                                         kPanel});
  for (Index i = 0; i < kPanel; ++i) {
    for (Index j = 0; j < kPanel; ++j) {
      Wide exact = 0;
      for (Index k = 0; k < kDepth; ++k)
        exact += whole(a(i, k)) * whole(b(j, k)) * whole(weights[k]);
      expect(whole(c(i, j)) == exact, "multiply_tile_extended() is exact");
    }
  }
}

}  // namespace

void test_extended() {
  test_two_sum();
  test_two_product();
  test_sum_of_a_product();
  test_arithmetic();
  test_vector_routines();
  test_tile(false);
  test_tile(true);
}

}  // namespace driver
