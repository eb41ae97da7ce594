#include "core/tasks/cross_validate.h"

#include <cmath>
#include <utility>

#include "core/groups/reml.h"
#include "core/groups/squared_error.h"
#include "core/progress.h"
#include "core/tasks/leave_one_out.h"
#include "core/tasks/search.h"

namespace ridgecv {
namespace {

Requirements needs_of(const Specification& model, const Validation& validation,
                      const PenaltyRequest& request) {
  Requirements needs = request.needs();
  const bool factorises = validation.scheme == Validation::kReml || !validation.groups.empty();
  needs.exact_df = needs.exact_df || validation.scheme == Validation::kGcv ||
                   validation.scheme == Validation::kLeaveOneOut ||
                   (factorises && !can_eliminate_levels(model));
  if (validation.scheme == Validation::kReml) {
    needs.output = Requirements::kWholePath;
    needs.refinable_condition = 0;  // No norm is refined.
  }
  return validation.scheme == Validation::kLeaveOneOut ? for_leave_one_out(needs) : needs;
}

// Folds count in proportion to their mean weight.
Vector split_shares(const Specification& model, const std::vector<SharedLayout>& layouts) {
  std::vector<double> shares;
  for (const SharedLayout& layout : layouts) {
    for (const Split& split : layout->splits) {
      if (model.data.rows == 0) {
        const Moments& cell = *model.known.cells.at(split.test[0].begin);
        shares.push_back(cell.weight / to_double(cell.count));
      } else {
        shares.push_back(model.data.weights == nullptr
                             ? 1
                             : model.data.weights_of(layout->rows_in(split.test)).mean());
      }
    }
  }
  return to_vector(shares);
}

// Generalised cross-validation (Golub, Heath and Wahba, 1979).
Score gcv(const Curve& curve, double rows, bool intercept) {
  Score found{curve.training.error, Vector::Constant(curve.training.error.size(), kNaN), {}, {}};
  for (Index k = 0; k < found.error.size(); ++k) {
    const double spare = 1 - (curve.df[k % curve.df.size()] + (intercept ? 1 : 0)) / rows;
    found.error[k] = spare < kLeastSpareDf ? kInfinity : found.error[k] / (spare * spare);
  }
  return found;
}

class Validator : public Searchable, public Groupable {
 public:
  Validator(const Specification& model, const Validation& validation, const PenaltyRequest& request)
      : validation_(validation),
        shares_(split_shares(model, validation.layouts)),
        planner_(model, validation.layouts[0], needs_of(model, validation, request)) {}

  CrossValidation run(const PenaltyRequest& request) && {
    CrossValidation result;
    if (request.kind == PenaltyRequest::kSearch) {
      result = validation_.groups.empty() ? search_penalty({}) : search_groups(*this, validation_);
    } else {
      result.curve = evaluate({falling_penalties(request)});
    }
    if (is_reml()) result.variances = finish_reml(planner_, result.curve);
    if (validation_.refit) result.refit = refit(result.curve);
    result.df_estimated = df_estimated_;
    result.routes = planner_.record();
    result.summaries = planner_.summaries();
    return result;
  }

  PenaltyRange range() override {
    PenaltyRange found = ask(penalty_range);
    if (is_reml()) found.exact_from = std::max(found.exact_from, kLeastPenalty);  // Never 0.
    return found;
  }
  bool go_deeper() override { return planner_.go_deeper(); }

  Matrix errors(const Grid& grid) override {
    const Progress progress(0.9);
    const Curve& part = parts_.emplace_back(evaluate(grid));
    return Matrix::Map(part.overall.error.data(), grid.size(), part.responses());
  }

  // The share q that they explain of the residuals is worth as much on new rows, give or take the
  // chance agreement of m held-out rows.
  Vector hidden_gains() override {
    return ask([&](const Model& model) -> Vector {
      if (const std::optional<Vector> shares = model.unseen_shares()) {
        return shares->array() + 4 * (shares->array().abs() / held_out_rows()).sqrt();
      }
      return Vector::Constant(model.problem().data.responses(), hides_a_cluster(model) ? 1 : 0);
    });
  }

  bool has_least_squares() override {
    return ask([](const Model& model) { return model.has_full_rank(); });
  }

  const Planner& planner() const override { return planner_; }
  void set_penalty_factor(const Vector& factors) override {
    planner_.set_penalty_factor(factors);
    determinants_ = {};
  }
  std::unique_ptr<GroupedError> grouped_error(const Groups& groups) override {
    return grouped_squared_error(planner_, validation_, groups, shares_);
  }

  CrossValidation search_penalty(const Vector& hints) override {
    deepen_if_cheap(planner_);
    const Searched found = search(*this, !validation_.absolute && !validation_.custom_loss, hints);
    CrossValidation result;
    result.curve = gather(std::exchange(parts_, {}), found.lambda);
    result.cut_short = found.cut_short;
    if (!is_reml()) return result;
    const Vector optima = reml_optima(planner_, determinants_, result.curve);
    add_penalties(result.curve, optima);
    const double beyond = optima.minCoeff() / 10;  // So that the curve shows its turn.
    if (beyond < found.lambda.minCoeff() && beyond > range().exact_from) {
      add_penalties(result.curve, Vector::Constant(1, beyond));
    }
    return result;
  }

 private:
  bool is_reml() const { return validation_.scheme == Validation::kReml; }

  // Adds nothing if no route can serve them.
  void add_penalties(Curve& curve, const Vector& lambda) {
    std::vector<Curve> parts;
    try {
      parts.push_back(evaluate({falling(lambda)}));
    } catch (const Declined&) {
      return;
    }
    Vector all(lambda.size() + curve.lambda.size());
    all << lambda, curve.lambda;
    parts.push_back(std::move(curve));
    curve = gather(std::move(parts), falling(all));
  }

  template <class Question>
  std::invoke_result_t<Question, const Model&> ask(Question question) {
    std::invoke_result_t<Question, const Model&> answer{};
    planner_.on_all_rows([&](const Trained& trained) { answer = question(*trained.model); });
    return answer;
  }

  double held_out_rows() const {
    const Layout& layout = *validation_.layouts[0];
    Index count = 0;
    for (const Split& split : layout.splits) count += row_count(split.test);
    return to_double(count > 0 ? std::min(count, planner_.rows()) : planner_.rows());
  }

  // With no rows to consult: eigenvalues that fall steadily bring no surprise, but those beyond
  // a gap may, and so may a scale that hides ordinary penalties.
  bool hides_a_cluster(const Model& model) const {
    const double least = model.rough_from();
    const Vector df =
        model.df(Eigen::Vector2d(kUnseenMargin * least, kUnseenMargin * kUnseenMargin * least));
    const bool gap = df[0] - df[1] < 0.5 && df[0] < to_double(planner_.rows()) / 2;
    return gap || least > kOrdinaryPenalty;
  }

  Vector falling_penalties(const PenaltyRequest& request) {
    if (request.kind == PenaltyRequest::kLambda) return falling(request.values);
    return falling(ask([&](const Model& model) -> Vector {
      return penalties_of(resolve(request, model)).head(request.values.size());
    }));
  }

  bool single_score() const {
    return validation_.scheme == Validation::kLeaveOneOut || shares_.size() == 1;
  }

  Scoring scoring(bool held_out) const {
    const bool custom = validation_.custom_loss != nullptr;
    return {validation_.absolute, held_out && single_score(),
            custom || (held_out && validation_.keep)};
  }

  void apply_custom_loss(Score& score, bool held_out) const {
    if (!validation_.custom_loss) return;
    validation_.custom_loss(score, held_out && single_score());
    if (!held_out || !validation_.keep) score.predictions = Matrix();
  }

  // The fit on all rows gives df, the training error and leave-one-out.
  void score_all_rows(const Grid& grid, Curve& curve) {
    planner_.on_all_rows([&](const Trained& trained) {
      const Model& model = *trained.model;
      model.floor().require(grid);
      const bool estimates_need_df = validation_.scheme == Validation::kGcv;
      curve.df = model.problem().bounded()
                     ? model.df_of(all_targets(grid, model.problem().data.responses()))
                     : model.df(grid.lambda.cwiseMax(estimates_need_df ? 0 : grid.exact_from));
      df_estimated_ = df_estimated_ || trained.route.method == Route::kIteration;
      curve.training = score(model, trained.test_rows, grid, scoring(false));
      if (validation_.scheme != Validation::kLeaveOneOut) return;
      curve.splits = {leave_one_out(planner_, trained, grid, scoring(true))};
    });
    apply_custom_loss(curve.training, false);
    for (Score& own : curve.splits) apply_custom_loss(own, true);
  }

  Curve evaluate(const Grid& grid) {
    Curve curve{grid.lambda, {}, {}, {}, {}};
    {
      const Progress first(1 / to_double(1 + shares_.size()));
      score_all_rows(grid, curve);
    }
    Progress progress(1);
    for (const SharedLayout& layout : validation_.layouts) {
      const Progress own(progress, 1 / to_double(validation_.layouts.size()));
      for (Score& split : score_splits(planner_, layout, grid, scoring(true))) {
        apply_custom_loss(curve.splits.emplace_back(std::move(split)), true);
      }
    }
    if (validation_.scheme == Validation::kGcv) {
      curve.overall =
          gcv(curve, to_double(planner_.rows()), planner_.specification().objective.intercept);
    } else if (is_reml()) {
      planner_.on_all_rows([&](const Trained& trained) {
        curve.overall.error =
            gml_scores(trained, determinants_, planner_.rows(), grid, curve.training.error);
      });
      curve.overall.se = Vector::Constant(curve.overall.error.size(), kNaN);
    } else if (single_score()) {
      curve.overall = {curve.splits[0].error, curve.splits[0].se, {}, {}};
    } else {
      curve.overall = average_splits(curve.splits, shares_, validation_.repeat_of_split);
    }
    return curve;
  }

  Fit refit(const Curve& curve) {
    const Indices best = curve.best();
    const Vector df = Vector::NullaryExpr(size_of(best), [&](Index y) {
      return curve.df[(y * curve.lambda.size() + best[y]) % curve.df.size()];
    });
    return fit(planner_, {PenaltyRequest::kLambdaByResponse, select_rows(curve.lambda, best)}, df);
  }

  const Validation& validation_;
  Vector shares_;
  Planner planner_;
  Determinants determinants_;
  std::vector<Curve> parts_;  // Of a search.
  bool df_estimated_ = false;
};

}  // namespace

CrossValidation cross_validate(const Specification& model, const Validation& validation,
                               const PenaltyRequest& request) {
  return Validator(model, validation, request).run(request);
}

}  // namespace ridgecv
