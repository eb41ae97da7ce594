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
    const Matrix a = solve(targets);
    Matrix slopes = slopes_of(a);
    scatter_scaled(free_coefficients(a, targets).bottomRows(size_of(scaling_.free)), scaling_.free,
                   scaling_.divisor, slopes);
    return complete_slopes(std::move(slopes), targets, scaling_.centre);
  }

  Directions directions() const override {
    const Eigensystem system = solver_->eigensystem();
    // Equal rows leave eigenvalues of either sign, whose directions have no length.
    const Vector lengths = system.values.cwiseMax(kEpsilon * solver_->bounds().largest).cwiseSqrt();
    return {slopes_of(system.vectors * lengths.cwiseInverse().asDiagonal()), lengths.cwiseAbs2(),
            lengths.asDiagonal() * system.rhs, 0, Matrix(0, problem_.data.predictors)};
  }

 private:
  Matrix refined_predictions(const Targets& targets) const override {
    return predictions(solve(targets), targets);
  }

  Matrix solve(const Targets& targets) const {
    Matrix a = solver_->solve(shifted(targets));
    if (!refines()) return a;
    const auto correction = [&](const Targets& own, const Matrix& current) {
      const Vector mu = shifts(penalties_of(own));
      return solver_->solve_for(unexplained(current, own) - current * mu.asDiagonal(), mu);
    };
    refine(a, targets, ill_conditioned(targets, kTrustedCondition), Vector::Ones(a.rows()),
           kSettledPlain, correction);
    return a;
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
