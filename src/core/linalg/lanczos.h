// The Lanczos process: a tridiagonal reduction that starts from the right-hand side, and so can
// stop as soon as it holds the solution for every penalty.
#pragma once

#include <functional>
#include <optional>

#include "core/linalg/product.h"
#include "core/linalg/tridiagonal.h"

namespace ridgecv {

// y = A x for a positive semi-definite A, on vectors that are padded with zeros.
using Operator = std::function<void(const Vector& x, Vector& y)>;

struct LanczosPlan {
  double least_lambda;
  double relative_error;
  Index most_steps;
  // Keeps the basis orthonormal and the steps few, at a cost that grows with their square. The run
  // also gives up early, if it is far behind.
  bool orthogonal;
  double enough = 0;  // A residual of this share of the right-hand side ends it too.
};

struct LanczosForm {
  Tridiagonal tridiagonal;
  Matrix storage;
  Index size;

  // Its first column is the direction of the right-hand side.
  auto basis() const { return storage.topLeftCorner(size, tridiagonal.size()); }
};

// Solves (A + lambda I) x = rhs for all lambda >= least_lambda, to the relative error or to the
// rounding of rhs. The caller multiplies, so that several runs can share a pass over the data.
class Lanczos {
 public:
  Lanczos(const Vector& rhs, const LanczosPlan& plan);

  bool running() const { return running_; }
  // Set image() to A times direction(), and then advance.
  const Vector& direction() const { return current_; }
  Vector& image() { return next_; }
  void advance();
  // Nothing if the steps ran out.
  std::optional<LanczosForm> result() &&;

 private:
  void turn_to_next();
  void follow_solution(double diagonal, double previous_off);
  double goal() const;
  bool hopeless() const;

  LanczosPlan plan_;
  Index size_;
  Matrix basis_;
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
  Vector current_;
  Vector next_;
  double length_;  // Of next_.
  bool running_;
  bool converged_ = false;
  // Of conjugate gradients at the least penalty, for a right-hand side of length 1:
  double pivot_ = 1;
  double residual_ = 1;
  double direction_square_ = 0;
  double solution_square_ = 0;
};

std::optional<LanczosForm> lanczos(const Operator& a, const Vector& rhs, const LanczosPlan& plan);

}  // namespace ridgecv
