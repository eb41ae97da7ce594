#include "core/planner/plan.h"

#include "core/kernels/terms.h"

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

// In bytes: the summaries that all models share, and what each model adds.
struct Footprint {
  double shared;
  double each;
};

Footprint linear_footprint(Route::Method method, double rows, double columns, double width,
                           const Layout& layout) {
  const double precision = method == Route::kQr ? 2 : 1;
  if (method == Route::kIteration) return {0, 0};
  if (rows <= columns) return {0, 24 * rows * (method == Route::kQr ? columns : rows)};
  const double summary = 8 * precision * width * columns;
  return {summary * most_summaries(layout, width, columns), 3 * summary};
}

Footprint footprint(Route route, const Specification& model, const Layout& layout) {
  const double rows = model.data.rows > 0 ? to_double(layout.order.size()) : kInfinity;
  const double columns = to_double(model.data.predictors);
  const auto on_features = [&](double count) {
    return linear_footprint(route.method, rows, count, count + to_double(model.data.responses()),
                            layout);
  };
  switch (route.basis) {
    case Route::kColumns:
      return on_features(columns);
    case Route::kKernelMatrix:
      return {0, 24 * rows * (rows + columns)};
    case Route::kKernelFeatures:
      return {0, 24 * rows * (2 * std::min(monomial_count(model), rows) + columns)};
    default:
      return on_features(to_double(model.landmarks.size()));
  }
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

Index affordable_models(Route route, const Specification& model, const Layout& layout, Index most) {
  const Index rows = size_of(layout.order);
  if (route.method != Route::kIteration &&
      std::min(rows, model.data.predictors) > model.limits.most_sparse_direct_size &&
      large_and_sparse(model, rows)) {
    throw TooLarge(0, route, model, rows);
  }
  const Footprint bytes = footprint(route, model, layout);
  const auto needed = [&](Index models) { return bytes.shared + bytes.each * to_double(models); };
  const auto fits = [&](Index models) {
    return needed(models) < kNegligibleBytes || model.limits.has_memory(needed(models));
  };
  if (!fits(1)) throw TooLarge(needed(1), route, model, rows);
  while (most > 1 && !fits(most + 1)) most /= 2;  // The model of all rows stays too.
  return most;
}

}  // namespace ridgecv
