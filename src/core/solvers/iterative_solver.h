// Solvers for a matrix too large to form. They iterate when asked, and either prove from the true
// residual that the relative error is within kProvenError, or throw NotConverged. Only their df is
// an estimate.
#pragma once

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
};
// A few at once cost little more than one.
using Multiplier = std::function<void(const std::vector<Multiplication>&)>;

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
  Index rows;  // The independent rows that A was made from.
  // If some entries of the solution matter at this share of the size of the others, the iteration
  // goes on to that share of the tolerance.
  double finest_share = 1;
  bool wants_df = false;
  Border border{};
  Vector tolerances{};  // For each right-hand side, if they are not all kProvenError.

  double tolerance(Index response) const {
    return tolerances.size() > 0 ? tolerances[response] : kProvenError;
  }
};

class IterativeSolver : public Solver {
 public:
  explicit IterativeSolver(IterativeSystem system);

  Matrix solve_for(const Matrix& rhs, const Vector& shifts) const override;
  double least_useful_shift() const override { return least_cheap_shift() / kKernelCondition; }
  double least_cheap_shift() const override { return cheap_shift_; }

 protected:
  // Under this, rounding hides whether a residual is small enough.
  bool provable(double shift) const { return shift * kRoughCondition > median_; }
  // Hutchinson's estimate of df is the mean of z'A(A + shift I)^-1 z over random signs z.
  Matrix probes() const { return random_signs(system_.rhs.rows(), kProbes); }
  Vector within_limits(const Vector& df, const Vector& shifts) const;
  // The least shift at which these targets must be exact. Estimates ride on what those need.
  double least_exact(const Targets& targets) const;
  // Calls visit(response, own targets, their positions) for each response that is not all zero.
  void by_response(const Targets& targets,
                   const std::function<void(Index, const Targets&, const Indices&)>& visit) const;

  IterativeSystem system_;

 private:
  double median_;
  double cheap_shift_;
};

double median(Vector values);

// The systems share a multiplier, so where it helps they start on the grid together.
std::vector<std::unique_ptr<Solver>> solve_iteratively(std::vector<IterativeSystem> systems,
                                                       const Grid& grid);

}  // namespace ridgecv
