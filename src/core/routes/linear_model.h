// A model that solves for the slopes directly. Cross-products, QR and iteration all lead to it.
#pragma once

#include "core/data/design.h"
#include "core/routes/free_columns.h"
#include "core/routes/model.h"

namespace ridgecv {

// What a model may go back to, for more digits or for a score.
struct Evidence {
  Index count = 0;  // Of the training rows.
  std::function<Rows()> rows;
  std::shared_ptr<const ExtendedMoments> extended;
  RowSet test;
};

class LinearModel : public Model {
 public:
  LinearModel(const Problem& problem, Scaling scaling, FreeColumns free,
              std::unique_ptr<Solver> solver, const Requirements& needs, Evidence evidence);

  Predictor predictor(const Targets& targets) const override;
  Coefficients coefficients(const Targets& targets) const override;
  Vector summary_errors(const Grid& grid, const std::function<Rows()>& test_rows) const override;
  Vector penalty_norms(const Targets& targets) const override;
  std::optional<RowDirections> row_directions() const override;
  Directions directions() const override;
  Components components() const override;
  std::optional<Vector> unseen_shares() const override;
  std::optional<Matrix> null_slopes() const override { return slopes_of(solver_->nulls()); }

  Matrix slopes(const Targets& targets) const override;
  // The slopes are those of the solver's vectors z, plus each response's fit on the free columns.
  Matrix slopes_of(const Matrix& z) const { return free_.slopes(scaling_, z); }
  Matrix free_fit() const;

 private:
  Matrix projected_gram(const Matrix& vectors) const override;
  Matrix solve(const Targets& targets) const;
  Indices doubtful(const Targets& targets, double condition) const;
  bool cheap_to_polish(Index targets) const;
  void polish(const Targets& targets, Indices chosen, bool from_rows, Coefficients& found) const;
  Matrix newton_step(const Matrix& slopes, const Matrix& correlations,
                     const Targets& targets) const;

  FreeColumns free_;
  Evidence evidence_;
};

}  // namespace ridgecv
