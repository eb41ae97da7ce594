#include "core/tasks/describe.h"

#include "core/linalg/householder.h"

namespace ridgecv {
namespace {

Spectrum spectrum_of(const Model& model) {
  const Problem& problem = model.problem();
  const Scaling& scaling = model.scaling();
  const Vector units = problem.data.units.head(problem.data.predictors);
  Spectrum found{model.directions(),
                 Vector::Zero(units.size()),
                 scaling.free,
                 scaling.centre.high.head(units.size()).cwiseQuotient(units),
                 scaling.spread.cwiseQuotient(units),
                 model.rank()};
  const Vector factors = units * problem.gain;
  Directions& all = found.directions;
  all.directions = factors.asDiagonal() * all.directions;
  all.values *= problem.gain * problem.gain;
  for (const Index j : scaling.penalised) found.prior_scale[j] = factors[j] / scaling.divisor[j];
  for (Index i = 0; i < size_of(scaling.free); ++i) {
    all.free_response.row(i) *= factors[scaling.free[i]];
  }
  return found;
}

Dependences dependences_of(const Problem& problem, const RowSet& rows) {
  Dependences found = find_dependences(problem, rows);
  const Vector& units = problem.data.units;
  found.centre.array() /= units.head(found.centre.size()).array();
  found.spread.array() /= units.head(found.spread.size()).array();
  for (Index k = 0; k < found.weights.cols(); ++k) {
    for (Index i = 0; i < found.weights.rows(); ++i) {
      found.weights(i, k) *= units[found.independent[i]] / units[found.columns[k]];
    }
  }
  return found;
}

}  // namespace

Spectrum spectrum(Specification model, double least_lambda) {
  Requirements needs{Requirements::kDirections, least_lambda};
  needs.exact_df = true;
  Spectrum found;
  Planner(std::move(model), nullptr, needs).on_all_rows([&](const Trained& trained) {
    if (trained.model->trusted_from() > least_lambda) throw Declined();
    found = spectrum_of(*trained.model);
  });
  return found;
}

Dependences dependences(Specification model) {
  Dependences found;
  Planner(std::move(model), nullptr, {})
      .on_precise_rows([&](const Problem& problem, const RowSet& rows) {
        found = dependences_of(problem, rows);
      });
  return found;
}

Vector symmetric_eigenvalues(const Eigen::Ref<const Matrix>& lower) {
  const double size = std::max(lower.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  Symmetric matrix(lower.rows());
  matrix.lower().triangularView<Eigen::Lower>() = lower / size;
  matrix.mirror_diagonal_tiles();
  return size * tridiagonalize(std::move(matrix)).tridiagonal.eigenvalues(nullptr);
}

}  // namespace ridgecv
