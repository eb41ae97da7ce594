#include "core/linalg/lanczos.h"

#include <cmath>

#include "core/parallel.h"

namespace ridgecv {
namespace {

constexpr double kRelativeError = 1e-12;
constexpr double kRoundingOfRhs = 1e-17;

// The residual and the size of the solution at one shift, for a right-hand side of length 1, by the
// recurrences of conjugate gradients.
class Progress {
 public:
  explicit Progress(double shift) : shift_(shift) {}

  void advance(double diagonal, double previous_off, double next_off) {
    const double ratio = previous_off / pivot_;
    pivot_ = diagonal + shift_ - previous_off * ratio;
    direction_square_ = 1 + ratio * ratio * direction_square_;
    const double step = residual_ / pivot_;
    // The steps of conjugate gradients make acute angles, so this is a lower bound.
    solution_square_ += step * step * direction_square_;
    residual_ = next_off * step;
  }

  bool broke_down() const { return !(pivot_ > 0); }
  double residual() const { return residual_; }
  // The error is at most residual / shift, because the matrix has no negative eigenvalue.
  double goal() const {
    return std::max(kRoundingOfRhs, kRelativeError * shift_ * std::sqrt(solution_square_));
  }

 private:
  double shift_;
  double pivot_ = 1;
  double residual_ = 1;
  double direction_square_ = 0;
  double solution_square_ = 0;
};

// Removes what rounding has let back in along the basis; twice if that was most of the vector.
double reorthogonalize(const View& basis, Vector& v) {
  const simd::Routines& fast = simd::active();
  Vector along(basis.columns);
  double square = 0;
  for (int round = 0; round < 2; ++round) {
    fast.transpose_times_vector(basis.block(), v.data(), along.data());
    fast.add_times_vector(basis.block(), along.data(), -1, v.data());
    square = fast.dot(v.data(), v.data(), v.size());
    if (square > along.squaredNorm()) break;
  }
  return std::sqrt(square);
}

// Convergence speeds up as it goes, so give up only when it is far behind.
bool hopeless(const Progress& progress, Index steps, Index budget) {
  const double done = std::log(progress.residual()) / std::log(progress.goal());
  const double spent = volume(steps) / volume(budget);
  return spent > 0.25 && done < spent * spent / 2;
}

}  // namespace

std::optional<LanczosForm> lanczos(const Symmetric& a, const Vector& rhs, double least_lambda) {
  const Index n = a.size();
  const Index budget = n / 3;
  if (!(rhs.norm() > 0)) return std::nullopt;
  Matrix basis(padded(n), budget);
  Tridiagonal t{Vector(budget), Vector::Zero(budget)};
  Vector next = Vector::Zero(padded(n));
  next.head(n) = rhs;
  double length = rhs.norm();
  Progress progress(least_lambda);
  for (Index k = 0; k < budget && !hopeless(progress, k, budget); ++k) {
    checkpoint();
    basis.col(k) = next / length;
    if (k > 0) t.off_diagonal[k] = length;
    a.multiply(basis.col(k).data(), next.data());
    if (k > 0) next -= length * basis.col(k - 1);
    t.diagonal[k] = next.dot(basis.col(k));
    next -= t.diagonal[k] * basis.col(k);
    length = reorthogonalize(basis.leftCols(k + 1), next);
    progress.advance(t.diagonal[k], t.off_diagonal[k], length);
    if (progress.broke_down()) break;
    if (progress.residual() <= progress.goal()) {
      return LanczosForm{{t.diagonal.head(k + 1), t.off_diagonal.head(k + 1)},
                         basis.topLeftCorner(n, k + 1)};
    }
  }
  return std::nullopt;
}

}  // namespace ridgecv
