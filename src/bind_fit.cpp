#include "convert.h"
#include "core/tasks/describe.h"
#include "core/tasks/kernel_fit.h"

using namespace ridgecv;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
SEXP core_fit(const Rcpp::List& problem, const Rcpp::List& request, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    Fit result = fit(bound.problem, bound.knowledge, as_request(request));
    if (bound.landmarks) restate(*bound.landmarks, result);
    return Rcpp::List::create(
        Named("lambda") = to_r(result.lambda), Named("df") = to_r(result.df),
        Named("expansion") = to_r(result.expansion),
        Named("slopes") = to_r(result.coefficients.weights),
        Named("intercept") = to_r(result.coefficients.intercept),
        Named("level") = to_r(result.coefficients.level), Named("centre") = to_r(result.centre),
        Named("scale") = to_r(result.scale), Named("summaries") = bound.summaries());
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict_linear(const Rcpp::List& design, const Rcpp::List& solution, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    const Vector level = as_vector(solution["level"]);
    const Rcpp::NumericMatrix out = new_matrix(data.rows, level.size());
    predict_linear(data, as_vector(solution["centre"]), as_matrix(solution["slopes"]), level,
                   as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_row_squares(const Rcpp::List& design, SEXP centre, SEXP slopes, int threads) {
  return run_core(threads, [&] {
    return to_r(row_squares(as_data(design), as_vector(centre), as_matrix(slopes)));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& problem, double least_lambda, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    const Spectrum found = spectrum(bound.problem, bound.knowledge, least_lambda);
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
    BoundProblem bound(problem);
    const Dependences found = dependences(bound.problem, bound.knowledge);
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
  return run_core(threads, [&] { return to_r(symmetric_eigenvalues(as_matrix(symmetric))); });
}
