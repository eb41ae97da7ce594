#include "core/families/newton.h"

#include <cmath>
#include <utility>

#include "core/parallel.h"

namespace ridgecv {
namespace {

// About as many steps as a Hessian costs.
Index hessian_cost(const Likelihood& likelihood) { return likelihood.size() / 8; }

bool fits_perfectly(const Likelihood& likelihood, double curvature) {
  return curvature < kSeparatedCurvature * likelihood.family().null_curvature();
}

[[noreturn]] void give_up(const Likelihood& likelihood, const Iterate& at) {
  const Coordinates& coordinates = likelihood.coordinates();
  const bool unpenalised = at.shift == 0 || coordinates.free() > coordinates.intercepts();
  if (unpenalised && fits_perfectly(likelihood, at.least_curvature)) throw Separated();
  throw Unsettled(at.shift / likelihood.shift(1));
}

}  // namespace

// One penalty's way down from its starting point, with one preconditioner.
class Newton::Descent {
 public:
  // A start that is much worse than the null model is cut back towards it.
  Descent(const Likelihood& likelihood, Iterate& start, const Hessian* hessian)
      : likelihood_(likelihood),
        result_(start),
        hessian_(hessian),
        at_{start.shift, likelihood.null_model(), start.absent},
        step_(start.z - at_.z) {}

  Iterate trial() const { return {at_.shift, at_.z + length_ * step_, at_.absent}; }
  Iterate& result() const { return result_; }
  const Miss& miss() const { return miss_; }
  double error() const { return miss_.bound; }
  bool within(double tolerance, double rough) const {
    return miss_.bound <= tolerance || miss_.estimate < rough;
  }
  Index steps() const { return steps_; }
  bool stalled() const { return length_ < kEpsilon * kEpsilon; }

  // Near the minimum the next step is safe to take unseen.
  void report(bool near) const {
    result_ = at_;
    result_.gradient = Vector();
    if (near) result_.z += step_;
  }

  // Takes the evaluated trial point, or else shortens the step.
  void advance(Iterate next) {
    const double penalty = next.z.cwiseAbs2().dot(likelihood_.penalised());
    const double value = (next.deviance + next.shift * penalty) / 2;
    const double slope = next.gradient.dot(step_);
    if (!gains(value, slope)) {
      const double share = slope < kInfinity ? slope_ / (slope_ - slope) : 0;
      length_ *= std::clamp(share, kLeastKeptStep, kMostKeptStep);
      return;
    }
    const double product = length_ * (slope - slope_);
    if (steps_ == 0 || product > kLongestSecant * kLongestSecant * next.curvature) {
      history_.clear();
    } else if (product > 0) {
      if (size_of(history_) == kRememberedSteps) history_.erase(history_.begin());
      history_.push_back({length_ * step_, next.gradient - at_.gradient, product});
    }
    at_ = std::move(next);
    diagonal_ = likelihood_.diagonal(at_.curvature, at_.shift);
    step_ = direction();
    slope_ = at_.gradient.dot(step_);
    value_ = value;
    length_ = 1;
    miss_.estimate = relative_size(step_);
    miss_.bound = std::max(bound(), miss_.estimate);
    ++steps_;
  }

 private:
  struct Secant {
    Vector step;
    Vector change;  // Of the gradient.
    double product;
  };

  // The objective is convex, so it has fallen if it is still falling. Near the minimum its own
  // value is too coarse to tell (Hager and Zhang, 2005).
  bool gains(double value, double slope) const {
    if (!(value < kInfinity && std::abs(slope) < kInfinity)) return false;
    if (steps_ == 0) {
      return slope <= 0 ||
             value <= likelihood_.null_deviance() + likelihood_.family().null_curvature();
    }
    return slope <= 0 || value < value_ + kLeastGain * length_ * slope_ ||
           (value <= value_ + kObjectiveNoise * std::abs(value_) &&
            slope <= -kMostOvershoot * slope_);
  }

  Vector precondition(Vector x) const {
    if (hessian_ != nullptr) return hessian_->factor.solved(x);
    x.array() /= diagonal_.array();
    return x;
  }

  // A row's curvature depends on its linear predictor, so the Hessian differs most from its
  // diagonal along the intercept and along the fit itself. These are conjugate steps in those
  // directions.
  std::vector<Secant> known_secants() const {
    const Coordinates& coordinates = likelihood_.coordinates();
    if (hessian_ != nullptr || likelihood_.family().width() > 1 || !coordinates.uncorrelated())
      return {};
    const Index intercepts = coordinates.intercepts();
    const double mean = intercepts > 0 ? at_.first_moment / at_.curvature : 0;
    const double spread = at_.second_moment - mean * at_.first_moment;
    Vector pull = likelihood_.variances().cwiseProduct(at_.z);
    pull.head(intercepts).setZero();
    const double variance = pull.dot(at_.z);
    if (!(spread > kLeastSecantSpread * at_.second_moment && variance > 0)) return {};
    pull /= variance;
    std::vector<Secant> found;
    found.reserve(2);
    found.push_back(
        {at_.z, spread * pull + at_.shift * likelihood_.penalised().cwiseProduct(at_.z), 0});
    found[0].product = found[0].change.dot(at_.z);
    if (intercepts == 0) return found;
    found[0].step[0] -= mean;
    found.push_back(
        {Vector::Unit(pull.size(), 0), at_.curvature * (mean - at_.z[0]) * pull, at_.curvature});
    found[1].change[0] = at_.curvature;
    return found;
  }

  Vector direction() const {
    const simd::Routines& fast = simd::active();
    const std::vector<Secant> known = known_secants();
    const Index count = size_of(known) + size_of(history_);
    const auto secant = [&](Index k) -> const Secant& {
      return k < size_of(known) ? known[k] : history_[k - size_of(known)];
    };
    Vector x = -at_.gradient;
    const auto dot = [&](const Vector& y) { return fast.dot(x.data(), y.data(), x.size()); };
    double amounts[2 + kRememberedSteps] = {};
    for (Index k = count - 1; k >= 0; --k) {
      amounts[k] = dot(secant(k).step) / secant(k).product;
      fast.add_scaled(secant(k).change.data(), -amounts[k], x.data(), x.size());
    }
    x = precondition(std::move(x));
    for (Index k = 0; k < count; ++k) {
      const double amount = amounts[k] - dot(secant(k).change) / secant(k).product;
      fast.add_scaled(secant(k).step.data(), amount, x.data(), x.size());
    }
    return x;
  }

  // The error is at most the gradient over any lower bound on the Hessian. One comes from the least
  // curvature of any row. Another is a Hessian nearby, since a row's curvature changes by at most
  // the exponential of the change in its linear predictor (Bach, 2010).
  double bound() const {
    const Coordinates& coordinates = likelihood_.coordinates();
    const Index width = likelihood_.family().width();
    const double least = coordinates.uncorrelated() ? at_.least_curvature : 0;
    Vector floor = likelihood_.diagonal(least, at_.shift);
    const double assumed = likelihood_.affords_hessian() ? 0 : kAssumedCurvature * at_.curvature;
    for (Index first = 0; first < floor.size(); first += coordinates.size()) {
      for (Index j = 0; j < coordinates.free(); ++j) {
        const double own = j < coordinates.intercepts() ? at_.weakest_curvature : least;
        floor[first + j] = std::max(own, assumed) * coordinates.variances()[j];
      }
    }
    floor = at_.gradient.cwiseQuotient(floor);
    double error = relative_size(floor);
    if (hessian_ != nullptr && hessian_->at.absent == at_.absent) {
      const double range = at_.drift * (width == 1 ? 1 : 2 * std::sqrt(to_double(width)));
      const double weaker = at_.shift < hessian_->at.shift ? hessian_->at.shift / at_.shift : 1;
      error = std::min(
          error, relative_size(std::max(std::exp(range), weaker) * precondition(at_.gradient)));
    }
    return error;
  }

  // Against the penalised coefficients, and against the linear predictor, which judges the others
  // and those that are small only because their columns are large.
  double relative_size(const Vector& change) const {
    const auto penalised = likelihood_.penalised().array();
    const auto variances = likelihood_.variances().array();
    const double least_signal =
        (variances * (at_.curvature / diagonal_.array()).square() * penalised).sum();
    const double own =
        (penalised * at_.z.array().square()).sum() + kLeastSignal * kLeastSignal * least_signal;
    const double moved = (variances * (penalised * step_.array().square() +
                                       (1 - penalised) * change.array().square()))
                             .sum();
    const double squares = (own > 0 ? (penalised * change.array().square()).sum() / own : 0) +
                           moved / (1 + (variances * at_.z.array().square()).sum());
    return squares < kInfinity ? std::sqrt(squares) : kInfinity;
  }

  const Likelihood& likelihood_;
  Iterate& result_;
  const Hessian* hessian_;
  Iterate at_;
  Vector step_;
  Vector diagonal_;
  std::vector<Secant> history_;
  double value_ = kInfinity;
  double slope_ = 0;
  double length_ = 1;
  Miss miss_;
  Index steps_ = 0;
};

Newton::Newton(const Likelihood& likelihood, double tolerance, const Hessian* given)
    : likelihood_(likelihood), tolerance_(tolerance), given_(given) {}

Newton::~Newton() = default;

void Newton::add(Iterate& iterate) {
  descents_.push_back(std::make_unique<Descent>(likelihood_, iterate, given_));
}

void Newton::step(const std::vector<Descent*>& active, const Hessian* hessian) const {
  if (active.empty()) return;
  checkpoint();
  std::vector<Iterate> trials;
  trials.reserve(active.size());
  for (const Descent* own : active) trials.push_back(own->trial());
  likelihood_.evaluate(trials, hessian != nullptr ? &hessian->at : nullptr);
  const Index each = likelihood_.size() * (hessian != nullptr ? likelihood_.size() : 100);
  parallel_for(size_of(active), product_of(each, active.size()),
               [&](Index k) { active[k]->advance(std::move(trials[k])); });
}

// Those that waited come along.
Miss Newton::first_step() {
  std::vector<Descent*> active;
  for (const auto& own : descents_) active.push_back(own.get());
  step(active, given_);
  Miss worst{0, 0};
  for (const Descent* own : active) {
    if (own->steps() > 1) continue;
    worst = {std::max(worst.estimate, own->miss().estimate), std::max(worst.bound, own->error())};
  }
  return worst;
}

void Newton::descend(const Descents& all, const Hessian* hessian, Index most_steps,
                     double rough) const {
  std::vector<Descent*> active;
  do {
    active.clear();
    for (const auto& own : all) {
      if (!own->within(tolerance_, rough) && own->steps() < most_steps && !own->stalled())
        active.push_back(own.get());
    }
    step(active, hessian);
  } while (!active.empty());
  for (const auto& own : all) own->report(own->within(tolerance_, rough));
}

void Newton::minimise(double rough) {
  const Index patience =
      likelihood_.affords_hessian() ? kOrdinarySteps + hessian_cost(likelihood_) : kMostSteps;
  descend(descents_, given_, patience, rough);
  Descents slow;
  for (auto& own : std::exchange(descents_, {})) {
    if (own->error() <= tolerance_) continue;
    (own->within(tolerance_, rough) ? descents_ : slow).push_back(std::move(own));
  }
  finish_with_hessians(std::move(slow));
}

// From the largest penalty down.
void Newton::finish_with_hessians(Descents slow) const {
  std::stable_sort(slow.begin(), slow.end(), [](const auto& a, const auto& b) {
    return a->result().shift > b->result().shift;
  });
  for (int round = 0; !slow.empty();) {
    const Iterate& at = slow[0]->result();
    const double error = slow[0]->error();
    if (!likelihood_.affords_hessian() || ++round > kMostHessians) give_up(likelihood_, at);
    const Hessian hessian{at, likelihood_.hessian(at)};
    const bool vanishes =
        at.shift == 0 && at.curvature < kEpsilon * likelihood_.family().null_curvature();
    if (vanishes || !hessian.factor.dependent().empty()) give_up(likelihood_, at);
    Descents near;
    for (const auto& own : slow) {
      Iterate& other = own->result();
      if (other.shift * kHessianReach < at.shift || other.absent != at.absent) break;
      near.push_back(std::make_unique<Descent>(likelihood_, other, &hessian));
    }
    descend(near, &hessian, kLeastHessianSteps + hessian_cost(likelihood_) / 4, 0);
    if (near[0]->error() <= tolerance_) {
      round = 0;
    } else if (round > kPatientHessians && error < kStalledError && near[0]->error() > error / 2) {
      give_up(likelihood_, at);
    }
    std::move(near.begin(), near.end(), slow.begin());
    const auto settled = [&](const auto& own) { return own->error() <= tolerance_; };
    slow.erase(std::remove_if(slow.begin(), slow.end(), settled), slow.end());
  }
}

}  // namespace ridgecv
