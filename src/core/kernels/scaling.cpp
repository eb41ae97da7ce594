#include "core/kernels/scaling.h"

namespace ridgecv {

KernelScaling::KernelScaling(const Problem& problem, const Scaling& scaling)
    : KernelScaling(Vector::Zero(scaling.spread.size()), Vector::Ones(scaling.spread.size())) {
  // A refit for leave-one-out must see the same kernel as the fit on all rows.
  if (problem.fixed_scaling != nullptr && &scaling != problem.fixed_scaling) {
    *this = KernelScaling(problem, *problem.fixed_scaling);
    return;
  }
  for (Index j = 0; j < scale.size(); ++j) {
    // A level that training did not see counts as none of the levels, as it does in new data.
    const bool is_level = problem.data.columns[j].level > 0;
    if (is_level && scaling.spread[j] == 0 && scaling.centre.high[j] == 0) scale[j] = kInfinity;
    if (!problem.standardize[j]) continue;
    centre[j] = (scaling.centre.high[j] + scaling.centre.low[j]) / problem.data.units[j];
    scale[j] = scaling.spread[j] > 0 ? scaling.spread[j] / problem.data.units[j] : kInfinity;
  }
}

Matrix KernelScaling::inputs(const Data& data, RowSpan rows) const {
  const RowReader reader(data, rows);
  Matrix x(rows.size, scale.size());
  for (Index j = 0; j < x.cols(); ++j) {
    reader.read(j, centre[j] * data.units[j], 0, x.col(j).data());
    x.col(j) /= scale[j] * data.units[j];
  }
  return x;
}

}  // namespace ridgecv
