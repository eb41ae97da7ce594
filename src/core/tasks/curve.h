// The errors of one model along its penalties.
#pragma once

#include "core/tasks/score.h"

namespace ridgecv {

// Scores run through the penalties, which fall, for one response after another.
struct Curve {
  Vector lambda;
  Vector df;  // For one response, if all share it.
  Score training;
  Score overall;              // The scheme's error and its standard error.
  std::vector<Score> splits;  // Leave-one-out counts as one.

  Index responses() const { return training.error.size() / lambda.size(); }
  // For each response, the position of the penalty of least error. Ties go to the larger.
  Indices best() const;
};

// The mean of the splits' errors in proportion to `shares`. Its standard error is the root mean
// square of each repeat's own, since repeating adds no data.
Score average_splits(const std::vector<Score>& splits, const Vector& shares,
                     const std::vector<int>& repeat_of_split);

// The distinct values, in a curve's order.
Vector falling(Vector lambda);

// The curve at these penalties, each from the last of the parts that has it.
Curve gather(std::vector<Curve> parts, const Vector& lambda);

}  // namespace ridgecv
