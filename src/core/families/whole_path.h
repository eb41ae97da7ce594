// The fits on all rows, by way of the planner.
#pragma once

#include "core/families/path.h"
#include "core/tasks/fit.h"

namespace ridgecv {

class WholePath {
 public:
  WholePath(Specification model, const Outcome& outcome, SharedLayout layout,
            const PenaltyRequest& request, bool for_leave_one_out);

  // As the planner's do. The penalties say how exact the coordinates must be.
  void on_all_rows(const Vector& lambda, const std::function<void(const Trained&, Path&)>& use);
  void on_splits(const SharedLayout& layout, const Vector& lambda,
                 const std::function<void(Index, const Trained&)>& use);

  // Where df is within kDfMargin of its least, and where a search may first stop.
  PenaltyRange range();
  // The penalties that a request stands for. A search stands for a grid over the range.
  Vector penalties(const PenaltyRequest& request);
  // Every penalty for the first class, then for the second.
  Fit fit(const Vector& lambda);

  void set_penalty_factor(const Vector& factors);
  Planner& planner() { return planner_; }
  const Planner& planner() const { return planner_; }
  const Path& path() const { return *path_; }  // After on_all_rows().
  const Family& family() const { return family_; }

 private:
  void require(const Trained& trained, const Vector& lambda) const;
  double penalty_where(double goal, const std::function<double(Path&, const Iterate&)>& quantity);

  Vector zeros_;  // The response that least squares' routes are given.
  Family family_;
  bool stores_;
  Planner planner_;
  const Model* model_ = nullptr;  // What the next two were made from.
  std::unique_ptr<Likelihood> likelihood_;
  std::unique_ptr<Path> path_;
};

}  // namespace ridgecv
