#include "core/bounds/active_set.h"

#include <cmath>
#include <set>
#include <utility>

#include "core/parallel.h"

namespace ridgecv {
namespace {

// The held columns that the objective pulls inward: surely, or for all that rounding shows.
struct Pulled {
  Vector pull;
  Indices surely;
  Indices perhaps;  // These include the others.
};

class ActiveSet {
 public:
  ActiveSet(Faces& faces, Feasible start, double lambda)
      : faces_(faces), at_(std::move(start)), lambda_(lambda) {}

  Feasible run(Sides guess) && {
    if (!pivot_in_blocks(std::move(guess))) descend();
    std::multiset<Sides> visited;
    while (true) {
      const auto visits = visited.count(at_.sides);
      if (visits > 1) throw Unsettled(lambda_);
      visited.insert(at_.sides);
      const Indices released = visits == 0 && !pulled_.surely.empty() ? pulled_.surely : movers();
      if (released.empty())
        return {std::move(at_.slopes), std::move(at_.sides), pulled_.pull, lambda_};
      for (const Index j : released) at_.sides[j] = 0;
      descend();
    }
  }

 private:
  // At a face's minimum. The pull on the columns that are not held shows how exact that is.
  Pulled pulled_inward(const Vector& slopes, const Sides& sides) const {
    checkpoint();
    double scale = 0;
    const Vector pull = faces_.pull(slopes, lambda_, scale);
    double noise = kPullNoise * scale;
    for (Index j = 0; j < pull.size(); ++j) {
      if (sides[j] == 0) noise = std::max(noise, kPullMargin * std::abs(pull[j]));
    }
    if (!(noise < kInfinity)) throw Unsettled(lambda_);
    Pulled found{pull, {}, {}};
    for (Index j = 0; j < pull.size(); ++j) {
      if (sides[j] == 0 || !faces_.can_move(j)) continue;
      const double inward = -sides[j] * pull[j];
      if (inward > noise) found.surely.push_back(j);
      if (inward > -noise) found.perhaps.push_back(j);
    }
    return found;
  }

  // Moves only if it reaches a face on which nothing is surely wrong.
  bool pivot_in_blocks(Sides sides) {
    Index fewest = size_of(sides) + 1;
    for (int stalls = 0; stalls <= kMostStalledPivots;) {
      Vector slopes = faces_.minimum(sides, lambda_);
      pulled_ = pulled_inward(slopes, sides);
      Index wrong = size_of(pulled_.surely);
      for (Index j = 0; j < slopes.size(); ++j) {
        if (sides[j] != 0) continue;
        sides[j] = faces_.side_beyond(j, slopes[j]);
        wrong += std::abs(sides[j]);
      }
      if (wrong == 0) {
        at_ = {std::move(slopes), std::move(sides)};
        return true;
      }
      for (const Index j : pulled_.surely) sides[j] = 0;
      stalls = wrong < fewest ? 0 : stalls + 1;
      fewest = std::min(fewest, wrong);
    }
    return false;
  }

  // Heads for the face's minimum, and holds each column that meets its bound on the way.
  void descend() {
    while (true) {
      checkpoint();
      const Vector goal = faces_.minimum(at_.sides, lambda_);
      Vector& slopes = at_.slopes;
      Vector reach = Vector::Constant(goal.size(), kInfinity);
      double least = kInfinity;
      for (Index j = 0; j < goal.size(); ++j) {
        const int side = faces_.side_beyond(j, goal[j]);
        if (side != 0) reach[j] = (faces_.bound(j, side) - slopes[j]) / (goal[j] - slopes[j]);
        least = std::min(least, reach[j]);
      }
      if (least == kInfinity) {
        slopes = goal;
        break;
      }
      slopes += least * (goal - slopes);
      slopes = slopes.cwiseMax(faces_.lower()).cwiseMin(faces_.upper());
      for (Index j = 0; j < goal.size(); ++j) {
        if (reach[j] > least) continue;
        at_.sides[j] = faces_.side_beyond(j, goal[j]);
        slopes[j] = faces_.bound(j, at_.sides[j]);
      }
    }
    pulled_ = pulled_inward(at_.slopes, at_.sides);
  }

  // A column that is let go alone moves the way that it is pulled, and a face's minimum has digits
  // that the pull has lost. With no penalty, this also finds the smallest of equally good fits.
  Indices movers() {
    const double noise = kMoveNoise * at_.slopes.cwiseProduct(faces_.spread()).norm();
    Indices found;
    for (const Index j : pulled_.perhaps) {
      checkpoint();
      Sides sides = at_.sides;
      sides[j] = 0;
      const double move = faces_.minimum(sides, lambda_)[j] - at_.slopes[j];
      if (-at_.sides[j] * move * faces_.spread()[j] > noise) found.push_back(j);
    }
    return found;
  }

  Faces& faces_;
  Feasible at_;
  double lambda_;
  Pulled pulled_;  // At the last face's minimum.
};

}  // namespace

BoundedPath::BoundedPath(Faces& faces, const Vector& start)
    : faces_(faces),
      last_{start.cwiseMax(faces.lower()).cwiseMin(faces.upper()), Sides(start.size())} {
  for (Index j = 0; j < start.size(); ++j) {
    if (last_.slopes[j] == faces.upper()[j]) last_.sides[j] = 1;
    if (last_.slopes[j] == faces.lower()[j]) last_.sides[j] = -1;
  }
}

const Feasible& BoundedPath::move_to(double lambda) {
  Feasible next = ActiveSet(faces_, last_, lambda).run(likely_face(lambda));
  before_ = std::exchange(last_, std::move(next));
  return last_;
}

// Each slope, or each held column's pull, goes on as in the last step, for at most as far.
Sides BoundedPath::likely_face(double lambda) const {
  Sides sides = last_.sides;
  const double steps = std::log(lambda / last_.lambda) / std::log(last_.lambda / before_.lambda);
  if (!(steps > 0)) return sides;
  const double reach = std::min(steps, 1.0);
  const Vector slopes = last_.slopes + reach * (last_.slopes - before_.slopes);
  const Vector pull = last_.pull + reach * (last_.pull - before_.pull);
  for (Index j = 0; j < slopes.size(); ++j) {
    if (sides[j] == 0) {
      sides[j] = faces_.side_beyond(j, slopes[j]);
    } else if (sides[j] * last_.pull[j] > 0 && sides[j] * pull[j] < 0 && faces_.can_move(j)) {
      sides[j] = 0;
    }
  }
  return sides;
}

}  // namespace ridgecv
