#include <utility>

#include "core/data/sparse_columns.h"
#include "core/groups/grouped_system.h"
#include "core/linalg/cholesky.h"
#include "core/linalg/jacobi.h"

namespace ridgecv {
namespace {

// The inner products on one group's columns: all of the split's rows by its training rows.
Matrix gram_of_group(const Problem& whole, const Groups& groups, Index group,
                     const DualRows& rows) {
  Data data = whole.data;
  Indices kept;
  for (Categorical& factor : data.categoricals) {  // A factor's levels are read together.
    const Index first = std::exchange(factor.first_column, size_of(kept));
    for (Index level = 0; level < factor.levels; ++level) kept.push_back(first + level);
  }
  for (Index j = 0; j < data.predictors; ++j) {
    if (groups.of_column[j] == group && data.columns[j].level == 0) kept.push_back(j);
  }
  data.predictors = size_of(kept);
  data.units = select_rows(whole.data.units, kept);
  data.columns.clear();
  Objective objective{whole.intercept, select_rows(whole.penalty_factor, kept), {}, nullptr, {}};
  for (const Index j : kept) {
    if (groups.of_column[j] != group) objective.penalty_factor[data.width()] = kInfinity;
    objective.standardize.push_back(whole.standardize[j]);
    data.columns.push_back(whole.data.columns[j]);
  }
  data.sparse = nullptr;
  index_sparse_columns(data);
  Problem problem(data, std::move(objective));
  problem.gain = whole.gain;

  const RowGram gram = linear_gram(problem, rows);
  Matrix stacked(size_of(rows.rows), rows.trained());
  stacked.topRows(rows.trained()) = gram.gram.lower().selfadjointView<Eigen::Lower>();
  stacked.bottomRows(rows.others()) = gram.cross;
  return stacked;
}

// The dual form: (I + sum of K / lambda over the groups) a = y, where a is the residual. Training
// rows are scaled by the roots of their shares, and the unpenalised columns are projected out.
class GroupedDual : public GroupedSystem {
 public:
  GroupedDual(const Problem& problem, const Groups& groups, const DualRows& rows, const Rows& test)
      : trained_(rows.trained()), others_(rows.others()), traces_(groups.count) {
    const Data& data = problem.data;
    Vector roots = Vector::Ones(trained_ + others_);
    roots.head(trained_) = rows.shares.cwiseSqrt();
    test_shares_ = Vector::Zero(roots.size());
    for (const int row : test) test_shares_[rows.position[row]] += data.weight(row);
    test_shares_ = test_shares_.cwiseQuotient(roots.cwiseAbs2()) / data.weights_of(test).sum();

    const Scaling scaling(problem, measure_unpenalised(problem, rows));
    const RowReader reader(data, rows.rows);
    const auto read = [&](const Indices& columns) -> Matrix {
      return roots.asDiagonal() * reader.read_padded(columns, scaling.centre).topRows(roots.size());
    };
    span_free(
        problem.intercept ? Matrix(roots) : Matrix(roots.size(), 0),
        read(scaling.free) * select_rows(scaling.spread, scaling.free).cwiseInverse().asDiagonal());
    responses_ = read(index_range(data.predictors, data.width()));
    remove_free(responses_);
    for (Index g = 0; g < groups.count; ++g) {
      Matrix& gram = grams_.emplace_back(gram_of_group(problem, groups, g, rows));
      for (Index j = 0; j < trained_; ++j) gram.col(j).array() *= roots[j] * roots.array();
      traces_[g] = gram.diagonal().sum();
      remove_free(gram);
      add_product(gram, -1, product(gram, basis()), transposed(basis()));
    }
  }

  Vector traces() const override { return traces_; }

  SlopedErrors test_errors(const Vector& lambda) const override {
    const Matrix sum = combined(lambda);
    const View cross = sum.bottomRows(others_);
    const Cholesky factor = factorise(sum);
    const Matrix a = factor.solved(responses_.topRows(trained_));
    Matrix residuals = responses_;
    residuals.topRows(trained_) = a;
    add_product(residuals.bottomRows(others_), -1, cross, a);
    Matrix adjoint = test_shares_.asDiagonal() * residuals;
    const Vector errors = column_dots(adjoint, residuals);
    add_product(adjoint.topRows(trained_), -1, transposed(cross), adjoint.bottomRows(others_));
    adjoint.topRows(trained_) = factor.solved(adjoint.topRows(trained_));
    return {errors, 2 * forms(adjoint, a, lambda)};
  }

  GroupedFit fit(const Vector& lambda) const override {
    const Cholesky factor = factorise(combined(lambda));
    const Matrix a = factor.solved(responses_.topRows(trained_));
    return {{column_dots(a, responses_), forms(a, a, lambda)},
            factor.log_determinant(),
            traces_with(residual_maker(factor), lambda),
            free_.cols()};
  }

  Vector df_slopes(const Vector& lambda) const override {
    const Matrix maker = residual_maker(factorise(combined(lambda)));
    return -traces_with(product(maker, maker), lambda);
  }

  Evaluation leave_one_out(const Vector& lambda) const override {
    const Matrix maker = residual_maker(factorise(combined(lambda)));
    const Vector slack = maker.diagonal();
    const Vector growth = (slack.array() > kSlackNoise).select(slack.cwiseInverse(), 0);
    const Matrix a = product(maker, responses_);
    const Matrix deleted = growth.asDiagonal() * a;
    const Matrix pull = growth.asDiagonal() * deleted;
    const Vector errors = column_dots(deleted, deleted);
    Evaluation found = SlopedErrors{errors, 2 * forms(product(maker, pull), a, lambda)}.mean_log();
    // The responses share the leverages, so their part takes one product for all.
    const Vector weights = SlopedErrors{errors, pull.cwiseProduct(deleted)}.mean_log().gradient;
    found.gradient -= 2 * traces_with(product(Matrix(maker * weights.asDiagonal()), maker), lambda);
    return found;
  }

 private:
  static Marginals measure_unpenalised(const Problem& problem, const DualRows& rows) {
    const Data& data = problem.data;
    Marginals marginals(rows.trained(), 1, data.width());
    const RowReader reader(data, rows.training_rows());
    Vector values(rows.trained());
    Vector scratch;
    for (Index j = 0; j < data.width(); ++j) {
      if (j < data.predictors && problem.penalty_factor[j] > 0) continue;
      reader.read(j, 0, 0, values.data());
      centre_in_place(values, rows.shares, scratch, j, marginals);
    }
    return marginals;
  }

  void span_free(const Matrix& ones, const Matrix& columns) {
    Matrix all(ones.rows(), ones.cols() + columns.cols());
    all.leftCols(ones.cols()) = ones;
    all.rightCols(columns.cols()) = columns;
    const SingularForm svd = truncated_svd(all.topRows(trained_));
    free_ = product(all, Matrix(svd.vectors * svd.values.cwiseInverse().asDiagonal()));
  }

  View basis() const { return free_.topRows(trained_); }

  void remove_free(Matrix& x) const {
    add_product(x, -1, free_, product(transposed(basis()), x.topRows(trained_)));
  }

  Matrix combined(const Vector& lambda) const {
    Matrix sum = Matrix::Zero(trained_ + others_, trained_);
    for (Index j = 0; j < trained_; ++j) {
      for (Index g = 0; g < lambda.size(); ++g) {
        simd::active().add_scaled(&grams_[g](0, j), 1 / lambda[g], &sum(0, j), sum.rows());
      }
    }
    return sum;
  }

  Cholesky factorise(const Matrix& sum) const {
    Symmetric system(trained_);
    system.lower().triangularView<Eigen::Lower>() = sum.topRows(trained_);
    system.lower().diagonal().array() += 1;
    Cholesky factor(std::move(system));
    if (!factor.dependent().empty()) throw Declined();
    return factor;
  }

  // One minus the hat matrix.
  Matrix residual_maker(const Cholesky& factor) const {
    Matrix maker = factor.inverse();
    add_product(maker, -1, basis(), transposed(basis()));
    return maker;
  }

  // left' K right / lambda, for each group and column.
  Matrix forms(const Matrix& left, const Matrix& right, const Vector& lambda) const {
    Matrix found(lambda.size(), left.cols());
    for (Index g = 0; g < lambda.size(); ++g) {
      found.row(g) = column_dots(left, product(grams_[g], right)) / lambda[g];
    }
    return found;
  }

  // The trace of x K / lambda for each group, where x is symmetric.
  Vector traces_with(const Matrix& x, const Vector& lambda) const {
    Vector found(lambda.size());
    for (Index g = 0; g < lambda.size(); ++g)
      found[g] = column_dots(x, grams_[g]).sum() / lambda[g];
    return found;
  }

  Index trained_;
  Index others_;
  Vector traces_;
  Vector test_shares_;  // Of each row's scaled residual.
  Matrix free_;  // Combinations of the unpenalised columns, orthonormal on the training rows.
  Matrix responses_;
  std::vector<Matrix> grams_;
};

}  // namespace

std::unique_ptr<GroupedSystem> grouped_rows(const Problem& problem, const Groups& groups,
                                            const Rows& train, const Rows& test) {
  return std::make_unique<GroupedDual>(problem, groups, DualRows(problem.data, train, test), test);
}

}  // namespace ridgecv
