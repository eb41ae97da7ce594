#include "core/data/combination.h"
#include "core/groups/grouped_system.h"
#include "core/groups/level_elimination.h"

namespace ridgecv {
namespace {

// The normal equations, with the largest factor eliminated. Test errors come from the rows.
class GroupedLevels : public GroupedSystem {
 public:
  GroupedLevels(const Problem& problem, const Groups& groups, const Rows& train, const Rows& test)
      : problem_(problem),
        groups_(groups),
        system_(problem, train),
        scaling_(system_.scaling()),
        multipliers_((scaling_.divisor.array() > 0).select(scaling_.divisor.cwiseInverse(), 0)),
        test_(problem.data, test, {}) {
    const Matrix y = responses(system_.rows());
    const Matrix weighted = system_.rows().shares.asDiagonal() * y;
    xy_ = products(system_.rows(), weighted);
    yy_ = column_dots(y, weighted);
  }

  Vector traces() const override {
    return groups_.sums(scaling_.spread.cwiseProduct(multipliers_).cwiseAbs2());
  }

  SlopedErrors test_errors(const Vector& lambda) const override {
    const LevelElimination::Factorisation factor = factorise(lambda);
    const Matrix theta = factor.solve(xy_);
    const Combination predict(problem_.data, scaling_.centre, multipliers_.asDiagonal() * theta);
    const Matrix misses = predict(test_.rows) - responses(test_);
    const Matrix weighted = test_.shares.asDiagonal() * misses;
    return {column_dots(misses, weighted),
            (-2 * lambda).asDiagonal() *
                groups_.sums(factor.solve(products(test_, weighted)).cwiseProduct(theta))};
  }

  GroupedFit fit(const Vector& lambda) const override {
    const LevelElimination::Factorisation factor = factorise(lambda);
    const Matrix theta = factor.solve(xy_);
    return {{(yy_ - column_dots(theta, xy_)).cwiseMax(kEpsilon * yy_),
             lambda.asDiagonal() * groups_.sums(theta.cwiseAbs2())},
            factor.log_determinant(),
            groups_.sums(factor.df()),
            system_.free_rank()};
  }

  // Those schemes need an exact df, and so take a direct route.
  Vector df_slopes(const Vector& /*lambda*/) const override { throw Declined(); }
  Evaluation leave_one_out(const Vector& /*lambda*/) const override { throw Declined(); }

 private:
  Matrix responses(const DualRows& rows) const {
    return RowReader(problem_.data, rows.rows).responses(scaling_.centre);
  }

  Matrix products(const DualRows& rows, const Matrix& weighted) const {
    return multipliers_.asDiagonal() * centred_products(problem_, rows, scaling_.centre, weighted);
  }

  LevelElimination::Factorisation factorise(const Vector& lambda) const {
    Vector shifts = Vector::Zero(multipliers_.size());
    for (const Index j : scaling_.penalised) shifts[j] = lambda[groups_.of_column[j]];
    return {system_, std::move(shifts)};
  }

  const Problem& problem_;
  const Groups& groups_;
  LevelElimination system_;
  const Scaling& scaling_;
  Vector multipliers_;
  DualRows test_;
  Matrix xy_;
  Vector yy_;
};

}  // namespace

std::unique_ptr<GroupedSystem> grouped_levels(const Problem& problem, const Groups& groups,
                                              const Rows& train, const Rows& test) {
  return std::make_unique<GroupedLevels>(problem, groups, train, test);
}

}  // namespace ridgecv
