#include "convert.h"
#include "core/tasks/cross_validate.h"

using namespace ridgecv;
using Rcpp::Named;

namespace {

// Holds out each of the first `held_out` cells in turn.
Layout cell_layout(const Rcpp::List& plan, const Rows& present) {
  const Index cells = Rcpp::as<int>(plan["cells"]);
  std::vector<Split> splits(Rcpp::as<int>(plan["held_out"]));
  for (Index k = 0; k < size_of(splits); ++k) splits[k] = leave_out_cell(k, cells);
  return layout_of_cells(present, from_zero(plan["cell"]), std::move(splits));
}

// One row per split: the first and last training row, and the first and last test row.
Layout range_layout(const Rcpp::IntegerMatrix& ends, const Rows& present) {
  Layout layout{present, {}};
  for (int s = 0; s < ends.nrow(); ++s) {
    layout.splits.push_back({{{ends(s, 0) - 1, ends(s, 1)}}, {{ends(s, 2) - 1, ends(s, 3)}}});
  }
  return layout;
}

std::vector<Layout> as_layouts(const Rcpp::List& plans, const Rows& present) {
  if (plans.size() == 0) return {{present, {}}};
  std::vector<Layout> layouts;
  std::vector<ListedSplit> listed;
  for (const Rcpp::List plan : plans) {
    if (plan.containsElementNamed("cell")) {
      layouts.push_back(cell_layout(plan, present));
    } else if (plan.containsElementNamed("ends")) {
      layouts.push_back(range_layout(plan["ends"], present));
    } else {
      listed.push_back({from_zero(plan["train"]), from_zero(plan["test"])});
    }
  }
  return layouts.empty() ? layouts_of_lists(present, listed) : layouts;
}

// What a layout puts in order: the rows that count, or the summarised cells that stand in for them.
Rows units_of(const BoundProblem& bound) {
  if (bound.knowledge.cells.empty()) return bound.problem.data.present_rows();
  const Indices cells = index_range(0, size_of(bound.knowledge.cells));
  return {cells.begin(), cells.end()};
}

double mean_weight(const BoundProblem& bound, const Layout& layout, const Ranges& test) {
  const Data& data = bound.problem.data;
  if (!bound.knowledge.cells.empty()) {
    const Moments& cell = *bound.knowledge.cells[test[0].begin];
    return cell.weight / to_double(cell.count);
  }
  return data.weights == nullptr ? 1 : data.weights_of(layout.rows_in(test)).mean();
}

Rcpp::NumericVector mean_test_weights(const BoundProblem& bound,
                                      const std::vector<Layout>& layouts) {
  std::vector<double> means;
  for (const Layout& layout : layouts) {
    for (const Split& split : layout.splits)
      means.push_back(mean_weight(bound, layout, split.test));
  }
  return Rcpp::wrap(means);
}

// Frees each matrix as it goes, so that the predictions are never held twice.
Rcpp::List take_predictions(Score& score) {
  return Rcpp::List::create(Named("rows") = to_r_positions(score.rows),
                            Named("values") = to_r(std::exchange(score.predictions, Matrix())));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_cross_validate(const Rcpp::List& problem, const Rcpp::List& request,
                         const Rcpp::List& scheme, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    const Validation validation{as_layouts(scheme["plans"], units_of(bound)),
                                scheme["leave_one_out"],
                                {scheme["absolute"], scheme["row_se"], scheme["keep"]},
                                scheme["keep_fitted"]};
    CrossValidation result =
        cross_validate(bound.problem, bound.knowledge, validation, as_request(request));
    Matrix errors(result.training.error.size(), size_of(result.splits));
    Rcpp::List held_out(validation.scoring.keep ? errors.cols() : 0);
    for (Index s = 0; s < errors.cols(); ++s) {
      errors.col(s) = result.splits[s].error;
      if (validation.scoring.keep) held_out[s] = take_predictions(result.splits[s]);
    }
    return Rcpp::List::create(
        Named("lambda") = to_r(result.lambda), Named("df") = to_r(result.df),
        Named("resolution") = result.resolution, Named("train_error") = to_r(result.training.error),
        Named("errors") = to_r(errors),
        Named("row_se") = to_r(validation.scoring.row_se ? result.splits[0].se : Vector()),
        Named("shares") = mean_test_weights(bound, validation.layouts),
        Named("held_out") = held_out,
        Named("fitted") = validation.keep_fitted ? take_predictions(result.training) : Rcpp::List(),
        Named("summaries") = bound.summaries());
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_average_folds(SEXP errors, SEXP shares) {
  const Score average = average_folds(as_matrix(errors), as_vector(shares));
  return Rcpp::List::create(Named("error") = to_r(average.error), Named("se") = to_r(average.se));
}
