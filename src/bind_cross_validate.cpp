#include "convert.h"
#include "core/families/validate.h"
#include "core/tasks/cross_validate.h"

using namespace ridgecv;
using Rcpp::Named;

namespace {

// Holds out each of the first `held_out` cells in turn.
Layout cell_layout(const Rcpp::List& plan, const Rows& present) {
  const Index cells = Rcpp::as<int>(plan["cells"]);
  const Index held_out = Rcpp::as<int>(plan["held_out"]);
  const std::vector<int> labels = from_zero(plan["cell"], cells);
  expect(labels.size() == present.size() && held_out > 0 && held_out <= cells &&
         std::count(labels.begin(), labels.end(), cells - 1) > 0);
  std::vector<Split> splits(held_out);
  for (Index k = 0; k < held_out; ++k) splits[k] = leave_out_cell(k, cells);
  return layout_of_cells(present, labels, std::move(splits));
}

// `ends` has a row per split: the first and last period to train on, and the same to test on.
Layout range_layout(const Rcpp::List& plan, const Rows& present) {
  const Rcpp::IntegerMatrix matrix = plan["ends"];
  const std::vector<int> periods = from_zero(plan["period"], size_of(present));
  expect(matrix.ncol() == 4 && periods.size() == present.size());
  const int last = *std::max_element(periods.begin(), periods.end());
  const std::vector<int> ends = from_zero(matrix, last + 1);
  const Index count = matrix.nrow();
  const auto range = [&](Index at) { return Range{ends[at], ends[at + count] + 1}; };
  std::vector<Split> splits;
  for (Index s = 0; s < count; ++s) splits.push_back({{range(s)}, {range(s + 2 * count)}});
  return layout_of_cells(present, periods, std::move(splits));
}

// `present` is what a layout puts in order: the rows that count, or the cells that stand in for
// them.
std::vector<SharedLayout> as_layouts(const Rcpp::List& plans, const Rows& present) {
  std::vector<Layout> layouts;
  std::vector<ListedSplit> listed;
  for (const Rcpp::List plan : plans) {
    if (present.empty()) throw RowsNeeded();
    if (plan.containsElementNamed("cell")) {
      layouts.push_back(cell_layout(plan, present));
    } else if (plan.containsElementNamed("ends")) {
      layouts.push_back(range_layout(plan, present));
    } else {
      listed.push_back({from_zero(plan["train"], present.back() + 1),
                        from_zero(plan["test"], present.back() + 1)});
    }
  }
  if (!listed.empty()) layouts = layouts_of_lists(present, listed);
  if (layouts.empty()) layouts.push_back({present, {}});
  std::vector<SharedLayout> shared;
  for (Layout& layout : layouts) {
    for (const Split& split : layout.splits)
      expect(row_count(split.train) > 0 && row_count(split.test) > 0);
    shared.push_back(std::make_shared<const Layout>(std::move(layout)));
  }
  return shared;
}

Rcpp::List predictions_to_r(const Score& score) {
  return Rcpp::List::create(Named("rows") = to_r_positions(score.rows),
                            Named("values") = to_r(score.predictions));
}

// A column for each split, or NULL for a scheme that names none.
Rcpp::RObject errors_to_r(const Curve& curve, SEXP names) {
  if (Rf_isNull(names)) return {};
  expect(Rf_xlength(names) == size_of(curve.splits));
  Rcpp::NumericMatrix errors = new_matrix(curve.training.error.size(), size_of(curve.splits));
  for (Index s = 0; s < errors.ncol(); ++s) as_matrix(errors).col(s) = curve.splits[s].error;
  errors.attr("dimnames") = Rcpp::List::create(R_NilValue, names);
  return errors;
}

// Each split's are freed as it goes, so that the predictions are never held twice.
Rcpp::RObject held_out_to_r(Curve& curve) {
  Rcpp::List held_out(size_of(curve.splits));
  for (Index s = 0; s < held_out.size(); ++s) {
    held_out[s] = predictions_to_r(std::exchange(curve.splits[s], {}));
  }
  return held_out;
}

// `scorer` is function(predictions, se), and returns a row of errors above one of standard errors.
void score_in_r(SEXP scorer, Score& score, bool se) {
  Rcpp::RObject found;
  calling_r([&] { found = Rcpp::Function(scorer)(predictions_to_r(score), se); });
  const auto both = as_matrix(found, 2, score.error.size());
  score.error = both.row(0);
  score.se = both.row(1);
}

std::vector<int> as_repeats(SEXP repeats, Index splits) {
  if (Rf_isNull(repeats)) return {};
  expect(Rf_xlength(repeats) == splits);
  return from_zero(repeats, splits);
}

// A column whose penalty factor is 0 or infinite is in no group, whatever its label.
std::vector<int> as_groups(SEXP labels, const Specification& model) {
  const Vector& factors = model.objective.penalty_factor;
  std::vector<int> groups = from_zero(labels, factors.size());
  expect(size_of(groups) == factors.size() && !model.kernel);
  for (Index j = 0; j < factors.size(); ++j) {
    if (factors[j] == 0 || factors[j] == kInfinity) groups[j] = -1;
  }
  expect(std::any_of(groups.begin(), groups.end(), [](int group) { return group >= 0; }));
  return groups;
}

Validation as_validation(const Rcpp::List& scheme, const Specification& model) {
  const Indices cells = index_range(0, size_of(model.known.cells));
  const std::string kind = scheme["kind"];
  Validation validation;
  if (kind == "loo") validation.scheme = Validation::kLeaveOneOut;
  if (kind == "gcv") validation.scheme = Validation::kGcv;
  if (kind == "reml") validation.scheme = Validation::kReml;
  if (SEXP groups = field(scheme, "groups"); !Rf_isNull(groups)) {
    validation.groups = as_groups(groups, model);
  }
  validation.layouts =
      as_layouts(scheme["plans"],
                 cells.empty() ? model.data.present_rows() : Rows(cells.begin(), cells.end()));
  Index splits = 0;
  for (const SharedLayout& layout : validation.layouts) splits += size_of(layout->splits);
  expect((splits > 0) == (kind == "splits"));
  if (kind == "loo") expect(size_of(validation.layouts[0]->order) > 1 && model.data.rows > 0);
  validation.repeat_of_split = as_repeats(field(scheme, "repeats"), splits);
  validation.absolute = scheme["absolute"];
  validation.stepped_loss = scheme["stepped"];
  validation.keep = scheme["keep"];
  validation.refit = scheme["refit"];
  if (SEXP scorer = field(scheme, "scorer"); !Rf_isNull(scorer)) {
    validation.custom_loss = [scorer](Score& score, bool se) { score_in_r(scorer, score, se); };
  }
  return validation;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_cross_validate(const Rcpp::List& problem, const Rcpp::List& request,
                         const Rcpp::List& scheme, int threads) {
  return run_core(threads, [&] {
    const Specification model = as_specification(problem);
    const Validation validation = as_validation(scheme, model);
    const PenaltyRequest penalties = as_request(request, model.data.responses());
    const std::optional<Outcome> outcome = as_outcome(problem, model.data);
    expect(!outcome || validation.scheme == Validation::kSplits ||
           (validation.scheme == Validation::kLeaveOneOut && validation.groups.empty()));
    CrossValidation result = outcome ? cross_validate(model, *outcome, validation, penalties)
                                     : cross_validate(model, validation, penalties);
    const Index columns = outcome ? outcome->columns() : model.data.responses();
    Curve& curve = result.curve;
    const Rcpp::RObject errors = errors_to_r(curve, field(scheme, "names"));
    const Rcpp::RObject held_out = validation.keep ? held_out_to_r(curve) : Rcpp::RObject();
    return Rcpp::List::create(
        Named("lambda") = to_r(curve.lambda), Named("df") = to_r(curve.df),
        Named("error") = to_r(curve.overall.error), Named("se") = to_r(curve.overall.se),
        Named("train_error") = to_r(curve.training.error), Named("fold_errors") = errors,
        Named("held_out") = held_out, Named("best") = to_r_positions(curve.best()),
        Named("df_estimated") = result.df_estimated, Named("cut_short") = result.cut_short,
        Named("routes") = result.routes, Named("lacked") = to_r_positions(result.lacked_classes),
        Named("group_ratios") = to_r(result.group_ratios),
        Named("group_df") = to_r(result.group_df), Named("variances") = to_r(result.variances),
        Named("refit") =
            result.refit ? Rcpp::RObject(fit_to_r(*result.refit, columns)) : Rcpp::RObject(),
        Named("summaries") = summaries_to_r(result.summaries, model, problem));
  });
}

// `errors` has a column for each split, and `repeats` may be NULL.
// [[Rcpp::export(rng = false)]]
SEXP core_average_splits(SEXP errors, SEXP shares, SEXP repeats) {
  return run_core(1, [&] {
    const auto all = as_matrix(errors);
    expect(all.cols() > 0);
    std::vector<Score> splits(all.cols());
    for (Index s = 0; s < all.cols(); ++s) splits[s].error = all.col(s);
    const Score mean =
        average_splits(splits, as_vector(shares, all.cols()), as_repeats(repeats, all.cols()));
    return Rcpp::List::create(Named("error") = to_r(mean.error), Named("se") = to_r(mean.se));
  });
}
