// A model that solves for the slopes directly. Moments and roots both lead to it.
#pragma once

#include "core/data/extended_moments.h"
#include "core/routes/refine.h"

namespace ridgecv {

// The free columns, eliminated by regressing the penalised columns and the responses on them.
struct FreePart {
  std::unique_ptr<ShiftedSolver> solver;  // Null if there are none.
  Matrix regression;

  FreePart() = default;
  FreePart(std::unique_ptr<ShiftedSolver> free_solver, Index regressands);

  // The slopes that go with these scaled, penalised coefficients, when the response is zero.
  Matrix slopes(const Scaling& scaling, const Matrix& coefficients) const;
};

class LinearModel : public Model {
 public:
  using SummaryScorer = std::function<Vector(const LinearModel&, const Ranges&, const Vector&)>;

  LinearModel(const Problem& problem, Scaling scaling, FreePart free,
              std::unique_ptr<ShiftedSolver> solver, Index rows);
  void score_with(SummaryScorer scorer) { scorer_ = std::move(scorer); }

  // How slopes() may go back to the training rows: to correct what the cross-products left too few
  // digits of, or, where that is cheap, to polish what even the stable route leaves under 10.
  enum class Improvement { kNone, kCorrect, kPolish };
  void improve_on(Rows train, Improvement improvement);
  bool corrects() const { return improvement_ == Improvement::kCorrect; }
  // Polishing from the training rows' extended moments is always cheap.
  void polish_with(std::shared_ptr<const ExtendedMoments> moments) {
    moments_ = std::move(moments);
  }

  Predictor predictor(const Targets& targets) const override;
  Coefficients coefficients(const Targets& targets) const override;  // For a model of all rows.
  Vector summary_errors(const Ranges& test, const Vector& lambda) const override;
  double penalty_norm(Target target) const override;
  std::optional<RowDirections> row_directions() const override;
  Directions directions() const override;

  Matrix slopes(const Targets& targets) const;
  // The slopes of the solver's vectors z.
  Matrix slopes_of(const Matrix& z) const { return free_.slopes(scaling_, z); }

  // The change in `slopes` that zeroes the objective's gradient, given the mean of x * residual.
  Matrix newton_step(const Matrix& slopes, const Matrix& correlations, const Vector& lambda) const;

 private:
  Matrix solve(const Targets& targets) const;
  Matrix corrected_slopes(const Targets& targets) const;
  Indices ill_conditioned(const Targets& targets, double limit) const override;
  bool cheap_to_refine(Index targets) const;
  GradientOf gradient_from_rows(const Rows& rows) const;
  GradientOf gradient_from_moments() const;

  FreePart free_;
  Improvement improvement_ = Improvement::kNone;
  Rows train_;
  std::shared_ptr<const ExtendedMoments> moments_;
  Index rows_;
  SummaryScorer scorer_;
};

// The slopes of scaled coefficients on the free columns alone.
Matrix free_slopes(const Scaling& scaling, const Matrix& coefficients);

// Rows `wanted` of x, each divided by its own divisor; and the reverse.
Matrix gather_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor);
void scatter_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor, Matrix& out);

}  // namespace ridgecv
