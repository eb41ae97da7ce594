#include "jobs.h"

#include <cstdio>

#include "core/families/validate.h"
#include "core/linalg/tridiagonal.h"
#include "core/tasks/cross_validate.h"
#include "core/tasks/describe.h"
#include "core/tasks/predict.h"
#include "core/tasks/summarise.h"

namespace driver {
namespace {

constexpr int kFolds = 4;

PenaltyRequest request_of(const Example& example) {
  return {example.lambda.size() > 0 ? PenaltyRequest::kLambda : PenaltyRequest::kSearch,
          example.lambda};
}

std::vector<int> folds_of(const Rows& rows) { return deal_rows(1, 0, size_of(rows), kFolds); }

Validation k_folds(const Rows& rows) {
  std::vector<Split> splits(kFolds);
  for (int k = 0; k < kFolds; ++k) splits[k] = leave_out_cell(k, kFolds);
  Validation validation;
  validation.layouts = {std::make_shared<Layout>(layout_of_cells(rows, folds_of(rows), splits))};
  return validation;
}

Matrix errors_of(const CrossValidation& result) {
  const std::vector<Score>& splits = result.curve.splits;
  return Matrix::NullaryExpr(splits[0].error.size(), size_of(splits),
                             [&](Index k, Index s) { return splits[s].error[k]; });
}

Matrix fold_errors(const Example& example, bool absolute) {
  const Specification model = example.specification();
  Validation validation = k_folds(model.data.present_rows());
  validation.absolute = absolute;
  validation.refit = true;
  const CrossValidation result = cross_validate(model, validation, request_of(example));
  require(result.routes.count(example.route) > 0, example.name + " takes its route in a fold");
  return errors_of(result);
}

Matrix squared_errors(const Example& example) { return fold_errors(example, false); }
Matrix absolute_errors(const Example& example) { return fold_errors(example, true); }

Matrix leave_one_out_errors(const Example& example) {
  const Specification model = example.specification();
  Validation validation;
  validation.scheme = Validation::kLeaveOneOut;
  validation.layouts = {std::make_shared<Layout>(Layout{model.data.present_rows(), {}})};
  return errors_of(cross_validate(model, validation, request_of(example)));
}

// Every other column is in the second group.
void add_groups(const Specification& model, Validation& validation) {
  for (int j = 0; j < model.data.predictors; ++j) validation.groups.push_back(j % 2);
}

Matrix least_error(const CrossValidation& result) {
  return result.curve.overall.error.colwise().minCoeff();
}

template <bool kReml>
Matrix grouped_error(const Example& example) {
  const Specification model = example.specification();
  Validation validation = k_folds(model.data.present_rows());
  if (kReml) {
    validation.scheme = Validation::kReml;
    validation.layouts = {std::make_shared<Layout>(Layout{model.data.present_rows(), {}})};
  }
  add_groups(model, validation);
  return least_error(cross_validate(model, validation, {PenaltyRequest::kSearch, {}}));
}

// The first response's fraction, in so many steps, serves as a class or a count.
template <Outcome::Kind kKind, bool kLeaveOneOut, bool kGrouped = false>
Matrix deviances(const Example& example) {
  constexpr Index kClasses = kKind == Outcome::kBinomial ? 2 : 3;
  const Vector y = (example.y.col(0) * (kClasses / 2.0)).array().floor();
  Specification model = example.specification();
  model.data.columns.pop_back();
  model.data.units.conservativeResize(model.data.width());
  Validation validation = k_folds(model.data.present_rows());
  if (kLeaveOneOut) {
    validation.scheme = Validation::kLeaveOneOut;
    validation.layouts = {std::make_shared<Layout>(Layout{model.data.present_rows(), {}})};
  }
  validation.refit = true;
  const Outcome outcome{kKind, kKind == Outcome::kPoisson ? 0 : kClasses, y.data()};
  if (!kGrouped) return errors_of(cross_validate(model, outcome, validation, request_of(example)));
  add_groups(model, validation);
  return least_error(cross_validate(model, outcome, validation, {PenaltyRequest::kSearch, {}}));
}

// As if the rows had come in two equal chunks, and were gone.
Matrix errors_from_summaries(const Example& example) {
  Specification model = example.specification();
  const Rows rows = model.data.present_rows();
  const std::vector<ExtendedMoments> chunk =
      summarise_groups(model.data, {rows, folds_of(rows), kFolds});
  std::vector<std::vector<Addend>> sums(kFolds);
  for (int k = 0; k < kFolds; ++k) sums[k].assign(2, {&chunk[k], nullptr, 1});
  for (const ExtendedMoments& cell : add_up(sums)) {
    model.known.cells.push_back(std::make_shared<ExtendedMoments>(cell));
  }
  model.known.units = model.data.units;
  model.data.rows = 0;
  model.data.weights = nullptr;
  const Rows cells(rows.begin(), rows.begin() + kFolds);
  return errors_of(cross_validate(model, k_folds(cells), request_of(example)));
}

Fit fitted(const Example& example) {
  PenaltyRequest request = request_of(example);
  if (request.kind == PenaltyRequest::kSearch)
    request = {PenaltyRequest::kDf, Eigen::Vector2d(2, 5)};
  Planner planner(example.specification(), nullptr, request.needs());
  Fit result = fit(planner, request);
  require(result.route == example.route, example.name + " takes its route, not " + result.route);
  return result;
}

// Below them is df.
Matrix coefficients(const Example& example) {
  const Fit result = fitted(example);
  Matrix both(result.coefficients.values.rows() + 1, result.df.size());
  both << result.coefficients.values, result.df.transpose() / result.df.maxCoeff();
  return both;
}

Matrix predictions(const Example& example) {
  const Fit result = fitted(example);
  Data data = example.specification().data;
  data.columns.resize(data.predictors);
  const Coefficients& found = result.coefficients;
  Matrix out(data.rows, found.at_centre.size());
  if (example.kernel) {
    Data support = data;
    if (!example.landmarks.empty()) support.rows = size_of(example.landmarks);
    predict_kernel(data, *example.kernel, result, support, out);
  } else {
    predict_linear(data, result.centre, found.values, found.at_centre, out);
  }
  return out.topRows(std::min<Index>(data.rows, 100));
}

Matrix eigenvalues(const Example& example) {
  Vector values = spectrum(example.specification(), 0).directions.values;
  std::sort(values.data(), values.data() + values.size());  // Rounding decides their order.
  return values;
}

Matrix spreads(const Example& example) { return dependences(example.specification()).spread; }

}  // namespace

std::vector<Job> group_searches_for(const Example& example) {
  if (example.name == "classes") return {{"groups", deviances<Outcome::kMultinomial, false, true>}};
  if (example.name != "search" && example.name != "wide" && example.name != "large factor")
    return {};
  return {{"groups", grouped_error<false>}, {"REML", grouped_error<true>}};
}

std::vector<Job> jobs_for(const Example& example) {
  if (example.for_families) {
    std::vector<Job> jobs{{"binomial", deviances<Outcome::kBinomial, false>},
                          {"Poisson", deviances<Outcome::kPoisson, false>}};
    if (example.bounded) return jobs;
    jobs.push_back({"multinomial", deviances<Outcome::kMultinomial, false>});
    if (example.route == "iteration") return jobs;
    jobs.push_back({"leave-one-out", deviances<Outcome::kBinomial, true>});
    return jobs;
  }
  if (example.bounded) return {{"squared errors", squared_errors}, {"coefficients", coefficients}};
  std::vector<Job> jobs{{"squared errors", squared_errors},
                        {"absolute errors", absolute_errors},
                        {"predictions", predictions}};
  // Dual weights at the smallest penalties have no digits to compare.
  if (!example.kernel) jobs.push_back({"coefficients", coefficients});
  if (example.route == "iteration") return jobs;
  jobs.push_back({"leave-one-out", leave_one_out_errors});
  if (example.kernel) return jobs;
  jobs.insert(jobs.end(), {{"spectrum", eigenvalues}, {"dependences", spreads}});
  if (example.x.rows() > example.x.cols()) jobs.push_back({"summaries", errors_from_summaries});
  return jobs;
}

void require(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error("It is not true that " + claim + ".");
}

int run_program(void (*body)()) {
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace driver
