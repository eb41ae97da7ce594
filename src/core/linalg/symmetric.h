#pragma once

#include "core/linalg/product.h"

namespace ridgecv {

// A symmetric matrix that keeps only its lower triangle, padded with zeros for the vector routines.
class Symmetric {
 public:
  explicit Symmetric(Index size);  // All zero.
  Symmetric(const Symmetric& other);
  Symmetric(Symmetric&&) = default;
  Symmetric& operator=(const Symmetric&) = delete;
  Symmetric& operator=(Symmetric&&) = default;
  ~Symmetric() = default;

  Index size() const { return size_; }
  auto lower() { return storage_.topLeftCorner(size_, size_); }
  auto lower() const { return storage_.topLeftCorner(size_, size_); }
  Vector diagonal() const { return lower().diagonal(); }
  Matrix release() && { return std::move(storage_); }

  // Call after writing single entries through lower(), and before any product.
  void mirror_diagonal_tiles();

  // this += factor * a * b', for a product that is symmetric, from row and column `first` on.
  void add_outer_product(double factor, const View& a, const View& b, Index first = 0);

  // y = this * x for padded vectors, from row and column `first` (a multiple of kPanel) on.
  void multiply(const double* x, double* y, Index first = 0) const;

  Matrix times(const Matrix& x) const;

 private:
  Index size_;
  Matrix storage_;
};

}  // namespace ridgecv
