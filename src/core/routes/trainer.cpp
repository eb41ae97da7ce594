#include "core/routes/trainer.h"

#include <cmath>

#include "core/data/thin_columns.h"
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
std::unique_ptr<Model> scored_from(const std::optional<SummaryTree<Summary>>& tree,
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
  return volume(data.rows) / (volume(data.rows) + volume(4, solves, data.predictors));
}

// Iterating costs by the entry, and products by the pair of entries.
double thin_share(const Problem& problem) { return problem.iterative ? 0.9 : 0.1; }

// A missing, infinite, huge or tiny value shows in the moments, so most columns need no second
// look.
Indices suspicious_columns(const Data& data, const Marginals& all) {
  Indices columns;
  for (Index j = 0; j < data.width(); ++j) {
    const double size = std::abs(all.mean.high[j]) + std::sqrt(std::abs(all.variance(j)));
    if (!safe_magnitude(size)) columns.push_back(j);
  }
  return columns;
}

}  // namespace

bool inspect_columns(Data& data, const Indices& columns) {
  if (columns.empty()) return false;
  const Rows present = data.present_rows();
  const Vector before = data.units;
  std::vector<std::optional<NotFinite>> faults(columns.size());
  parallel_chunks(size_of(columns), 16, volume(8, columns.size(), data.rows),
                  [&](Index at, Index n) {
                    for (Index k = at; k < at + n; ++k)
                      faults[k] = data.inspect(columns[k], present);
                  });
  for (const std::optional<NotFinite>& fault : faults) {
    if (fault) throw NotFinite(*fault);
  }
  return data.units != before;
}

Trainer::Trainer(Problem& problem, const Layout& layout, Knowledge& knowledge, Index solves)
    : problem_(problem), layout_(layout), knowledge_(knowledge) {
  const Progress progress(scan_share(problem, solves));
  if (!knowledge.inspected) inspect();
  index_thin_columns(problem.data, thin_share(problem));
  problem.choose_gain();
  prepare(fast_route(layout.whole()), layout.whole());
}

void Trainer::inspect() {
  Data& data = problem_.data;
  const bool scanned = fast_route(layout_.whole()) == Route::kMoments;
  Indices first;
  for (Index j = 0; j < data.width(); ++j) {
    if (!scanned || data.columns[j].sparse_rows != nullptr) first.push_back(j);
  }
  inspect_columns(data, first);
  index_thin_columns(data, thin_share(problem_));
  if (scanned) {
    const Marginals& all = *moments_.emplace(data, layout_, nullptr).whole();
    if (inspect_columns(data, suspicious_columns(data, all))) moments_.reset();
  }
  knowledge_.inspected = true;
}

bool Trainer::tall(const Split& split) const {
  if (problem_.data.rows == 0) return knowledge_.moments != nullptr;
  return std::min(row_count(split.train), size_of(layout_.order)) > problem_.data.predictors;
}

Trainer::Route Trainer::fast_route(const Split& split) const {
  if (problem_.iterative) return Route::kIterative;
  return problem_.kernel == nullptr && tall(split) ? Route::kMoments : Route::kDual;
}

Rows Trainer::rows_in(const Ranges& ranges) const {
  if (problem_.data.rows == 0) throw RowsNeeded();
  return layout_.rows_in(ranges);
}

void Trainer::prepare(Route route, const Split& split) {
  if (route == Route::kMoments && !moments_) {
    moments_.emplace(problem_.data, layout_, knowledge_.moments);
  }
  if (route == Route::kStable && !roots_ && tall(split)) {
    if (problem_.data.rows == 0 && !knowledge_.root) throw RowsNeeded();
    roots_.emplace(problem_.data, layout_, knowledge_.root);
  }
  if (moments_) knowledge_.moments = moments_->whole();
  if (roots_) knowledge_.root = roots_->whole();
}

std::shared_ptr<const Root> Trainer::root_of(const Split& split) const {
  if (roots_ && tall(split)) return roots_->of(split.train);
  return std::make_shared<const Root>(root_of_few_rows(problem_.data, rows_in(split.train)));
}

std::shared_ptr<const Root> Trainer::root_of_all() {
  prepare(Route::kStable, layout_.whole());
  return root_of(layout_.whole());
}

std::unique_ptr<Model> Trainer::train(Route route, const Split& split, Demand demand) const {
  demand.least_lambda = problem_.shift(demand.least_lambda);
  if (route == Route::kStable) {
    std::unique_ptr<LinearModel> model = train_on_root(problem_, *root_of(split));
    if (volume(row_count(split.train), problem_.data.predictors) <= LinearModel::kCheapRefinement) {
      model->polish_on(layout_.rows_in(split.train));
    }
    return scored_from(roots_, std::move(model));
  }
  if (route == Route::kIterative) return train_iteratively(problem_, rows_in(split.train));
  if (route == Route::kDual) {
    return train_dual(problem_, rows_in(split.train), rows_in(split.test), demand);
  }
  const auto rows = [&] { return rows_in(split.train); };
  return scored_from(moments_, train_on_moments(problem_, *moments_.value().of(split.train), rows,
                                                knowledge_.null_slopes, demand));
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
  const double size = std::min(volume(layout_.order.size()), volume(problem_.data.width()));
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
    parallel_for(size_of(pending), serial ? 0 : volume(flops, pending.size()), [&](Index k) {
      const Progress own(progress, 1 / volume(pending.size()));
      const Index s = pending[k];
      const std::unique_ptr<Model> model = train(route_of(s), splits[s], demand);
      if (model) visit(s, *model);
      done[s] = model ? 1 : 0;
    });
  }
}

}  // namespace ridgecv
