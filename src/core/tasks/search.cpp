#include "core/tasks/search.h"

#include <cmath>
#include <set>

namespace ridgecv {
namespace {

using Penalties = std::set<double, std::greater<>>;

struct Point {
  double lambda;
  bool exact;
  Vector errors;  // One per response.
};

// Adds `steps` penalties, evenly spaced in the logarithm, from just under `high` down to `low`.
void add_steps(Penalties& penalties, double high, double low, Index steps) {
  const double step = (std::log(low) - std::log(high)) / to_double(steps);
  for (Index k = 1; k < steps; ++k)
    penalties.insert(std::exp(std::log(high) + step * to_double(k)));
  penalties.insert(low);
}

// The same, with steps of at most so many decades.
void add_stretch(Penalties& penalties, double high, double low, double decades, Index least = 1) {
  if (!(low < high && low > 0)) return;
  const double steps =
      std::ceil((std::log10(high) - std::log10(low)) / decades - std::sqrt(kEpsilon));
  add_steps(penalties, high, low, std::max(least, static_cast<Index>(steps)));
}

class Search {
 public:
  Search(Searchable& subject, bool smooth)
      : subject_(subject), range_(subject.range()), dip_share_(smooth ? 0.25 : 0.5) {}

  Searched run(const Vector& hints) && {
    Penalties first{range_.highest};
    first.insert(hints.data(), hints.data() + hints.size());
    cover(first, range_.highest, kGridSize - 1);
    evaluate(std::move(first), range_.exact_from);
    for (int round = 1;
         round < kMostSearchRounds && (follow_route() || look_closer() || look_deeper());) {
      ++round;
    }
    return {reported(), cut_short_};
  }

 private:
  // Everything under `top` that this route can see.
  void cover(Penalties& penalties, double top, Index least_steps) const {
    const double exact_end = std::min(top, std::max(range_.lowest, range_.exact_from));
    const double rough_end = std::min(exact_end, std::max(range_.lowest, range_.rough_from));
    add_stretch(penalties, top, exact_end, kWidestStep, least_steps);
    add_stretch(penalties, exact_end, rough_end, kRoughStep);
    const double tail_end = range_.lowest * std::pow(10, -kLongestTail / 2);
    add_stretch(penalties, rough_end, std::max({tail_end, range_.rough_from, kLeastPenalty}), 1);
    if (range_.exact_from == 0) penalties.insert(0);
  }

  // Returns whether any were new and within reach. A refusal raises the floor.
  bool evaluate(Penalties penalties, double exact_from) {
    for (const Point& point : points_) {
      if (point.exact) penalties.erase(point.lambda);
    }
    while (true) {
      penalties.erase(penalties.upper_bound(floor_), penalties.end());
      if (penalties.empty() || *penalties.begin() < exact_from) return false;
      try {
        add_points({to_vector({penalties.begin(), penalties.end()}), exact_from});
        return true;
      } catch (const Declined& declined) {
        const double least = *std::prev(penalties.upper_bound(exact_from));
        floor_ =
            2 * declined.least > least ? 2 * declined.least : std::max(10 * least, kLeastPenalty);
        if (points_.empty() && floor_ > *penalties.begin()) throw;
        forget([&](const Point& point) { return !point.exact && point.lambda < floor_; });
      }
    }
  }

  void add_points(const Grid& grid) {
    const Matrix errors = subject_.errors(grid);
    const double least = grid.lambda.minCoeff();
    forget([&](const Point& point) { return !point.exact && point.lambda >= least; });
    for (Index l = 0; l < grid.size(); ++l) {
      // GCV has no value where the fit interpolates.
      if (!points_.empty() && !(errors.row(l).array() < kInfinity).any()) continue;
      points_.push_back({grid.lambda[l], grid.lambda[l] >= grid.exact_from, errors.row(l)});
    }
    std::stable_sort(points_.begin(), points_.end(),
                     [](const Point& a, const Point& b) { return a.lambda > b.lambda; });
  }

  template <class Condition>
  void forget(Condition unwanted) {
    points_.erase(std::remove_if(points_.begin(), points_.end(), unwanted), points_.end());
  }

  double least_exact() const {
    return std::find_if(points_.rbegin(), points_.rend(),
                        [](const Point& point) { return point.exact; })
        ->lambda;
  }

  Index best_of(Index y) const {
    Index best = 0;
    for (Index i = 1; i < size_of(points_); ++i) {
      if (points_[i].exact && points_[i].errors[y] < points_[best].errors[y]) best = i;
    }
    return best;
  }

  // The error that a penalty must be able to beat, to be worth a look.
  double to_beat(Index y) const {
    const double least = points_[best_of(y)].errors[y];
    return least - kSearchTolerance * std::abs(least);
  }

  // Once a slower route has been needed, all that it sees is cheap.
  bool follow_route() {
    const PenaltyRange now = subject_.range();
    if (!(now.exact_from < range_.exact_from)) return false;
    range_ = now;
    forget([](const Point& point) { return !point.exact; });
    Penalties penalties;
    cover(penalties, least_exact(), 1);
    return evaluate(std::move(penalties), range_.exact_from);
  }

  bool look_closer() {
    Penalties wanted;
    for (Index y = 0; size_of(points_) >= 3 && y < points_[0].errors.size(); ++y) {
      add_valleys(y, wanted);
      add_ends(y, wanted);
    }
    cut_short_ = false;
    if (wanted.empty()) return false;
    const double least = *wanted.rbegin();
    const double exact_from = least < least_exact() ? lead_down_to(least, wanted) : 0;
    const bool progress = evaluate(std::move(wanted), exact_from);
    cut_short_ = least < floor_;
    return progress;
  }

  // The curve should lead to such a penalty, and go on far enough to show the turn. Estimates under
  // it improve with what exact answers have found, so they are asked for again. Returns its end.
  double lead_down_to(double lambda, Penalties& wanted) const {
    const double top = least_exact();
    const bool in_tail = top <= range_.lowest;
    const double end = std::max({lambda / (in_tail ? 1 : 3), floor_, kLeastPenalty});
    wanted.erase(wanted.upper_bound(top), wanted.end());
    add_stretch(wanted, top, end, in_tail ? 1 : kWidestStep);
    for (const Point& point : points_) {
      if (point.lambda < end / 1.2) wanted.insert(point.lambda);
    }
    return end;
  }

  // How far the error may dip between point i and its neighbours, by its second difference. Under
  // the range it is nearly a quadratic in the penalty, and elsewhere smooth in the logarithm.
  double dip_near(Index i, Index y) const {
    const Index middle = std::clamp<Index>(i, 1, size_of(points_) - 2);
    const Point* three = &points_[middle - 1];
    const bool linear = three[2].lambda < range_.lowest || three[2].lambda == 0;
    const auto gap = [&](Index k) {
      return linear ? (three[k].lambda - three[k + 1].lambda) / three[0].lambda
                    : std::log(three[k].lambda / three[k + 1].lambda);
    };
    const auto slope = [&](Index k) {
      return (three[k].errors[y] - three[k + 1].errors[y]) / gap(k);
    };
    const double curvature = 2 * (slope(0) - slope(1)) / (gap(0) + gap(1));
    const double widest = i == middle ? std::max(gap(0), gap(1)) : gap(i < middle ? 0 : 1);
    return std::max(0.0, dip_share_ * curvature * widest * widest);
  }

  void add_valleys(Index y, Penalties& wanted) const {
    const double goal = to_beat(y);
    const Index last = size_of(points_) - 1;
    for (Index i = 0; i <= last; ++i) {
      const double error = points_[i].errors[y];
      const bool valley = (i == 0 || error < points_[i - 1].errors[y]) &&
                          (i == last || error <= points_[i + 1].errors[y]);
      if (!valley || !(error - dip_near(i, y) < goal)) continue;
      if (!points_[i].exact) {
        // Estimates may go on falling by next to nothing, and each decade costs.
        Index first = i;
        while (!points_[first - 1].exact &&
               points_[first - 1].errors[y] <= error + kEndTolerance * std::abs(error))
          --first;
        wanted.insert(points_[first].lambda);
        continue;
      }
      for (Index k = std::max<Index>(i, 1); k <= std::min(i + 1, last); ++k) {
        const double high = points_[k - 1].lambda;
        if (points_[k].lambda > 0) {
          add_steps(wanted, high, points_[k].lambda, 4);
        } else {
          add_stretch(wanted, high, tail_limit(), 1);
        }
      }
    }
  }

  double tail_limit() const {
    return std::max(range_.lowest * std::pow(10, -kLongestTail), kLeastPenalty);
  }

  // Near either end the error is convex, in the penalty or its inverse, so it stays above the line
  // through the last two points.
  void add_ends(Index y, Penalties& wanted) const {
    double least = kInfinity;  // Estimates count, since add_valleys() follows those that could win.
    for (const Point& point : points_) least = std::min(least, point.errors[y]);
    const auto falls_beyond = [&](const Point& end, const Point& next) {
      const double ratio = std::max(end.lambda, next.lambda) / std::min(end.lambda, next.lambda);
      const double fall = (next.errors[y] - end.errors[y]) / (ratio - 1);
      return fall > 0 && end.errors[y] - fall < least - kEndTolerance * std::abs(least);
    };
    const double top = points_[0].lambda;
    const double top_limit = std::min(range_.highest * std::pow(10, kLongestTail), kMostPenalty);
    if (top < top_limit && falls_beyond(points_[0], points_[1]))
      wanted.insert({10 * top, 100 * top});
    const Point& bottom = points_.back();
    if (bottom.lambda > tail_limit() && falls_beyond(bottom, points_[points_.size() - 2])) {
      wanted.insert(std::max(bottom.lambda / 100, tail_limit()));
    }
  }

  // Eigenvalues that rounding hides from this route may hold a second, lower minimum.
  bool look_deeper() {
    if (range_.rough_from <= std::max(range_.lowest, floor_)) return false;
    const Vector gains = subject_.hidden_gains();
    bool may_win = false;
    for (Index y = 0; y < gains.size(); ++y) {
      const double error = points_.back().errors[y];
      may_win = may_win || !(error - gains[y] * std::abs(error) >= to_beat(y));
    }
    return may_win && subject_.go_deeper() && follow_route();
  }

  // A tail that no longer changes any error tells nothing, but least squares itself does.
  void trim_tail() {
    const Point end = points_.back();
    const auto like_end = [&](const Point& point) {
      return ((point.errors - end.errors).array().abs() <= kEndTolerance * end.errors.array().abs())
          .all();
    };
    while (size_of(points_) > 2 && points_.back().lambda < range_.lowest &&
           like_end(points_[points_.size() - 2])) {
      points_.pop_back();
    }
    if (end.lambda == 0 && points_.back().lambda > 0 && subject_.has_least_squares()) {
      points_.push_back(end);
    }
  }

  Vector reported() {
    forget([](const Point& point) { return !point.exact; });
    trim_tail();
    const Index count = size_of(points_) > kMostGridSize ? kGridSize : size_of(points_);
    Penalties kept{points_[0].lambda};
    for (Index k = 1; k < count; ++k)
      kept.insert(points_[k * (size_of(points_) - 1) / (count - 1)].lambda);
    for (Index y = 0; y < points_[0].errors.size(); ++y) kept.insert(points_[best_of(y)].lambda);
    return to_vector({kept.begin(), kept.end()});
  }

  Searchable& subject_;
  PenaltyRange range_;
  double dip_share_;  // Of a second difference: twice a parabola's dip, or all of a corner's.
  std::vector<Point> points_;  // Falling, with the estimates last.
  double floor_ = 0;           // No route serves a smaller penalty.
  bool cut_short_ = false;
};

}  // namespace

Searched search(Searchable& subject, bool smooth, const Vector& hints) {
  return Search(subject, smooth).run(hints);
}

}  // namespace ridgecv
