#include "core/routes/moment_route.h"

#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/routes/kernel.h"
#include "core/routes/moment_residuals.h"
#include "core/routes/row_residuals.h"
#include "core/solvers/gram_solver.h"

namespace ridgecv {
namespace {

// Past this ratio of variances, the solvers' errors swamp the small columns' coefficients.
constexpr double kMostGrading = 1e12;

class MomentTrainer {
 public:
  MomentTrainer(const Problem& problem, const TrainingSet& set, const Matrix& known_nulls)
      : problem_(problem),
        set_(set),
        moments_(set.moments),
        known_nulls_(known_nulls),
        scaling_(problem, moments_),
        factors_(Vector::Ones(problem.data.width())),
        means_(problem.intercept ? Vector::Zero(factors_.size()) : moments_.mean.high) {
    factors_.head(problem.data.predictors) = scaling_.divisor.cwiseInverse();
  }

  std::unique_ptr<LinearModel> train(Demand demand) && {
    // With many more rows than columns, one stable pass beats going back to them for each fold.
    if (problem_.data.rows == 0 || moments_.count > 50 * problem_.data.predictors)
      demand.correctable_condition = 0;
    const Indices responses = index_range(problem_.data.predictors, problem_.data.width());
    GramSystem system = system_of(scaling_.penalised, responses);
    const Vector diagonal = system.matrix.diagonal();
    const bool rounded = problem_.rounded_from != nullptr;  // Then no route could do better.
    system.last_resort = rounded && problem_.rounded_from->precise;
    if (!rounded && (too_graded(diagonal) || (!set_.extended && sparse_column_cancelled())))
      return nullptr;
    if (!scaling_.free.empty() && !eliminate_free(responses, system)) return nullptr;
    system.nulls = nulls_of(system.matrix, diagonal, scaling_.penalised);
    if (!rounded) {
      system.confirms_nulls = [&](const Matrix& z) { return vanishes(free_.slopes(scaling_, z)); };
    }
    std::unique_ptr<ShiftedSolver> solver = solve_gram(std::move(system), demand);
    if (!solver) return nullptr;
    const bool trusted = solver->conditioned_within(kTrustedCondition, demand.least_lambda);
    auto model = std::make_unique<LinearModel>(problem_, std::move(scaling_), std::move(free_),
                                               std::move(solver), moments_.count);
    if (!trusted && !rounded) model->improve_on(set_.rows(), LinearModel::Improvement::kCorrect);
    if (set_.extended) model->polish_with(set_.extended);
    return model;
  }

 private:
  static bool too_graded(const Vector& diagonal) {
    return diagonal.size() > 0 && !(diagonal.maxCoeff() <= kMostGrading * diagonal.minCoeff());
  }

  // The mean product of two scaled columns, for i >= j.
  double entry(Index i, Index j) const {
    return (moments_.products(i, j) * share_ + means_[i] * means_[j]) * factors_[i] * factors_[j];
  }

  Matrix cross(const Indices& left, const Indices& right) const {
    Matrix block(size_of(left), size_of(right));
    for (Index b = 0; b < block.cols(); ++b) {
      for (Index a = 0; a < block.rows(); ++a) {
        block(a, b) = entry(std::max(left[a], right[b]), std::min(left[a], right[b]));
      }
    }
    return block;
  }

  GramSystem system_of(const Indices& columns, const Indices& regressands) const {
    const Index size = size_of(columns);
    Symmetric matrix(size);
    parallel_chunks(size, 64, product_of(16, size, size), [&](Index first, Index count) {
      for (Index b = first; b < first + count; ++b) {
        double* out = &matrix.lower()(0, b);
        for (Index a = b; a < size; ++a) out[a] = entry(columns[a], columns[b]);
      }
    });
    matrix.mirror_diagonal_tiles();
    return {
        std::move(matrix), cross(columns, regressands), {}, 0, !problem_.data.factors.empty(), {}};
  }

  // Leaves the penalised columns' system as it is once the free columns have explained their share.
  bool eliminate_free(const Indices& responses, GramSystem& system) {
    Indices regressands = scaling_.penalised;
    regressands.insert(regressands.end(), responses.begin(), responses.end());
    GramSystem own = system_of(scaling_.free, regressands);
    const Vector diagonal = own.matrix.diagonal();
    const Index count = system.matrix.size();
    const Matrix overlap = own.rhs.leftCols(count);
    own.nulls = nulls_of(own.matrix, diagonal, scaling_.free);
    own.confirms_nulls = [&](const Matrix& z) { return vanishes(free_slopes(scaling_, z)); };
    std::unique_ptr<ShiftedSolver> solver = solve_gram(std::move(own), Demand{});
    if (!solver) return false;
    free_ = FreePart(std::move(solver), size_of(regressands));

    const auto regression = free_.regression.leftCols(count);
    const Matrix squares = regression.cwiseAbs2();
    const Vector sizes = system.matrix.diagonal() + product(transposed(squares), diagonal);
    system.scale = count == 0 ? 0 : sizes.maxCoeff();
    system.matrix.add_outer_product(-1, transposed(overlap), transposed(regression));
    system.matrix.mirror_diagonal_tiles();
    add_product(system.rhs, -1, transposed(overlap), free_.regression.rightCols(system.rhs.cols()));
    return true;
  }

  // Each factor's indicators sum to the intercept, and what was dependent on more rows still is.
  Matrix nulls_of(const Symmetric& matrix, const Vector& diagonal, const Indices& columns) const {
    const std::vector<Factor>& factors = problem_.data.factors;
    if (factors.empty() && known_nulls_.cols() == 0) return Matrix(size_of(columns), 0);
    Matrix slopes = Matrix::Zero(problem_.data.predictors, size_of(factors) + known_nulls_.cols());
    for (Index f = 0; f < size_of(factors); ++f) {
      slopes.col(f).segment(factors[f].first_column, factors[f].levels).setOnes();
    }
    if (known_nulls_.cols() > 0) slopes.rightCols(known_nulls_.cols()) = known_nulls_;
    Matrix candidates = gather_scaled(slopes, columns, factors_);
    const Vector energies = column_dots(candidates, matrix.times(candidates));
    for (Index k = 0; k < candidates.cols(); ++k) {
      if (!(energies[k] <= 1e-14 * candidates.col(k).cwiseAbs2().dot(diagonal))) {
        candidates.col(k).setZero();
      }
    }
    Matrix nulls(size_of(columns), 0);
    extend_basis(nulls, candidates, 0.03);
    return nulls;
  }

  bool vanishes(const Matrix& slopes) const {
    if (!set_.extended) return predicts_nothing(problem_.data, scaling_, set_.rows(), slopes);
    const Vector squares = mean_squares(*set_.extended, scaling_.centre, slopes);
    return scaling_.within_rounding(squares, slopes, moments_.count);
  }

  // The products of a sparse column are not centred as they are summed, which is safe unless these
  // rows make it nearly constant.
  bool sparse_column_cancelled() const {
    return std::any_of(problem_.data.sparse->columns().begin(),
                       problem_.data.sparse->columns().end(), [&](Index j) {
                         const double mean = moments_.mean.high[j];
                         return problem_.data.columns[j].level == 0 &&
                                moments_.variance(j) < 1e-3 * mean * mean;
                       });
  }

  const Problem& problem_;
  const TrainingSet& set_;
  const Moments& moments_;
  const Matrix& known_nulls_;
  Scaling scaling_;
  double share_ = 1 / moments_.weight;
  Vector factors_;  // 1 / divisor, and 1 for a response.
  Vector means_;    // What centring took away and the model must not.
  FreePart free_;
};

}  // namespace

std::unique_ptr<LinearModel> train_on_moments(const Problem& problem, const TrainingSet& set,
                                              const Matrix& known_nulls, const Demand& demand) {
  return MomentTrainer(problem, set, known_nulls).train(demand);
}

}  // namespace ridgecv
