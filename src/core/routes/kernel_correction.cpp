#include "core/routes/kernel_correction.h"

#include "core/parallel.h"
#include "core/routes/kernel_scaling.h"
#include "core/routes/kernel_terms.h"

namespace ridgecv {
namespace {

// Stacks values_at(block) over blocks of the points, so that the kernel is never held whole.
template <class Values>
Matrix by_blocks(const Matrix& points, Index columns, Values values_at) {
  Matrix values(points.rows(), columns);
  const double flops = product_of(100, points.rows(), points.rows());
  parallel_chunks(points.rows(), 64, flops, [&](Index first, Index count) {
    values.middleRows(first, count) = values_at(points.middleRows(first, count));
  });
  return values;
}

Vector precise_sums(const Matrix& x) {
  return Vector::NullaryExpr(x.cols(), [&](Index k) {
    Extended sum;
    for (Index i = 0; i < x.rows(); ++i) sum = sum + x(i, k);
    return sum.high;
  });
}

}  // namespace

// The rough weights are huge and cancel, so only their product needs the precise kernel. The
// changes to them are small enough for doubles, and each step gains five digits or more.
Matrix corrected_predictions(const Problem& problem, const DualRows& rows, const Scaling& scaling,
                             const RoughSolution& rough) {
  const Kernel& kernel = *problem.kernel;
  const Index count = rows.trained();
  const Index targets = rough.a.cols();
  const Vector roots = rows.shares.cwiseSqrt();
  const Matrix points = KernelScaling(problem, scaling).inputs(problem.data, rows.rows);
  const Matrix weights = roots.asDiagonal() * rough.a;
  KernelExpansion start{points.topRows(count), ExtendedMatrix(count + 1, targets)};
  start.weights.high.topRows(count) = weights;
  Matrix values =
      by_blocks(points, targets, [&](const Matrix& block) { return start.at(kernel, block); });
  Matrix a = rough.a;
  const auto change_weights = [&](const Matrix& change) {
    a += roots.cwiseInverse().asDiagonal() * change;
    values += by_blocks(points, targets, [&](const Matrix& block) {
      Matrix rounded(block.rows(), count);
      kernel.evaluate(block, start.pivots, rounded);
      return product(rounded, change);
    });
    if (!problem.intercept) return;
    const Matrix residuals = rough.responses - values.topRows(count);
    values.rowwise() += Vector(product(transposed(residuals), rows.shares)).transpose();
  };
  // With an intercept the weights must sum to 0, which they do only to rounding.
  if (problem.intercept) change_weights(-product(rows.shares, transposed(precise_sums(weights))));
  for (int step = 0; step < 2; ++step) {
    const Matrix unexplained = roots.asDiagonal() * (rough.responses - values.topRows(count)) -
                               a * rough.lambda.asDiagonal();
    change_weights(roots.asDiagonal() * rough.solver.solve_for(unexplained, rough.lambda));
  }
  return values;
}

}  // namespace ridgecv
