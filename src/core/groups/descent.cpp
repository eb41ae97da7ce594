#include "core/groups/descent.h"

#include <cmath>

#include "core/linalg/cholesky.h"
#include "core/solvers/solver.h"

namespace ridgecv {
namespace {

// A point in the coordinates of the descent.
struct Position {
  Vector place;
  Vector stretch;  // The derivative of log(lambda).
  Vector gradient;

  Position(const Minimum& point, const Vector& traces)
      : place(traces.cwiseQuotient(point.lambda).array().log1p()),
        stretch(-1 - point.lambda.cwiseQuotient(traces).array()),
        gradient(point.at.gradient.cwiseProduct(stretch)) {}
};

// Newton's step for the penalties that no bound holds. The gradient damps each by itself, so that
// one on a plateau does not cut the others short.
Vector newton_step(const Matrix& hessian, const Vector& gradient, const Indices& moving) {
  Matrix step = -select_rows(gradient, moving);
  Symmetric system(size_of(moving));
  system.lower() = select_columns(select_rows(hessian, moving), moving);
  system.lower().diagonal() += step.cwiseAbs() / kLongestDescentStep;
  Cholesky(std::move(system)).solve(step);
  step /= std::max(1.0, step.cwiseAbs().maxCoeff() / kLongestDescentStep);
  return spread_rows(step, moving, gradient.size());
}

// With Powell's damping, which keeps it positive definite where the criterion is concave.
void update_hessian(Matrix& hessian, const Vector& step, Vector change) {
  const Vector expected = product(hessian, step);
  const double energy = step.dot(expected);
  if (!(energy > 0)) return;
  if (step.dot(change) < kLeastKeptCurvature * energy) {
    change = expected + (change - expected) *
                            ((1 - kLeastKeptCurvature) * energy / (energy - step.dot(change)));
  }
  add_product(hessian, 1 / step.dot(change), change, transposed(change));
  add_product(hessian, -1 / energy, expected, transposed(expected));
}

Indices not_held(const Descent& descent, const Minimum& point) {
  Indices moving;
  for (Index g = 0; g < point.lambda.size(); ++g) {
    const double slope = point.at.gradient[g];
    if ((slope > 0 && point.lambda[g] > descent.least_share * descent.traces[g]) ||
        (slope < 0 && point.lambda[g] < kInfinitePenaltyShare * descent.traces[g])) {
      moving.push_back(g);
    }
  }
  return moving;
}

// Backtracks until the criterion falls enough (Armijo's rule), give or take the tolerance.
std::optional<Minimum> line_search(const Descent& descent, const Criterion& criterion,
                                   const Minimum& from, Vector step) {
  const Position here(from, descent.traces);
  for (int cut = 0; cut <= kMostBacktracks; ++cut) {
    const Vector ratios = (here.place + step).unaryExpr([](double place) {
      return std::expm1(std::max(place, 0.0));
    });
    Minimum next = descent.evaluate(criterion, descent.traces.cwiseQuotient(ratios));
    const double promised = here.gradient.dot(Position(next, descent.traces).place - here.place);
    const double change = next.at.value - from.at.value;
    if (change <= kLeastGain * std::min(promised, 0.0) + descent.tolerance) return next;
    step *= std::clamp(promised / (2 * (promised - change)), 0.1, 0.5);  // A parabola's minimum.
  }
  return std::nullopt;
}

}  // namespace

Minimum Descent::evaluate(const Criterion& criterion, const Vector& lambda) const {
  Minimum point{within_bounds(lambda), {kInfinity, Vector::Zero(lambda.size())}};
  try {
    Evaluation at = criterion(point.lambda);
    if (std::isfinite(at.value + at.gradient.sum())) point.at = std::move(at);
  } catch (const Declined&) {
    point.at.value = kInfinity;
  }
  return point;
}

Minimum Descent::minimise(const Criterion& criterion, Minimum start,
                          const Vector& curvature) const {
  Minimum best = std::move(start);
  Position here(best, traces);
  Matrix hessian = curvature.cwiseProduct(here.stretch.cwiseAbs2())
                       .cwiseMax(here.gradient.cwiseAbs() / kLongestDescentStep)
                       .asDiagonal();
  for (int count = 0; count < kMostDescentSteps; ++count) {
    const Indices moving = not_held(*this, best);
    if (moving.empty()) break;
    const Vector step = newton_step(hessian, here.gradient, moving);
    std::optional<Minimum> next = line_search(*this, criterion, best, step);
    if (!next) break;
    const double gain = best.at.value - next->at.value;
    best = *std::move(next);
    if (-here.gradient.dot(step) < tolerance || gain <= 0) break;
    Position there(best, traces);
    update_hessian(hessian, there.place - here.place, there.gradient - here.gradient);
    here = std::move(there);
  }
  return best;
}

}  // namespace ridgecv
