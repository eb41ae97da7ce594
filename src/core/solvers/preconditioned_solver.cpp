#include "core/solvers/preconditioned_solver.h"

#include <cmath>
#include <list>

#include "core/linalg/product.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

double dot_of(const Vector& x, const Vector& y) {
  return simd::active().dot(x.data(), y.data(), x.size());
}

void add_multiple(const Vector& x, double factor, Vector& y) {
  simd::active().add_scaled(x.data(), factor, y.data(), x.size());
}

// Conjugate gradients at one shift. Each round starts from the true residual, so a later round
// measures the error that an earlier one left, however coarse residual / shift is as a bound.
class ConjugateGradients {
 public:
  // With a `goal` of 0 nothing is proven, and the preconditioner estimates the error for a
  // limited number of steps.
  ConjugateGradients(const Vector& rhs, const Vector& diagonal, double shift, const Vector& start,
                     double allowed, double goal)
      : rhs_(rhs),
        inverse_(with_padding((diagonal.array() + shift).inverse())),
        shift_(shift),
        allowed_(allowed),
        goal_(goal),
        x_(with_padding(start)),
        image_(x_.size()),
        scaled_(x_.size()) {}

  Multiplication next(Index matrix) { return {matrix, steps_ == 0 ? &x_ : &direction_, &image_}; }
  bool done() const { return error_ < kInfinity; }
  double error() const { return error_; }
  const Vector& solution() const { return x_; }

  void advance() {
    if (steps_ == 0) {
      residual_ = rhs_ - (image_ + shift_ * x_);
      before_ = x_;
    } else {
      add_multiple(direction_, shift_, image_);
      const double length = energy_ / dot_of(direction_, image_);
      add_multiple(direction_, length, x_);
      add_multiple(image_, -length, residual_);
    }
    simd::active().multiply_entries(residual_.data(), inverse_.data(), 1, scaled_.data(),
                                    x_.size());
    if (!ends_round()) turn();
  }

 private:
  bool ends_round() {
    const double size = std::sqrt(dot_of(x_, x_));
    if (goal_ == 0) {
      const bool enough = std::sqrt(dot_of(scaled_, scaled_)) <= allowed_ * size;
      if (enough || steps_ == kMostUnevenSteps) error_ = 0;
      return done();
    }
    const double bound = std::sqrt(dot_of(residual_, residual_)) / shift_;
    const bool trusted = steps_ == 0 && rounds_ > 0;  // An earlier round has met the goal.
    if (!(bound <= (trusted ? allowed_ : goal_) * size)) return false;
    const double error = bound + (x_ - before_).norm();
    if (error <= allowed_ * size) error_ = error;
    if (!done() && ++rounds_ == kMostRefinements) throw NotConverged();
    steps_ = 0;
    return true;
  }

  void turn() {
    const double energy = dot_of(residual_, scaled_);
    if (!(energy < kInfinity) || steps_ == kMostSteps) throw NotConverged();
    if (steps_++ > 0) add_multiple(direction_, energy / energy_, scaled_);
    direction_.resize(x_.size());
    direction_.swap(scaled_);
    energy_ = energy;
  }

  const Vector& rhs_;
  Vector inverse_;
  double shift_;
  double allowed_;
  double goal_;
  Vector x_;
  Vector before_;  // At the start of the round.
  Vector residual_;
  Vector direction_;
  Vector image_;
  Vector scaled_;
  double energy_ = 0;
  double error_ = kInfinity;
  Index steps_ = 0;
  int rounds_ = 0;
};

}  // namespace

PreconditionedSolver::PreconditionedSolver(IterativeSystem system)
    : IterativeSolver(std::move(system)),
      approximate_(system_.make_approximator ? system_.make_approximator() : nullptr) {}

Matrix PreconditionedSolver::Path::at(const Vector& shifts) const {
  Matrix weights(solutions.cols(), shifts.size());
  for (Index k = 0; k < shifts.size(); ++k) weights.col(k) = interpolation.weights(shifts[k]);
  return product(solutions, weights);
}

// A few shifts share each pass over the rows, and the next takes the place of one that is done.
Vector PreconditionedSolver::descend(const Vector& rhs, const Vector& shifts, Accuracy accuracy,
                                     const Start& start, Matrix& x) const {
  const Vector b = with_padding(rhs);
  const double allowed = accuracy.relative_error;
  const double goal = accuracy.proven ? std::max(system_.finest_share, kEpsilon) * allowed / 2 : 0;
  if (approximate_) {
    const auto residual = [&](double shift) {
      const double size = (rhs.array() / (system_.diagonal.array() + shift)).matrix().norm();
      return size * (accuracy.proven ? goal * shift / 2 : allowed * (system_.typical + shift) / 32);
    };
    x = approximate_(rhs, shifts, shifts.unaryExpr(residual));
  }
  std::list<std::pair<Index, ConjugateGradients>> active;
  Indices solved;
  Vector errors(shifts.size());
  for (Index next = 0; size_of(solved) < shifts.size();) {
    checkpoint();
    for (; next < shifts.size() && active.size() < simd::kTogether; ++next) {
      const Vector first = approximate_ ? x.col(next) : start(next, solved);
      active.emplace_back(
          next, ConjugateGradients(b, system_.diagonal, shifts[next], first, allowed, goal));
    }
    std::vector<Multiplication> products;
    for (auto& own : active) products.push_back(own.second.next(system_.matrix));
    system_.multiply(products);
    active.remove_if([&](auto& own) {
      own.second.advance();
      if (!own.second.done()) return false;
      x.col(own.first) = own.second.solution().head(x.rows());
      errors[own.first] = own.second.error();
      solved.push_back(own.first);
      return true;
    });
  }
  return errors;
}

// Each node starts from those before it.
PreconditionedSolver::Path PreconditionedSolver::follow(const Vector& rhs,
                                                        ShiftInterpolation interpolation,
                                                        Accuracy accuracy) const {
  const Vector nodes = to_vector(interpolation.nodes());
  Path path{std::move(interpolation), Matrix::Zero(rhs.size(), nodes.size()), {}};
  const Start start = [&](Index k, const Indices& solved) -> Vector {
    const Vector weights = spread_rows(path.interpolation.weights(nodes[k], solved), solved, k);
    return product(path.solutions.leftCols(k), weights);
  };
  path.errors = descend(rhs, nodes, accuracy, start, path.solutions);
  return path;
}

// Whatever the nodes leave unproven is solved by itself, as are shifts too few to repay nodes.
Matrix PreconditionedSolver::solve_exactly(Index response, const Vector& shifts,
                                           double least) const {
  if (!provable(least)) throw NotConverged();
  const Vector rhs = system_.rhs.col(response);
  const double tolerance = std::clamp(system_.enough_share(response), kProvenError, kLooseError);
  if (last_response_ != response || last_.value().least_shift() > least) {
    last_response_ = -1;
    const double share = std::max(system_.finest_share, kEpsilon);
    ShiftInterpolation interpolation(least, bounds_.trace, share * tolerance / 4);
    if (2 * shifts.size() > size_of(interpolation.nodes())) {
      last_ = follow(rhs, std::move(interpolation), {tolerance / 8, true});
      last_response_ = response;
    }
  }
  const bool covered = last_response_ == response;
  Matrix x = covered ? last_.value().at(shifts) : Matrix::Zero(rhs.size(), shifts.size());
  Indices left;
  for (Index k = 0; k < shifts.size(); ++k) {
    const double inherited =
        covered ? last_->interpolation.weights(shifts[k]).cwiseAbs().dot(last_->errors) : kInfinity;
    if (!(inherited <= 0.75 * tolerance * x.col(k).norm())) left.push_back(k);
  }
  Matrix rest(x.rows(), size_of(left));
  descend(
      rhs, select_rows(shifts, left), {tolerance, true},
      [&](Index k, const Indices&) -> Vector { return x.col(left[k]); }, rest);
  for (Index k = 0; k < rest.cols(); ++k) x.col(left[k]) = rest.col(k);
  return x;
}

// The solution moves from that at the least exact shift to that at the least of these. It would do
// so like this if the move were an eigenvector. It needs many digits to show a tiny eigenvalue.
Matrix PreconditionedSolver::estimate(Index response, const Vector& shifts, double least) const {
  const Vector known = solve_exactly(response, Vector::Constant(1, least), least);
  Matrix far(known.size(), 1);
  descend(
      system_.rhs.col(response), shifts.colwise().minCoeff(), {10 * kProvenError, false},
      [&](Index, const Indices&) -> const Vector& { return known; }, far);
  const Vector move = with_padding(known - far);
  Vector image(move.size());
  system_.multiply({{system_.matrix, &move, &image}});
  const double eigenvalue = std::max(0.0, move.dot(image) / (move.squaredNorm() + kLeastPenalty));
  const auto left = [&](double shift) {
    return (shift - shifts.minCoeff()) / (shift + eigenvalue);
  };
  Matrix x = far.replicate(1, shifts.size());
  add_product(x, 1 / left(least), move.head(x.rows()), transposed(Vector(shifts.unaryExpr(left))));
  return x;
}

double PreconditionedSolver::least_cheap_shift() const {
  return kDearerIteration * IterativeSolver::least_cheap_shift();
}

Matrix PreconditionedSolver::solve(const Targets& targets) const {
  Matrix x = Matrix::Zero(system_.rhs.rows(), size_of(targets));
  by_response(targets, [&](Index y, const Targets& own, const Indices& positions) {
    const double least = least_exact(own);
    for (const bool exact : {true, false}) {
      Indices chosen;
      for (const Index k : positions) {
        if ((targets[k].lambda >= least) == exact) chosen.push_back(k);
      }
      if (chosen.empty()) continue;
      const Vector shifts = penalties_of(select_targets(targets, chosen));
      const Matrix found = exact ? solve_exactly(y, shifts, least) : estimate(y, shifts, least);
      for (Index k = 0; k < found.cols(); ++k) x.col(chosen[k]) = found.col(k);
    }
  });
  return x;
}

Vector PreconditionedSolver::df(const Vector& shifts) const {
  if (!provable(shifts.minCoeff())) throw NotConverged();
  const Matrix signs = probes();
  const ShiftInterpolation interpolation(shifts.minCoeff(), bounds_.trace, kLooseError / 10);
  Vector sums = Vector::Zero(shifts.size());
  for (Index k = 0; k < kProbes; ++k) {
    const Vector probe = with_padding(signs.col(k));
    Vector image(probe.size());
    system_.multiply({{system_.matrix, &probe, &image}});
    const Path path = follow(image.head(signs.rows()), interpolation, {kLooseError / 10, false});
    const Vector at_nodes = product(transposed(path.solutions), signs.col(k));
    sums +=
        shifts.unaryExpr([&](double shift) { return interpolation.weights(shift).dot(at_nodes); });
  }
  return within_limits(sums / kProbes, shifts);
}

}  // namespace ridgecv
