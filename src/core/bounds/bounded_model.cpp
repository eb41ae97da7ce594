#include "core/bounds/bounded_model.h"

#include <map>
#include <set>

#include "core/bounds/active_set.h"
#include "core/data/combination.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/routes/summary_errors.h"

namespace ridgecv {
namespace {

class BoundedModel : public Model {
 public:
  BoundedModel(Model& unbounded, std::optional<Matrix> nulls, RowSet train, RowSet test,
               std::vector<Trainer> trainers, const Requirements& needs)
      : Model(std::move(unbounded)),
        nulls_(std::move(nulls)),
        test_(std::move(test)),
        wants_df_(needs.output != Requirements::kSolutions),
        set_(problem_, scaling_, std::move(train), std::move(trainers), needs),
        paths_(problem_.data.responses()) {}

  Matrix slopes(const Targets& targets) const override {
    solve(targets);
    Matrix all(problem_.data.predictors, size_of(targets));
    for (Index k = 0; k < all.cols(); ++k) all.col(k) = solution(targets[k]).slopes;
    return all;
  }
  Vector df_of(const Targets& targets) const override {
    solve(targets);
    return Vector::NullaryExpr(size_of(targets), [&](Index k) { return solution(targets[k]).df; });
  }
  Predictor predictor(const Targets& targets) const override {
    return Combination(problem_.data, scaling_.centre, slopes(targets));
  }
  Coefficients coefficients(const Targets& targets) const override {
    return complete_slopes(slopes(targets), targets, scaling_.centre);
  }

  Vector summary_errors(const Grid& grid, const std::function<Rows()>& /*rows*/) const override {
    if (!test_.moments) return unknown_errors(grid);
    if (test_.extended) return extended_errors(*this, *test_.extended(), grid);
    return sound_errors(errors_by_slopes(*this, *test_.moments(), grid), grid, 0);
  }

  Vector penalty_norms(const Targets& targets) const override {
    const Matrix scaled = (scaling_.divisor / problem_.gain).asDiagonal() * slopes(targets);
    return select_rows(scaled, scaling_.penalised).colwise().squaredNorm();
  }

  // Nothing is left to see once the columns that are off their bounds are all but unshrunk.
  std::optional<Vector> unseen_shares() const override {
    if (trusted_from() == 0) return Vector::Zero(size_of(paths_));
    const Grid least{Vector::Constant(1, kFoldMargin * trusted_from())};
    const Targets targets = all_targets(least, size_of(paths_));
    solve(targets);
    return Vector::NullaryExpr(size_of(paths_), [&](Index y) {
      const Solution& own = solution(targets[y]);
      return own.df + 0.5 < to_double(own.unheld - size_of(problem_.data.categoricals)) ? 1.0 : 0.0;
    });
  }

  std::optional<Matrix> null_slopes() const override { return nulls_; }
  // The fit is not linear in the response.
  std::optional<RowDirections> row_directions() const override { throw Declined(); }
  Directions directions() const override { throw Declined(); }
  Components components() const override { throw Declined(); }

 private:
  struct Solution {
    Vector slopes;
    Index unheld;
    double df;
  };
  using Penalties = std::set<double, std::greater<>>;

  const Solution& solution(Target target) const {
    return paths_[target.response].at(target.lambda);
  }

  void solve(const Targets& targets) const {
    std::map<Index, Penalties> by_response;
    for (const Target& target : targets) {
      if (paths_[target.response].count(target.lambda) == 0) {
        by_response[target.response].insert(target.lambda);
      }
    }
    const std::vector<std::pair<Index, Penalties>> wanted(by_response.begin(), by_response.end());
    const Index d = problem_.data.predictors;
    Progress progress(0.9);
    parallel_for(size_of(wanted), product_of(d, d, d + 1000, targets.size()), [&](Index k) {
      Progress own(progress, 1 / to_double(wanted.size()));
      follow_path(wanted[k].first, wanted[k].second, own);
    });
  }

  // A penalty and its slopes, to start from.
  std::pair<double, Vector> nearest_known(Index response, double lambda) const {
    const auto above = paths_[response].upper_bound(lambda);
    if (above != paths_[response].end()) return {above->first, above->second.slopes};
    if (problem_.box.guess.size() > 0) return {lambda, problem_.box.guess};
    return {kInfinity, Vector::Zero(problem_.data.predictors)};
  }

  // A face is easy to find from one nearby, so a long way down is taken in steps.
  void follow_path(Index response, const Penalties& penalties, Progress& progress) const {
    std::map<double, Solution>& path = paths_[response];
    Faces faces(set_, response, *penalties.rbegin());
    const double largest = problem_.penalty(solver_->bounds().largest);
    const double least_step = std::max({largest / kTrustedCondition, floor_.least,
                                        problem_.penalty(solver_->least_cheap_shift())});
    const std::pair<double, Vector> start = nearest_known(response, *penalties.begin());
    BoundedPath walk(faces, start.second);
    double last = start.first;
    for (const double lambda : penalties) {
      last = std::min(last, largest);
      while ((last /= kWidestBoundedStep) > std::max(lambda, least_step)) walk.move_to(last);
      const Feasible& at = walk.move_to(last = lambda);
      path[lambda] = {at.slopes, std::count(at.sides.begin(), at.sides.end(), 0),
                      wants_df_ ? faces.df(at.sides, lambda) : kNaN};
      progress.advance(1 / to_double(penalties.size()));
    }
  }

  std::optional<Matrix> nulls_;
  RowSet test_;
  bool wants_df_;
  FacedSet set_;
  mutable std::vector<std::map<double, Solution>> paths_;  // By response, and then by penalty.
};

}  // namespace

std::unique_ptr<Model> train_within_bounds(std::unique_ptr<Model> unbounded, RowSet train,
                                           RowSet test, std::vector<Trainer> trainers,
                                           const Requirements& needs) {
  return std::make_unique<BoundedModel>(*unbounded, unbounded->null_slopes(), std::move(train),
                                        std::move(test), std::move(trainers), needs);
}

}  // namespace ridgecv
