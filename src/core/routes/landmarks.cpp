#include "core/routes/landmarks.h"

#include <cmath>

#include "core/data/inspect.h"
#include "core/data/sparse_columns.h"
#include "core/linalg/cholesky.h"
#include "core/parallel.h"
#include "core/routes/embedding.h"

namespace ridgecv {
namespace {

constexpr double kLandmarkCondition = 1e10;

KernelScaling scaling_of_all_rows(Problem& problem) {
  inspect_columns(problem.data, index_range(0, problem.data.width()));
  index_sparse_columns(problem.data);
  const DualRows rows(problem.data, problem.data.present_rows(), {});
  return {problem, Scaling(problem, measure(problem.data, rows))};
}

// Cholesky that takes the largest remainder next, and stops when all are rounding noise. Returns
// the pivots, and leaves their rows of L in `root`.
Indices pivoted_root(const Matrix& gram, Matrix& root) {
  const Index n = gram.rows();
  Matrix columns(n, n);
  Vector remainder = gram.diagonal();
  const Vector noise = 8 * kEpsilon * std::sqrt(to_double(n)) * remainder;
  Indices pivots;
  Index pivot = 0;
  while ((remainder - noise).maxCoeff(&pivot) > 0) {
    checkpoint();
    const Index k = size_of(pivots);
    columns.col(k) = gram.col(pivot);
    add_product(columns.col(k), -1, columns.leftCols(k), Vector(columns.row(pivot).head(k)));
    columns.col(k) /= std::sqrt(remainder[pivot]);
    columns(pivot, k) = std::sqrt(remainder[pivot]);
    remainder -= columns.col(k).cwiseAbs2();
    remainder[pivot] = -kInfinity;
    pivots.push_back(pivot);
  }
  root.resize(size_of(pivots), size_of(pivots));
  for (Index k = 0; k < root.rows(); ++k) root.row(k) = columns.row(pivots[k]).head(root.cols());
  return pivots;
}

}  // namespace

Landmarks::Landmarks(Problem kernel_problem, const Rows& rows)
    : problem_(std::move(kernel_problem)),
      scaling_(scaling_of_all_rows(problem_)),
      count_(size_of(rows)) {
  const Kernel& kernel = *problem_.kernel;
  const Matrix points = scaling_.inputs(problem_.data, rows);
  if (kernel.precise && kernel.has_formula()) {
    precise_ =
        FeatureMap::spanning(kernel, points, problem_.intercept, FeatureMap::Span::kOnlyPoints);
    resolution_ = precise_->resolution();
  } else {
    factor(points);
  }
}

void Landmarks::factor(const Matrix& points) {
  Matrix gram(count_, count_);
  problem_.kernel->evaluate(points, points, gram);
  check_kernel_range(gram.diagonal());
  Matrix root;
  kept_ = pivoted_root(gram, root);
  const double least = gram.diagonal().mean() / kLandmarkCondition;
  const bool clear = (root.diagonal().array().square() > least).all();
  if (size_of(kept_) < count_ || !clear) resolution_ = {least, clear && problem_.kernel->precise};
  points_ = select_rows(points, kept_);
  inverse_root_ = invert_lower(root);
  packed_inverse_root_ = Panels(inverse_root_);
}

Problem Landmarks::linear_problem() const {
  Problem linear =
      problem_on_features(problem_, precise_ ? precise_->size() : size_of(kept_), resolution_);
  if (!precise_) linear.rounded_from = problem_.kernel;
  linear.data.generate = [this](RowSpan rows) {
    return precise_ ? precise_->features(scaling_.inputs(problem_.data, rows)) : features(rows);
  };
  return linear;
}

Matrix Landmarks::features(RowSpan rows) const {
  constexpr Index kBlock = 72;  // Its kernel values stay in cache while L^-1 streams past.
  const Index count = size_of(kept_);
  Matrix features(rows.size, count);
  parallel_chunks(
      rows.size, kBlock, product_of(rows.size, count, count + 100), [&](Index first, Index size) {
        Matrix values(padded(size), count);
        values.bottomRows(values.rows() - size).setZero();
        problem_.kernel->evaluate(scaling_.inputs(problem_.data, rows.slice(first, size)), points_,
                                  values.topRows(size));
        assign_outer_product(features.middleRows(first, size), values, packed_inverse_root_,
                             Part::kLower);
      });
  return features;
}

Matrix Landmarks::dual_weights(const Matrix& slopes) const {
  if (precise_) return precise_->point_weights(slopes, count_);
  return spread_rows(product(transposed(inverse_root_), slopes), kept_, count_);
}

}  // namespace ridgecv
