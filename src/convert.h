// Views of R's objects for the core, and R's objects from the core's results. The objects may come
// from files and other processes, so no type, size, index or label is taken on trust.
#pragma once

#include <Rcpp.h>

#include "calling_r.h"
#include "core/families/family.h"
#include "core/parallel.h"
#include "core/tasks/fit.h"

namespace ridgecv {

struct Damaged : std::exception {
  const char* what() const noexcept override { return "The parts of an object do not match."; }
};

inline void expect(bool holds) {
  if (!holds) throw Damaged();
}

inline constexpr Index kAnySize = -1;

SEXP field(const Rcpp::List& list, const char* name);  // NULL if there is none.
// Writable, so that results can be built in R's memory. Inputs are only read.
Eigen::Map<Matrix> as_matrix(SEXP x, Index rows = kAnySize, Index columns = kAnySize);
Eigen::Map<Vector> as_vector(SEXP x, Index size = kAnySize);
// R's positions, each from 1 to `most`, counted from 0.
std::vector<int> from_zero(const Rcpp::IntegerVector& positions, Index most);

Rcpp::NumericVector to_r(const Vector& x);
Rcpp::NumericMatrix to_r(const Matrix& x);

template <class Integer>
Rcpp::IntegerVector to_r_positions(const std::vector<Integer>& indices) {
  Rcpp::IntegerVector positions;
  calling_r([&] { positions = Rf_allocVector(INTSXP, size_of(indices)); });
  std::transform(indices.begin(), indices.end(), positions.begin(),
                 [](Integer i) { return static_cast<int>(i) + 1; });
  return positions;
}

// `design` is list(blocks, rows), where a block is a vector, a matrix, a dgCMatrix, or codes with
// levels.
Data as_data(const Rcpp::List& design);
Data as_training_data(const Rcpp::List& rows);  // From list(design, y, weights).

// Moments as plain lists, which saved objects hold.
Moments as_moments(const Rcpp::List& list, Index width, Index predictors);
ExtendedMoments as_extended_moments(const Rcpp::List& list, Index width, Index predictors);
Rcpp::List to_r(const Moments& moments);
Rcpp::List to_r(const ExtendedMoments& moments);

Kernel as_kernel(const Rcpp::List& terms);
Specification as_specification(const Rcpp::List& problem);  // From new_problem().
std::optional<Outcome> as_outcome(const Rcpp::List& problem,
                                  const Data& data);  // None for numbers.
PenaltyRequest as_request(const Rcpp::List& request, Index responses);
// What the problem's `summaries` become. Those that it had already are not copied.
Rcpp::List summaries_to_r(const Summaries& now, const Specification& model,
                          const Rcpp::List& problem);
Rcpp::List fit_to_r(const Fit& fit, Index responses);

// Runs a job on the thread pool. A fault that R can put into words comes back as a classed list.
Rcpp::RObject run_core(int threads, const std::function<Rcpp::RObject()>& job);

}  // namespace ridgecv
