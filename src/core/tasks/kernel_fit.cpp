#include "core/tasks/kernel_fit.h"

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {

void restate(const Landmarks& landmarks, Fit& fit) {
  Coefficients& coefficients = fit.coefficients;
  if (landmarks.precise() != nullptr) {
    fit.expansion = landmarks.precise()->expansion(coefficients.weights, fit.centre);
    coefficients.intercept = coefficients.level + fit.expansion.constants();
  } else {
    coefficients.level = coefficients.intercept;
  }
  coefficients.weights = landmarks.dual_weights(coefficients.weights);
  fit.centre = landmarks.scaling().centre;
  fit.scale = landmarks.scaling().scale;
}

void predict_kernel(const Data& data, const Kernel& kernel, const Fit& fit, const Data& support,
                    Output out) {
  const KernelScaling scaling(fit.centre, fit.scale);
  const Matrix support_points = scaling.inputs(support, support.present_rows());
  const auto values_at = [&](const Matrix& points) {
    if (!fit.expansion.empty()) return fit.expansion.at(kernel, points);
    Matrix values(points.rows(), support.rows);
    kernel.evaluate(points, support_points, values);
    return product(values, fit.coefficients.weights);
  };
  const Rows rows = data.present_rows();
  const double flops = product_of(data.rows, support.rows, 3 * data.predictors + 40);
  Progress progress(1);
  parallel_chunks(data.rows, 256, kernel.calls_back() ? 0 : flops, [&](Index first, Index count) {
    progress.advance(to_double(count) / to_double(data.rows));
    const Matrix values = values_at(scaling.inputs(data, RowSpan(rows).slice(first, count)));
    out.middleRows(first, count) = values.rowwise() + fit.coefficients.level.transpose();
  });
}

}  // namespace ridgecv
