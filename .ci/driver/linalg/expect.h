// What the tests of linalg/ share. They compare with plain loops, or with answers known exactly.
#pragma once

#include <cstdint>
#include <string>

#include "core/linalg/symmetric.h"

namespace driver {

using namespace ridgecv;

// Names the case in each failure, for as long as it lives.
class Case {
 public:
  explicit Case(const std::string& name, const Indices& sizes = {});
  ~Case();
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;
};

void expect(bool holds, const std::string& claim);

// No entry is further off than `tolerance` times the largest that is expected. NaN fails.
void expect_close(const Matrix& found, const Matrix& expected, double tolerance,
                  const std::string& claim);
void expect_close(double found, double expected, double tolerance, const std::string& claim);

// The same numbers in every run, on every system.
std::int64_t random_integer(int bits);  // Of either sign.
Matrix random_matrix(Index rows, Index columns);

Matrix plain_product(const Matrix& a, const Matrix& b);
Matrix plain_gram(const Matrix& a);  // a' a
Symmetric as_symmetric(const Matrix& full);

void test_extended();
void test_products();
void test_cholesky();
void test_tridiagonal();
void test_orthogonal();

}  // namespace driver
