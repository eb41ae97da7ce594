#include "core/groups/grouped_system.h"
#include "core/linalg/cholesky.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// The normal equations. The unpenalised columns come first, so Cholesky passes over the same
// dependent ones at every penalty.
class GroupedColumns : public GroupedSystem {
 public:
  GroupedColumns(const Problem& problem, const Groups& groups, const Moments& train,
                 const Moments& test)
      : problem_(problem),
        groups_(groups),
        scaling_(problem, train),
        columns_(scaling_.free_then_penalised()),
        train_(train, scaling_, columns_) {
    if (&test != &train) test_.emplace(test, scaling_, columns_);
  }

  Vector traces() const override { return by_group(train_.xx.diagonal()); }

  SlopedErrors test_errors(const Vector& lambda) const override {
    const ScaledProducts& test = test_ ? *test_ : train_;
    const Cholesky factor = factorise(lambda);
    const Matrix theta = factor.solved(train_.xy);
    const Matrix pull = product(test.xx, theta) - test.xy;
    const Vector errors = test.yy + column_dots(theta, Matrix(pull - test.xy));
    return {errors.cwiseMax(kEpsilon * test.yy),
            (-2 * lambda).asDiagonal() * by_group(factor.solved(pull).cwiseProduct(theta))};
  }

  GroupedFit fit(const Vector& lambda) const override {
    const Cholesky factor = factorise(lambda);
    const Matrix theta = factor.solved(train_.xy);
    const Vector objective = train_.yy - column_dots(theta, train_.xy);
    const Vector own = by_column(lambda);
    return {{objective.cwiseMax(kEpsilon * train_.yy),
             lambda.asDiagonal() * by_group(theta.cwiseAbs2())},
            factor.log_determinant() - own.tail(size() - free()).array().log().sum(),
            by_group(Vector::Ones(size()) - own.cwiseProduct(factor.inverse_diagonal())),
            free() - size_of(factor.dependent()) + (problem_.intercept ? 1 : 0)};
  }

  Vector df_slopes(const Vector& lambda) const override {
    const Matrix inverse = factorise(lambda).inverse();
    const Vector through_others = product(Matrix(inverse.cwiseAbs2()), by_column(lambda));
    return lambda.asDiagonal() * by_group(through_others - inverse.diagonal());
  }

  Evaluation leave_one_out(const Vector& lambda) const override {
    constexpr Index kBlock = 768;
    const Data& data = problem_.data;
    const Cholesky factor = factorise(lambda);
    const Matrix inverse = factor.inverse();
    const Matrix theta = factor.solved(train_.xy);
    const Vector multipliers = select_rows(scaling_.divisor, columns_).cwiseInverse();
    const Rows rows = data.present_rows();
    const double total = data.weights_of(rows).sum();
    Vector errors = Vector::Zero(theta.cols());
    Matrix by_residual = Matrix::Zero(size(), theta.cols());
    Matrix by_leverage = by_residual;
    for (Index first = 0; first < size_of(rows); first += kBlock) {
      checkpoint();
      const RowSpan block = RowSpan(rows).slice(first, kBlock);
      const RowReader reader(data, block);
      const Vector shares = data.weights_of(block) / total;
      const Matrix x = reader.read_padded(columns_, scaling_.centre).topRows(block.size) *
                       multipliers.asDiagonal();
      const Matrix reach = product(x, inverse);
      const Vector distances = reach.cwiseProduct(x).rowwise().sum();
      const Vector slack = 1 - shares.array() * (distances.array() + (problem_.intercept ? 1 : 0));
      const Vector growth = (slack.array() > kSlackNoise).select(slack.cwiseInverse(), 0);
      const Matrix deleted =
          growth.asDiagonal() * (reader.responses(scaling_.centre) - product(x, theta));
      const Matrix weighted = shares.asDiagonal() * deleted;
      const Matrix pull = growth.asDiagonal() * weighted;
      errors += column_dots(weighted, deleted);
      add_product(by_residual, 2, transposed(reach), pull);
      add_product(by_leverage, 2, transposed(Matrix(reach.cwiseAbs2())),
                  Matrix(pull.cwiseProduct(weighted)));
    }
    const Matrix slopes = by_group(by_residual.cwiseProduct(theta) - by_leverage);
    return SlopedErrors{errors, lambda.asDiagonal() * slopes}.mean_log();
  }

 private:
  Index size() const { return size_of(columns_); }
  Index free() const { return size_of(scaling_.free); }

  Vector by_column(const Vector& lambda) const {
    Vector own = Vector::Zero(size());
    for (Index k = free(); k < size(); ++k) own[k] = lambda[groups_.of_column[columns_[k]]];
    return own;
  }

  // Sums the rows of each group.
  Matrix by_group(const Matrix& x) const {
    Matrix sums = Matrix::Zero(groups_.count, x.cols());
    for (Index k = free(); k < size(); ++k) sums.row(groups_.of_column[columns_[k]]) += x.row(k);
    return sums;
  }

  Cholesky factorise(const Vector& lambda) const {
    Symmetric system(size());
    system.lower().triangularView<Eigen::Lower>() = train_.xx;
    system.lower().diagonal() += by_column(lambda);
    Cholesky factor(std::move(system));
    if (!factor.dependent().empty() && factor.dependent().back() >= free()) throw Declined();
    return factor;
  }

  const Problem& problem_;
  const Groups& groups_;
  Scaling scaling_;
  Indices columns_;
  ScaledProducts train_;
  std::optional<ScaledProducts> test_;  // Unless it is the same.
};

}  // namespace

ScaledProducts::ScaledProducts(const Moments& moments, const Scaling& scaling,
                               const Indices& columns) {
  const Index size = size_of(columns);
  const Index predictors = scaling.divisor.size();
  const Index responses = moments.squares.size() - predictors;
  const Vector gap = moments.mean.minus(scaling.centre);
  const Vector multipliers = select_rows(scaling.divisor, columns).cwiseInverse();
  const auto entry = [&](Index i, Index b) {
    const Index j = columns[b];
    return (moments.products(std::max(i, j), std::min(i, j)) / moments.weight + gap[i] * gap[j]) *
           multipliers[b];
  };
  xx.resize(size, size);
  xy.resize(size, responses);
  for (Index b = 0; b < size; ++b) {
    for (Index a = b; a < size; ++a) xx(a, b) = xx(b, a) = entry(columns[a], b) * multipliers[a];
    for (Index y = 0; y < responses; ++y) xy(b, y) = entry(predictors + y, b);
  }
  yy = moments.squares.tail(responses) / moments.weight + gap.tail(responses).cwiseAbs2();
}

std::unique_ptr<GroupedSystem> grouped_columns(const Problem& problem, const Groups& groups,
                                               const Moments& train, const Moments& test) {
  return std::make_unique<GroupedColumns>(problem, groups, train, test);
}

}  // namespace ridgecv
