#include "core/linalg/lanczos.h"

#include <cmath>

#include "core/parallel.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

// The residual and the size of the solution at one shift, for a right-hand side of length 1, by the
// recurrences of conjugate gradients.
class Convergence {
 public:
  explicit Convergence(const LanczosPlan& plan)
      : shift_(plan.least_lambda), relative_error_(plan.relative_error) {}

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
    return std::max(kRoundingOfRhs, relative_error_ * shift_ * std::sqrt(solution_square_));
  }

 private:
  double shift_;
  double relative_error_;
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
bool hopeless(const Convergence& convergence, Index steps, Index budget) {
  const double done = std::log(convergence.residual()) / std::log(convergence.goal());
  const double spent = to_double(steps) / to_double(budget);
  return spent > 0.25 && done < spent * spent / 2;
}

}  // namespace

std::optional<LanczosForm> lanczos(const Operator& a, const Vector& rhs, const LanczosPlan& plan) {
  const simd::Routines& fast = simd::active();
  const Index n = padded(rhs.size());
  Matrix basis(n, 0);
  Tridiagonal t{Vector(plan.most_steps), Vector::Zero(plan.most_steps)};
  Vector current(n);
  Vector next = Vector::Zero(n);
  next.head(rhs.size()) = rhs;
  double length = rhs.norm();
  if (!(length > 0)) return std::nullopt;
  Convergence convergence(plan);
  for (Index k = 0; k < plan.most_steps; ++k) {
    checkpoint();
    if (plan.orthogonal && hopeless(convergence, k, plan.most_steps)) break;
    if (k == basis.cols()) basis.conservativeResize(n, std::min(plan.most_steps, 2 * k + 96));
    fast.centre(next.data(), n, 1 / length, 0, 0, current.data());
    basis.col(k) = current;
    a(current, next);
    if (k > 0) fast.add_scaled(&basis(0, k - 1), -(t.off_diagonal[k] = length), next.data(), n);
    t.diagonal[k] = fast.dot(next.data(), current.data(), n);
    fast.add_scaled(current.data(), -t.diagonal[k], next.data(), n);
    length = plan.orthogonal ? reorthogonalize(basis.leftCols(k + 1), next) : next.norm();
    convergence.advance(t.diagonal[k], t.off_diagonal[k], length);
    if (convergence.broke_down()) break;
    if (convergence.residual() <= convergence.goal()) {
      return LanczosForm{
          {t.diagonal.head(k + 1), t.off_diagonal.head(k + 1)}, std::move(basis), rhs.size()};
    }
  }
  return std::nullopt;
}

}  // namespace ridgecv
