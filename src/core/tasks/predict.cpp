#include "core/tasks/predict.h"

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

// Calls visit(first row, (x - centre) * slopes) for blocks of rows in parallel.
template <class Visit>
void combine_blocks(Data& data, const Vector& centre, const Matrix& slopes, Visit visit) {
  index_sparse_columns(data, kSparseShareToPredict);
  const Mean mean{centre, Vector::Zero(centre.size())};
  const Combination combination(data, mean, slopes);
  const Rows rows = data.present_rows();
  const Index held = slopes.cols() == 1 ? 1 : size_of(data.sparse->dense_columns()) + slopes.cols();
  const double flops = product_of(data.rows, row_cost(data), 2 * slopes.cols() + 16);
  parallel_chunks(data.rows, rows_per_block(held), flops, [&](Index first, Index count) {
    visit(first, combination(RowSpan(rows).slice(first, count)));
  });
}

}  // namespace

void predict_linear(Data data, const Vector& centre, const Matrix& slopes, const Vector& at_centre,
                    Output out) {
  combine_blocks(data, centre, slopes, [&](Index first, const Matrix& values) {
    out.middleRows(first, values.rows()) = values.rowwise() + at_centre.transpose();
  });
}

Vector row_squares(Data data, const Vector& centre, const Matrix& slopes) {
  Vector sums = Vector::Zero(data.rows);
  combine_blocks(data, centre, slopes, [&](Index first, const Matrix& values) {
    for (Index k = 0; k < values.cols(); ++k) {
      sums.segment(first, values.rows()) += values.col(k).cwiseAbs2();
    }
  });
  return sums;
}

void predict_kernel(const Data& data, const Kernel& kernel, const Fit& fit, const Data& support,
                    Output out) {
  const KernelScaling scaling(fit.centre, fit.scale);
  const Matrix support_points = scaling.inputs(support, support.present_rows());
  const auto values_at = [&](const Matrix& points) {
    if (!fit.expansion.empty()) return fit.expansion.at(kernel, points);
    Matrix values(points.rows(), support.rows);
    kernel.evaluate(points, support_points, values);
    return product(values, fit.coefficients.values);
  };
  const Rows rows = data.present_rows();
  const double flops = product_of(data.rows, support.rows, 3 * data.predictors + 40);
  Progress progress(1);
  parallel_chunks(data.rows, 256, kernel.calls_back() ? 0 : flops, [&](Index first, Index count) {
    progress.advance(to_double(count) / to_double(data.rows));
    const Matrix values = values_at(scaling.inputs(data, RowSpan(rows).slice(first, count)));
    out.middleRows(first, count) = values.rowwise() + fit.coefficients.at_centre.transpose();
  });
}

}  // namespace ridgecv
