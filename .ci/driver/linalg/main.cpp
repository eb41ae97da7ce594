// Tests each routine of linalg/ directly, on every instruction set that this processor has.
#include <cstdio>
#include <random>

#include "core/linalg/tridiagonal.h"
#include "core/parallel.h"
#include "core/simd/simd.h"
#include "expect.h"

namespace driver {
namespace {

std::vector<std::string> open_cases;
std::mt19937_64 generator;
int passed = 0;
int failed = 0;

}  // namespace

Case::Case(const std::string& name, const Indices& sizes) {
  open_cases.push_back(name);
  for (const Index size : sizes) open_cases.back() += " " + std::to_string(size);
}

Case::~Case() { open_cases.pop_back(); }

void expect(bool holds, const std::string& claim) {
  ++(holds ? passed : failed);
  if (holds) return;
  for (const std::string& name : open_cases) std::printf("%s: ", name.c_str());
  std::printf("it is not true that %s.\n", claim.c_str());
}

void expect_close(const Matrix& found, const Matrix& expected, double tolerance,
                  const std::string& claim) {
  bool close = found.rows() == expected.rows() && found.cols() == expected.cols();
  if (close && found.size() > 0) {
    close = ((found - expected).array().abs() <= tolerance * expected.cwiseAbs().maxCoeff()).all();
  }
  expect(close, claim);
}

void expect_close(double found, double expected, double tolerance, const std::string& claim) {
  expect(std::abs(found - expected) <= tolerance * std::abs(expected), claim);
}

std::int64_t random_integer(int bits) {
  const auto size = static_cast<std::int64_t>(generator() >> (64 - bits));
  return generator() % 2 == 0 ? size : -size;
}

Matrix random_matrix(Index rows, Index columns) {
  Matrix m(rows, columns);
  for (Index i = 0; i < m.size(); ++i) m(i) = to_double(random_integer(53)) * 0x1p-53;
  return m;
}

Matrix plain_product(const Matrix& a, const Matrix& b) {
  Matrix c = Matrix::Zero(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) c.col(j) += a.col(k) * b(k, j);
  }
  return c;
}

Matrix plain_gram(const Matrix& a) { return plain_product(a.transpose(), a); }

Symmetric as_symmetric(const Matrix& full) {
  Symmetric a(full.rows());
  a.lower().triangularView<Eigen::Lower>() = full;
  a.mirror_diagonal_tiles();
  return a;
}

}  // namespace driver

int main() {
  using namespace driver;
  const ThreadScope scope(2, [] {});
  for (const simd::Routines* const* set = simd::supported(); *set != nullptr; ++set) {
    std::printf("Testing linalg with the %s routines.\n", (*set)->name);
    simd::activate(**set);
    const Case named((*set)->name);
    for (const auto test :
         {test_extended, test_products, test_cholesky, test_tridiagonal, test_orthogonal}) {
      generator.seed(1);
      test();
    }
  }
  std::printf("linalg: %d passed, %d failed\n", passed, failed);
  return failed > 0 ? 1 : 0;
}
