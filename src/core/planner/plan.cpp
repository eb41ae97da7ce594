#include "core/planner/plan.h"

#include "core/kernels/terms.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

double stored_entries(const Data& data) {
  double entries = product_of(data.categoricals.size(), data.rows);
  for (Index j = 0; j < data.predictors; ++j) {
    const Column& column = data.columns[j];
    if (column.level > 0) continue;
    entries += to_double(column.sparse_rows != nullptr ? column.sparse_count : data.rows);
  }
  return entries;
}

bool large_and_sparse(const Specification& model, Index rows) {
  const Data& data = model.data;
  const Index penalised = (model.objective.penalty_factor.array() > 0).count();
  return !model.kernel && data.rows > 0 &&
         std::min(rows, penalised) > model.limits.least_iterated_size &&
         stored_entries(data) <= kMostIteratedDensity * product_of(data.rows, data.predictors);
}

double monomial_count(const Specification& model) {
  return Monomials::count(model.kernel.value().polynomial(), model.data.predictors);
}

// In doubles: what all models share, and the most that each holds while it is made and used. The
// multiples below are measured, by .ci/driver/memory/estimates.cpp.
struct Footprint {
  double shared;
  double each;

  Footprint operator+(Footprint other) const { return {shared + other.shared, each + other.each}; }
};

// A Gram matrix, its reduction, and the eigenvectors if they are wanted.
double gram_copies(const Requirements& needs) {
  return needs.leverages || needs.output == Requirements::kDirections ? 6 : 3;
}

Footprint wide_footprint(Route route, double rows, double width, const Requirements& needs) {
  if (route.method == Route::kQr) return {0, 8 * rows * width};
  const double directions = needs.output == Requirements::kDirections ? 2 * rows * width : 0;
  return {0, gram_copies(needs) * rows * rows + directions};
}

Footprint tall_footprint(Route route, double columns, double width, const Layout& layout,
                         const Requirements& needs) {
  const double summary = width * columns;
  const double summaries = summary * most_summaries(layout, width, columns);
  if (route.method == Route::kQr) return {2 * summaries, 11 * summary};
  return {summaries, gram_copies(needs) * summary};
}

// The entries by row, and a Lanczos basis of the usual length. Empty columns have no place in it.
Footprint iteration_footprint(const Data& data) {
  const auto used = std::count_if(data.columns.begin(), data.columns.end(), [](const Column& one) {
    return one.sparse_rows == nullptr || one.sparse_count > 0;
  });
  return {1.5 * stored_entries(data), product_of(200, used) + product_of(5, data.rows)};
}

Footprint footprint(Route route, const Specification& model, const Layout& layout,
                    const Requirements& needs) {
  if (route.method == Route::kIteration) return iteration_footprint(model.data);
  const double rows = model.data.rows > 0 ? to_double(layout.order.size()) : kInfinity;
  const double columns = to_double(model.data.predictors);
  const double responses = to_double(model.data.responses());
  const auto linear = [&](double count) {
    if (rows > count) return tall_footprint(route, count, count + responses, layout, needs);
    return wide_footprint(route, rows, count + responses, needs) +
           Footprint{0, 3 * rows * responses};
  };
  switch (route.basis) {
    case Route::kColumns:
      return linear(columns);
    case Route::kKernelMatrix:
      return linear(rows) + Footprint{0, 3 * rows * columns};
    case Route::kKernelFeatures: {
      const double features = std::min(monomial_count(model), rows);  // Their rank may be less.
      return linear(features) + Footprint{0, 3 * rows * (features + columns)};
    }
    default: {
      const double landmarks = to_double(model.landmarks.size());
      return linear(landmarks) + Footprint{2 * landmarks * landmarks, 0};
    }
  }
}

// What a likelihood adds to each model: some vectors by row, Hessians, and the rows' coordinates
// where they cost too much to make again.
double likelihood_footprint(Route route, const Specification& model, double rows,
                            const Requirements& needs) {
  const double width = to_double(needs.linear_predictors);
  const double vectors = 8 * width * rows;
  if (width == 0 || route.method == Route::kIteration) return vectors;
  double size = to_double(model.kernel ? size_of(model.landmarks) : model.data.predictors);
  if (route.basis == Route::kKernelFeatures) size = monomial_count(model);
  if (route.basis == Route::kKernelMatrix || size > rows) size = rows;
  const bool read_in_place = route.basis == Route::kColumns && route.method == Route::kGram;
  const double copies = needs.leverages ? 3 : (read_in_place && size < rows ? 0 : 1);
  const double side = std::max(size, std::min(width * size, to_double(kMostJointHessianSize)));
  return vectors + 3 * side * side + copies * rows * size;
}

}  // namespace

std::string Route::name(bool tall) const {
  static constexpr const char* kBases[] = {"", "kernel matrix", "kernel features", "landmarks",
                                           "precise landmarks"};
  if (basis != kColumns) return kBases[basis];
  if (method == kGram) return tall ? "cross-products" : "dual";
  return method == kQr ? "QR" : "iteration";
}

std::vector<Route> plan_routes(const Specification& model, Index rows, bool exact_df) {
  if (!model.kernel) {
    std::vector<Route> routes{{Route::kColumns, Route::kGram}, {Route::kColumns, Route::kQr}};
    if (!exact_df && large_and_sparse(model, rows)) {
      routes.insert(routes.begin(), {Route::kColumns, Route::kIteration});
    }
    return routes;
  }
  const bool has_formula = model.kernel->has_formula();
  if (!model.landmarks.empty()) {
    return {{Route::kLandmarks, Route::kGram},
            {has_formula ? Route::kPreciseLandmarks : Route::kLandmarks, Route::kQr}};
  }
  if (!has_formula) return {{Route::kKernelMatrix, Route::kGram}};
  const double few = std::clamp(to_double(rows) / 4, kAlwaysFewMonomials, kMostFewMonomials);
  return {
      {monomial_count(model) <= few ? Route::kKernelFeatures : Route::kKernelMatrix, Route::kGram},
      {Route::kKernelFeatures, Route::kQr}};
}

Requirements requirements_on(Route route, const Specification& model, Requirements needs) {
  if (route.basis != Route::kKernelMatrix && route.basis != Route::kLandmarks) return needs;
  needs.trusted_condition = kKernelCondition;
  needs.predictions_only = route.basis == Route::kLandmarks;
  const bool given = !model.kernel.value().has_formula();
  const bool wants_df = needs.output != Requirements::kSolutions;
  needs.refinable_condition =
      std::min(needs.refinable_condition, wants_df ? kDfCondition : kRefinableKernelCondition);
  // Refinement needs the kernel's values to more digits than were solved with.
  if (given || needs.predictions_only) needs.refinable_condition = 0;
  if (given && !needs.predictions_only) needs.trusted_condition = kLastResortCondition;
  return needs;
}

Index affordable_models(Route route, const Specification& model, const Layout& layout,
                        const Requirements& needs, Index most) {
  const Index rows = size_of(layout.order);
  if (route.method != Route::kIteration &&
      std::min(rows, model.data.predictors) > model.limits.most_sparse_direct_size &&
      large_and_sparse(model, rows)) {
    throw TooLarge(0, route, model, rows);
  }
  Footprint doubles = footprint(route, model, layout, needs);
  doubles.each += likelihood_footprint(route, model, to_double(rows), needs);
  if (model.objective.bounded()) {  // A face's model too, and the slopes along each path.
    doubles.each =
        2 * doubles.each + product_of(kGridSize, model.data.predictors, model.data.responses());
  }
  const auto needed = [&](Index models) {
    return 8 * (doubles.shared + doubles.each * to_double(models));
  };
  const auto fits = [&](Index models) { return model.limits.has_memory(needed(models)); };
  // Beyond one for each thread, more at once only save time.
  while (most > thread_count() && needed(most) > kMostKeptBytes) --most;
  if (!fits(1)) throw TooLarge(needed(1), route, model, rows);
  while (most > 1 && !fits(most + 1)) most /= 2;  // The model of all rows stays too.
  return most;
}

}  // namespace ridgecv
