#include "core/kernels/matrix_model.h"

#include "core/kernels/scaling.h"
#include "core/kernels/terms.h"
#include "core/parallel.h"
#include "core/routes/dual_model.h"
#include "core/solvers/refine.h"

namespace ridgecv {
namespace {

void copy_precomputed(const Data& data, const DualRows& rows, RowGram& gram) {
  const RowReader reader(data, rows.rows);
  Vector column(size_of(rows.rows));
  for (Index j = 0; j < rows.trained(); ++j) {
    reader.read(rows.rows[j], 0, 0, column.data());
    column /= data.units[rows.rows[j]];
    gram.gram.lower().col(j).tail(rows.trained() - j) = column.segment(j, rows.trained() - j);
    gram.cross.col(j) = column.tail(rows.others());
  }
}

RowGram kernel_gram(const Problem& problem, const Kernel& kernel, const DualRows& rows) {
  RowGram gram{Scaling(problem, measure(problem.data, rows)), Symmetric(rows.trained()),
               Matrix(rows.others(), rows.trained())};
  if (kernel.precomputed()) {
    copy_precomputed(problem.data, rows, gram);
  } else {
    const Matrix inputs = KernelScaling(problem, gram.scaling).inputs(problem.data, rows.rows);
    const Matrix trained = inputs.topRows(rows.trained());
    kernel.evaluate(trained, trained, gram.gram.lower(), Part::kLower);
    kernel.evaluate(inputs.bottomRows(rows.others()), trained, gram.cross);
  }
  check_kernel_range(gram.gram.diagonal());
  return gram;
}

// Stacks values_at(block) over blocks of the points, so that the kernel is never held whole.
template <class Values>
Matrix by_blocks(const Matrix& points, Index columns, Values values_at) {
  Matrix values(points.rows(), columns);
  const double flops = product_of(100, points.rows(), points.rows());
  parallel_chunks(points.rows(), 64, flops, [&](Index first, Index count) {
    values.middleRows(first, count) = values_at(points.middleRows(first, count));
  });
  return values;
}

Vector precise_sums(const Matrix& x) {
  return Vector::NullaryExpr(x.cols(), [&](Index k) {
    Extended sum;
    for (Index i = 0; i < x.rows(); ++i) sum = sum + x(i, k);
    return sum.high;
  });
}

class KernelMatrixModel : public DualModel {
 public:
  KernelMatrixModel(const Problem& problem, const Kernel& kernel, DualRows rows, RowGram gram,
                    const Requirements& needs)
      : DualModel(problem, std::move(rows), std::move(gram.scaling), std::move(gram.cross)),
        kernel_(kernel) {
    GramSystem system = system_of(std::move(gram.gram));
    if (kernel.has_formula()) {
      adopt(solve_gram(std::move(system), needs), needs);
      return;
    }
    bool truncated = false;
    adopt(solve_given_gram(std::move(system), needs, truncated), needs);
    const SpectrumBounds bounds = solver_->bounds();
    if (truncated) floor_ = floor_.with({bounds.largest / needs.trusted_condition, true});
    if (trusted_from() > needs.least_lambda && bounds.least < -kIndefiniteShare * bounds.largest) {
      throw IndefiniteKernel();
    }
  }

  Coefficients coefficients(const Targets& targets) const override {
    // Weights in doubles could not hold a refinement.
    if (!uncertain(targets).empty()) throw BelowFloor(trusted_from());
    const Matrix a = solver_->solve(shifted(targets));
    return complete(a, free_coefficients(a, targets), targets);
  }

  std::optional<RowDirections> row_directions() const override {
    std::optional<RowDirections> found = DualModel::row_directions();
    found.value().refits_do_better = false;
    return found;
  }

  Directions directions() const override { throw Declined(); }

 private:
  Coefficients complete(const Matrix& a, const Matrix& free,
                        const Targets& targets) const override {
    Vector intercept = Vector::Zero(a.cols());
    for (Index k = 0; problem_.intercept && k < a.cols(); ++k) {
      const Index y = problem_.data.predictors + targets[k].response;
      intercept[k] = scaling_.centre.high[y] + (scaling_.centre.low[y] + free(0, k));
    }
    return {roots_.asDiagonal() * a, intercept, intercept};
  }

  Indices uncertain(const Targets& targets) const {
    return refines() ? ill_conditioned(targets, kKernelCondition) : Indices();
  }

  Matrix refined_predictions(const Targets& targets) const override {
    const Matrix a = solver_->solve(shifted(targets));
    Matrix all = predictions(a, targets);
    const Indices chosen = uncertain(targets);
    if (chosen.empty()) return all;
    const Matrix refined =
        refine_predictions(select_targets(targets, chosen), select_columns(a, chosen));
    for (Index k = 0; k < refined.cols(); ++k) all.col(chosen[k]) = refined.col(k);
    return all;
  }

  // The rough weights are huge and cancel, so only their product needs the precise kernel. Changes
  // to them are small enough for doubles. What is refined is the weights above their predictions.
  Matrix refine_predictions(const Targets& targets, const Matrix& a) const {
    const Index count = rows_.trained();
    const Matrix points = KernelScaling(problem_, scaling_).inputs(problem_.data, rows_.rows);
    const Matrix weights = roots_.asDiagonal() * a;
    KernelExpansion start{points.topRows(count), ExtendedMatrix(count + 1, a.cols())};
    start.weights.high.topRows(count) = weights;
    Matrix x = one_above_other(a, by_blocks(points, a.cols(), [&](const Matrix& block) {
                                 return start.at(kernel_, block);
                               }));
    const auto residuals = [&](const Targets& own, const Matrix& current) {
      Matrix left = -current.middleRows(count, count);
      for (Index k = 0; k < left.cols(); ++k) left.col(k) += responses_.col(own[k].response);
      return left;
    };
    const auto step_of = [&](const Targets& own, const Matrix& current, const Matrix& change) {
      const Matrix moves = by_blocks(points, change.cols(), [&](const Matrix& block) {
        Matrix rounded(block.rows(), count);
        kernel_.evaluate(block, start.pivots, rounded);
        return product(rounded, change);
      });
      Matrix step = one_above_other(roots_.cwiseInverse().asDiagonal() * change, moves);
      if (!problem_.intercept) return step;
      const Vector means = product(transposed(residuals(own, current + step)), rows_.shares);
      step.bottomRows(points.rows()).rowwise() += means.transpose();
      return step;
    };
    // With an intercept the weights must sum to 0, which they do only to rounding.
    if (problem_.intercept) {
      x += step_of(targets, x, -product(rows_.shares, transposed(precise_sums(weights))));
    }
    const auto correction = [&](const Targets& own, const Matrix& current) {
      const Vector lambda = penalties_of(own);
      const Matrix unexplained = roots_.asDiagonal() * residuals(own, current) -
                                 current.topRows(count) * lambda.asDiagonal();
      return step_of(own, current, roots_.asDiagonal() * solver_->solve_for(unexplained, lambda));
    };
    refine(x, targets, index_range(0, a.cols()),
           spread_rows(Vector::Ones(count), index_range(0, count), x.rows()), kSettledPlain,
           correction);
    return x.bottomRows(points.rows());
  }

  const Kernel& kernel_;
};

}  // namespace

std::unique_ptr<Model> train_on_kernel_matrix(const Problem& problem, const Kernel& kernel,
                                              DualRows rows, const Requirements& needs) {
  RowGram gram = kernel_gram(problem, kernel, rows);
  return std::make_unique<KernelMatrixModel>(problem, kernel, std::move(rows), std::move(gram),
                                             needs);
}

}  // namespace ridgecv
