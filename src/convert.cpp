#include "convert.h"

#include "core/progress.h"
#include "core/solvers/gram_solver.h"
#include "core/solvers/krylov_solver.h"

namespace ridgecv {
namespace {

using Rcpp::Named;

void append_sparse_columns(SEXP matrix, Data& data) {
  static constexpr int kNoRow = 0;  // An empty column still needs pointers that say "sparse".
  static constexpr double kNoValue = 0;
  const auto slot = [&](const char* name) { return R_do_slot(matrix, Rf_install(name)); };
  const int* starts = INTEGER_RO(slot("p"));
  const int* rows = Rf_xlength(slot("i")) > 0 ? INTEGER_RO(slot("i")) : &kNoRow;
  const double* values = Rf_xlength(slot("x")) > 0 ? REAL_RO(slot("x")) : &kNoValue;
  const Index count = Rf_xlength(slot("p")) - 1;
  for (Index j = 0; j < count; ++j) {
    data.columns.push_back(
        {values + starts[j], nullptr, 0, rows + starts[j], starts[j + 1] - starts[j]});
  }
}

void append_columns(SEXP block, Data& data) {
  if (Rf_isS4(block) != 0) {
    append_sparse_columns(block, data);
    return;
  }
  const Index levels = Rf_xlength(Rf_getAttrib(block, R_LevelsSymbol));
  if (levels > 0) {
    data.factors.push_back({INTEGER_RO(block), data.width(), levels});
    for (int level = 1; level <= levels; ++level) {
      data.columns.push_back({nullptr, INTEGER_RO(block), level});
    }
    return;
  }
  for (Index j = 0; j < (Rf_isMatrix(block) ? Rf_ncols(block) : 1); ++j) {
    if (TYPEOF(block) == REALSXP) {
      data.columns.push_back({REAL_RO(block) + j * data.rows});
    } else {
      data.columns.push_back({nullptr, INTEGER_RO(block) + j * data.rows});
    }
  }
}

Knowledge as_knowledge(const Rcpp::List& stored, Data& data) {
  Knowledge knowledge;
  if (stored.size() == 0) return knowledge;
  knowledge.inspected = true;
  const Index width = data.width();
  data.units = as_vector(stored["units"]);
  if (data.units.size() != width) throw Damaged();
  knowledge.null_slopes = as_matrix(stored["null_slopes"]);
  if (SEXP moments = stored["moments"]; !Rf_isNull(moments)) {
    knowledge.moments = std::make_shared<Moments>(as_moments(moments, width, data.predictors));
  }
  if (SEXP extended = stored["doubled"]; !Rf_isNull(extended)) {
    knowledge.extended =
        std::make_shared<ExtendedMoments>(as_extended_moments(extended, width, data.predictors));
  }
  if (stored.containsElementNamed("cells")) {
    const Rcpp::List cells = stored["cells"];
    for (SEXP cell : cells) {
      knowledge.cells.push_back(
          std::make_shared<ExtendedMoments>(as_extended_moments(cell, width, data.predictors)));
    }
  }
  return knowledge;
}

Rcpp::RObject fault(const char* kind, Rcpp::List details = Rcpp::List()) {
  details["kind"] = kind;
  details.attr("class") = "ridgecv_fault";
  return details;
}

}  // namespace

// Writable, so that results can be built in R's memory. Inputs are only read.
Eigen::Map<Matrix> as_matrix(SEXP x) { return {REAL(x), Rf_nrows(x), Rf_ncols(x)}; }

Eigen::Map<Vector> as_vector(SEXP x) { return {REAL(x), Rf_xlength(x)}; }

Rcpp::NumericVector to_r(const Vector& x) {
  Rcpp::NumericVector out = new_vector(x.size());
  as_vector(out) = x;
  return out;
}

Rcpp::NumericMatrix to_r(const Matrix& x) {
  Rcpp::NumericMatrix out = new_matrix(x.rows(), x.cols());
  as_matrix(out) = x;
  return out;
}

std::vector<int> from_zero(const Rcpp::IntegerVector& positions) {
  std::vector<int> shifted(positions.begin(), positions.end());
  for (int& position : shifted) --position;
  return shifted;
}

Data as_data(const Rcpp::List& design) {
  Data data;
  data.rows = Rcpp::as<int>(design["rows"]);
  const Rcpp::List blocks = design["blocks"];
  for (SEXP block : blocks) append_columns(block, data);
  data.predictors = data.width();
  data.units = Vector::Ones(data.width());
  return data;
}

Data as_training_data(const Rcpp::List& rows) {
  Data data = as_data(rows["design"]);
  append_columns(rows["y"], data);
  data.units = Vector::Ones(data.width());
  if (SEXP weights = rows["weights"]; !Rf_isNull(weights)) data.weights = REAL_RO(weights);
  return data;
}

PenaltyRequest as_request(const Rcpp::List& request) {
  const std::string kind = request["kind"];
  const Vector values = as_vector(request["values"]);
  if (kind == "lambda") return {PenaltyRequest::kLambda, values};
  if (kind == "by_response") return {PenaltyRequest::kLambdaByResponse, values};
  if (kind == "df") return {PenaltyRequest::kDf, values};
  if (kind == "max_sq_norm") return {PenaltyRequest::kMaxSquaredNorm, values};
  return {PenaltyRequest::kDefaultGrid, values};
}

BoundProblem::BoundProblem(const Rcpp::List& list) : stored_(list["summaries"]) {
  Data& data = problem.data = as_training_data(list);
  problem.intercept = list["intercept"];
  problem.penalty_factor = as_vector(list["penalty_factor"]);
  if (problem.penalty_factor.size() != data.predictors) {
    throw std::invalid_argument("The columns do not match their description.");
  }
  problem.standardize = Rcpp::as<std::vector<bool>>(list["standardize"]);
  if (SEXP terms = list["kernel"]; !Rf_isNull(terms)) {
    kernel_ = as_kernel(terms);
    problem.kernel = &kernel_;
  }
  problem.iterative = list["iterative"];
  if (list.containsElementNamed("resolution")) problem.resolution = {list["resolution"], false};
  if (SEXP rows = list["landmarks"]; !Rf_isNull(rows)) {
    problem = landmarks.emplace(problem, from_zero(rows)).linear_problem();
  }
  knowledge = known_before_ = as_knowledge(stored_, data);
}

Rcpp::List BoundProblem::summaries() const {
  const auto kept = [&](const char* name, const auto& now, const auto& before) -> Rcpp::RObject {
    if (!now) return R_NilValue;
    if (now == before) return stored_[name];
    return to_r(*now);
  };
  return Rcpp::List::create(
      Named("units") = to_r(problem.data.units),
      Named("moments") = kept("moments", knowledge.moments, known_before_.moments),
      Named("doubled") = kept("doubled", knowledge.extended, known_before_.extended),
      Named("null_slopes") = to_r(knowledge.null_slopes));
}

Rcpp::RObject run_core(int threads, const std::function<Rcpp::RObject()>& job) {
  try {
    const Progress progress;
    const ThreadScope scope(threads, [&] {
      Rcpp::checkUserInterrupt();
      calling_r([&] { Rcpp::Function("show_progress", "ridgecv")(progress.done()); });
    });
    Rcpp::RObject result;
    calling_r([&] { result = job(); });  // No jump from the job may skip the joining of threads.
    return result;
  } catch (const NotFinite& error) {
    return fault("not_finite", Rcpp::List::create(Named("row") = error.row + 1,
                                                  Named("column") = error.column + 1));
  } catch (const DfOutOfRange& error) {
    return fault("df", Rcpp::List::create(Named("df") = error.df, Named("least") = error.least,
                                          Named("most") = error.most));
  } catch (const PenaltyOutOfRange&) {
    return fault("penalty_range");
  } catch (const IndefiniteKernel&) {
    return fault("indefinite");
  } catch (const KernelOverflow&) {
    return fault("overflow");
  } catch (const BelowResolution& error) {
    return fault("resolution", Rcpp::List::create(Named("least") = error.least));
  } catch (const SpanTooWide& error) {
    return fault("span", Rcpp::List::create(Named("column") = error.column + 1));
  } catch (const NotConverged&) {
    return fault("not_converged");
  } catch (const Damaged&) {
    return fault("damaged");
  } catch (const RowsNeeded&) {
    return fault("rows_needed");
  } catch (const std::bad_alloc&) {
    return fault("memory");
  }
}

}  // namespace ridgecv
