#include "core/routes/dual_model.h"

#include "core/linalg/jacobi.h"
#include "core/parallel.h"
#include "core/routes/summary_errors.h"
#include "core/solvers/path_errors.h"

namespace ridgecv {

DualModel::DualModel(const Problem& problem, DualRows rows, Scaling scaling, Matrix cross)
    : Model(problem, std::move(scaling)),
      rows_(std::move(rows)),
      roots_(rows_.shares.cwiseSqrt()),
      responses_(RowReader(problem.data, rows_.training_rows()).responses(scaling_.centre)),
      cross_(std::move(cross)) {
  span_free_columns();
}

GramSystem DualModel::system_of(Symmetric gram) {
  GramSystem system{std::move(gram), roots_.asDiagonal() * responses_, free_basis_, 0, false, {}};
  weigh(system.matrix);
  project_out_free(system);
  return system;
}

Matrix DualModel::predictions(const Matrix& a, const Targets& targets) const {
  Matrix all(size_of(rows_.rows), a.cols());
  all.topRows(rows_.trained()) = fitted(a, targets);
  all.bottomRows(rows_.others()) =
      product(cross_, Matrix(roots_.asDiagonal() * a)) + free_part(free_coefficients(a, targets));
  return all;
}

Predictor DualModel::predictor(const Targets& targets) const {
  return [this, all = refined_predictions(targets)](RowSpan rows) {
    Matrix out(rows.size, all.cols());
    for (Index k = 0; k < out.cols(); ++k) {
      for (Index i = 0; i < rows.size; ++i) out(i, k) = all(rows_.position[rows[i]], k);
    }
    return out;
  };
}

Matrix DualModel::free_part(const Matrix& coefficients) const {
  return product(free_columns_.bottomRows(rows_.others()), coefficients);
}

Vector DualModel::summary_errors(const Grid& grid, const std::function<Rows()>& test_rows) const {
  const Rows test = test_rows();
  if (rows_.others() == 0 && test == rows_.rows) {
    const Vector weights = problem_.data.weights_of(test);
    if (!rows_.shares.isApprox(weights / weights.sum(), 4 * kEpsilon)) return unknown_errors(grid);
    return sound_errors(training_errors(grid), grid, trusted_from());
  }
  const Index responses = problem_.data.responses();
  const bool many = responses >= kManyResponses && grid.size() * responses > 2 * rows_.trained();
  const auto trained = [&](int row) { return rows_.position[row] < rows_.trained(); };
  if (!many || std::any_of(test.begin(), test.end(), trained)) return unknown_errors(grid);
  // In any other basis, the weights' large parts would cancel.
  const Eigensystem system = solver_->eigensystem();
  return sound_errors(
      errors_by_partial_fractions(system, held_out_form(test, system.vectors), shifts(grid.lambda)),
      grid, trusted_from());
}

// A training row's residual is shift * a, plus the part that is beyond reach.
CancellingSums DualModel::training_errors(const Grid& grid) const {
  const Vector beyond = unreachable_parts().colwise().squaredNorm();
  Vector errors(grid.size() * beyond.size());
  in_batches(shifted(all_targets(grid, beyond.size())), [&](Index first, const Targets& batch) {
    const Vector norms = solver_->squared_norms(batch);
    for (Index k = 0; k < norms.size(); ++k) {
      const double residual = batch[k].lambda * std::sqrt(norms[k]);
      errors[first + k] =
          norms[k] > kLeastSquarable ? residual * residual + beyond[batch[k].response] : kNaN;
    }
  });
  return {errors, errors};
}

// The test rows' mean squared error, for the weights `basis` * z.
QuadraticForm DualModel::held_out_form(const Rows& test, const Matrix& basis) const {
  const Data& data = problem_.data;
  Indices positions;
  for (const int row : test) positions.push_back(rows_.position[row] - rows_.trained());
  const Vector weights = data.weights_of(test);
  const Vector roots = (weights / weights.sum()).cwiseSqrt();
  const Matrix by_weights =
      product(cross_, Matrix(roots_.asDiagonal() * basis)) -
      free_part(product(free_inverse_, product(transposed(gram_on_free_), basis)));
  const Matrix scores = roots.asDiagonal() * select_rows(by_weights, positions);
  Matrix left = RowReader(data, test).responses(scaling_.centre);
  left = roots.asDiagonal() *
         (left - select_rows(free_part(product(free_inverse_, responses_on_free_)), positions));
  const Vector squares = column_dots(left, left);
  return {product(transposed(scores), scores), product(transposed(scores), left), squares, squares,
          column_dots(scores, scores)};
}

Vector DualModel::penalty_norms(const Targets& targets) const {
  return Vector::NullaryExpr(size_of(targets), [&](Index k) {
    return solver_->energy(shifted({targets[k]})[0]) / problem_.gain / problem_.gain;
  });
}

std::optional<RowDirections> DualModel::row_directions() const {
  return RowDirections{solver_->eigensystem(), unreachable(), unreachable_parts()};
}

// With K = U E U', the training rows' components are U sqrt(E), and their weights U / sqrt(E).
Components DualModel::components() const {
  Eigensystem system = solver_->eigensystem();
  drop_nulls(system);
  const Index kept = system.values.size();
  const Index ones = problem_.intercept ? 1 : 0;
  Matrix turn =
      product(transposed(free_basis_), roots_).leftCols(ones);  // Sets the intercept apart.
  extend_basis(turn, Matrix::Identity(turn.rows(), turn.rows()), kLeastNewShare);
  const Index count = free_rank_ + kept;
  Components found{Vector::Ones(count), free_rank_, {}, {}, {}};
  found.variances.tail(kept) = system.values.cwiseMax(kEpsilon * solver_->bounds().largest);
  const Vector lengths = found.variances.tail(kept).cwiseSqrt();
  Matrix a = Matrix::Zero(rows_.trained(), count);
  a.rightCols(kept) = system.vectors * lengths.cwiseInverse().asDiagonal();
  Matrix on_basis = -product(transposed(gram_on_free_), a);
  on_basis.leftCols(free_rank_) = turn.rightCols(free_rank_);
  Matrix free = product(free_inverse_, on_basis);
  Matrix scores = product(free_columns_, free);
  scores.topRightCorner(a.rows(), kept) =
      roots_.cwiseInverse().asDiagonal() * system.vectors * lengths.asDiagonal();
  add_product(scores.bottomRows(rows_.others()), 1, cross_, Matrix(roots_.asDiagonal() * a));
  found.scores = [this, scores = std::move(scores)](RowSpan rows) -> Matrix {
    return Matrix::NullaryExpr(rows.size, scores.cols(), [&](Index i, Index j) {
      return scores(rows_.position[rows[i]], j);
    });
  };
  found.coefficients = [this, a = std::move(a), free = std::move(free)](const Matrix& z) {
    return complete(product(a, z), product(free, z), Targets(z.cols(), {0, 0}));
  };
  return found;
}

// Finds an orthonormal basis of F, unless that would cost digits.
void DualModel::span_free_columns() {
  const Index ones = problem_.intercept ? 1 : 0;
  const Index count = ones + size_of(scaling_.free);
  free_columns_ = Matrix::Ones(size_of(rows_.rows), count);
  const RowReader reader(problem_.data, rows_.rows);
  for (Index k = ones; k < count; ++k) {
    const Index j = scaling_.free[k - ones];
    reader.read(j, scaling_.centre, free_columns_.col(k).data());
    free_columns_.col(k) /= scaling_.divisor[j];
  }
  const Matrix weighted = roots_.asDiagonal() * free_columns_.topRows(rows_.trained());
  const SingularForm svd = truncated_svd(weighted);
  free_inverse_ = svd.vectors * svd.values.cwiseInverse().asDiagonal();
  free_basis_ = product(weighted, free_inverse_);
  free_rank_ = svd.values.size() - ones;
  if (count > 0 && !(svd.values.maxCoeff() < kFreeColumnsCondition * svd.values.minCoeff()))
    throw Declined();
}

void DualModel::weigh(Symmetric& gram) const {
  const Index n = gram.size();
  parallel_chunks(n, 64, product_of(4, n, n), [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      double* column = &gram.lower()(j, j);
      simd::active().multiply_entries(column, &roots_[j], roots_[j], column, n - j);
    }
  });
  gram.mirror_diagonal_tiles();
}

void DualModel::project_out_free(GramSystem& system) {
  const Matrix& q = free_basis_;
  gram_on_free_ = system.matrix.times(q);
  responses_on_free_ = product(transposed(q), system.rhs);
  system.scale = std::max(gram_on_free_.norm(), system.matrix.diagonal().maxCoeff());
  Matrix half = gram_on_free_;
  add_product(half, -0.5, q, product(transposed(q), gram_on_free_));
  Matrix left(q.rows(), 2 * q.cols());
  Matrix right(q.rows(), 2 * q.cols());
  left << q, half;
  right << half, q;
  system.matrix.add_outer_product(-1, left, right);
  project_out(q, system.rhs);
}

Matrix DualModel::free_coefficients(const Matrix& a, const Targets& targets) const {
  Matrix left_over = -product(transposed(gram_on_free_), a);
  for (Index k = 0; k < a.cols(); ++k) {
    left_over.col(k) += responses_on_free_.col(targets[k].response);
  }
  return product(free_inverse_, left_over);
}

Matrix DualModel::unreachable() const {
  return solver_->nulls().rightCols(solver_->nulls().cols() - free_basis_.cols());
}

Matrix DualModel::unreachable_parts() const {
  return product(transposed(unreachable()), Matrix(roots_.asDiagonal() * responses_));
}

// A training row's residual is lambda a, so K is not needed again.
Matrix DualModel::fitted(const Matrix& a, const Targets& targets) const {
  const Matrix beyond_reach = product(unreachable(), unreachable_parts());
  Matrix values(a.rows(), a.cols());
  for (Index k = 0; k < a.cols(); ++k) {
    const Index y = targets[k].response;
    const double lambda = shift(targets[k].lambda);
    values.col(k) =
        responses_.col(y) - (lambda * a.col(k) + beyond_reach.col(y)).cwiseQuotient(roots_);
  }
  return values;
}

}  // namespace ridgecv
