// The one planner. It trains on each route of the plan in turn until one can answer, and records
// which did. A route that cannot throws Declined, while it trains or when it is asked.
#pragma once

#include <map>

#include "core/kernels/basis.h"
#include "core/planner/plan.h"

namespace ridgecv {

// The columns or features that some routes train on.
struct Stage {
  std::unique_ptr<FeatureBasis> features;  // Null for the caller's own columns.
  Design design;
  Problem problem;

  Stage(const Specification& model, Summaries known, const SharedLayout& scanned,
        double sparse_share);
  explicit Stage(std::unique_ptr<FeatureBasis> basis);
};

struct Trained {
  Route route;
  std::string route_name;
  std::shared_ptr<Stage> stage;
  std::unique_ptr<Model> model;
  std::function<Rows()> test_rows;
  std::function<Rows()> training_rows;
};

class Planner {
 public:
  // All rows are summarised by way of `layout`, if there is one, so that its splits need no pass of
  // their own. `needs` is what will be asked of the model of all rows.
  Planner(Specification model, SharedLayout layout, const Requirements& needs);

  // The model is kept for the next call. If every route declines, nothing changes.
  void on_all_rows(const std::function<void(const Trained&)>& use);
  // Moves that model on to a route that reaches smaller penalties, if there is one.
  bool go_deeper();
  // In parallel. `use` gets each split's number and a model that is exact wherever the grid is.
  void on_splits(const SharedLayout& layout, const Grid& grid,
                 const std::function<void(Index, const Trained&)>& use);
  // All rows as the QR route would see them, with no model.
  void on_precise_rows(const std::function<void(const Problem&, const RowSet&)>& use);

  // For subsets of a trained model's rows that must keep its scaling and features.
  Planner refitter(const Trained& trained, SharedLayout layout) const;

  // Starts afresh, but keeps the design and its summaries.
  void set_penalty_factor(const Vector& penalty_factor);
  std::shared_ptr<Stage> stage_for(Route route);

  const Specification& specification() const { return model_; }
  Index rows() const;
  bool iterates() const { return plan_[0].route.method == Route::kIteration; }
  // What a later planner for the same columns could start from.
  const Summaries& summaries() const {
    return columns_ ? columns_->design.summaries() : model_.known;
  }
  // How many splits each route has answered for.
  const std::map<std::string, int>& record() const { return record_; }

 private:
  struct Attempt {
    Route route;
    PenaltyFloor floor;  // Of all rows. Subsets seldom reach further.
  };

  bool iterates_together(Route route) const;
  Index models_at_once(Route route, const Layout& layout);
  Precision precision_for(Route route, const Stage& stage, Index rows) const;
  Trained train_on_all(Route route);
  Trained train(Route route, std::shared_ptr<Stage> stage, RowSet train, RowSet test,
                Requirements needs, std::unique_ptr<Model> ready = nullptr) const;
  // Returns the splits that the route declined, and keeps the first one's reason.
  Indices try_splits(Route route, const SharedLayout& layout, const Indices& pending,
                     const Grid& grid, const std::function<void(Index, const Trained&)>& use,
                     std::exception_ptr& reason);

  Specification model_;
  SharedLayout layout_;
  Requirements needs_;
  std::vector<Attempt> plan_;
  Index current_ = 0;
  std::shared_ptr<Stage> columns_;
  std::map<Route::Basis, std::shared_ptr<Stage>> landmarks_;
  std::map<std::tuple<Route::Basis, Route::Method, bool>, Index> at_once_;
  bool indexed_to_iterate_ = false;
  std::shared_ptr<const Trained> whole_;
  std::map<std::string, int> record_;
};

}  // namespace ridgecv
