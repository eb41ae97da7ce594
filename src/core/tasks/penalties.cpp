#include "core/tasks/penalties.h"

#include <cmath>

namespace ridgecv {
namespace {

// The penalty at which a quantity that falls with it meets its goal, by bisection of the logarithm.
template <class Quantity>
double penalty_where(const Model& model, double goal, Quantity quantity) {
  const PenaltyRange range = penalty_range(model);
  double low = std::max(range.lowest, range.exact_from);
  double high = range.highest;
  // An iterative solver cannot answer at 0, so ask only if small penalties fall short.
  for (int step = 0; step < 4 && quantity(low) < goal; ++step) low /= 10;
  if (quantity(low) <= goal && quantity(0) <= goal) return 0;
  while (quantity(low) < goal && low > kLeastPenalty) low /= 1e3;
  while (quantity(high) > goal && high < kMostPenalty) high *= 1e3;
  for (int step = 0; step < 80 && high > low * (1 + 2 * kEpsilon); ++step) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (quantity(middle) > goal ? low : high) = middle;
  }
  return high;
}

double penalty_for_df(const Model& model, double df) {
  const bool too_low = df <= to_double(model.free_rank()) && df != to_double(model.rank());
  if (too_low || df > to_double(model.rank())) {
    if (model.trusted_from() > 0 && !too_low)
      throw BelowFloor(model.trusted_from());  // Unsure of the rank.
    throw DfOutOfRange(df, model.free_rank(), model.rank());
  }
  if (df == to_double(model.rank())) return 0;
  return penalty_where(model, df,
                       [&](double lambda) { return model.df(Vector::Constant(1, lambda))[0]; });
}

double penalty_for_norm(const Model& model, double bound, Index response) {
  const Data& data = model.problem().data;
  const double unit = data.response_unit(response);
  return penalty_where(model, bound, [&](double lambda) {
    return model.penalty_norms({{lambda, response}})[0] / unit / unit;
  });
}

// Estimates cannot tell which face is right. And where many fits are equally good, bounds pick out
// columns that have smaller eigenvalues than all do together, and a penalty of 0 is slow to solve.
void adapt_to_bounds(const Model& model, PenaltyRange& range) {
  if (!model.has_full_rank()) {
    const double largest = model.problem().penalty(model.solver().bounds().largest);
    range.lowest = std::min(range.lowest, kFoldMargin * largest / kTrustedCondition);
    range.exact_from = std::max(range.exact_from, range.lowest);
  }
  range.rough_from = range.exact_from;
}

}  // namespace

Requirements PenaltyRequest::needs() const {
  const bool given = kind == kLambda || kind == kLambdaByResponse;
  Requirements needs = given ? Requirements::at({values}, Requirements::kDf) : Requirements{};
  needs.exact_df = exact_df || kind == kDf;
  if (kind != kMaxSquaredNorm)
    needs.refinable_condition = kRefinableCondition;  // No norm is refined.
  return needs;
}

// df <= trace / lambda, which gives the upper end.
PenaltyRange penalty_range(const Model& model) {
  const Solver& solver = model.solver();
  const Problem& problem = model.problem();
  if (solver.rank() == 0) return {100, 0.01, problem.floor.least, 0};
  PenaltyRange range{problem.penalty(solver.bounds().trace / kDfMargin),
                     problem.penalty(solver.least_useful_shift()),
                     std::max(kFoldMargin * std::max(model.trusted_from(), problem.floor.least),
                              problem.penalty(solver.least_cheap_shift())),
                     model.rough_from()};
  if (problem.bounded()) adapt_to_bounds(model, range);
  if (problem.floor.least == kInfinity) throw BelowFloor(kInfinity);
  const double end = std::max(range.lowest, range.exact_from);
  if (!(end < kMostPenalty && range.highest > kLeastPenalty)) throw PenaltyOutOfRange();
  range.highest = std::min(std::max(range.highest, 10 * end), 10 * kMostPenalty);
  if (end < kLeastPenalty) range.lowest = kLeastPenalty;
  return range;
}

void deepen_if_cheap(Planner& planner) {
  const Data& data = planner.specification().data;
  const Index rows = data.rows > 0 ? data.rows : data.predictors;
  const double work = product_of(rows, data.predictors, std::min(rows, data.predictors));
  if (planner.specification().kernel || work > kNegligibleWork) return;
  PenaltyRange range{};
  do {
    planner.on_all_rows([&](const Trained& trained) { range = penalty_range(*trained.model); });
  } while (range.exact_from > range.lowest && planner.go_deeper());
}

Targets resolve(const PenaltyRequest& request, const Model& model) {
  Vector values = request.values;
  if (request.kind == PenaltyRequest::kSearch) {
    const PenaltyRange range = penalty_range(model);
    const double end = std::max(range.lowest, range.exact_from);
    values = Vector::LinSpaced(kGridSize, std::log(range.highest), std::log(end)).array().exp();
    values[kGridSize - 1] = end;
  }
  for (Index k = 0; request.kind == PenaltyRequest::kDf && k < values.size(); ++k) {
    values[k] = penalty_for_df(model, values[k]);
  }
  Targets targets = request.kind == PenaltyRequest::kLambdaByResponse
                        ? paired_targets(values)
                        : all_targets({values}, model.problem().data.responses());
  for (Target& target : targets) {
    if (request.kind == PenaltyRequest::kMaxSquaredNorm) {
      target.lambda = penalty_for_norm(model, target.lambda, target.response);
    }
    model.floor().require(target.lambda);
  }
  return targets;
}

}  // namespace ridgecv
