#include "core/families/newton.h"

#include <cmath>

#include "core/parallel.h"

namespace ridgecv {
namespace {

// One penalty's way down from its starting point, with one preconditioner.
class Descent {
 public:
  // A start that overflows is cut back towards the null model.
  Descent(const Likelihood& likelihood, Iterate& start, const Hessian* hessian)
      : likelihood_(likelihood), at_(start), hessian_(hessian), step_(start.z) {
    at_.z = likelihood.null_model();
    step_ -= at_.z;
  }

  Iterate trial() const { return {at_.shift, at_.z + length_ * step_, at_.absent}; }
  double error() const { return error_; }
  Index steps() const { return steps_; }
  bool stalled() const { return length_ < kEpsilon * kEpsilon; }
  void finish() { at_.z += step_; }

  // Takes the evaluated trial point, or else shortens the step.
  void advance(Iterate next) {
    const double penalty = next.z.cwiseAbs2().dot(likelihood_.penalised());
    const double value = (next.deviance + next.shift * penalty) / 2;
    const double slope = next.gradient.dot(step_);
    if (!gains(value, slope)) {
      length_ *= slope < kInfinity ? std::clamp(slope_ / (slope_ - slope), 0.1, 0.9) : 0.1;
      return;
    }
    if (value_ < kInfinity && slope > slope_) {
      if (size_of(history_) == kRememberedSteps) history_.erase(history_.begin());
      history_.push_back(
          {length_ * step_, next.gradient - at_.gradient, length_ * (slope - slope_)});
    }
    at_ = std::move(next);
    diagonal_ = likelihood_.diagonal(at_.curvature, at_.shift);
    step_ = direction();
    slope_ = at_.gradient.dot(step_);
    value_ = value;
    length_ = 1;
    error_ = bound();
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
    return slope <= 0 || value < value_ + kLeastGain * length_ * slope_ ||
           (value <= value_ + kObjectiveNoise * std::abs(value_) && slope <= -0.8 * slope_);
  }

  Vector precondition(const Vector& x) const {
    if (hessian_ == nullptr) return x.cwiseQuotient(diagonal_);
    Matrix solved = x;
    hessian_->factor.solve(solved);
    return solved;
  }

  Vector direction() const {
    const simd::Routines& fast = simd::active();
    Vector x = -at_.gradient;
    const auto dot = [&](const Vector& y) { return fast.dot(x.data(), y.data(), x.size()); };
    double amounts[kRememberedSteps] = {};
    for (Index k = size_of(history_) - 1; k >= 0; --k) {
      amounts[k] = dot(history_[k].step) / history_[k].product;
      fast.add_scaled(history_[k].change.data(), -amounts[k], x.data(), x.size());
    }
    x = precondition(x);
    for (Index k = 0; k < size_of(history_); ++k) {
      const double amount = amounts[k] - dot(history_[k].change) / history_[k].product;
      fast.add_scaled(history_[k].step.data(), amount, x.data(), x.size());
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
    double error = relative_size(at_.gradient.cwiseQuotient(floor));
    if (hessian_ != nullptr && hessian_->at.absent == at_.absent) {
      const double range = at_.drift * (width == 1 ? 1 : 2 * std::sqrt(to_double(width)));
      const double weaker = at_.shift < hessian_->at.shift ? hessian_->at.shift / at_.shift : 1;
      error = std::min(
          error, relative_size(std::max(std::exp(range), weaker) * precondition(at_.gradient)));
    }
    return std::max(error, relative_size(step_));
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
  Iterate& at_;
  const Hessian* hessian_;
  Vector step_;
  Vector diagonal_;
  std::vector<Secant> history_;
  double value_ = kInfinity;
  double slope_ = 0;
  double length_ = 1;
  double error_ = kInfinity;
  Index steps_ = 0;
};

struct Pending {
  Iterate* iterate;
  double error;
};

// Returns those that are not within the tolerance after so many steps.
std::vector<Pending> descend(const Likelihood& likelihood, std::vector<Pending> all,
                             const Hessian* hessian, Index most_steps, double tolerance) {
  std::vector<Descent> descents;
  descents.reserve(all.size());
  for (const Pending& own : all) descents.emplace_back(likelihood, *own.iterate, hessian);
  const auto settled = [&](const Pending& own) { return own.error <= tolerance; };
  for (Indices active = index_range(0, size_of(all)); !active.empty();) {
    checkpoint();
    std::vector<Iterate> trials;
    for (const Index k : active) trials.push_back(descents[k].trial());
    likelihood.evaluate(trials, hessian != nullptr ? &hessian->at : nullptr);
    const Index each = likelihood.size() * (hessian != nullptr ? likelihood.size() : 100);
    parallel_for(size_of(active), product_of(each, active.size()), [&](Index a) {
      Descent& descent = descents[active[a]];
      descent.advance(std::move(trials[a]));
      all[active[a]].error = descent.error();
      if (settled(all[active[a]])) descent.finish();
    });
    const auto ended = [&](Index k) {
      return settled(all[k]) || descents[k].steps() >= most_steps || descents[k].stalled();
    };
    active.erase(std::remove_if(active.begin(), active.end(), ended), active.end());
  }
  all.erase(std::remove_if(all.begin(), all.end(), settled), all.end());
  return all;
}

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

void minimise(const Likelihood& likelihood, std::vector<Iterate>& iterates, double tolerance,
              const Hessian* given) {
  std::vector<Pending> pending;
  pending.reserve(iterates.size());
  for (Iterate& iterate : iterates) pending.push_back({&iterate, kInfinity});
  // About as many steps as a Hessian costs.
  const Index worth = likelihood.size() / 8;
  const Index patience = likelihood.affords_hessian() ? kOrdinarySteps + worth : kMostSteps;
  pending = descend(likelihood, std::move(pending), given, patience, tolerance);
  for (int round = 0; !pending.empty();) {
    const Pending first = pending[0];
    const Iterate& at = *first.iterate;
    if (!likelihood.affords_hessian() || ++round > kMostHessians) give_up(likelihood, at);
    const Hessian hessian{at, likelihood.hessian(at)};
    const bool vanishes =
        at.shift == 0 && at.curvature < kEpsilon * likelihood.family().null_curvature();
    if (vanishes || !hessian.factor.dependent().empty()) give_up(likelihood, at);
    const auto end = std::find_if(pending.begin(), pending.end(), [&](const Pending& own) {
      return own.iterate->shift * kHessianReach < at.shift || own.iterate->absent != at.absent;
    });
    const std::vector<Pending> left =
        descend(likelihood, {pending.begin(), end}, &hessian, 3 + worth / 4, tolerance);
    if (left.empty() || left[0].iterate != first.iterate) {
      round = 0;
    } else if (round > 2 && first.error < kStalledError && left[0].error > first.error / 2) {
      give_up(likelihood, at);
    }
    pending.insert(pending.erase(pending.begin(), end), left.begin(), left.end());
  }
}

}  // namespace ridgecv
