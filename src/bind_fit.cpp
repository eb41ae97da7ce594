#include "convert.h"
#include "core/tasks/describe.h"
#include "core/tasks/fit.h"

using namespace ridgecv;
using Rcpp::_;

// [[Rcpp::export(rng = false)]]
SEXP core_fit(const Rcpp::List& problem, const Rcpp::List& request, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    Fit result = fit(bound.problem, bound.knowledge, as_request(request));
    if (bound.landmarks) restate(*bound.landmarks, result);
    Vector lambda(size_of(result.targets));
    for (Index k = 0; k < lambda.size(); ++k) lambda[k] = result.targets[k].lambda;
    return Rcpp::List::create(_["lambda"] = to_r(lambda), _["df"] = to_r(result.df),
                              _["slopes"] = to_r(result.coefficients.weights),
                              _["intercept"] = to_r(result.coefficients.intercept),
                              _["level"] = to_r(result.coefficients.level),
                              _["centre"] = to_r(result.centre), _["scale"] = to_r(result.scale),
                              _["summaries"] = bound.summaries());
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict_linear(const Rcpp::List& design, const Rcpp::List& solution, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    const Vector level = as_vector(solution["level"]);
    const Rcpp::NumericMatrix out =
        Rcpp::no_init(static_cast<int>(data.rows), static_cast<int>(level.size()));
    predict_linear(data, as_vector(solution["centre"]), as_matrix(solution["slopes"]), level,
                   as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict_kernel(const Rcpp::List& design, const Rcpp::List& solution,
                         const Rcpp::List& kernel, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    const Data support = as_data(solution["support"]);
    const KernelScaling scaling(as_vector(solution["centre"]), as_vector(solution["scale"]));
    const Vector level = as_vector(solution["level"]);
    const Rcpp::NumericMatrix out =
        Rcpp::no_init(static_cast<int>(data.rows), static_cast<int>(level.size()));
    predict_kernel(data, as_kernel(kernel), scaling,
                   scaling.inputs(support, support.present_rows()), as_matrix(solution["slopes"]),
                   level, as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& problem, double least_lambda, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    const Spectrum found = spectrum(bound.problem, bound.knowledge, least_lambda);
    const Directions& all = found.directions;
    return Rcpp::List::create(
        _["directions"] = to_r(all.directions), _["values"] = to_r(all.values),
        _["free"] = all.free, _["free_response"] = to_r(all.free_response),
        _["free_columns"] = to_r_positions(found.free_columns),
        _["prior_scale"] = to_r(found.prior_scale), _["centre"] = to_r(found.centre),
        _["spread"] = to_r(found.spread), _["rank"] = found.rank);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_dependences(const Rcpp::List& problem, int threads) {
  return run_core(threads, [&] {
    BoundProblem bound(problem);
    const Dependences found = dependences(bound.problem, bound.knowledge);
    return Rcpp::List::create(_["columns"] = to_r_positions(found.columns),
                              _["independent"] = to_r_positions(found.independent),
                              _["weights"] = to_r(found.weights), _["centre"] = to_r(found.centre),
                              _["spread"] = to_r(found.spread));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_kernel_matrix(const Rcpp::List& kernel, const Rcpp::NumericMatrix& x,
                        const Rcpp::NumericMatrix& z, int threads) {
  return run_core(threads, [&] {
    const Rcpp::NumericMatrix out = Rcpp::no_init(x.nrow(), z.nrow());
    as_kernel(kernel).evaluate(as_matrix(x), as_matrix(z), as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_eigenvalues(const Rcpp::NumericMatrix& symmetric, int threads) {
  return run_core(threads, [&] { return to_r(symmetric_eigenvalues(as_matrix(symmetric))); });
}
