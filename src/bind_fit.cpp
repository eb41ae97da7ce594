#include "convert.h"
#include "core/families/whole_path.h"
#include "core/tasks/describe.h"
#include "core/tasks/predict.h"

using namespace ridgecv;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
SEXP core_fit(const Rcpp::List& problem, const Rcpp::List& request, int threads) {
  return run_core(threads, [&] {
    const Specification model = as_specification(problem);
    const PenaltyRequest penalties = as_request(request, model.data.responses());
    const auto solution = [&](const Fit& found, Index columns, const Planner& planner) {
      Rcpp::List list = fit_to_r(found, columns);
      list.push_back(summaries_to_r(planner.summaries(), model, problem), "summaries");
      return list;
    };
    if (const std::optional<Outcome> outcome = as_outcome(problem, model.data)) {
      WholePath path(model, *outcome, nullptr, penalties, false);
      return solution(path.fit(path.penalties(penalties)), outcome->columns(), path.planner());
    }
    Planner planner(model, nullptr, penalties.needs());
    return solution(fit(planner, penalties), model.data.responses(), planner);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict_linear(const Rcpp::List& design, const Rcpp::List& solution, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    const Vector at_centre = as_vector(solution["level"]);
    const Rcpp::NumericMatrix out = new_matrix(data.rows, at_centre.size());
    predict_linear(data, as_vector(solution["centre"], data.predictors),
                   as_matrix(solution["slopes"], data.predictors, at_centre.size()), at_centre,
                   as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_row_squares(const Rcpp::List& design, SEXP centre, SEXP slopes, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    return to_r(
        row_squares(data, as_vector(centre, data.predictors), as_matrix(slopes, data.predictors)));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& problem, double least_lambda, int threads) {
  return run_core(threads, [&] {
    expect(Rf_isNull(field(problem, "kernel")) && least_lambda >= 0);
    const Spectrum found = spectrum(as_specification(problem), least_lambda);
    const Directions& all = found.directions;
    return Rcpp::List::create(
        Named("directions") = to_r(all.directions), Named("values") = to_r(all.values),
        Named("free") = all.free, Named("free_response") = to_r(all.free_response),
        Named("free_columns") = to_r_positions(found.free_columns),
        Named("prior_scale") = to_r(found.prior_scale), Named("centre") = to_r(found.centre),
        Named("spread") = to_r(found.spread), Named("rank") = found.rank);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_dependences(const Rcpp::List& problem, int threads) {
  return run_core(threads, [&] {
    expect(Rf_isNull(field(problem, "kernel")));
    const Dependences found = dependences(as_specification(problem));
    return Rcpp::List::create(Named("columns") = to_r_positions(found.columns),
                              Named("independent") = to_r_positions(found.independent),
                              Named("weights") = to_r(found.weights),
                              Named("centre") = to_r(found.centre),
                              Named("spread") = to_r(found.spread));
  });
}

// Clears the plain numeric variables that hold no NA, at the speed of memory.
// [[Rcpp::export(rng = false)]]
SEXP core_may_have_missing(const Rcpp::List& variables, int threads) {
  return run_core(threads, [&] {
    std::vector<std::pair<const double*, Index>> numbers;
    double cells = 0;
    for (SEXP x : variables) {
      const bool plain = TYPEOF(x) == REALSXP && Rf_isObject(x) == 0;
      numbers.emplace_back(plain ? REAL_RO(x) : nullptr, plain ? Rf_xlength(x) : 0);
      cells += to_double(numbers.back().second);
    }
    const Rcpp::LogicalVector suspect(size_of(numbers));
    int* out = LOGICAL(suspect);
    parallel_for(size_of(numbers), 4 * cells, [&](Index k) {
      const auto [x, count] = numbers[k];
      out[k] = static_cast<int>(x == nullptr || std::isnan(simd::active().dot(x, x, count)));
    });
    return suspect;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_eigenvalues(const Rcpp::NumericMatrix& symmetric, int threads) {
  return run_core(threads, [&] {
    expect(symmetric.size() > 0);
    return to_r(symmetric_eigenvalues(as_matrix(symmetric, symmetric.ncol())));
  });
}
