// From what the caller asked for to the penalties that it means.
#pragma once

#include "core/routes/model.h"

namespace ridgecv {

struct PenaltyRequest {
  // kLambdaByResponse has one value for each response; the others apply to all.
  // kDefaultGrid has none, or the least penalty that it should reach.
  enum Kind { kLambda, kLambdaByResponse, kDf, kMaxSquaredNorm, kDefaultGrid };

  Kind kind;
  Vector values;

  Demand demand() const;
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

// In the order of the request's values, with the responses varying fastest.
Targets resolve(const PenaltyRequest& request, const Model& model);

}  // namespace ridgecv
