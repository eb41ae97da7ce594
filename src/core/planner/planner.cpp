#include "core/planner/planner.h"

#include "core/bounds/bounded_model.h"
#include "core/kernels/landmarks.h"
#include "core/kernels/matrix_model.h"
#include "core/kernels/split_features.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/routes/cross_product_route.h"
#include "core/routes/dual_route.h"
#include "core/routes/iterative_route.h"
#include "core/routes/qr_route.h"

namespace ridgecv {
namespace {

Summaries inspected(const Data& data) { return {data.units, {}, {}, {}, {}}; }

// Roughly, the share of the time that the pass over the rows takes.
double scan_share(const Data& data, const Layout& layout) {
  const double solving = product_of(4, layout.splits.size() + 1, data.predictors);
  return to_double(data.rows) / (to_double(data.rows) + solving + 1);
}

std::unique_ptr<Model> train_linear(Route::Method method, const Problem& problem,
                                    const RowSet& train, RowSet test, const Matrix& known_nulls,
                                    const Requirements& needs) {
  if (method == Route::kIteration) {
    const bool wants_df = needs.output != Requirements::kSolutions;
    std::unique_ptr<Model> model = std::move(train_iteratively(problem, {train}, {}, wants_df)[0]);
    if (!model) throw Declined();
    return model;
  }
  if (method == Route::kQr) return train_by_qr(problem, train, std::move(test));
  if (train.moments) {
    return train_on_cross_products(problem, train, std::move(test), known_nulls, needs);
  }
  return train_dual(problem, DualRows(problem.data, train.rows(), test.rows()), needs);
}

// Bounds often hold the very columns that called for QR, so a face tries the Gram matrix first.
std::vector<Trainer> face_trainers(Route::Method method, const Matrix& known_nulls) {
  const auto by = [&](Route::Method own) -> Trainer {
    return [own, known_nulls](const Problem& face, const RowSet& train, const Requirements& needs) {
      return train_linear(own, face, train, {0, [] { return Rows(); }, {}, {}}, known_nulls, needs);
    };
  };
  if (method == Route::kQr) return {by(Route::kGram), by(Route::kQr)};
  return {by(method)};
}

}  // namespace

Stage::Stage(const Specification& model, Summaries known, const SharedLayout& scanned,
             double sparse_share)
    : design(model.data, std::move(known), scanned, sparse_share),
      problem(design.data(), model.objective) {
  if (model.kernel) problem.gain = 1;  // The penalty is on the kernel's scale.
}

Stage::Stage(std::unique_ptr<FeatureBasis> basis)
    : features(std::move(basis)),
      design(features->data(), inspected(features->data()), nullptr, kSparseShare),
      problem(design.data(), features->objective()) {}

Planner::Planner(Specification model, SharedLayout layout, const Requirements& needs)
    : model_(std::move(model)), layout_(std::move(layout)), needs_(needs) {
  if (!layout_) layout_ = std::make_shared<const Layout>(Layout{model_.data.present_rows(), {}});
  for (const Route route : plan_routes(model_, size_of(layout_->order), needs.exact_df)) {
    plan_.push_back({route, {}});
  }
}

Index Planner::rows() const {
  if (model_.data.rows > 0) return size_of(layout_->order);
  const Summaries& all = summaries();
  return all.extended ? all.extended->count : all.moments->count;
}

// Whether the splits share their passes over the rows.
bool Planner::iterates_together(Route route) const {
  return route.method == Route::kIteration && !model_.objective.bounded() &&
         needs_.linear_predictors == 0;
}

// Asked once for each route, before it takes anything: later, what it holds would count twice.
Index Planner::models_at_once(Route route, const Layout& layout) {
  Index& models = at_once_[{route.basis, route.method, !layout.splits.empty()}];
  if (models == 0) {
    const Index together =
        iterates_together(route) ? std::min(kMostIteratedTogether, size_of(layout.splits)) : 1;
    const Index most = layout.splits.empty() ? 1 : std::max(thread_count(), together);
    models = affordable_models(route, model_, layout, needs_, most);
  }
  return models;
}

void Planner::set_penalty_factor(const Vector& penalty_factor) {
  whole_ = nullptr;
  current_ = 0;
  for (Attempt& attempt : plan_) attempt.floor = {};
  model_.objective.penalty_factor = penalty_factor;
  if (columns_) columns_->problem.penalty_factor = penalty_factor;
}

std::shared_ptr<Stage> Planner::stage_for(Route route) {
  const bool iterates = route.method == Route::kIteration;
  if (!columns_ || indexed_to_iterate_ != iterates) {
    const bool scans = route.basis == Route::kColumns && route.method == Route::kGram &&
                       size_of(layout_->order) > model_.data.predictors;
    const Progress progress(scans ? scan_share(model_.data, *layout_) : 0);
    columns_ = std::make_shared<Stage>(model_, summaries(), scans ? layout_ : nullptr,
                                       iterates ? kSparseShareToIterate : kSparseShare);
    indexed_to_iterate_ = iterates;
  }
  if (route.basis != Route::kLandmarks && route.basis != Route::kPreciseLandmarks) return columns_;
  std::shared_ptr<Stage>& stage = landmarks_[route.basis];
  if (!stage) {
    stage = std::make_shared<Stage>(
        std::make_unique<Landmarks>(columns_->problem, model_.kernel.value(), model_.landmarks,
                                    route.basis == Route::kPreciseLandmarks));
  }
  return stage;
}

Precision Planner::precision_for(Route route, const Stage& stage, Index rows) const {
  const Data& data = stage.design.data();
  const bool on_inputs = model_.kernel && !stage.features;
  const bool tall = data.rows == 0 || std::min(rows, size_of(layout_->order)) > data.predictors;
  if (on_inputs || !tall || route.method == Route::kIteration) return Precision::kNone;
  return route.method == Route::kGram ? Precision::kDouble : Precision::kExtended;
}

Trained Planner::train(Route route, std::shared_ptr<Stage> stage, RowSet train, RowSet test,
                       Requirements needs, std::unique_ptr<Model> ready) const {
  const auto training_rows = train.rows;
  if (route.basis == Route::kKernelFeatures) {
    const Rows rows = train.rows();
    auto features =
        std::make_unique<SplitFeatures>(stage->problem, model_.kernel.value(), rows,
                                        DualRows(stage->problem.data, rows, test.rows()));
    const auto own = std::make_shared<const Layout>(Layout{features->training_rows(), {}});
    stage = std::make_shared<Stage>(std::move(features));
    const Precision precision = precision_for(route, *stage, size_of(rows));
    train = stage->design.all_rows(own, precision);
    train.rows = [own] { return own->order; };
  }
  const Problem& problem = stage->problem;
  needs = requirements_on(route, model_, needs);
  needs.least_lambda = problem.shift(needs.least_lambda);
  needs.least_estimate = problem.shift(needs.least_estimate);
  Trained trained{route,        route.name(train.moments != nullptr), stage, nullptr, test.rows,
                  training_rows};
  if (route.basis == Route::kKernelMatrix) {
    trained.model = train_on_kernel_matrix(
        problem, model_.kernel.value(), DualRows(problem.data, train.rows(), test.rows()), needs);
    return trained;
  }
  const Matrix& nulls = stage->design.summaries().null_slopes;
  trained.model =
      ready ? std::move(ready) : train_linear(route.method, problem, train, test, nulls, needs);
  if (problem.bounded()) {
    trained.model = train_within_bounds(std::move(trained.model), std::move(train), std::move(test),
                                        face_trainers(route.method, nulls), needs);
  }
  return trained;
}

Trained Planner::train_on_all(Route route) {
  models_at_once(route, *layout_);
  const std::shared_ptr<Stage> stage = stage_for(route);
  const RowSet all =
      stage->design.all_rows(layout_, precision_for(route, *stage, size_of(layout_->order)));
  Trained trained = train(route, stage, all, all, needs_);
  if (std::optional<Matrix> nulls = trained.model->null_slopes();
      nulls && route.method == Route::kGram) {
    trained.stage->design.remember_nulls(*std::move(nulls));
  }
  return trained;
}

void Planner::on_all_rows(const std::function<void(const Trained&)>& use) {
  double least = 0;
  for (Index k = current_;; ++k) {
    try {
      std::shared_ptr<const Trained> trained = whole_;
      if (k > current_ || !trained) {
        plan_[k].floor = {kInfinity, false};
        trained = std::make_shared<const Trained>(train_on_all(plan_[k].route));
        plan_[k].floor = trained->model->floor();
        if (!whole_) std::tie(whole_, current_) = std::tie(trained, k);
      }
      use(*trained);
      std::tie(whole_, current_) = std::tie(trained, k);
      return;
    } catch (Declined& declined) {
      least = declined.least = declined.least > 0 ? declined.least : least;
      if (k + 1 == size_of(plan_)) throw;
    }
  }
}

bool Planner::go_deeper() {
  const std::shared_ptr<const Trained> before = whole_;
  try {
    on_all_rows([&](const Trained& trained) {
      if (&trained == before.get()) throw Declined();
    });
  } catch (const Declined&) {
    return false;
  }
  return true;
}

void Planner::on_precise_rows(const std::function<void(const Problem&, const RowSet&)>& use) {
  const Route route{Route::kColumns, Route::kQr};
  models_at_once(route, *layout_);
  const std::shared_ptr<Stage> stage = stage_for(route);
  use(stage->problem,
      stage->design.all_rows(layout_, precision_for(route, *stage, size_of(layout_->order))));
}

Indices Planner::try_splits(Route route, const SharedLayout& layout, const Indices& pending,
                            const Grid& grid, const std::function<void(Index, const Trained&)>& use,
                            std::exception_ptr& reason) {
  const Index threads = thread_count();
  const Index at_once = models_at_once(route, *layout);
  const std::shared_ptr<Stage> stage = stage_for(route);
  const auto precision_of = [&](const Split& split) {
    return precision_for(route, *stage, row_count(split.train));
  };
  for (const Index s : pending) stage->design.summarise(layout, precision_of(layout->splits[s]));

  Requirements needs = Requirements::at(
      grid, needs_.linear_predictors > 0 ? needs_.output : Requirements::kSolutions);
  needs.refinable_condition = kRefinableCondition;
  std::vector<std::exception_ptr> declined(pending.size());
  std::vector<std::string> names(pending.size());
  Progress progress(0.95);
  const bool together = iterates_together(route);
  std::vector<std::unique_ptr<Model>> ready(pending.size());
  const auto attempt = [&](Index k) {
    const Progress own(progress, 1 / to_double(pending.size()));
    const Split& split = layout->splits[pending[k]];
    const Design& design = stage->design;
    try {
      if (together && !ready[k]) throw Declined();
      const Trained trained =
          train(route, stage, design.subset(layout, split.train, precision_of(split)),
                design.subset(layout, split.test, precision_of(split)), needs, std::move(ready[k]));
      trained.model->floor().require(grid);
      use(pending[k], trained);
      names[k] = trained.route_name;
    } catch (const Declined&) {
      declined[k] = std::current_exception();  // Not the pool's business: it would race.
    }
  };
  const double size = to_double(std::min(rows(), stage->design.data().width()));
  double flops = model_.kernel || needs_.linear_predictors > 0 || model_.objective.bounded()
                     ? kInfinity
                     : product_of(3, size, size, size + 200, pending.size());
  if (model_.kernel && model_.kernel->calls_back()) flops = 0;
  const Index batch = together || at_once < threads ? at_once : size_of(pending);
  for (Index first = 0; first < size_of(pending); first += batch) {
    const Index count = std::min(batch, size_of(pending) - first);
    if (together) {
      std::vector<RowSet> trains;
      for (Index k = first; k < first + count; ++k) {
        trains.push_back(
            stage->design.subset(layout, layout->splits[pending[k]].train, Precision::kNone));
      }
      auto models = train_iteratively(stage->problem, trains, grid, false);
      std::move(models.begin(), models.end(), ready.begin() + first);
    }
    parallel_for(count, flops, [&](Index k) { attempt(first + k); });
  }

  Indices left;
  for (Index k = 0; k < size_of(pending); ++k) {
    if (!declined[k]) {
      ++record_[names[k]];
      continue;
    }
    if (left.empty()) reason = declined[k];
    left.push_back(pending[k]);
  }
  return left;
}

void Planner::on_splits(const SharedLayout& layout, const Grid& grid,
                        const std::function<void(Index, const Trained&)>& use) {
  Indices pending = index_range(0, size_of(layout->splits));
  std::exception_ptr reason;
  for (const Attempt& attempt : plan_) {
    if (pending.empty()) return;
    if (&attempt != &plan_.back() && !attempt.floor.admits(grid)) continue;
    pending = try_splits(attempt.route, layout, pending, grid, use, reason);
  }
  if (!pending.empty()) std::rethrow_exception(reason);
}

Planner Planner::refitter(const Trained& trained, SharedLayout layout) const {
  const Stage& stage = *trained.stage;
  Specification same{stage.design.data(), stage.problem, stage.design.summaries(), {}, {},
                     model_.limits};
  same.objective.fixed_scaling = &trained.model->scaling();
  if (!stage.features) same.kernel = model_.kernel;
  return {std::move(same), std::move(layout), needs_};
}

}  // namespace ridgecv
