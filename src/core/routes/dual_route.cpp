#include "core/routes/dual_route.h"

#include "core/data/combination.h"
#include "core/linalg/jacobi.h"
#include "core/linalg/pivoted_qr.h"
#include "core/parallel.h"
#include "core/routes/embedding.h"
#include "core/routes/feature_route.h"
#include "core/routes/kernel_correction.h"
#include "core/routes/linear_model.h"
#include "core/solvers/gram_solver.h"

namespace ridgecv {
namespace {

// With each row scaled by the root of its share, the fit is K a + F b, where F holds the intercept
// and the free columns. Projecting F out of K and y leaves (K + lambda I) a = y.
class DualModel : public Model {
 public:
  DualModel(const Problem& problem, DualRows rows, Scaling scaling, Matrix cross)
      : Model(problem, std::move(scaling)),
        rows_(std::move(rows)),
        roots_(rows_.shares.cwiseSqrt()),
        cross_(std::move(cross)) {
    const Data& data = problem.data;
    responses_ = RowReader(data, rows_.training_rows())
                     .read_padded(index_range(data.predictors, data.width()), scaling_.centre)
                     .topRows(rows_.trained());
  }

  bool train(Symmetric gram, const Demand& demand) {
    if (!span_free_columns()) return false;
    GramSystem system{std::move(gram), roots_.asDiagonal() * responses_, free_basis_, 0, false, {}};
    weigh(system.matrix);
    project_out_free(system);
    if (problem_.kernel == nullptr) {
      system.confirms_nulls = [&](const Matrix& nulls) { return orthogonal_to_columns(nulls); };
    } else {
      system.last_resort = problem_.kernel->precise;
      system.correctable = problem_.kernel->has_formula() && demand.correctable_condition > 0;
    }
    solver_ = solve_gram(std::move(system), demand);
    return solver_ != nullptr;
  }

  Predictor predictor(const Targets& targets) const override {
    const Matrix a = solve(targets);
    Matrix all(size_of(rows_.rows), a.cols());
    all.topRows(rows_.trained()) = fitted(a, targets);
    auto others = all.bottomRows(rows_.others());
    others = product(cross_, Matrix(roots_.asDiagonal() * a));
    add_product(others, 1, free_columns_.bottomRows(rows_.others()), free_coefficients(a, targets));
    if (problem_.kernel != nullptr) correct_kernel(targets, a, all);
    return [this, all = std::move(all)](RowSpan rows) {
      Matrix out(rows.size, all.cols());
      for (Index k = 0; k < out.cols(); ++k) {
        for (Index i = 0; i < rows.size; ++i) out(i, k) = all(rows_.position[rows[i]], k);
      }
      return out;
    };
  }

  Coefficients coefficients(const Targets& targets) const override {
    const Matrix a = solve(targets);
    const Matrix free = free_coefficients(a, targets);
    if (problem_.kernel == nullptr) {
      Matrix slopes = slopes_of(a);
      scatter_scaled(free.bottomRows(size_of(scaling_.free)), scaling_.free, scaling_.divisor,
                     slopes);
      return complete_slopes(std::move(slopes), targets, scaling_.centre);
    }
    // Weights in doubles could not hold a correction.
    if (!uncertain_targets(targets).empty()) throw BelowResolution(solver_->resolution().least);
    Vector intercept = Vector::Zero(a.cols());
    for (Index k = 0; problem_.intercept && k < a.cols(); ++k) {
      const Index y = problem_.data.predictors + targets[k].response;
      intercept[k] = scaling_.centre.high[y] + (scaling_.centre.low[y] + free(0, k));
    }
    return {roots_.asDiagonal() * a, intercept, intercept};
  }

  double penalty_norm(Target target) const override {
    return reduction().energy({shift(target.lambda), target.response}) / problem_.gain /
           problem_.gain;
  }

  std::optional<RowDirections> row_directions() const override {
    return RowDirections{reduction().eigensystem(), unreachable(), unreachable_parts()};
  }

  Directions directions() const override {
    const Eigensystem system = reduction().eigensystem();
    const Vector lengths = system.values.cwiseSqrt();
    return {slopes_of(system.vectors * lengths.cwiseInverse().asDiagonal()), system.values,
            lengths.asDiagonal() * system.rhs, 0, Matrix(0, problem_.data.predictors)};
  }

 private:
  Matrix solve(const Targets& targets) const {
    Matrix a = solver_->solve(shifted(targets));
    if (problem_.kernel != nullptr) return a;
    correct_doubtful(targets, a, [&](const Targets& doubtful, const Matrix& current) {
      const Vector shifts = problem_.shift(penalties_of(doubtful));
      return solver_->solve_for(unexplained(current, doubtful) - current * shifts.asDiagonal(),
                                shifts);
    });
    return a;
  }

  // Those that a kernel's formula can do better on.
  Indices uncertain_targets(const Targets& targets) const {
    return problem_.kernel->has_formula() ? ill_conditioned(targets, kKernelCondition) : Indices();
  }

  void correct_kernel(const Targets& targets, const Matrix& a, Matrix& predictions) const {
    const Indices uncertain = uncertain_targets(targets);
    if (uncertain.empty()) return;
    Indices responses;
    for (const Index k : uncertain) responses.push_back(targets[k].response);
    const Matrix corrected = corrected_predictions(
        problem_, rows_, scaling_,
        {*solver_, penalties_of(select_targets(targets, uncertain)), select_columns(a, uncertain),
         select_columns(responses_, responses)});
    for (Index k = 0; k < corrected.cols(); ++k) predictions.col(uncertain[k]) = corrected.col(k);
  }

  // y - K a, by way of the columns and not of the rounded K.
  Matrix unexplained(const Matrix& a, const Targets& targets) const {
    const Combination combination(problem_.data, scaling_.centre, slopes_of(a));
    Matrix residuals(a.rows(), a.cols());
    const Index block = rows_per_block(problem_.data.predictors);
    parallel_chunks(a.rows(), block, product_of(2, a.size(), problem_.data.predictors),
                    [&](Index first, Index count) {
                      combination.assign(rows_.training_rows().slice(first, count),
                                         residuals.middleRows(first, count));
                    });
    for (Index k = 0; k < a.cols(); ++k) {
      residuals.col(k) =
          roots_.cwiseProduct(responses_.col(targets[k].response) - residuals.col(k));
    }
    return residuals;
  }

  // Finds an orthonormal basis of F, unless that would cost digits.
  bool span_free_columns() {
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
    const Vector lengths = column_dots(weighted, weighted).cwiseSqrt();
    const Pivoting pivoting{rank_tolerance(weighted.rows(), count) * lengths, Vector::Ones(count),
                            0, count};
    const Matrix r = reveal_rank(weighted, pivoting).r_transposed;
    const SingularForm svd = jacobi_svd(r, Matrix(0, r.cols()));
    free_inverse_ = svd.vectors * svd.values.cwiseInverse().asDiagonal();
    free_basis_ = product(weighted, free_inverse_);
    free_rank_ = r.cols() - ones;
    return count == 0 || svd.values.maxCoeff() < 1e3 * svd.values.minCoeff();
  }

  void weigh(Symmetric& gram) const {
    const Index n = gram.size();
    parallel_chunks(n, 64, product_of(4, n, n), [&](Index first, Index count) {
      for (Index j = first; j < first + count; ++j) {
        double* column = &gram.lower()(j, j);
        simd::active().multiply_entries(column, &roots_[j], roots_[j], column, n - j);
      }
    });
    gram.mirror_diagonal_tiles();
  }

  void project_out_free(GramSystem& system) {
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

  // Column by column, so that one in small units cannot be overlooked.
  bool orthogonal_to_columns(const Matrix& nulls) const {
    const Matrix products =
        centred_products(problem_, rows_, scaling_.centre, roots_.asDiagonal() * nulls);
    const double tolerance = rank_tolerance(rows_.trained(), products.rows());
    return (gather_scaled(products, scaling_.penalised, scaling_.spread).array().abs() <= tolerance)
        .all();
  }

  Matrix slopes_of(const Matrix& a) const {
    const Matrix products =
        centred_products(problem_, rows_, scaling_.centre, roots_.asDiagonal() * a);
    Matrix slopes = Matrix::Zero(products.rows(), a.cols());
    scatter_scaled(gather_scaled(products, scaling_.penalised, scaling_.divisor),
                   scaling_.penalised, scaling_.divisor, slopes);
    return slopes;
  }

  Matrix free_coefficients(const Matrix& a, const Targets& targets) const {
    Matrix left_over = -product(transposed(gram_on_free_), a);
    for (Index k = 0; k < a.cols(); ++k) {
      left_over.col(k) += responses_on_free_.col(targets[k].response);
    }
    return product(free_inverse_, left_over);
  }

  Matrix unreachable() const {
    return solver_->nulls().rightCols(solver_->nulls().cols() - free_basis_.cols());
  }

  Matrix unreachable_parts() const {
    return product(transposed(unreachable()), Matrix(roots_.asDiagonal() * responses_));
  }

  // A training row's residual is lambda a, so K is not needed again.
  Matrix fitted(const Matrix& a, const Targets& targets) const {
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

  DualRows rows_;
  Vector roots_;
  Matrix cross_;
  Matrix responses_;     // Centred, and not weighted.
  Matrix free_columns_;  // F for all of the split's rows, not weighted.
  Matrix free_basis_;    // Q = weighted F * free_inverse_
  Matrix free_inverse_;
  Matrix gram_on_free_;       // K Q
  Matrix responses_on_free_;  // Q'y
};

}  // namespace

std::unique_ptr<Model> train_dual(const Problem& problem, const Rows& train, const Rows& test,
                                  const Demand& demand) {
  if (problem.kernel != nullptr && problem.kernel->precise && problem.kernel->has_formula()) {
    return train_on_features(problem, train, test, demand);
  }
  DualRows rows(problem.data, train, test);
  Embedding embedding = embed(problem, rows);
  if (demand.need == Demand::kDirections && !embedding.scaling.free.empty()) return nullptr;
  auto model = std::make_unique<DualModel>(problem, std::move(rows), std::move(embedding.scaling),
                                           std::move(embedding.cross));
  return model->train(std::move(embedding.gram), demand) ? std::move(model) : nullptr;
}

}  // namespace ridgecv
