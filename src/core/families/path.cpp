#include "core/families/path.h"

#include <cmath>
#include <set>
#include <utility>

#include "core/bounds/bounded_newton.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/solvers/krylov_solver.h"

namespace ridgecv {
namespace {

// Lagrange's weights in barycentric form (Berrut and Trefethen, 2004), on as many of the rising
// nodes about a point as is stable.
class Interpolator {
 public:
  explicit Interpolator(Vector nodes) : nodes_(std::move(nodes)) {}

  // `above` is the first node past the point.
  Vector weights(double point, Index above) {
    Vector all = Vector::Zero(nodes_.size());
    for (Index count = std::min(nodes_.size(), kMostNodes); count > 1; count = count * 3 / 4) {
      choose(std::clamp<Index>(above - count / 2, 0, nodes_.size() - count), count);
      auto own = all.segment(first_, count).array();
      own = factors_.array() / (point - nodes_.segment(first_, count).array());
      own /= own.sum();
      if (own.abs().sum() <= kMostMagnification) return all;
      own = 0;
    }
    all[point - nodes_[above - 1] < nodes_[above] - point ? above - 1 : above] = 1;
    return all;
  }

 private:
  void choose(Index first, Index count) {
    if (first == first_ && count == factors_.size()) return;
    first_ = first;
    const auto own = nodes_.segment(first, count).array();
    factors_.resize(count);
    for (Index k = 0; k < count; ++k)
      factors_[k] = 1 / ((own[k] - own.head(k)).prod() * (own[k] - own.tail(count - k - 1)).prod());
  }

  Vector nodes_;
  Index first_ = 0;
  Vector factors_;
};

}  // namespace

std::vector<const Iterate*> Path::at(const Vector& lambda) {
  std::set<double, std::greater<>> unknown;
  for (Index l = 0; l < lambda.size(); ++l) {
    if (fits_.count(likelihood_.shift(lambda[l])) == 0)
      unknown.insert(likelihood_.shift(lambda[l]));
  }
  solve({unknown.begin(), unknown.end()});
  std::vector<const Iterate*> found;
  for (Index l = 0; l < lambda.size(); ++l)
    found.push_back(&fits_.at(likelihood_.shift(lambda[l])));
  return found;
}

// A panel of fits at a time, until they predict the rest.
void Path::solve(std::vector<double> shifts) {
  Progress progress(0.9);
  const double share = 1 / to_double(shifts.size());
  Newton newton(likelihood_, kNewtonError);
  // Fits that wait for the next round keep their histories, which large ones cannot afford.
  const bool shares_passes = likelihood_.batch() > kPanel;
  for (bool enough = false; !enough && size_of(shifts) > kPanel && fits_.size() < kMostRoundFits;) {
    set_bends();
    add(starts_for(take_nodes(shifts)), newton);
    const Miss miss = newton.first_step();
    enough = !likelihood_.bounded() && kRoundGain * miss.bound <= kNewtonError;
    const double rough = kRoundGain * (enough ? kNewtonError : std::min(miss.estimate, 1.0));
    newton.minimise(shares_passes ? rough : 0);
    progress.advance(kPanel * share);
  }
  set_bends();
  std::vector<Iterate> rest = starts_for(shifts);
  for (auto first = rest.begin(); first != rest.end();) {
    const Index count = std::min<Index>(likelihood_.batch(), rest.end() - first);
    add({std::make_move_iterator(first), std::make_move_iterator(first + count)}, newton);
    newton.minimise();
    progress.advance(to_double(count) * share);
    first += count;
  }
}

// Fits within bounds are made at once, and the others when Newton's method runs.
void Path::add(std::vector<Iterate> starts, Newton& newton) {
  for (Iterate& own : starts) {
    if (likelihood_.bounded()) {
      const auto above = fits_.upper_bound(own.shift);
      own = starts_for({own.shift})[0];  // Those before it are known by now.
      minimise_within_bounds(likelihood_, own, above == fits_.end() ? own.z : above->second.z);
    }
    Iterate& kept = fits_.emplace(own.shift, std::move(own)).first->second;
    if (!likelihood_.bounded()) newton.add(kept);
  }
}

void Path::follow(const Path& guide) {
  const Likelihood& other = guide.likelihood_;
  const Coordinates& coordinates = likelihood_.coordinates();
  if (!coordinates.can_translate(other.coordinates()) ||
      likelihood_.family().seen() != other.family().seen())
    return;
  std::vector<const Iterate*> fits;
  for (const auto& fit : guide.fits_) fits.push_back(&fit.second);
  const Matrix z = coordinates.translate(other.coordinates(), other.stacked(fits));
  for (Index k = 0; k < size_of(fits); ++k) {
    guide_[fits[k]->shift] = Vector::Map(z.data() + k * likelihood_.size(), likelihood_.size());
  }
  guide_curvature_ = fits[0]->curvature;
}

// The variances of correlated coordinates bound their eigenvalues only from above.
void Path::set_bends() {
  const Coordinates& coordinates = likelihood_.coordinates();
  const auto variances = coordinates.variances().tail(coordinates.size() - coordinates.free());
  if (variances.size() == 0) return;
  const double first = likelihood_.family().null_curvature();
  const double last =
      std::min(first, fits_.empty() ? guide_curvature_ : fits_.begin()->second.curvature);
  const bool known = coordinates.uncorrelated();
  stiffest_ = kStiffestMultiple * first * (known ? variances.maxCoeff() : variances.sum());
  flattest_ = known ? kFlattestShare * last * variances.minCoeff() : 0;
  flattest_ = std::max({flattest_, stiffest_ * kEpsilon, kLeastPenalty});
}

// Least squares' path has a pole at minus each eigenvalue. This takes all penalties from 0 to
// infinity into a short interval, and those poles far from it, so that polynomials converge fast.
double Path::position(double shift) const { return -std::log1p(stiffest_ / (shift + flattest_)); }

// Each is as far as can be from the fits and from those before it, by the product of the distances
// (Leja's points). They crowd at the ends, as Chebyshev's do.
std::vector<double> Path::take_nodes(std::vector<double>& shifts) const {
  const Vector positions = to_vector(shifts).unaryExpr([&](double own) { return position(own); });
  Vector distances = Vector::Ones(positions.size());
  const auto add_node = [&](double node) {
    distances.array() *= (positions.array() - node).abs() + kLeastSafeValue;
    distances /= distances.maxCoeff();
  };
  for (const auto& fit : fits_) add_node(position(fit.first));
  std::vector<bool> taken(shifts.size());
  for (Index count = 0; count < kPanel; ++count) {
    Index next = -1;
    for (Index k = 0; k < positions.size(); ++k) {
      if (!taken[k] && (next < 0 || distances[k] > distances[next])) next = k;
    }
    taken[next] = true;
    add_node(positions[next]);
  }
  std::vector<double> nodes;
  const std::vector<double> all = std::exchange(shifts, {});
  for (Index k = 0; k < size_of(all); ++k) (taken[k] ? nodes : shifts).push_back(all[k]);
  return nodes;
}

// What is interpolated is the distance from any guide, times the diagonal Hessian of the null
// model. For least squares that would be constant.
std::vector<Iterate> Path::starts_for(const std::vector<double>& shifts) const {
  const Vector null_model = likelihood_.null_model();
  const Vector none = Vector::Zero(likelihood_.size());
  const auto guide = [&](double shift) -> const Vector& {
    return guide_.empty() ? none : guide_.at(shift);
  };
  const auto diagonal = [&](double shift) {
    return likelihood_.family().null_curvature() * likelihood_.variances() +
           shift * likelihood_.penalised();
  };
  std::vector<double> known;
  Matrix values(likelihood_.size(), static_cast<Index>(fits_.size()));
  for (const auto& [shift, fit] : fits_) {
    values.col(size_of(known)) = (fit.z - guide(shift)).cwiseProduct(diagonal(shift));
    known.push_back(shift);
  }
  Interpolator interpolator(to_vector(known).unaryExpr([&](double own) { return position(own); }));
  const auto start = [&](double shift) -> Vector {
    const Index above = std::upper_bound(known.begin(), known.end(), shift) - known.begin();
    if (above > 0 && above < size_of(known)) {
      const Matrix sum = product(values, interpolator.weights(position(shift), above));
      return guide(shift) + sum.cwiseQuotient(diagonal(shift));
    }
    if (!guide_.empty()) return guide(shift);
    return above == size_of(known) ? null_model : fits_.begin()->second.z;
  };
  std::vector<Iterate> starts;
  starts.reserve(shifts.size());
  for (const double shift : shifts) starts.push_back({shift, start(shift)});
  return starts;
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
  return KrylovSolver({multiply, 0, Matrix(base.size(), 0), diagonal, median(diagonal), rows})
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
