// The routes that may solve a problem, in the order to try them, from its shape alone.
#pragma once

#include <string>

#include "core/data/design.h"
#include "core/kernels/kernel.h"
#include "core/resources.h"
#include "core/routes/problem.h"

namespace ridgecv {

// Tests lower the sizes, so that small data take the routes of large ones.
struct Limits {
  std::function<bool(double)> has_memory = has_room;  // Only asked on the calling thread.
  Index least_iterated_size = kLeastIteratedSize;
  Index most_sparse_direct_size = kMostSparseDirectSize;
};

// A model, as the caller describes it.
struct Specification {
  Data data;
  Objective objective;
  Summaries known;
  std::optional<Kernel> kernel;
  Rows landmarks;
  Limits limits;
};

struct Route {
  // What the coefficients multiply.
  enum Basis { kColumns, kKernelMatrix, kKernelFeatures, kLandmarks, kPreciseLandmarks };
  // kGram takes the smaller Gram matrix: the columns' cross-products, or the rows' (the dual form).
  enum Method { kIteration, kGram, kQr };

  Basis basis;
  Method method;

  std::string name(bool tall) const;
};

// A route would need more memory than there is or, if `bytes` is 0, far too much time.
struct TooLarge : Declined {
  double bytes;
  Route::Basis basis;
  Index rows;
  Index columns;  // Or landmarks.

  TooLarge(double needed, Route route, const Specification& model, Index present)
      : bytes(needed),
        basis(route.basis),
        rows(present),
        columns(model.landmarks.empty() ? model.data.predictors : size_of(model.landmarks)) {}
  const char* what() const noexcept override { return "The problem is too large."; }
};

// Each route is slower than the one before it, and reaches smaller penalties.
std::vector<Route> plan_routes(const Specification& model, Index rows, bool exact_df);

// How far a route may be trusted, given what the caller allows for plain columns.
Requirements requirements_on(Route route, const Specification& model, Requirements needs);

// How many models of a layout's splits fit in memory at once, up to `most`. Throws TooLarge.
Index affordable_models(Route route, const Specification& model, const Layout& layout,
                        const Requirements& needs, Index most);

}  // namespace ridgecv
