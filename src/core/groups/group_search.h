// The search for one penalty for each group of columns. It finds their ratios, which become penalty
// factors, so that every number that is reported comes from the planner's routes.
#pragma once

#include "core/groups/descent.h"
#include "core/tasks/cross_validate.h"

namespace ridgecv {

struct Groups {
  std::vector<int> of_column;  // From 0, or -1 where the penalty factor is 0 or infinite.
  Index count;

  explicit Groups(const std::vector<int>& labels)
      : of_column(labels), count(1 + *std::max_element(labels.begin(), labels.end())) {}

  // Adds up the rows of x, which has one for each column.
  Matrix sums(const Matrix& x) const;
  Vector scaled_factors(Vector factors, const Vector& ratios) const;
};

// Slopes are in the logarithms of the penalties, with a row per group and a column per response.
struct SlopedErrors {
  Vector errors;
  Matrix slopes;

  static SlopedErrors weighted_sum(const std::vector<SlopedErrors>& parts, const Vector& shares);

  // The mean of the logarithms, so that no response counts for more because of its units.
  Evaluation mean_log() const {
    const Vector positive = errors.cwiseMax(kLeastPenalty);
    return {positive.array().log().mean(),
            product(slopes, Vector(positive.cwiseInverse())) / to_double(errors.size())};
  }
};

// A scheme's error as a smooth function of the groups' penalties.
class GroupedError {
 public:
  virtual ~GroupedError() = default;

  virtual Descent descent() const = 0;
  // These throw Declined where rounding would decide them.
  virtual Evaluation at(const Vector& lambda) = 0;
  virtual Vector df(const Vector& lambda) = 0;
  virtual double df_per_column() const { return 1; }
  // A start that knows each group's scale, given the best penalty for all groups together.
  virtual Vector guess(double shared) = 0;
};

// What a validator does for the search.
class Groupable {
 public:
  virtual ~Groupable() = default;

  virtual const Planner& planner() const = 0;
  virtual void set_penalty_factor(const Vector& factors) = 0;
  virtual CrossValidation search_penalty(const Vector& hints) = 0;
  // For the penalty factors as they are now.
  virtual std::unique_ptr<GroupedError> grouped_error(const Groups& groups) = 0;
};

// It leaves the subject with the factors of the result.
CrossValidation search_groups(Groupable& subject, const Validation& validation);

}  // namespace ridgecv
