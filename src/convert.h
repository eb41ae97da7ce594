// Views of R's objects for the core, and R's objects from the core's results.
#pragma once

#include <Rcpp.h>

#include "calling_r.h"
#include "core/parallel.h"
#include "core/routes/landmarks.h"
#include "core/routes/trainer.h"
#include "core/tasks/penalties.h"

namespace ridgecv {

Eigen::Map<Matrix> as_matrix(SEXP x);
Eigen::Map<Vector> as_vector(SEXP x);
Rcpp::NumericVector to_r(const Vector& x);
Rcpp::NumericMatrix to_r(const Matrix& x);

std::vector<int> from_zero(const Rcpp::IntegerVector& positions);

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
Kernel as_kernel(const Rcpp::List& terms);
Rcpp::RObject to_r(const KernelExpansion& expansion);
PenaltyRequest as_request(const Rcpp::List& request);

struct Damaged : std::exception {
  const char* what() const noexcept override { return "A stored summary has the wrong size."; }
};

// Moments as plain lists, which saved objects hold.
Moments as_moments(const Rcpp::List& list, Index width, Index predictors);
ExtendedMoments as_extended_moments(const Rcpp::List& list, Index width, Index predictors);
Rcpp::List to_r(const Moments& moments);
Rcpp::List to_r(const ExtendedMoments& moments);

// The R list that new_problem() makes, with the summaries that earlier calls left in it.
class BoundProblem {
 public:
  explicit BoundProblem(const Rcpp::List& list);
  BoundProblem(const BoundProblem&) = delete;
  BoundProblem& operator=(const BoundProblem&) = delete;

  Rcpp::List summaries() const;

  Problem problem;
  Knowledge knowledge;
  std::optional<Landmarks> landmarks;  // If set, `problem` is the linear one on their features.

 private:
  Kernel kernel_;
  Rcpp::List stored_;
  Knowledge known_before_;
};

// Runs a job on the thread pool. A fault that R can put into words comes back as a classed list.
Rcpp::RObject run_core(int threads, const std::function<Rcpp::RObject()>& job);

}  // namespace ridgecv
