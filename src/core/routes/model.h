// What every route gives back: "trained on these rows, ask me about any penalty".
#pragma once

#include "core/linalg/tridiagonal.h"
#include "core/routes/problem.h"

namespace ridgecv {

// Rows by targets, as deviations from the centre of each response.
using Predictor = std::function<Matrix(RowSpan)>;

// One column or entry per target.
struct Coefficients {
  Matrix values;     // Slopes, or a dual weight for each training row.
  Vector at_centre;  // The prediction at the centre (its high part).
  Vector intercept;
};

// Uncorrelated combinations of the centred columns, the unpenalised ones first. The slopes are
// directions * (rhs / (values + shift)), with a shift of 0 for the unpenalised.
struct Directions {
  Matrix directions;
  Vector values;
  Matrix rhs;
  Index free = 0;
  Matrix free_response;  // How each free slope moves with each column's scaled coefficient.
};

// The same in the space of the weighted rows, for a model that can interpolate them.
struct RowDirections {
  Eigensystem penalised;
  Matrix nulls;       // Directions that no coefficient reaches, such as two equal rows' difference.
  Matrix null_parts;  // The responses' parts along them.
  bool refits_do_better = true;  // Than the directions do, for a row that barely shows in them.
};

// A training set's principal components, on which any likelihood can be fitted: the penalty is the
// sum of squares of all but the free ones' coefficients. The intercept is not among them.
struct Components {
  Vector variances;
  Index free = 0;
  Matrix directions;                      // Predictors by components, or else
  std::function<Matrix(RowSpan)> scores;  // the components of any of the split's rows.
  // With `scores`: what columns of their coefficients stand for, if the response is all 0.
  std::function<Coefficients(const Matrix&)> coefficients;
};

// All values are in the core's units (see Data::units), except penalties, which are the caller's.
class Model {
 public:
  Model(const Problem& problem, Scaling scaling)
      : problem_(problem), scaling_(std::move(scaling)) {}
  virtual ~Model() = default;

  virtual Predictor predictor(const Targets& targets) const = 0;
  virtual Coefficients coefficients(const Targets& targets) const = 0;
  // Their values alone, which may cost less.
  virtual Matrix slopes(const Targets& targets) const { return coefficients(targets).values; }
  // The test set's mean squared errors for all_targets(), without a prediction for each row and
  // target; NaN wherever that would lose digits or time.
  virtual Vector summary_errors(const Grid& grid, const std::function<Rows()>& test_rows) const = 0;

  // These need Requirements::kWholePath, and a model of all rows.
  virtual Vector penalty_norms(const Targets& targets) const = 0;
  virtual std::optional<RowDirections> row_directions() const = 0;  // None unless it interpolates.
  virtual Directions directions() const = 0;  // If it does not, or given kDirections.
  virtual Components components() const = 0;  // Exact from this model's floor, or trusted_from().
  // For each response, the share of the squared residuals at rough_from() that smaller penalties
  // could still explain, if the model can tell.
  virtual std::optional<Vector> unseen_shares() const { return std::nullopt; }

  // Combinations of the columns that were found to be constant, if the model has slopes.
  virtual std::optional<Matrix> null_slopes() const { return std::nullopt; }

  // From these penalties up, answers are exact with no refinement, and have a few digits.
  double trusted_from() const { return least_penalty(trusted_condition_); }
  double rough_from() const { return problem_.penalty(least_shift_); }
  // Where they can be exact, on this route and these columns.
  const PenaltyFloor& floor() const { return floor_; }

  const Problem& problem() const { return problem_; }
  const Scaling& scaling() const { return scaling_; }
  const Solver& solver() const { return *solver_; }
  Index free_rank() const { return free_rank_; }
  Index rank() const { return free_rank_ + solver_->rank(); }
  bool has_full_rank() const;             // But for the coding of factors.
  Vector df(const Vector& lambda) const;  // With no bounds, responses share it.
  virtual Vector df_of(const Targets& targets) const { return df(penalties_of(targets)); }
  bool refines() const { return refinable_condition_ > trusted_condition_; }

  // A search may try a penalty that is lost in rounding, but cannot end there.
  double shift(double lambda) const { return std::max(problem_.shift(lambda), least_shift_); }
  Vector shifts(const Vector& lambda) const {
    return lambda.unaryExpr([this](double one) { return shift(one); });
  }

 protected:
  Model(Model&&) = default;
  void adopt(std::unique_ptr<Solver> solver, const Requirements& needs);
  Targets shifted(Targets targets) const;
  // The positions of the exact targets whose condition number is past the limit.
  Indices ill_conditioned(const Targets& targets, double limit) const;
  Vector unknown_errors(const Grid& grid) const {
    return Vector::Constant(grid.size() * problem_.data.responses(), kNaN);
  }
  // V'AV for these vectors, from the data and not from their Gram matrix A.
  virtual Matrix projected_gram(const Matrix& /*vectors*/) const { throw Declined(); }

  const Problem& problem_;
  Scaling scaling_;
  std::unique_ptr<Solver> solver_;  // Of the penalised part, given the free part.
  Index free_rank_ = 0;             // Without the intercept.
  PenaltyFloor floor_;

 private:
  struct Spectrum {
    Tridiagonal small;
    Vector large;
    Vector counts;  // Of each large eigenvalue: under 1 where it stands for a null too.
  };

  Spectrum refine_spectrum() const;
  double least_penalty(double condition) const {
    return problem_.penalty(solver_->bounds().least_shift(condition));
  }

  double trusted_condition_ = 0;
  double refinable_condition_ = 0;
  double least_shift_ = 0;
  mutable std::optional<Spectrum> refined_spectrum_;
};

// Adds what the centre implies for these slopes.
Coefficients complete_slopes(Matrix slopes, const Targets& targets, const Mean& centre);

}  // namespace ridgecv
