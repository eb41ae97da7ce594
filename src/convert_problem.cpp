#include "convert.h"

namespace ridgecv {
namespace {

using Rcpp::Named;

Summaries as_summaries(const Rcpp::List& stored, const Data& data) {
  Summaries known;
  if (stored.size() == 0) return known;
  const Index width = data.width();
  known.units = as_vector(stored["units"], width);
  expect((known.units.array() > 0 && known.units.array() < kInfinity).all());
  if (SEXP nulls = field(stored, "null_slopes"); Rf_xlength(nulls) > 0) {
    known.null_slopes = as_matrix(nulls, data.predictors);
  }
  if (SEXP moments = field(stored, "moments"); !Rf_isNull(moments)) {
    known.moments = std::make_shared<Moments>(as_moments(moments, width, data.predictors));
  }
  const auto extended = [&](SEXP list) {
    return std::make_shared<ExtendedMoments>(as_extended_moments(list, width, data.predictors));
  };
  if (SEXP all = field(stored, "doubled"); !Rf_isNull(all)) known.extended = extended(all);
  for (SEXP cell : Rcpp::List(field(stored, "cells"))) known.cells.push_back(extended(cell));
  expect(known.cells.empty() || data.rows == 0);
  return known;
}

Objective as_objective(const Rcpp::List& problem, Index predictors) {
  Objective objective{problem["intercept"],
                      as_vector(problem["penalty_factor"], predictors),
                      Rcpp::as<std::vector<bool>>(problem["standardize"]),
                      nullptr,
                      {}};
  expect(size_of(objective.standardize) == predictors &&
         (objective.penalty_factor.array() >= 0).all());
  if (SEXP least = field(problem, "least_lambda"); !Rf_isNull(least)) {
    objective.floor = {as_vector(least, 1)[0], false};
    expect(objective.floor.least >= 0);
  }
  if (SEXP bounds = field(problem, "bounds"); !Rf_isNull(bounds)) {
    const Box& box = objective.box = {as_vector(field(bounds, "lower"), predictors),
                                      as_vector(field(bounds, "upper"), predictors),
                                      {}};
    expect((box.lower.array() <= box.upper.array()).all() && Rf_isNull(field(problem, "kernel")));
  }
  return objective;
}

bool r_has_memory(double bytes) {
  if (bytes < kNegligibleBytes) return true;
  bool granted = false;
  calling_r([&] { granted = Rcpp::as<bool>(Rcpp::Function("has_memory", "ridgecv")(bytes)); });
  return granted;
}

}  // namespace

Specification as_specification(const Rcpp::List& problem) {
  Specification model;
  model.data = as_training_data(problem);
  const Data& data = model.data;
  model.objective = as_objective(problem, data.predictors);
  model.known = as_summaries(problem["summaries"], data);
  model.limits.has_memory = r_has_memory;
  if (SEXP sizes = field(problem, "sparse_limits"); !Rf_isNull(sizes)) {
    model.limits.least_iterated_size = std::lrint(as_vector(sizes, 2)[0]);
    model.limits.most_sparse_direct_size = std::lrint(as_vector(sizes, 2)[1]);
  }
  if (data.rows == 0 && model.known.units.size() == 0) throw RowsNeeded();
  if (SEXP terms = field(problem, "kernel"); !Rf_isNull(terms)) {
    if (data.rows == 0) throw RowsNeeded();
    if (SEXP rows = field(problem, "landmarks"); !Rf_isNull(rows))
      model.landmarks = from_zero(rows, data.rows);
    const Kernel& kernel = model.kernel.emplace(as_kernel(terms));
    expect(!kernel.precomputed() || (data.predictors == data.rows && model.landmarks.empty()));
  }
  return model;
}

std::optional<Outcome> as_outcome(const Rcpp::List& problem, const Data& data) {
  static const std::map<std::string, Outcome::Kind> kinds{{"binomial", Outcome::kBinomial},
                                                          {"multinomial", Outcome::kMultinomial},
                                                          {"poisson", Outcome::kPoisson}};
  if (Rf_isNull(field(problem, "family"))) return std::nullopt;
  if (data.rows == 0) throw RowsNeeded();
  const Rcpp::List family = problem["family"];
  const auto by_row = [&](SEXP x) {
    return Rf_isNull(x) ? nullptr : as_vector(x, data.rows).data();
  };
  const Outcome outcome{kinds.at(family["name"]), Rf_xlength(field(family, "classes")),
                        by_row(problem["y"]), by_row(field(problem, "offset")),
                        by_row(field(problem, "trials"))};
  const double most =
      outcome.kind == Outcome::kPoisson ? kMostPenalty : to_double(outcome.classes - 1);
  expect(data.responses() == 1 && (outcome.kind != Outcome::kBinomial || outcome.classes == 2));
  expect(outcome.kind != Outcome::kMultinomial || Rf_isNull(field(problem, "bounds")));
  for (const int row : data.present_rows()) expect(outcome.y[row] >= 0 && outcome.y[row] <= most);
  return outcome;
}

PenaltyRequest as_request(const Rcpp::List& request, Index responses) {
  static const std::map<std::string, PenaltyRequest::Kind> kinds{
      {"lambda", PenaltyRequest::kLambda},
      {"by_response", PenaltyRequest::kLambdaByResponse},
      {"df", PenaltyRequest::kDf},
      {"max_sq_norm", PenaltyRequest::kMaxSquaredNorm},
      {"default", PenaltyRequest::kSearch}};
  const PenaltyRequest::Kind kind = kinds.at(request["kind"]);
  const Vector values = as_vector(request["values"],
                                  kind == PenaltyRequest::kLambdaByResponse ? responses : kAnySize);
  expect((values.size() == 0) == (kind == PenaltyRequest::kSearch) && (values.array() >= 0).all());
  return {kind, values, !Rf_isNull(field(request, "exact_for"))};
}

Rcpp::List summaries_to_r(const Summaries& now, const Specification& model,
                          const Rcpp::List& problem) {
  const auto kept = [&](const char* name, const auto& own, const auto& before) -> Rcpp::RObject {
    if (!own) return R_NilValue;
    if (own == before) return field(problem["summaries"], name);
    return to_r(*own);
  };
  return Rcpp::List::create(Named("units") = to_r(now.units),
                            Named("moments") = kept("moments", now.moments, model.known.moments),
                            Named("doubled") = kept("doubled", now.extended, model.known.extended),
                            Named("null_slopes") = to_r(now.null_slopes));
}

// R's arrays are terms by responses by penalties, so there the responses vary fastest.
Rcpp::List fit_to_r(const Fit& fit, Index responses) {
  const Index count = fit.lambda.size();
  const auto source = [&](Index k) { return k % responses * (count / responses) + k / responses; };
  const auto entries = [&](const Vector& x) {
    return to_r(Vector(Vector::NullaryExpr(count, [&](Index k) { return x[source(k)]; })));
  };
  const auto columns = [&](const Matrix& x) {
    const Rcpp::NumericMatrix out = new_matrix(x.rows(), count);
    for (Index k = 0; k < count; ++k) as_matrix(out).col(k) = x.col(source(k));
    return out;
  };
  Rcpp::RObject expansion;
  if (!fit.expansion.empty()) {
    expansion = Rcpp::List::create(Named("pivots") = to_r(fit.expansion.pivots),
                                   Named("high") = columns(fit.expansion.weights.high),
                                   Named("low") = columns(fit.expansion.weights.low));
  }
  return Rcpp::List::create(Named("lambda") = entries(fit.lambda), Named("df") = entries(fit.df),
                            Named("slopes") = columns(fit.coefficients.values),
                            Named("intercept") = entries(fit.coefficients.intercept),
                            Named("level") = entries(fit.coefficients.at_centre),
                            Named("centre") = to_r(fit.centre), Named("scale") = to_r(fit.scale),
                            Named("expansion") = expansion, Named("route") = fit.route,
                            Named("df_estimated") = fit.df_estimated);
}

}  // namespace ridgecv
