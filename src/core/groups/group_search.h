// The search for one penalty for each group of columns. It finds their ratios, which become penalty
// factors, so that every number that is reported comes from the planner's routes.
#pragma once

#include "core/groups/grouped_system.h"
#include "core/tasks/cross_validate.h"

namespace ridgecv {

struct GroupPenalties {
  double lambda;  // The least of them, apart from 0.
  Vector ratios;  // Each over that one. They may be 0 or infinite.
};

class GroupSearch {
 public:
  // It reads the planner's summaries, and the penalty factors as they are now.
  GroupSearch(Planner& planner, const Validation& validation);

  // `shares` are the splits', and `shared` is the best penalty for all groups together.
  GroupPenalties run(const Vector& shares, double shared);
  Vector df(const GroupPenalties& penalties) const;

 private:
  using Systems = std::vector<std::unique_ptr<GroupedSystem>>;

  void add_systems(const SharedLayout& layout, Systems& systems);
  double work() const;  // Of one system, for one set of penalties.
  Evaluation split_error(const Systems& splits, const Vector& shares, const Vector& lambda) const;
  Evaluation all_rows_error(const Vector& lambda) const;
  Vector group_df(const Vector& lambda) const;  // NaN where rounding would decide it.
  Vector near_reml() const;
  Vector curvature(const Vector& lambda) const;
  GroupPenalties with_limits(const Criterion& criterion, const Minimum& best) const;

  const Validation& validation_;
  Groups groups_;
  std::shared_ptr<Stage> stage_;
  double rows_;
  bool tall_;
  Vector sizes_;  // The most df that each group can have.
  std::unique_ptr<GroupedSystem> whole_;
  Descent descent_;
};

}  // namespace ridgecv
