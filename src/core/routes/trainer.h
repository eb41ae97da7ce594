// Chooses the route for each training set, from its shape and then from its conditioning.
#pragma once

#include <optional>

#include "core/data/root.h"
#include "core/data/summary_tree.h"
#include "core/routes/linear_model.h"

namespace ridgecv {

// What is known about all rows together. A fit keeps it, so that a new penalty needs no new pass.
struct Knowledge {
  bool inspected = false;  // The values are finite, and the units are set.
  std::shared_ptr<const Moments> moments;
  std::shared_ptr<const ExtendedMoments> extended;
  // If there are no rows, these may stand in for them. A layout then orders cells, and not rows.
  std::vector<std::shared_ptr<const ExtendedMoments>> cells;
  Matrix null_slopes;
  bool needed_stable_route = false;
};

struct RowsNeeded : std::exception {
  const char* what() const noexcept override { return "This needs the training rows."; }
};

class Trainer {
 public:
  // `solves` is how many models will follow, which only the progress report cares about.
  Trainer(Problem& problem, const Layout& layout, Knowledge& knowledge, Index solves = 1);

  std::unique_ptr<Model> train_on_all(const Demand& demand);

  // Trains on each of the layout's splits in parallel, and calls visit(split number, model).
  void train_on_splits(const Demand& demand, const std::function<void(Index, const Model&)>& visit);

  Root root_of_all();

 private:
  enum class Route { kMoments, kDual, kIterative, kStable };

  bool has_rows() const { return problem_.data.rows > 0; }
  Route fast_route(const Split& split) const;
  bool tall(const Split& split) const;
  void inspect();
  void prepare(Route route, const Split& split);
  std::unique_ptr<Model> train(Route route, const Split& split, Demand demand) const;
  std::unique_ptr<LinearModel> train_on_products(const Split& split, const Demand& demand) const;
  std::unique_ptr<LinearModel> train_stably(const Split& split) const;
  Rows rows_in(const Ranges& ranges) const;

  Problem& problem_;
  const Layout& layout_;
  Knowledge& knowledge_;
  std::optional<SummaryTree<Moments>> moments_;
  std::optional<SummaryTree<ExtendedMoments>> extended_;
};

}  // namespace ridgecv
