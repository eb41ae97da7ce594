#include "core/groups/squared_error.h"

#include <cmath>
#include <map>

#include "core/groups/grouped_system.h"
#include "core/groups/level_elimination.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

constexpr Route kOnColumns{Route::kColumns, Route::kGram};

// Every split's system is held at once, beside two matrices for each thread.
void check_group_memory(const Planner& planner, const Validation& validation, bool tall, Index size,
                        Index groups) {
  const Specification& model = planner.specification();
  Index systems = 1;
  for (const SharedLayout& layout : validation.layouts) systems += size_of(layout->splits);
  const Index matrices = systems * (tall ? 2 : groups) + 2 * std::min(systems, thread_count()) + 2;
  const double bytes = product_of(8, size, size, matrices);
  if (bytes > kNegligibleBytes && !model.limits.has_memory(bytes)) {
    throw TooLarge(bytes, kOnColumns, model, planner.rows());
  }
}

Index columns_left(const Problem& problem, bool eliminates) {
  const Categorical* factor = dominant_factor(problem.data, problem.penalty_factor);
  return problem.data.predictors - (eliminates && factor != nullptr ? factor->levels : 0);
}

class SquaredError : public GroupedError {
 public:
  SquaredError(Planner& planner, const Validation& validation, const Groups& groups, Vector shares)
      : scheme_(validation.scheme),
        groups_(groups),
        shares_(std::move(shares)),
        eliminates_(planner.iterates()),
        stage_(
            planner.stage_for({Route::kColumns, eliminates_ ? Route::kIteration : Route::kGram})),
        rows_(to_double(planner.rows())),
        columns_(to_double(columns_left(stage_->problem, eliminates_))),
        tall_(stage_->design.data().rows == 0 || rows_ > columns_ || eliminates_) {
    check_group_memory(planner, validation, tall_, std::lrint(tall_ ? columns_ : rows_),
                       groups.count);
    const RowSet all = stage_->design.all_rows(validation.layouts[0], precision());
    whole_ = system_of(all, all);
    for (const SharedLayout& layout : validation.layouts) add_systems(layout);
  }

  Descent descent() const override {
    const bool reml = scheme_ == Validation::kReml;
    const Vector traces = whole_->traces().cwiseMax(kLeastSquarable);
    return {traces.unaryExpr([&](double trace) { return stage_->problem.penalty(trace); }),
            reml ? kLeastRemlPenaltyShare : kLeastPenaltyShare,
            reml ? kRemlTolerance : kGroupTolerance};
  }

  Evaluation at(const Vector& lambda) override {
    return splits_.empty() ? all_rows_error(shifts(lambda)) : split_error(shifts(lambda));
  }

  Vector df(const Vector& lambda) override { return fit_at(shifts(lambda)).df; }

  // MacKay's (1992) fixed point for REML, from a signal as large as the noise. It finds each
  // group's scale where the gradient is too flat to.
  Vector guess(double /*shared*/) override {
    const Descent bounds = descent();
    Vector lambda = bounds.within_bounds(bounds.traces * (to_double(groups_.count) / rows_));
    try {
      for (int step = 0; step < kFixedPointSteps; ++step) {
        const GroupedFit& fit = fit_at(shifts(lambda));
        const Vector earned =
            (rows_ - to_double(fit.free_rank)) * fit.objective.mean_log().gradient;
        const Vector wanted = lambda.cwiseProduct(fit.df.cwiseQuotient(earned));
        const Vector next = bounds.within_bounds(
            (earned.array().min(fit.df.array()) > 0).select(wanted, kInfinity));
        if ((next - lambda).cwiseQuotient(lambda).lpNorm<Eigen::Infinity>() < kLeastGuessStep)
          break;
        lambda = next;
      }
    } catch (const Declined&) {
      return lambda;
    }
    return lambda;
  }

 private:
  Precision precision() const {
    return tall_ && !eliminates_ ? Precision::kDouble : Precision::kNone;
  }
  // Of one system.
  double work() const { return std::pow(std::min(rows_, columns_), 3) + 100 * rows_; }
  Vector shifts(const Vector& lambda) const {
    return lambda.unaryExpr([&](double own) { return stage_->problem.shift(own); });
  }

  std::unique_ptr<GroupedSystem> system_of(const RowSet& train, const RowSet& test) const {
    if (eliminates_) return grouped_levels(stage_->problem, groups_, train.rows(), test.rows());
    return tall_ ? grouped_columns(stage_->problem, groups_, *train.moments(), *test.moments())
                 : grouped_rows(stage_->problem, groups_, train.rows(), test.rows());
  }

  void add_systems(const SharedLayout& layout) {
    Design& design = stage_->design;
    design.summarise(layout, precision());
    const Index first = size_of(splits_);
    splits_.resize(splits_.size() + layout->splits.size());
    parallel_for(size_of(layout->splits), work(), [&](Index s) {
      splits_[first + s] = system_of(design.subset(layout, layout->splits[s].train, precision()),
                                     design.subset(layout, layout->splits[s].test, precision()));
    });
  }

  // A search asks again about its starts.
  const GroupedFit& fit_at(const Vector& shift) {
    const std::vector<double> key(shift.data(), shift.data() + shift.size());
    const auto known = fits_.find(key);
    return (known != fits_.end() ? known : fits_.emplace(key, whole_->fit(shift)).first)->second;
  }

  Evaluation split_error(const Vector& shift) const {
    std::vector<SlopedErrors> parts(splits_.size());
    parallel_for(size_of(splits_), work() * to_double(splits_.size()),
                 [&](Index s) { parts[s] = splits_[s]->test_errors(shift); });
    return SlopedErrors::weighted_sum(parts, shares_).mean_log();
  }

  Evaluation all_rows_error(const Vector& shift) {
    // Each refit has one row fewer in its objective. Unequal weights move that by a row's share.
    if (scheme_ == Validation::kLeaveOneOut) return whole_->leave_one_out(shift * (1 - 1 / rows_));
    const GroupedFit& fit = fit_at(shift);
    double spare = rows_ - to_double(fit.free_rank);
    if (scheme_ == Validation::kReml) {
      const Evaluation objective = fit.objective.mean_log();
      return {objective.value + fit.log_determinant / spare, objective.gradient - fit.df / spare};
    }
    spare -= fit.df.sum();
    if (spare < kLeastSlack * rows_) throw Declined();
    const Evaluation training = whole_->test_errors(shift).mean_log();
    return {training.value - 2 * std::log(spare),
            training.gradient + 2 / spare * whole_->df_slopes(shift)};
  }

  Validation::Scheme scheme_;
  const Groups& groups_;
  Vector shares_;
  bool eliminates_;
  std::shared_ptr<Stage> stage_;
  double rows_;
  double columns_;  // That are not eliminated.
  bool tall_;
  std::unique_ptr<GroupedSystem> whole_;
  std::vector<std::unique_ptr<GroupedSystem>> splits_;
  std::map<std::vector<double>, GroupedFit> fits_;  // Of all rows.
};

}  // namespace

std::unique_ptr<GroupedError> grouped_squared_error(Planner& planner, const Validation& validation,
                                                    const Groups& groups, const Vector& shares) {
  return std::make_unique<SquaredError>(planner, validation, groups, shares);
}

}  // namespace ridgecv
