// The dual form on a kernel matrix in doubles.
#pragma once

#include "core/kernels/kernel.h"
#include "core/routes/model.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

struct IndefiniteKernel : std::exception {
  const char* what() const noexcept override { return "The kernel is not positive semi-definite."; }
};

std::unique_ptr<Model> train_on_kernel_matrix(const Problem& problem, const Kernel& kernel,
                                              DualRows rows, const Requirements& needs);

}  // namespace ridgecv
