#include "convert.h"
#include "core/families/newton.h"
#include "core/kernels/matrix_model.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

using Rcpp::Named;

Rcpp::RObject fault(const char* kind, Rcpp::List details = Rcpp::List()) {
  details["kind"] = kind;
  details.attr("class") = "ridgecv_fault";
  return details;
}

}  // namespace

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
  } catch (const BelowFloor& error) {
    return fault("floor", Rcpp::List::create(Named("least") = error.least));
  } catch (const Separated&) {
    return fault("separated");
  } catch (const Unsettled& error) {
    return fault("unsettled", Rcpp::List::create(Named("lambda") = error.least));
  } catch (const SpanTooWide& error) {
    return fault("span", Rcpp::List::create(Named("column") = error.column + 1));
  } catch (const TooLarge& error) {
    return fault("too_large",
                 Rcpp::List::create(Named("bytes") = error.bytes,
                                    Named("basis") = Route{error.basis, Route::kGram}.name(true),
                                    Named("rows") = error.rows, Named("columns") = error.columns));
  } catch (const Damaged&) {
    return fault("damaged");
  } catch (const RowsNeeded&) {
    return fault("rows_needed");
  } catch (const std::bad_alloc&) {
    return fault("memory");
  }
}

}  // namespace ridgecv
