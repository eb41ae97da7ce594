// From what the caller asked for to the penalties that it means.
#pragma once

#include "core/planner/planner.h"

namespace ridgecv {

struct PenaltyRequest {
  // kLambdaByResponse has one value for each response, and kSearch has none. The others apply to
  // all.
  enum Kind { kLambda, kLambdaByResponse, kDf, kMaxSquaredNorm, kSearch };

  Kind kind;
  Vector values;
  bool exact_df = false;

  Requirements needs() const;
};

struct DfOutOfRange : std::exception {
  double df;
  Index least;
  Index most;

  DfOutOfRange(double wanted, Index free_rank, Index rank)
      : df(wanted), least(free_rank), most(rank) {}
  const char* what() const noexcept override { return "No penalty gives this df."; }
};

struct PenaltyOutOfRange : std::exception {
  const char* what() const noexcept override { return "No double holds a useful penalty."; }
};

// What a model says about the penalties that are worth trying.
struct PenaltyRange {
  double highest;     // From here up, df is within kDfMargin of its least.
  double lowest;      // From here down it is as close to the rank. 0 if rounding hides that point.
  double exact_from;  // From here up, exact answers cost nothing extra, in a fold too.
  double rough_from;  // Below this, even estimates are lost in rounding.
};

PenaltyRange penalty_range(const Model& model);

// Where the most accurate route takes no time there is nothing to weigh, so this goes on until one
// sees the whole range.
void deepen_if_cheap(Planner& planner);

// kSearch stands for a grid over the range that is exact at no extra cost.
// Every value of the request for the first response, then for the second, and so on.
Targets resolve(const PenaltyRequest& request, const Model& model);

}  // namespace ridgecv
