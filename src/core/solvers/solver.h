// The one solver interface: (A + shift I) x = b for a positive semi-definite A, many shifts, and
// one b for each response. In this folder a target's `lambda` is that shift.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/thresholds.h"

namespace ridgecv {

// What will be asked of a model, so that the cheapest solver that can answer is chosen.
struct Requirements {
  enum Output { kSolutions, kDf, kWholePath, kDirections };  // Each includes those before it.

  Output output = kWholePath;
  double least_lambda = 0;            // 0 also if the penalties are yet to be chosen.
  double least_estimate = kInfinity;  // Down to here, a few digits are wanted too.
  bool one_lambda = false;
  bool exact_df = false;
  bool predictions_only = false;  // The columns are features, whose own slopes no one reads.
  bool leverages = false;
  // Of a likelihood, which needs this output from every split too. 0 for least squares.
  Index linear_predictors = 0;
  double trusted_condition = kTrustedCondition;
  double refinable_condition = 0;  // Up to this, refinement may supply the missing digits.

  static Requirements at(const Grid& grid, Output output) {
    const double least = grid.lambda.minCoeff();
    return {output, std::max(least, grid.exact_from), least, least == grid.lambda.maxCoeff()};
  }
};

// This route cannot give the answer, though another may.
struct Declined : std::exception {
  double least = 0;  // The least penalty that it could have served, if that is known.

  const char* what() const noexcept override { return "No route can solve this problem."; }
};

// Of the eigenvalues of A, less its known nulls.
struct SpectrumBounds {
  double least;    // A lower bound, which rounding can make negative.
  double largest;  // Or the size of the terms that cancelled in A, if that is more.
  double trace;

  // The least shift at which the condition number is within the limit.
  double least_shift(double condition) const {
    return std::max(0.0, (largest / condition - least) / (1 - 1 / condition));
  }
};

// f(A) = vectors * f(values) * vectors' on the range of A, and b = vectors * rhs. Columns that
// stood for deflated nulls are zero, or shorter than 1.
struct Eigensystem {
  Matrix vectors;
  Vector values;
  Matrix rhs;
};

// The error of coordinates z for response y is z' square z - 2 z' linear.col(y) + constant[y].
struct QuadraticForm {
  Matrix square;
  Matrix linear;
  Vector constant;
  // The size of what was summed into each constant, and into each diagonal entry of the square.
  Vector constant_terms;
  Vector square_terms;
};
// States the error in the coordinates of a basis.
using FormInBasis = std::function<QuadraticForm(const Matrix&)>;

// Sums, each with the size of the terms that cancel in it.
struct CancellingSums {
  Vector sums;
  Vector terms;
};

// Only the range of A counts, so a shift of 0 gives the smallest solution.
class Solver {
 public:
  Solver(Index rank, Matrix nulls) : rank_(rank), nulls_(std::move(nulls)) {}
  virtual ~Solver() = default;

  // One column per target.
  virtual Matrix solve(const Targets& targets) const = 0;
  // Each column of `rhs` has its own shift.
  virtual Matrix solve_for(const Matrix& rhs, const Vector& shifts) const = 0;
  // The trace of A (A + shift I)^-1.
  virtual Vector df(const Vector& shifts) const = 0;

  // x'x, and x'Ax, for each solution x.
  virtual Vector squared_norms(const Targets& targets) const {
    return solve(targets).colwise().squaredNorm();
  }
  virtual double energy(Target /*target*/) const { throw Declined(); }

  // Below this shift, df is within kDfMargin of the rank.
  virtual double least_useful_shift() const { return kDfMargin * bounds_.least; }
  // Below this one, the cost of a solution climbs.
  virtual double least_cheap_shift() const { return 0; }

  // A direct solver for the whole path has these. The last gives the errors of all_targets().
  virtual double log_determinant(double /*shift*/) const { throw Declined(); }  // Of I + A / shift.
  virtual Eigensystem eigensystem() const { throw Declined(); }
  virtual std::optional<CancellingSums> path_errors(const FormInBasis& /*form_in*/,
                                                    const Vector& /*shifts*/) const {
    return std::nullopt;
  }

  const SpectrumBounds& bounds() const { return bounds_; }
  // Certain only if the solver is trusted at a shift of 0.
  Index rank() const { return rank_; }
  // The orthonormal null vectors that were set aside, where the solver keeps them.
  const Matrix& nulls() const { return nulls_; }

 protected:
  SpectrumBounds bounds_{};

 private:
  Index rank_;
  Matrix nulls_;
};

// Hotelling's deflation: A + eigenvalue N N' for orthonormal null vectors N, which then no longer
// look like ill-conditioning. The solution does not change, because b has no part along them.
struct Deflation {
  Matrix nulls;
  double eigenvalue = 1;
};

// Takes the part along the orthonormal `directions` out of x.
void project_out(const Matrix& directions, Matrix& x);

// Appends to the orthonormal `basis` each candidate of which more than `least_share` is new.
void extend_basis(Matrix& basis, const Matrix& candidates, double least_share);

// Drops the columns that stood for nulls, and leaves the others orthonormal.
void drop_nulls(Eigensystem& system);

// The same on every machine, and no part of the caller's random numbers.
Matrix random_signs(Index rows, Index columns);

}  // namespace ridgecv
