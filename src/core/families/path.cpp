#include "core/families/path.h"

#include <cmath>
#include <set>

#include "core/bounds/bounded_newton.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/solvers/krylov_solver.h"

namespace ridgecv {
namespace {

// Lagrange's weights for the value at 0, on as many of the first nodes as is stable.
Vector interpolation_weights(const std::vector<double>& nodes) {
  Vector weights = Vector::Ones(1);
  for (Index count = 1; count < size_of(nodes); ++count) {
    Vector next = Vector::Ones(count + 1);
    for (Index k = 0; k < count; ++k) {
      const double inverse_gap = 1 / (nodes[count] - nodes[k]);
      next[k] = weights[k] * nodes[count] * inverse_gap;
      next[count] *= -nodes[k] * inverse_gap;
    }
    if (!(next.lpNorm<1>() <= kMostMagnification)) break;
    weights = std::move(next);
  }
  return weights;
}

}  // namespace

std::vector<const Iterate*> Path::at(const Vector& lambda) {
  std::set<double, std::greater<>> wanted;
  for (Index l = 0; l < lambda.size(); ++l) wanted.insert(likelihood_.shift(lambda[l]));
  Progress progress(0.9);
  for (const double spacing : kRoundSpacings) {
    const Progress round(progress, 1 / to_double(std::size(kRoundSpacings)));
    const double ratio = std::exp(spacing);
    std::vector<double> chosen;
    double last = kInfinity;
    for (const double shift : wanted) {
      const bool known = fits_.count(shift) > 0;
      if (!known && shift * ratio > last && shift != *wanted.rbegin()) continue;
      if (!known) chosen.push_back(shift);
      last = shift;
    }
    solve(chosen);
  }
  std::vector<const Iterate*> found;
  for (Index l = 0; l < lambda.size(); ++l)
    found.push_back(&fits_.at(likelihood_.shift(lambda[l])));
  return found;
}

// In batches whose coefficients stay in cache.
void Path::solve(const std::vector<double>& shifts) {
  if (likelihood_.bounded()) return solve_within_bounds(shifts);
  const Index batch = std::clamp<Index>(16384 / (likelihood_.size() + 1), 1, 8) * kPanel;
  Progress progress(1);
  for (Index first = 0; first < size_of(shifts); first += batch) {
    std::vector<Iterate> own;
    for (Index k = first; k < std::min(first + batch, size_of(shifts)); ++k) {
      own.push_back({shifts[k], start(shifts[k])});
    }
    minimise(likelihood_, own, kNewtonError);
    for (Iterate& iterate : own) {
      iterate.gradient = Vector();
      fits_.emplace(iterate.shift, std::move(iterate));
    }
    progress.advance(to_double(own.size()) / to_double(shifts.size()));
  }
}

void Path::solve_within_bounds(const std::vector<double>& shifts) {
  Progress progress(1);
  for (const double shift : shifts) {
    Iterate own{shift, start(shift)};
    const auto above = fits_.upper_bound(shift);
    minimise_within_bounds(likelihood_, own, above == fits_.end() ? own.z : above->second.z);
    fits_.emplace(shift, std::move(own));
    progress.advance(1 / to_double(shifts.size()));
  }
}

// What is interpolated is z times the diagonal Hessian, which for least squares would be constant.
Vector Path::start(double shift) const {
  auto above = fits_.upper_bound(shift);
  auto below = std::make_reverse_iterator(above);
  if (above == fits_.end()) return likelihood_.null_model();
  if (below == fits_.rend() || below->first == 0) return above->second.z;
  std::vector<const Iterate*> nearest;
  std::vector<double> nodes;
  while (size_of(nodes) < kMostNodes) {
    const double up = above == fits_.end() ? kInfinity : above->first / shift;
    const double down = below == fits_.rend() ? kInfinity : shift / below->first;
    if (std::min(up, down) == kInfinity) break;
    nearest.push_back(up < down ? &(above++)->second : &(below++)->second);
    nodes.push_back(std::log(nearest.back()->shift / shift));
  }
  const Vector weights = interpolation_weights(nodes);
  const double curvature = nearest[0]->curvature;
  const auto diagonal = [&](double own) {
    return curvature * likelihood_.variances() + own * likelihood_.penalised();
  };
  Vector sum = Vector::Zero(likelihood_.size());
  for (Index k = 0; k < weights.size(); ++k) {
    sum += weights[k] * nearest[k]->z.cwiseProduct(diagonal(nearest[k]->shift));
  }
  return sum.cwiseQuotient(diagonal(shift));
}

double Path::df(const Iterate& at) const {
  if (likelihood_.bounded()) return df_within_bounds(likelihood_, at);
  const Coordinates& coordinates = likelihood_.coordinates();
  const double free =
      product_of(coordinates.free() - coordinates.intercepts(), likelihood_.family().width());
  const double penalised = likelihood_.penalised().sum();
  if (at.shift == 0) return free + penalised;
  if (!likelihood_.affords_hessian()) return free + estimate_df(at);
  const Progress none(0);
  const double lost =
      at.shift * likelihood_.hessian(at).inverse_diagonal().dot(likelihood_.penalised());
  return free + std::max(penalised - lost, 0.0);
}

// The Hessian's products come from differences of gradients.
double Path::estimate_df(const Iterate& at) const {
  const Vector& penalised = likelihood_.penalised();
  const auto gradient = [&](const Vector& z) {
    std::vector<Iterate> one{{0, z}};
    likelihood_.evaluate(one, nullptr);
    return one[0].gradient;
  };
  const Vector base = gradient(at.z);
  const Operator times = [&](const Vector& x, Vector& y) {
    const Vector own = x.head(base.size()).cwiseProduct(penalised);
    const double step = std::sqrt(kEpsilon / own.cwiseAbs2().dot(likelihood_.variances()));
    y.setZero();
    y.head(base.size()) = (gradient(at.z + step * own) - base).cwiseProduct(penalised) / step;
  };
  const Vector diagonal = at.curvature * likelihood_.variances().cwiseProduct(penalised);
  const Index rows = likelihood_.sample().size() * likelihood_.family().width();
  const Multiplier multiply = [&](const std::vector<Multiplication>& jobs) {
    for (const Multiplication& job : jobs) times(*job.x, *job.y);
  };
  return KrylovSolver({multiply, 0, Matrix(base.size(), 0), diagonal, rows})
      .df(Vector::Constant(1, at.shift))[0];
}

// The true df is a slowly changing multiple of that for rows of equal curvature. Each stretch is
// halved until its ends predict its middle.
Vector Path::df(const std::vector<const Iterate*>& fits, bool& estimated) const {
  const Index count = size_of(fits);
  const double size = to_double(likelihood_.size());
  const double work = product_of(count, size, size, size + to_double(likelihood_.sample().size()));
  Vector found(count);
  estimated = estimated || !likelihood_.affords_hessian();
  if (work <= kCheapDfWork || likelihood_.bounded()) {  // Bounds make it jump.
    parallel_for(count, 100 * work, [&](Index l) { found[l] = df(*fits[l]); });
    return found;
  }
  const auto rough = [&](Index l) {
    const Vector own = fits[l]->curvature * likelihood_.variances();
    const double intercepts =
        product_of(likelihood_.coordinates().intercepts(), likelihood_.family().width());
    return own.cwiseQuotient(likelihood_.diagonal(fits[l]->curvature, fits[l]->shift)).sum() -
           intercepts;
  };
  const Vector roughs = Vector::NullaryExpr(count, rough).cwiseMax(kEpsilon);
  const auto between = [&](Index a, Index b, Index l) {
    const double share = (roughs[l] - roughs[a]) / (roughs[b] - roughs[a] + kEpsilon);
    return roughs[l] * ((1 - share) * found[a] / roughs[a] + share * found[b] / roughs[b]);
  };
  const std::function<void(Index, Index, bool)> fill = [&](Index a, Index b, bool trusted) {
    if (b - a < 2) return;
    if (trusted) {
      for (Index l = a + 1; l < b; ++l) found[l] = between(a, b, l);
      estimated = true;
      return;
    }
    Index middle = a + 1;
    while (middle + 1 < b && roughs[middle] < (roughs[a] + roughs[b]) / 2) ++middle;
    found[middle] = df(*fits[middle]);
    const bool close = std::abs(between(a, b, middle) - found[middle]) <=
                       4 * kDfInterpolationError * found[middle];
    fill(a, middle, close);
    fill(middle, b, close);
  };
  found[0] = df(*fits[0]);
  if (count > 1) found[count - 1] = df(*fits[count - 1]);
  fill(0, count - 1, false);
  return found;
}

}  // namespace ridgecv
