#include "core/families/validate.h"

#include <cmath>
#include <set>
#include <utility>

#include "core/families/grouped_deviance.h"
#include "core/families/held_out.h"
#include "core/families/whole_path.h"
#include "core/progress.h"
#include "core/tasks/search.h"

namespace ridgecv {
namespace {

struct HeldOut {
  Score score;
  Indices counted;   // The positions of the rows that count.
  double share = 0;  // Their mean weight.
  Indices lacked;    // The classes that training lacked, where that left a row out.
};

class FamilyValidator : public Searchable, public Groupable {
 public:
  FamilyValidator(Specification model, const Outcome& outcome, const Validation& validation,
                  const PenaltyRequest& request)
      : outcome_(outcome),
        validation_(validation),
        whole_(std::move(model), outcome, validation.layouts[0], request, leaves_one_out()),
        data_(whole_.planner().specification().data) {}

  CrossValidation run(const PenaltyRequest& request) && {
    CrossValidation result;
    if (request.kind == PenaltyRequest::kSearch) {
      result = validation_.groups.empty() ? search_penalty({}) : search_groups(*this, validation_);
    } else {
      result.curve = evaluate(falling(whole_.penalties(request)));
    }
    if (validation_.refit)
      result.refit = whole_.fit(select_rows(result.curve.lambda, result.curve.best()));
    result.df_estimated = df_estimated_;
    result.lacked_classes = {lacked_.begin(), lacked_.end()};
    result.routes = whole_.planner().record();
    result.summaries = whole_.planner().summaries();
    return result;
  }

  // Every answer is exact and none is free, so the search goes under the range only while the error
  // falls.
  PenaltyRange range() override { return whole_.range(); }
  Vector hidden_gains() override { return Vector::Zero(1); }
  bool go_deeper() override { return false; }
  bool has_least_squares() override { return false; }

  // Once the classes are told apart, the search sees a flat curve.
  Matrix errors(const Grid& grid) override {
    const Progress progress(0.9);
    Vector errors = parts_.emplace_back(evaluate(grid.lambda)).overall.error;
    if (validation_.stepped_loss) errors = deviances_;
    if (parts_.size() == 1) null_deviance_ = deviances_[0];
    for (Index l = 0; l < grid.size(); ++l) {
      const bool apart =
          outcome_.classes > 0 && deviances_[l] < kSeparatedDeviance * null_deviance_;
      if (apart && grid.lambda[l] > separated_from_) {
        separated_from_ = grid.lambda[l];
        separated_error_ = errors[l];
      }
      if (grid.lambda[l] < separated_from_) errors[l] = separated_error_;
    }
    return errors;
  }

  const Planner& planner() const override { return whole_.planner(); }
  void set_penalty_factor(const Vector& factors) override { whole_.set_penalty_factor(factors); }
  std::unique_ptr<GroupedError> grouped_error(const Groups& groups) override {
    return grouped_deviance(planner(), outcome_, validation_, groups, shares_);
  }

  CrossValidation search_penalty(const Vector& hints) override {
    deepen_if_cheap(whole_.planner());
    separated_from_ = 0;
    const Searched found = search(*this, !validation_.custom_loss, hints);
    const Index count = (found.lambda.array() > separated_from_).count();
    Vector lambda = Vector::Constant(count + (separated_from_ > 0 ? 1 : 0), separated_from_);
    lambda.head(count) = found.lambda.head(count);
    CrossValidation result;
    result.curve = gather(std::exchange(parts_, {}), lambda);
    result.cut_short = found.cut_short;
    return result;
  }

 private:
  bool leaves_one_out() const { return validation_.scheme == Validation::kLeaveOneOut; }
  bool needs_predictions() const { return validation_.keep || validation_.custom_loss; }

  template <class Counts>
  HeldOut held_out(Score score, const Rows& rows, Counts counts) const {
    HeldOut own{std::move(score), {}, 0, {}};
    double trials = 0;
    for (Index i = 0; i < size_of(rows); ++i) {
      if (!counts(rows[i])) {
        own.lacked.push_back(outcome_.classes > 0 ? std::lrint(outcome_.y[rows[i]]) : 0);
        continue;
      }
      own.counted.push_back(i);
      own.share += data_.weight(rows[i]);
      trials += outcome_.trials == nullptr ? 1 : outcome_.trials[rows[i]];
    }
    own.share /= trials;
    return own;
  }

  HeldOut score_split(const Trained& trained, const Vector& lambda) const {
    Rows train = trained.training_rows();
    const Rows test = trained.test_rows();
    const Family family(outcome_, train, data_.weights_of(train));
    if (!family.has_fit()) {
      const Vector none = Vector::Constant(lambda.size(), kNaN);
      HeldOut own{
          {none, none, test, none.transpose().replicate(size_of(test) * outcome_.columns(), 1)},
          {},
          0,
          {}};
      for (Index k = 0; k < outcome_.classes; ++k) {
        if (k != family.seen()[0]) own.lacked.push_back(k);
      }
      return own;
    }
    const Likelihood likelihood(trained, family, std::move(train), false);
    Path path(likelihood);
    path.follow(whole_.path());
    return held_out(score_fits(likelihood, path.at(lambda), test, needs_predictions()), test,
                    [&](int row) { return family.code(row) >= 0; });
  }

  std::vector<HeldOut> score_all_rows(Curve& curve) {
    std::vector<HeldOut> found;
    whole_.on_all_rows(curve.lambda, [&](const Trained&, Path& path) {
      const Likelihood& likelihood = path.likelihood();
      const Rows& rows = likelihood.sample().rows;
      const std::vector<const Iterate*> fits = [&] {
        const Progress solving(leaves_one_out() ? 0.1 : 0.7);
        return path.at(curve.lambda);
      }();
      curve.df = path.df(fits, df_estimated_);
      curve.training = score_fits(likelihood, fits, rows, validation_.custom_loss != nullptr);
      if (!leaves_one_out()) return;
      found.push_back(held_out(score_left_out(likelihood, fits, needs_predictions()), rows,
                               [&](int row) { return !likelihood.family().hinges_on(row); }));
    });
    if (validation_.custom_loss) validation_.custom_loss(curve.training, false);
    curve.training.predictions = Matrix();
    return found;
  }

  void apply_custom_loss(HeldOut& own, bool with_se) const {
    Score& all = own.score;
    if (own.counted.empty()) return;
    Score counted{all.error, all.se, {}, {}};
    Indices entries;
    for (const Index i : own.counted) counted.rows.push_back(all.rows[i]);
    for (Index k = 0; k < outcome_.columns(); ++k) {
      for (const Index i : own.counted) entries.push_back(k * size_of(all.rows) + i);
    }
    counted.predictions = select_rows(all.predictions, entries);
    validation_.custom_loss(counted, with_se);
    all.error = counted.error;
    all.se = counted.se;
    if (!validation_.keep) all.predictions = Matrix();
  }

  Score overall(const std::vector<HeldOut>& splits) const {
    std::vector<Score> scores;
    std::vector<double> shares;
    std::vector<int> repeats;
    for (Index s = 0; s < size_of(splits); ++s) {
      if (std::isnan(splits[s].score.error[0])) continue;
      scores.push_back({splits[s].score.error, {}, {}, {}});
      shares.push_back(splits[s].share);
      if (!validation_.repeat_of_split.empty()) repeats.push_back(validation_.repeat_of_split[s]);
    }
    if (splits.size() == 1 || scores.empty())
      return {splits[0].score.error, splits[0].score.se, {}, {}};
    return average_splits(scores, to_vector(shares), repeats);
  }

  Curve evaluate(const Vector& lambda) {
    Curve curve{lambda, {}, {}, {}, {}};
    std::vector<HeldOut> splits;
    {
      const Progress first(
          1 / to_double(1 + validation_.layouts.size() * validation_.layouts[0]->splits.size()));
      splits = score_all_rows(curve);
    }
    Progress progress(1);
    for (const SharedLayout& layout : validation_.layouts) {
      const Progress own(progress, 1 / to_double(validation_.layouts.size()));
      const Index first = size_of(splits);
      splits.resize(first + layout->splits.size());
      whole_.on_splits(layout, lambda, [&](Index s, const Trained& trained) {
        splits[first + s] = score_split(trained, lambda);
      });
    }
    deviances_ = overall(splits).error;
    shares_ = Vector::NullaryExpr(size_of(splits), [&](Index s) {
      return std::isnan(splits[s].score.error[0]) ? 0 : splits[s].share;
    });
    for (HeldOut& own : splits) {
      if (validation_.custom_loss) apply_custom_loss(own, splits.size() == 1);
      lacked_.insert(own.lacked.begin(), own.lacked.end());
    }
    curve.overall = overall(splits);
    for (HeldOut& own : splits) curve.splits.push_back(std::move(own.score));
    return curve;
  }

  const Outcome& outcome_;
  const Validation& validation_;
  WholePath whole_;
  const Data& data_;
  std::set<Index> lacked_;
  bool df_estimated_ = false;
  Vector shares_;  // Of the splits, or 0 for those with no score.
  // Of a search:
  std::vector<Curve> parts_;
  Vector deviances_;  // Held out, at the last penalties.
  double null_deviance_ = 0;
  double separated_from_ = 0;
  double separated_error_ = 0;
};

}  // namespace

CrossValidation cross_validate(Specification model, const Outcome& outcome,
                               const Validation& validation, PenaltyRequest request) {
  request.exact_df = request.exact_df || !validation.groups.empty();
  return FamilyValidator(std::move(model), outcome, validation, request).run(request);
}

}  // namespace ridgecv
