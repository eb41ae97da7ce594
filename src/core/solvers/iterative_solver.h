// Solvers for a matrix too large to form. They iterate when asked, and either prove from the true
// residual that the relative error is within kProvenError, or throw NotConverged. Only their df is
// an estimate.
#pragma once

#include "core/linalg/product.h"
#include "core/solvers/solver.h"

namespace ridgecv {

struct NotConverged : Declined {
  const char* what() const noexcept override { return "The iteration missed its error bound."; }
};

// y = A x for one of several matrices on the same rows. The vectors are padded with zeros.
struct Multiplication {
  Index matrix;
  const Vector* x;
  Vector* y;
  const Indices* ignored = nullptr;  // Positions where x is 0, and y is of no use.
};
// A few at once cost little more than one.
using Multiplier = std::function<void(const std::vector<Multiplication>&)>;

// A column for each shift, with about the residual asked for. Nothing rests on it but time.
using Approximator =
    std::function<Matrix(const Vector& rhs, const Vector& shifts, const Vector& residuals)>;

// Columns whose variance dwarfs the others'.
struct Border {
  Indices columns;
  Matrix directions;  // Uncorrelated, orthonormal combinations of them, with no null among them.
};

struct IterativeSystem {
  Multiplier multiply;
  Index matrix;
  Matrix rhs;
  Vector diagonal;
  double typical;  // Its median.
  Index rows;      // The independent rows that A was made from.
  // If some entries of the solution matter at this share of the size of the others, the iteration
  // goes on to that share of the tolerance.
  double finest_share = 1;
  bool wants_df = false;
  Border border{};
  Vector enough{};  // If set, a residual for each right-hand side that ends its iteration too.
  Indices first_wanted{0};  // The right-hand sides that the first response needs, or a few of them.
  // If set, makes one or none. It costs a few passes over the rows.
  std::function<Approximator()> make_approximator{};

  double cheap_shift() const {
    return kCheapShiftShare * typical * std::min(1.0, to_double(rhs.rows()) / to_double(rows));
  }
  // As a share of the right-hand side.
  double enough_share(Index y) const {
    return enough.size() > 0 ? enough[y] / (rhs.col(y).norm() + kLeastPenalty) : 0;
  }
};

class IterativeSolver : public Solver {
 public:
  explicit IterativeSolver(IterativeSystem system);

  // Gets the positions of one response's targets, and their solutions as basis * weights'.
  using VisitBasis = std::function<void(const Indices&, const View&, const Matrix&)>;
  virtual void in_bases(const Targets& targets, const VisitBasis& visit) const;

  Matrix solve_for(const Matrix& rhs, const Vector& shifts) const override;
  double least_useful_shift() const override { return least_cheap_shift() / kKernelCondition; }
  double least_cheap_shift() const override { return system_.cheap_shift(); }

 protected:
  // Under this, rounding hides whether a residual is small enough.
  bool provable(double shift) const { return shift * kRoughCondition > system_.typical; }
  // Hutchinson's estimate of df is the mean of z'A(A + shift I)^-1 z over random signs z.
  Matrix probes() const { return random_signs(system_.rhs.rows(), kProbes); }
  Vector within_limits(const Vector& df, const Vector& shifts) const;
  // The least shift at which these targets must be exact. Estimates ride on what those need.
  double least_exact(const Targets& targets) const;
  // Calls visit(response, own targets, their positions) for each response that is not all zero.
  void by_response(const Targets& targets,
                   const std::function<void(Index, const Targets&, const Indices&)>& visit) const;

  IterativeSystem system_;
};

using IterativeSolvers = std::vector<std::unique_ptr<IterativeSolver>>;

double median(Vector values);

// The systems share a multiplier, so where it helps they start on the grid together.
IterativeSolvers solve_iteratively(std::vector<IterativeSystem> systems, const Grid& grid);

}  // namespace ridgecv
