#include "core/routes/cross_product_route.h"

#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/routes/moment_residuals.h"

namespace ridgecv {
namespace {

class NormalEquations {
 public:
  NormalEquations(const Problem& problem, const RowSet& train, const Matrix& known_nulls)
      : problem_(problem),
        train_(train),
        extended_(train.extended ? train.extended() : nullptr),
        shared_moments_(extended_ ? extended_ : train.moments()),
        moments_(*shared_moments_),
        known_nulls_(known_nulls),
        scaling_(problem, moments_),
        multipliers_(Vector::Ones(problem.data.width())),
        means_(problem.intercept ? Vector::Zero(multipliers_.size()) : moments_.mean.high) {
    multipliers_.head(problem.data.predictors) = scaling_.divisor.cwiseInverse();
  }

  std::unique_ptr<LinearModel> solve(RowSet test, Requirements needs) && {
    const Data& data = problem_.data;
    if (data.rows == 0 || moments_.count > kMostRowsToRevisit * data.predictors ||
        size_of(scaling_.penalised) < kLeastRefinedSize) {
      needs.refinable_condition = 0;
    }
    const Indices responses = index_range(data.predictors, data.width());
    GramSystem system = system_of(scaling_.penalised, responses);
    const Vector diagonal = system.matrix.diagonal();
    if (!needs.predictions_only && (too_graded(diagonal) || sparse_column_cancelled())) {
      throw Declined();
    }
    if (!scaling_.free.empty()) eliminate_free(responses, system);
    system.nulls = nulls_of(system.matrix, diagonal, scaling_.penalised);
    if (!needs.predictions_only) {
      system.confirms_nulls = [&](const Matrix& z) { return vanishes(free_.slopes(scaling_, z)); };
    }
    std::unique_ptr<Solver> solver = solve_gram(std::move(system), needs);
    return std::make_unique<LinearModel>(
        problem_, std::move(scaling_), std::move(free_), std::move(solver), needs,
        Evidence{moments_.count, train_.rows, extended_, std::move(test)});
  }

 private:
  static bool too_graded(const Vector& diagonal) {
    return diagonal.size() > 0 && !(diagonal.maxCoeff() <= kMostGrading * diagonal.minCoeff());
  }

  // The mean product of two scaled columns, for i >= j.
  double entry(Index i, Index j) const {
    return (moments_.products(i, j) * share_ + means_[i] * means_[j]) * multipliers_[i] *
           multipliers_[j];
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
    return {std::move(matrix),
            cross(columns, regressands),
            {},
            0,
            !problem_.data.categoricals.empty(),
            {}};
  }

  // Leaves the penalised columns' system as it is once the free columns have explained their share.
  void eliminate_free(const Indices& responses, GramSystem& system) {
    Indices regressands = scaling_.penalised;
    regressands.insert(regressands.end(), responses.begin(), responses.end());
    GramSystem own = system_of(scaling_.free, regressands);
    const Vector diagonal = own.matrix.diagonal();
    const Index count = system.matrix.size();
    const Matrix overlap = own.rhs.leftCols(count);
    own.nulls = nulls_of(own.matrix, diagonal, scaling_.free);
    own.confirms_nulls = [&](const Matrix& z) {
      return vanishes(slopes_on(scaling_.free, scaling_, z));
    };
    free_ = FreeColumns::eliminate(std::move(own), system.rhs);

    const auto regression = free_.regression.leftCols(count);
    const Matrix squares = regression.cwiseAbs2();
    const Vector sizes = system.matrix.diagonal() + product(transposed(squares), diagonal);
    system.scale = count == 0 ? 0 : sizes.maxCoeff();
    system.matrix.add_outer_product(-1, transposed(overlap), transposed(regression));
    system.matrix.mirror_diagonal_tiles();
  }

  // Each factor's indicators sum to the intercept, and what was dependent on more rows still is.
  Matrix nulls_of(const Symmetric& matrix, const Vector& diagonal, const Indices& columns) const {
    const std::vector<Categorical>& factors = problem_.data.categoricals;
    if (factors.empty() && known_nulls_.cols() == 0) return Matrix(size_of(columns), 0);
    Matrix slopes = Matrix::Zero(problem_.data.predictors, size_of(factors) + known_nulls_.cols());
    for (Index f = 0; f < size_of(factors); ++f) {
      slopes.col(f).segment(factors[f].first_column, factors[f].levels).setOnes();
    }
    if (known_nulls_.cols() > 0) slopes.rightCols(known_nulls_.cols()) = known_nulls_;
    Matrix candidates = gather_scaled(slopes, columns, multipliers_);
    const Vector energies = column_dots(candidates, matrix.times(candidates));
    for (Index k = 0; k < candidates.cols(); ++k) {
      if (!(energies[k] <= kNullEnergy * candidates.col(k).cwiseAbs2().dot(diagonal))) {
        candidates.col(k).setZero();
      }
    }
    Matrix nulls(size_of(columns), 0);
    extend_basis(nulls, candidates, kLeastNewShare);
    return nulls;
  }

  bool vanishes(const Matrix& slopes) const {
    if (!extended_) return predicts_nothing(problem_.data, scaling_, train_.rows(), slopes);
    const Vector squares = mean_squares(*extended_, scaling_.centre, slopes);
    return scaling_.within_rounding(squares, slopes, moments_.count);
  }

  // The products of a sparse column are not centred as they are summed, which is safe unless these
  // rows make it nearly constant.
  bool sparse_column_cancelled() const {
    return !extended_ &&
           std::any_of(problem_.data.sparse->columns().begin(),
                       problem_.data.sparse->columns().end(), [&](Index j) {
                         const double mean = moments_.mean.high[j];
                         return problem_.data.columns[j].level == 0 &&
                                moments_.variance(j) < kLeastVarianceShare * mean * mean;
                       });
  }

  const Problem& problem_;
  const RowSet& train_;
  std::shared_ptr<const ExtendedMoments> extended_;
  std::shared_ptr<const Moments> shared_moments_;
  const Moments& moments_;
  const Matrix& known_nulls_;
  Scaling scaling_;
  double share_ = 1 / moments_.weight;
  Vector multipliers_;  // 1 / divisor, and 1 for a response.
  Vector means_;        // What centring took away and the model must not.
  FreeColumns free_;
};

}  // namespace

std::unique_ptr<LinearModel> train_on_cross_products(const Problem& problem, const RowSet& train,
                                                     RowSet test, const Matrix& known_nulls,
                                                     const Requirements& needs) {
  return NormalEquations(problem, train, known_nulls).solve(std::move(test), needs);
}

}  // namespace ridgecv
