// What every route gives back: "trained on these rows, ask me about any penalty".
#pragma once

#include <functional>
#include <optional>

#include "core/data/layout.h"
#include "core/routes/problem.h"
#include "core/solvers/reduction.h"

namespace ridgecv {

class KernelFeatures;

// Rows by targets, as deviations from the centre of each response.
using Predictor = std::function<Matrix(RowSpan)>;

// One column or entry per target.
struct Coefficients {
  Matrix weights;  // Slopes, or a kernel's dual weights for each training row.
  Vector level;    // The prediction at the centre (its high part).
  Vector intercept;
};

// Uncorrelated combinations of the centred columns, the unpenalised ones first. The slopes are
// directions * (rhs / (values + lambda)), with lambda = 0 for the unpenalised.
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
};

// All values are in the core's units (see Data::units), except penalties, which are the caller's.
class Model {
 public:
  Model(const Problem& problem, Scaling scaling)
      : problem_(problem), scaling_(std::move(scaling)) {}
  virtual ~Model() = default;

  virtual Predictor predictor(const Targets& targets) const = 0;
  virtual Coefficients coefficients(const Targets& targets) const = 0;
  // The mean squared errors of all_targets() without reading rows; NaN wherever that would lose
  // digits or time.
  virtual Vector summary_errors(const Ranges& /*test*/, const Vector& lambda) const {
    return Vector::Constant(lambda.size() * problem_.data.responses(), kNaN);
  }

  // These need Demand::kWholePath, and a model of all rows.
  virtual double penalty_norm(Target target) const = 0;
  virtual std::optional<RowDirections> row_directions() const = 0;  // None unless it interpolates.
  virtual Directions directions() const = 0;  // If it does not, or given kDirections.
  const PathSolver& path() const { return dynamic_cast<const PathSolver&>(*solver_); }

  const Problem& problem() const { return problem_; }
  const Scaling& scaling() const { return scaling_; }
  const ShiftedSolver& solver() const { return *solver_; }
  Resolution resolution() const {
    const Resolution own = solver_->resolution();
    return {std::max(own.least, problem_.resolution.least), own.zero && problem_.resolution.zero};
  }
  Index free_rank() const { return free_rank_; }
  Index rank() const { return free_rank_ + solver_->rank(); }
  Vector df(const Vector& lambda) const {
    return to_double(free_rank_) + solver_->df(problem_.shift(lambda)).array();
  }

  double shift(double lambda) const { return problem_.shift(lambda); }
  Targets shifted(Targets targets) const {
    for (Target& target : targets) target.lambda = shift(target.lambda);
    return targets;
  }

  // If set, this is a kernel's model, and problem() is the linear one that these own.
  std::shared_ptr<const KernelFeatures> features;

 protected:
  // The positions of the targets whose condition number is past the limit.
  virtual Indices ill_conditioned(const Targets& targets, double limit) const;

  // Replaces the columns of x whose targets are past the trusted condition by corrected ones.
  // step(targets, their columns) gives the change that the rows ask for.
  void correct_doubtful(const Targets& targets, Matrix& x,
                        const std::function<Matrix(const Targets&, const Matrix&)>& step) const;

  const Reduction& reduction() const { return dynamic_cast<const Reduction&>(*solver_); }

  const Problem& problem_;
  Scaling scaling_;
  std::unique_ptr<ShiftedSolver> solver_;  // Of the penalised part, given the free part.
  Index free_rank_ = 0;                    // Without the intercept.
};

// Level and intercept for these slopes.
Coefficients complete_slopes(Matrix slopes, const Targets& targets, const Mean& centre);

}  // namespace ridgecv
