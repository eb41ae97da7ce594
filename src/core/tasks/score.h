// Losses on a set of rows.
#pragma once

#include "core/planner/planner.h"

namespace ridgecv {

struct Scoring {
  bool absolute = false;  // Absolute, not squared, error.
  bool row_se = false;    // The standard error over rows is wanted.
  bool keep = false;      // So are the predictions.

  bool needs_rows() const { return absolute || row_se || keep; }
};

// In the caller's units, with one entry or column per target.
struct Score {
  Vector error;
  Vector se;
  Rows rows;
  Matrix predictions;
};

// Weighted sums of losses, added in a fixed order.
class Tally {
 public:
  Tally(Index targets, bool absolute) : sums_(Matrix::Zero(2, targets)), absolute_(absolute) {}

  void add_weights(const Vector& weights);
  void add(const Matrix& residuals, const Vector& weights, Index first_target = 0);
  void add(const Tally& other);
  void finish(const Data& data, const Targets& targets, Score& score) const;

 private:
  Matrix sums_;  // Of the loss and of its square.
  bool absolute_;
  double weight_ = 0;
  double square_weight_ = 0;
};

// Calls visit(first, count, tally) for blocks of rows in parallel, and sums the tallies.
Tally tally_blocks(Index rows, Index block, double flops, const Tally& empty,
                   const std::function<void(Index, Index, Tally&)>& visit);

Score score(const Model& model, const std::function<Rows()>& test_rows, const Grid& grid,
            const Scoring& scoring);

// Trains on each of the layout's splits and scores it.
std::vector<Score> score_splits(Planner& planner, const SharedLayout& layout, const Grid& grid,
                                const Scoring& scoring);

}  // namespace ridgecv
