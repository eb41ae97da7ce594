#include "core/groups/group_search.h"

#include <cmath>

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

constexpr Route kOnColumns{Route::kColumns, Route::kGram};

// Every split's system is held at once, beside two matrices for each thread.
void check_group_memory(const Planner& planner, const Validation& validation, bool tall,
                        Index groups) {
  const Specification& model = planner.specification();
  Index systems = 1;
  for (const SharedLayout& layout : validation.layouts) systems += size_of(layout->splits);
  const Index size = tall ? model.data.predictors : planner.rows();
  const Index matrices = systems * (tall ? 2 : groups) + 2 * std::min(systems, thread_count()) + 2;
  const double bytes = product_of(8, size, size, matrices);
  if (bytes > kNegligibleBytes && !model.limits.has_memory(bytes)) {
    throw TooLarge(bytes, kOnColumns, model, planner.rows());
  }
}

}  // namespace

GroupSearch::GroupSearch(Planner& planner, const Validation& validation)
    : validation_(validation),
      groups_{validation.groups,
              1 + *std::max_element(validation.groups.begin(), validation.groups.end())},
      stage_(planner.stage_for(kOnColumns)),
      rows_(to_double(planner.rows())),
      tall_(stage_->design.data().rows == 0 || planner.rows() > stage_->design.data().predictors),
      sizes_(Vector::Zero(groups_.count)) {
  check_group_memory(planner, validation, tall_, groups_.count);
  for (const int group : groups_.of_column) {
    if (group >= 0) sizes_[group] = std::min(sizes_[group] + 1, rows_);
  }
  const RowSet all =
      stage_->design.all_rows(validation.layouts[0], tall_ ? Precision::kDouble : Precision::kNone);
  whole_ = tall_ ? grouped_columns(stage_->problem, groups_, *all.moments(), *all.moments())
                 : grouped_rows(stage_->problem, groups_, all.rows(), all.rows());
  const bool reml = validation.scheme == Validation::kReml;
  descent_ = {whole_->traces().cwiseMax(kLeastSquarable),
              reml ? kLeastRemlPenaltyShare : kLeastPenaltyShare,
              reml ? kRemlTolerance : kGroupTolerance};
}

void GroupSearch::add_systems(const SharedLayout& layout, Systems& systems) {
  const Precision precision = tall_ ? Precision::kDouble : Precision::kNone;
  Design& design = stage_->design;
  design.summarise(layout, precision);
  const Index first = size_of(systems);
  systems.resize(systems.size() + layout->splits.size());
  parallel_for(size_of(layout->splits), work(), [&](Index s) {
    const RowSet train = design.subset(layout, layout->splits[s].train, precision);
    const RowSet test = design.subset(layout, layout->splits[s].test, precision);
    systems[first + s] =
        tall_ ? grouped_columns(stage_->problem, groups_, *train.moments(), *test.moments())
              : grouped_rows(stage_->problem, groups_, train.rows(), test.rows());
  });
}

double GroupSearch::work() const {
  const double size = std::min(rows_, sizes_.sum());
  return size * size * size;
}

Evaluation GroupSearch::split_error(const Systems& splits, const Vector& shares,
                                    const Vector& lambda) const {
  std::vector<SlopedErrors> parts(splits.size());
  parallel_for(size_of(splits), work() * to_double(splits.size()),
               [&](Index s) { parts[s] = splits[s]->test_errors(lambda); });
  SlopedErrors total{0 * parts[0].errors, 0 * parts[0].slopes};
  for (Index s = 0; s < size_of(parts); ++s) {
    total.errors += shares[s] * parts[s].errors;
    total.slopes += shares[s] * parts[s].slopes;
  }
  return total.mean_log();
}

Evaluation GroupSearch::all_rows_error(const Vector& lambda) const {
  // Each refit has one row fewer in its objective. Unequal weights move that by a row's share.
  if (validation_.scheme == Validation::kLeaveOneOut) {
    return whole_->leave_one_out(lambda * (1 - 1 / rows_));
  }
  const GroupedFit fit = whole_->fit(lambda);
  double spare = rows_ - to_double(fit.free_rank);
  if (validation_.scheme == Validation::kReml) {
    const Evaluation objective = fit.objective.mean_log();
    return {objective.value + fit.log_determinant / spare, objective.gradient - fit.df / spare};
  }
  spare -= fit.df.sum();
  if (spare < kLeastSlack * rows_) throw Declined();
  const Evaluation training = whole_->test_errors(lambda).mean_log();
  return {training.value - 2 * std::log(spare),
          training.gradient + 2 / spare * whole_->df_slopes(lambda)};
}

// MacKay's (1992) fixed point for REML, from a signal as large as the noise. It finds each group's
// scale where the gradient is too flat to.
Vector GroupSearch::near_reml() const {
  Vector lambda = descent_.within_bounds(descent_.traces * (to_double(groups_.count) / rows_));
  try {
    for (int step = 0; step < kFixedPointSteps; ++step) {
      const GroupedFit fit = whole_->fit(lambda);
      const Vector earned = (rows_ - to_double(fit.free_rank)) * fit.objective.mean_log().gradient;
      const Vector ratios = fit.df.cwiseQuotient(earned);
      lambda = descent_.within_bounds(
          (earned.array().min(fit.df.array()) > 0).select(lambda.cwiseProduct(ratios), kInfinity));
    }
  } catch (const Declined&) {
    return lambda;
  }
  return lambda;
}

// What it is near the minimum if each group's eigenvalues are equal.
Vector GroupSearch::curvature(const Vector& lambda) const {
  const Vector df = group_df(lambda);
  const Vector kept = df.cwiseQuotient(sizes_);
  const Vector own = df.cwiseProduct(kept) / rows_;
  if (std::isnan(own.sum())) return Vector::Zero(own.size());
  if (validation_.scheme == Validation::kReml) return own;
  return 2 * own.array() * (1 - kept.array());
}

GroupPenalties GroupSearch::run(const Vector& shares, double shared) {
  Progress progress(0.7);
  Systems splits;
  for (const SharedLayout& layout : validation_.layouts) add_systems(layout, splits);
  const Criterion criterion = [&](const Vector& lambda) {
    const Progress step(0.05);
    checkpoint();
    return splits.empty() ? all_rows_error(lambda) : split_error(splits, shares, lambda);
  };
  const auto descend = [&](const Minimum& start) {
    return descent_.minimise(criterion, start, curvature(start.lambda));
  };
  Minimum first = descent_.evaluate(criterion, near_reml());
  Minimum second =
      descent_.evaluate(criterion, Vector::Constant(groups_.count, stage_->problem.shift(shared)));
  if (second.at.value < first.at.value) std::swap(first, second);
  first = descend(first);
  if (work() < kNegligibleWork) {  // The error may have several minima.
    second = descend(second);
    if (second.at.value < first.at.value - descent_.tolerance) first = second;
  }
  return with_limits(criterion, first);
}

// A group that is all but unshrunk, and still wants a smaller penalty, gets none. Under REML that
// would be another model.
GroupPenalties GroupSearch::with_limits(const Criterion& criterion, const Minimum& best) const {
  const Vector spare = sizes_ - group_df(best.lambda);
  Vector lambda = best.lambda;
  for (Index g = 0; validation_.scheme != Validation::kReml && g < lambda.size(); ++g) {
    if (spare[g] < kDfMargin && best.at.gradient[g] > 0) lambda[g] = 0;
  }
  if (lambda != best.lambda && descent_.evaluate(criterion, lambda).at.value > best.at.value) {
    lambda = best.lambda;
  }
  double least = kInfinity;
  for (Index g = 0; g < lambda.size(); ++g) {
    if (counts_as_infinite(lambda[g], descent_.traces[g])) lambda[g] = kInfinity;
    if (lambda[g] > 0) least = std::min(least, lambda[g]);
  }
  if (least == kInfinity) return {1, lambda};
  return {stage_->problem.penalty(least), lambda / least};
}

Vector GroupSearch::group_df(const Vector& lambda) const {
  try {
    return whole_->fit(lambda).df;
  } catch (const Declined&) {
    return Vector::Constant(lambda.size(), kNaN);
  }
}

Vector GroupSearch::df(const GroupPenalties& penalties) const {
  const auto off = penalties.ratios.array() == kInfinity;
  const Vector lambda = off.select(descent_.traces / kEpsilon,
                                   stage_->problem.shift(penalties.lambda) * penalties.ratios);
  return off.select(0, group_df(lambda.cwiseMax(descent_.least_share * descent_.traces)));
}

}  // namespace ridgecv
