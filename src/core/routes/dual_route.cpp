#include "core/routes/dual_route.h"

#include "core/data/combination.h"
#include "core/linalg/pivoted_qr.h"
#include "core/parallel.h"
#include "core/routes/dual_model.h"
#include "core/solvers/refine.h"

namespace ridgecv {
namespace {

class WideModel : public DualModel {
 public:
  WideModel(const Problem& problem, DualRows rows, RowGram gram, Requirements needs)
      : DualModel(problem, std::move(rows), std::move(gram.scaling), std::move(gram.cross)) {
    if (needs.output == Requirements::kDirections && !scaling_.free.empty()) throw Declined();
    if (rows_.trained() < kLeastRefinedSize) needs.refinable_condition = 0;
    GramSystem system = system_of(std::move(gram.gram));
    system.confirms_nulls = [&](const Matrix& nulls) { return orthogonal_to_columns(nulls); };
    adopt(solve_gram(std::move(system), needs), needs);
  }

  Coefficients coefficients(const Targets& targets) const override {
    const Matrix x = solve(targets);
    return with_free(x.bottomRows(problem_.data.predictors), free_fit(x, targets), targets);
  }

  Directions directions() const override {
    const Eigensystem system = solver_->eigensystem();
    // Equal rows leave eigenvalues of either sign, whose directions have no length.
    const Vector lengths = system.values.cwiseMax(kEpsilon * solver_->bounds().largest).cwiseSqrt();
    return {slopes_of(system.vectors * lengths.cwiseInverse().asDiagonal()), lengths.cwiseAbs2(),
            lengths.asDiagonal() * system.rhs, 0, Matrix(0, problem_.data.predictors)};
  }

 private:
  Coefficients complete(const Matrix& a, const Matrix& free,
                        const Targets& targets) const override {
    return with_free(slopes_of(a), free, targets);
  }

  Coefficients with_free(Matrix slopes, const Matrix& free, const Targets& targets) const {
    scatter_scaled(free.bottomRows(size_of(scaling_.free)), scaling_.free, scaling_.divisor,
                   slopes);
    return complete_slopes(std::move(slopes), targets, scaling_.centre);
  }

  Matrix refined_predictions(const Targets& targets) const override {
    Matrix all = predictions(solver_->solve(shifted(targets)), targets);
    const Indices chosen = uncertain(targets);
    if (chosen.empty()) return all;
    const Targets own = select_targets(targets, chosen);
    const Matrix x = solve(own);
    const Matrix others = combine(RowSpan(rows_.rows).slice(rows_.trained(), rows_.others()), x) +
                          free_part(free_fit(x, own));
    const Matrix refined = one_above_other(fitted(x.topRows(rows_.trained()), own), others);
    for (Index k = 0; k < refined.cols(); ++k) all.col(chosen[k]) = refined.col(k);
    return all;
  }

  Indices uncertain(const Targets& targets) const {
    return refines() ? ill_conditioned(targets, kTrustedCondition) : Indices();
  }

  // The weights, above the penalised slopes. Large weights cancel in those, so each is refined on
  // its own account.
  Matrix solve(const Targets& targets) const {
    const Index count = rows_.trained();
    const auto with_slopes = [&](const Matrix& a) { return one_above_other(a, slopes_of(a)); };
    const auto correction = [&](const Targets& own, const Matrix& current) {
      const Vector mu = shifts(penalties_of(own));
      return with_slopes(solver_->solve_for(
          unexplained(current, own) - current.topRows(count) * mu.asDiagonal(), mu));
    };
    Matrix x = with_slopes(solver_->solve(shifted(targets)));
    refine(x, targets, uncertain(targets),
           spread_rows(Vector::Ones(count), index_range(0, count), x.rows()), kSettledPlain,
           correction);
    return x;
  }

  Matrix free_fit(const Matrix& x, const Targets& targets) const {
    return uncertain(targets).empty() ? free_coefficients(x.topRows(rows_.trained()), targets)
                                      : regress_on_free(unexplained(x, targets));
  }

  // The rows times the slopes of a solution.
  Matrix combine(RowSpan rows, const Matrix& x) const {
    const Index predictors = problem_.data.predictors;
    const Combination combination(problem_.data, scaling_.centre, x.bottomRows(predictors));
    Matrix values(rows.size, x.cols());
    parallel_chunks(rows.size, 3 * rows_per_block(predictors),
                    product_of(2, values.size(), predictors), [&](Index first, Index count) {
                      combination.assign(rows.slice(first, count), values.middleRows(first, count));
                    });
    return values;
  }

  // y - K a, by way of the columns and not of the rounded K.
  Matrix unexplained(const Matrix& x, const Targets& targets) const {
    Matrix residuals = combine(rows_.training_rows(), x);
    for (Index k = 0; k < x.cols(); ++k) {
      residuals.col(k) =
          roots_.cwiseProduct(responses_.col(targets[k].response) - residuals.col(k));
    }
    return residuals;
  }

  Matrix projected_gram(const Matrix& vectors) const override {
    const Matrix images =
        gather_scaled(slopes_of(vectors), scaling_.penalised, scaling_.divisor.cwiseInverse());
    return product(transposed(images), images);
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
    return slopes_on(scaling_.penalised, scaling_,
                     gather_scaled(products, scaling_.penalised, scaling_.divisor));
  }
};

}  // namespace

std::unique_ptr<Model> train_dual(const Problem& problem, DualRows rows,
                                  const Requirements& needs) {
  RowGram gram = linear_gram(problem, rows);
  return std::make_unique<WideModel>(problem, std::move(rows), std::move(gram), needs);
}

}  // namespace ridgecv
