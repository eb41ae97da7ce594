#include "core/tasks/penalties.h"

#include <cmath>

namespace ridgecv {
namespace {

constexpr Index kGridSize = 100;
constexpr double kGridMargin = 0.009;  // How close df comes to each end of its range.

// df <= trace / lambda, which gives the upper end.
std::pair<double, double> useful_range(const Model& model) {
  const PathSolver& path = model.path();
  if (path.rank() == 0) return {0.01, 100};
  const double unit = model.problem().gain * model.problem().gain;
  // A fold's resolution can be a little coarser than that of all rows.
  const double lowest =
      std::max(path.lowest_useful(kGridMargin), 4 * model.resolution().least / unit);
  const double highest = std::max(path.trace() / kGridMargin, 10 * lowest);
  if (!(lowest * unit < 1e305 && highest * unit > 1e-300)) throw PenaltyOutOfRange();
  return {std::max(lowest * unit, 1e-307), std::min(highest * unit, 1e307)};
}

Vector default_grid(const Model& model, const Vector& own_end) {
  const auto [lowest, highest] = useful_range(model);
  const double end = own_end.size() > 0 ? own_end[0] : lowest;
  return Vector::LinSpaced(kGridSize, std::log(highest), std::log(end)).array().exp();
}

// The penalty at which a quantity that falls with it meets its goal, by bisection of the logarithm.
template <class Quantity>
double penalty_where(const Model& model, double goal, Quantity quantity) {
  auto [low, high] = useful_range(model);
  // An iterative solver cannot answer at 0, so ask only if small penalties fall short.
  for (int step = 0; step < 4 && quantity(low) < goal; ++step) low /= 10;
  if (quantity(low) <= goal && quantity(0) <= goal) return 0;
  while (quantity(low) < goal && low > 1e-300) low /= 1e3;
  while (quantity(high) > goal && high < 1e300) high *= 1e3;
  for (int step = 0; step < 80 && high > low * (1 + 2 * kEpsilon); ++step) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (quantity(middle) > goal ? low : high) = middle;
  }
  return high;
}

double penalty_for_df(const Model& model, double df) {
  const bool too_low = df <= to_double(model.free_rank()) && df != to_double(model.rank());
  if (too_low || df > to_double(model.rank()))
    throw DfOutOfRange(df, model.free_rank(), model.rank());
  if (df == to_double(model.rank())) return 0;
  return penalty_where(model, df,
                       [&](double lambda) { return model.df(Vector::Constant(1, lambda))[0]; });
}

double penalty_for_norm(const Model& model, double bound, Index response) {
  const Data& data = model.problem().data;
  const double unit = data.units[data.predictors + response];
  return penalty_where(model, bound, [&](double lambda) {
    return model.penalty_norm({lambda, response}) / unit / unit;
  });
}

}  // namespace

Demand PenaltyRequest::demand() const {
  const bool given = kind == kLambda || kind == kLambdaByResponse;
  Demand demand = given ? Demand::at(values, Demand::kDf) : Demand{};
  // df and the norm are not corrected. At this condition df still has 9 digits.
  if (kind != kMaxSquaredNorm) demand.correctable_condition = 1e9;
  return demand;
}

Targets resolve(const PenaltyRequest& request, const Model& model) {
  if (request.kind == PenaltyRequest::kLambdaByResponse) {
    for (Index y = 0; y < request.values.size(); ++y) model.resolution().require(request.values[y]);
    return paired_targets(request.values);
  }
  const Vector values = request.kind == PenaltyRequest::kDefaultGrid
                            ? default_grid(model, request.values)
                            : request.values;
  Targets targets;
  targets.reserve(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    double lambda =
        request.kind == PenaltyRequest::kDf ? penalty_for_df(model, values[k]) : values[k];
    for (Index y = 0; y < model.problem().data.responses(); ++y) {
      if (request.kind == PenaltyRequest::kMaxSquaredNorm) {
        lambda = penalty_for_norm(model, values[k], y);
      }
      model.resolution().require(lambda);
      targets.push_back({lambda, y});
    }
  }
  return targets;
}

}  // namespace ridgecv
