#include "calling_r.h"
#include "convert.h"
#include "core/tasks/predict.h"

using namespace ridgecv;

namespace {

BasicKernel as_basic_kernel(const Rcpp::List& basic) {
  if (basic.containsElementNamed("f")) {
    SEXP own = basic;  // The caller's list keeps it alive.
    return {std::nullopt, 1, [own](const Matrix& x, const Matrix& z) -> Matrix {
              Rcpp::NumericMatrix values;
              calling_r([&] {
                values = Rcpp::Function("evaluate_custom_kernel", "ridgecv")(own, to_r(x), to_r(z));
              });
              return as_matrix(values, x.rows(), z.rows());
            }};
  }
  KernelParameters parameters{{"unit", 1}};
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(basic.names())) {
    if (name != "kind") parameters[name] = basic[name];
  }
  return {kernel_formula(basic["kind"], parameters), parameters["unit"], {}};
}

Fit as_kernel_fit(const Rcpp::List& solution, const Kernel& kernel, const Data& support) {
  Fit fit;
  const Vector at_centre = as_vector(solution["level"]);
  fit.coefficients = {as_matrix(solution["slopes"], support.rows, at_centre.size()), at_centre, {}};
  fit.centre = as_vector(solution["centre"], support.predictors);
  fit.scale = as_vector(solution["scale"], support.predictors);
  if (Rf_isNull(field(solution, "expansion"))) return fit;
  const Rcpp::List expansion = solution["expansion"];
  const Matrix& pivots = fit.expansion.pivots = as_matrix(expansion["pivots"]);
  expect(kernel.has_formula() &&
         (pivots.size() > 0
              ? pivots.cols() == support.predictors
              : Monomials::count(kernel.polynomial(), support.predictors) <= kMostMonomials));
  const Index terms =
      pivots.size() > 0 ? pivots.rows() : Monomials(kernel.polynomial(), support.predictors).size();
  const Matrix& high = fit.expansion.weights.high =
      as_matrix(expansion["high"], terms + 1, at_centre.size());
  fit.expansion.weights.low = as_matrix(expansion["low"], high.rows(), high.cols());
  return fit;
}

}  // namespace

Kernel ridgecv::as_kernel(const Rcpp::List& terms) {
  Kernel kernel;
  for (const Rcpp::List term : terms) {
    kernel.terms.push_back({term["coefficient"], {}});
    const Rcpp::List factors = term["factors"];
    for (const Rcpp::List basic : factors) {
      kernel.terms.back().factors.push_back(as_basic_kernel(basic));
    }
  }
  return kernel;
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict_kernel(const Rcpp::List& design, const Rcpp::List& solution,
                         const Rcpp::List& kernel, int threads) {
  return run_core(threads, [&] {
    const Data data = as_data(design);
    const Data support = as_data(solution["support"]);
    const Kernel own = as_kernel(kernel);
    expect(data.predictors == support.predictors && !own.precomputed());
    const Fit fit = as_kernel_fit(solution, own, support);
    const Rcpp::NumericMatrix out = new_matrix(data.rows, fit.coefficients.at_centre.size());
    predict_kernel(data, own, fit, support, as_matrix(out));
    return out;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_kernel_matrix(const Rcpp::List& kernel, const Rcpp::NumericMatrix& x,
                        const Rcpp::NumericMatrix& z, int threads) {
  return run_core(threads, [&] {
    const Rcpp::NumericMatrix out = new_matrix(x.nrow(), z.nrow());
    as_kernel(kernel).evaluate(as_matrix(x), as_matrix(z, kAnySize, x.ncol()), as_matrix(out));
    return out;
  });
}
