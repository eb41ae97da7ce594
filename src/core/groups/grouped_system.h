// One training set as a function of the groups' penalties. The rows are summarised once, and each
// answer then costs one Cholesky factorisation. Its answers only steer a search, so it never
// refines them, and throws Declined where rounding would decide them.
#pragma once

#include "core/data/design.h"
#include "core/groups/group_search.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

// The parts of the restricted likelihood.
struct GroupedFit {
  SlopedErrors objective;  // The mean squared residual plus the penalty.
  double log_determinant;  // Up to a constant. Its slopes are minus `df`.
  Vector df;
  Index free_rank;  // With the intercept.
};

// Penalties here are a solver's shifts, one for each group.
class GroupedSystem {
 public:
  virtual ~GroupedSystem() = default;

  virtual Vector traces() const = 0;  // Of each group's Gram matrix.
  virtual SlopedErrors test_errors(const Vector& lambda) const = 0;
  virtual GroupedFit fit(const Vector& lambda) const = 0;
  virtual Vector df_slopes(const Vector& lambda) const = 0;  // Of all groups' df together.
  // For a system of all rows.
  virtual Evaluation leave_one_out(const Vector& lambda) const = 0;
};

// From the columns' cross-products, from one Gram matrix of the rows for each group, or from the
// cross-products that a dominant factor leaves.
std::unique_ptr<GroupedSystem> grouped_columns(const Problem& problem, const Groups& groups,
                                               const Moments& train, const Moments& test);
std::unique_ptr<GroupedSystem> grouped_rows(const Problem& problem, const Groups& groups,
                                            const Rows& train, const Rows& test);
std::unique_ptr<GroupedSystem> grouped_levels(const Problem& problem, const Groups& groups,
                                              const Rows& train, const Rows& test);

// Mean products about the centre, of these columns over their divisors and of the responses.
struct ScaledProducts {
  Matrix xx;
  Matrix xy;
  Vector yy;

  ScaledProducts(const Moments& moments, const Scaling& scaling, const Indices& columns);
};

}  // namespace ridgecv
