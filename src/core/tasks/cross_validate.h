// The fold loop.
#pragma once

#include "core/tasks/curve.h"
#include "core/tasks/fit.h"

namespace ridgecv {

struct Validation {
  enum Scheme { kSplits, kLeaveOneOut, kGcv, kReml };

  Scheme scheme = kSplits;
  std::vector<SharedLayout> layouts;  // At least one, which may have no split.
  std::vector<int> repeat_of_split;   // Empty if there are no repeats.
  bool absolute = false;              // Absolute, not squared, error.
  bool keep = false;                  // The held-out predictions are wanted.
  // If set, it finds a score's error from its predictions, and the standard error over rows if
  // asked. It runs on the calling thread.
  std::function<void(Score&, bool)> custom_loss;
  bool stepped_loss = false;  // It moves in steps, so a search goes by the deviance.
  bool refit = false;         // The fit on all rows at each response's best penalty is wanted.
  // If set, a search gives each group its own penalty. By column, from 0; -1 for those in none.
  std::vector<int> groups;
};

struct CrossValidation {
  Curve curve;
  bool df_estimated = false;
  bool cut_short = false;  // See Searched.
  Indices lacked_classes;  // Those whose absence from a training set left rows out.
  std::optional<Fit> refit;
  std::map<std::string, int> routes;  // How many training sets each solved.
  Summaries summaries;
  Vector group_ratios;  // What each group's penalty factors were multiplied by.
  Vector group_df;      // At the geometric mean of the responses' best penalties.
  Matrix variances;     // See finish_reml().
};

CrossValidation cross_validate(const Specification& model, const Validation& validation,
                               const PenaltyRequest& request);

}  // namespace ridgecv
