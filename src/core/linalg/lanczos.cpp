#include "core/linalg/lanczos.h"

#include <cmath>

#include "core/parallel.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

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

}  // namespace

Lanczos::Lanczos(const Vector& rhs, const LanczosPlan& plan)
    : plan_(plan),
      size_(rhs.size()),
      basis_(padded(size_), 0),
      current_(padded(size_)),
      next_(with_padding(rhs)),
      length_(rhs.norm()),
      running_(length_ > 0 && plan.most_steps > 0) {
  if (running_) turn_to_next();
}

void Lanczos::turn_to_next() {
  const Index k = size_of(diagonal_);
  if (k == basis_.cols()) {
    basis_.conservativeResize(Eigen::NoChange, std::min(plan_.most_steps, 2 * k + 96));
  }
  simd::active().centre(next_.data(), next_.size(), 1 / length_, 0, 0, current_.data());
  basis_.col(k) = current_;
  off_diagonal_.push_back(k > 0 ? length_ : 0);
}

void Lanczos::advance() {
  const simd::Routines& fast = simd::active();
  const Index k = size_of(diagonal_);
  const Index n = next_.size();
  if (k > 0) fast.add_scaled(&basis_(0, k - 1), -length_, next_.data(), n);
  diagonal_.push_back(fast.dot(next_.data(), current_.data(), n));
  fast.add_scaled(current_.data(), -diagonal_[k], next_.data(), n);
  length_ = plan_.orthogonal ? reorthogonalize(basis_.leftCols(k + 1), next_)
                             : std::sqrt(fast.dot(next_.data(), next_.data(), n));
  follow_solution(diagonal_[k], off_diagonal_[k]);
  converged_ = pivot_ > 0 && residual_ <= goal();
  running_ = pivot_ > 0 && !converged_ && k + 1 < plan_.most_steps && !hopeless();
  if (running_) turn_to_next();
}

void Lanczos::follow_solution(double diagonal, double previous_off) {
  const double ratio = previous_off / pivot_;
  pivot_ = diagonal + plan_.least_lambda - previous_off * ratio;
  direction_square_ = 1 + ratio * ratio * direction_square_;
  const double step = residual_ / pivot_;
  // The steps of conjugate gradients make acute angles, so this is a lower bound.
  solution_square_ += step * step * direction_square_;
  residual_ = length_ * step;
}

// The error is at most residual / shift, because the matrix has no negative eigenvalue.
double Lanczos::goal() const {
  return std::max({kRoundingOfRhs, plan_.enough,
                   plan_.relative_error * plan_.least_lambda * std::sqrt(solution_square_)});
}

// Convergence speeds up as it goes, so give up only when it is far behind.
bool Lanczos::hopeless() const {
  if (!plan_.orthogonal) return false;
  const double done = std::log(residual_) / std::log(goal());
  const double spent = to_double(diagonal_.size()) / to_double(plan_.most_steps);
  return spent > 0.25 && done < spent * spent / 2;
}

std::optional<LanczosForm> Lanczos::result() && {
  if (!converged_) return std::nullopt;
  basis_.conservativeResize(Eigen::NoChange, size_of(diagonal_));
  return LanczosForm{{to_vector(diagonal_), to_vector(off_diagonal_)}, std::move(basis_), size_};
}

std::optional<LanczosForm> lanczos(const Operator& a, const Vector& rhs, const LanczosPlan& plan) {
  Lanczos run(rhs, plan);
  while (run.running()) {
    checkpoint();
    a(run.direction(), run.image());
    run.advance();
  }
  return std::move(run).result();
}

}  // namespace ridgecv
