#pragma once

#include "core/routes/row_gram.h"

namespace ridgecv {

// A kernel's inputs are (x - centre) / scale, in the caller's units. An infinite scale drops a
// constant column.
struct KernelScaling {
  Vector centre;
  Vector scale;

  KernelScaling(const Problem& problem, const Scaling& scaling);
  KernelScaling(const Problem& problem, const DualRows& rows)
      : KernelScaling(problem, Scaling(problem, measure(problem.data, rows))) {}
  KernelScaling(Vector input_centre, Vector input_scale)
      : centre(std::move(input_centre)), scale(std::move(input_scale)) {}
  Matrix inputs(const Data& data, RowSpan rows) const;
};

}  // namespace ridgecv
