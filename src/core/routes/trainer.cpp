#include "core/routes/trainer.h"

#include "core/data/inspect.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/routes/dual_route.h"
#include "core/routes/iterative_route.h"
#include "core/routes/kernel.h"
#include "core/routes/moment_route.h"
#include "core/routes/stable_route.h"
#include "core/routes/summary_errors.h"

namespace ridgecv {
namespace {

template <class Summary>
std::unique_ptr<LinearModel> scored_from(const std::optional<SummaryTree<Summary>>& tree,
                                         std::unique_ptr<LinearModel> model) {
  if (!model || !tree) return model;
  model->score_with([&](const LinearModel& trained, const Ranges& test, const Vector& lambda) {
    return squared_errors(trained, *tree->of(test), lambda);
  });
  return model;
}

// Roughly, the share of the time that the pass over the rows takes.
double scan_share(const Problem& problem, Index solves) {
  const Data& data = problem.data;
  if (problem.iterative || problem.kernel != nullptr || data.rows <= data.predictors) return 0;
  return to_double(data.rows) / (to_double(data.rows) + product_of(4, solves, data.predictors));
}

}  // namespace

Trainer::Trainer(Problem& problem, const Layout& layout, Knowledge& knowledge, Index solves)
    : problem_(problem), layout_(layout), knowledge_(knowledge) {
  const Progress progress(scan_share(problem, solves));
  if (!knowledge.inspected) inspect();
  // Iterating costs by the entry, and products by the pair of entries.
  index_sparse_columns(problem.data, problem.iterative ? 0.9 : kSparseShare);
  problem.choose_gain();
  prepare(fast_route(layout.whole()), layout.whole());
}

void Trainer::inspect() {
  Data& data = problem_.data;
  if (fast_route(layout_.whole()) == Route::kMoments) {
    inspect_by_scanning(
        data, [&]() -> Marginals { return *moments_.emplace(data, layout_, nullptr).whole(); });
  } else {
    inspect_columns(data, index_range(0, data.width()));
  }
  knowledge_.inspected = true;
}

bool Trainer::tall(const Split& split) const {
  if (!has_rows()) return knowledge_.moments || knowledge_.extended || !knowledge_.cells.empty();
  return std::min(row_count(split.train), size_of(layout_.order)) > problem_.data.predictors;
}

Trainer::Route Trainer::fast_route(const Split& split) const {
  if (problem_.iterative) return Route::kIterative;
  return problem_.kernel == nullptr && tall(split) ? Route::kMoments : Route::kDual;
}

Rows Trainer::rows_in(const Ranges& ranges) const {
  if (!has_rows()) throw RowsNeeded();
  return layout_.rows_in(ranges);
}

void Trainer::prepare(Route route, const Split& split) {
  const Data& data = problem_.data;
  const bool stands_in = !has_rows() && (knowledge_.extended || !knowledge_.cells.empty());
  if (route == Route::kMoments && !stands_in && !moments_) {
    moments_.emplace(data, layout_, knowledge_.moments);
  }
  if (moments_) knowledge_.moments = moments_->whole();
  if ((stands_in || (route == Route::kStable && tall(split))) && !extended_) {
    if (!has_rows() && !stands_in) throw RowsNeeded();
    if (knowledge_.cells.empty()) {
      extended_.emplace(data, layout_, knowledge_.extended);
    } else {
      extended_.emplace(data, layout_, knowledge_.cells);
    }
    knowledge_.extended = extended_->whole();
  }
}

Root Trainer::root_of_all() {
  const Split all = layout_.whole();
  prepare(Route::kStable, all);
  return extended_ ? root_of_moments(*extended_->whole())
                   : root_of_few_rows(problem_.data, rows_in(all.train));
}

std::unique_ptr<LinearModel> Trainer::train_on_products(const Split& split,
                                                        const Demand& demand) const {
  const Matrix& nulls = knowledge_.null_slopes;
  if (moments_) {
    const std::shared_ptr<const Moments> moments = moments_->of(split.train);
    const TrainingSet set{*moments, [&] { return rows_in(split.train); }, nullptr};
    return scored_from(moments_, train_on_moments(problem_, set, nulls, demand));
  }
  const std::shared_ptr<const ExtendedMoments> moments = extended_.value().of(split.train);
  return scored_from(extended_, train_on_moments(problem_, {*moments, {}, moments}, nulls, demand));
}

std::unique_ptr<LinearModel> Trainer::train_stably(const Split& split) const {
  if (extended_ && tall(split)) {
    const std::shared_ptr<const ExtendedMoments> moments = extended_->of(split.train);
    std::unique_ptr<LinearModel> model = train_on_root(problem_, root_of_moments(*moments));
    model->polish_with(moments);
    return scored_from(extended_, std::move(model));
  }
  Rows rows = rows_in(split.train);
  std::unique_ptr<LinearModel> model =
      train_on_root(problem_, root_of_few_rows(problem_.data, rows));
  model->improve_on(std::move(rows), LinearModel::Improvement::kPolish);
  return model;
}

std::unique_ptr<Model> Trainer::train(Route route, const Split& split, Demand demand) const {
  demand.least_lambda = problem_.shift(demand.least_lambda);
  if (route == Route::kStable) return train_stably(split);
  if (route == Route::kMoments) return train_on_products(split, demand);
  if (route == Route::kIterative) return train_iteratively(problem_, rows_in(split.train));
  return train_dual(problem_, rows_in(split.train), rows_in(split.test), demand);
}

std::unique_ptr<Model> Trainer::train_on_all(const Demand& demand) {
  const Split all = layout_.whole();
  const Route route = fast_route(all);
  std::unique_ptr<Model> model = train(route, all, demand);
  knowledge_.needed_stable_route = model == nullptr;
  if (model == nullptr) {
    prepare(Route::kStable, all);
    return train(Route::kStable, all, demand);
  }
  if (route == Route::kMoments) {
    knowledge_.null_slopes =
        dynamic_cast<const LinearModel&>(*model).slopes_of(model->solver().nulls());
  }
  return model;
}

void Trainer::train_on_splits(const Demand& demand,
                              const std::function<void(Index, const Model&)>& visit) {
  const std::vector<Split>& splits = layout_.splits;
  const double rows = has_rows() ? to_double(layout_.order.size()) : kInfinity;
  const double size = std::min(rows, to_double(problem_.data.width()));
  const bool serial = problem_.kernel != nullptr && problem_.kernel->calls_back();
  const double flops = problem_.kernel != nullptr ? kInfinity : 3 * size * size * (size + 200);
  std::vector<char> done(splits.size(), 0);
  // Where all rows needed the stable route, their subsets will too.
  for (const bool stable : {knowledge_.needed_stable_route, true}) {
    const auto route_of = [&](Index s) { return stable ? Route::kStable : fast_route(splits[s]); };
    Indices pending;
    for (Index s = 0; s < size_of(splits); ++s) {
      if (done[s] != 0) continue;
      pending.push_back(s);
      prepare(route_of(s), splits[s]);
    }
    Progress progress(0.95);
    parallel_for(size_of(pending), serial ? 0 : product_of(flops, pending.size()), [&](Index k) {
      const Progress own(progress, 1 / to_double(pending.size()));
      const Index s = pending[k];
      const std::unique_ptr<Model> model = train(route_of(s), splits[s], demand);
      if (model) visit(s, *model);
      done[s] = model ? 1 : 0;
    });
  }
}

}  // namespace ridgecv
