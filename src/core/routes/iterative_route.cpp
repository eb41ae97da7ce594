#include "core/routes/iterative_route.h"

#include "core/data/combination.h"
#include "core/linalg/jacobi.h"
#include "core/parallel.h"
#include "core/routes/factor_elimination.h"
#include "core/routes/row_residuals.h"

namespace ridgecv {
namespace {

class IteratedSet {
 public:
  IteratedSet(const Problem& problem, const Rows& train)
      : problem_(problem),
        data_(problem.data),
        rows_(data_, train, {}),
        scaling_(problem, measure(data_, rows_)),
        gram_(std::make_shared<ImplicitGram>(data_, rows_, scaling_)) {
    const Matrix responses = products_with(index_range(data_.predictors, data_.width()));
    system_.rhs = gather_scaled(responses, scaling_.penalised, scaling_.divisor);
    system_.diagonal =
        gather_scaled(scaling_.spread, scaling_.penalised, scaling_.divisor).cwiseAbs2();
    system_.rows = rows_.trained() - (problem.intercept ? 1 : 0);
    system_.finest_share = finest_share();
    if (!scaling_.free.empty()) eliminate_free(responses);
    system_.typical = median(system_.diagonal);
    add_factor_nulls();
    find_border();
    if (data_.categoricals.empty()) return;
    system_.make_approximator = [&problem, gram = gram_, scaling = scaling_,
                                 border = system_.border.columns] {
      return eliminate_largest_factor(problem, *gram, scaling, border);
    };
  }

  std::shared_ptr<const ImplicitGram> gram() const { return gram_; }
  IterativeSystem& system() { return system_; }

  std::unique_ptr<Model> model(std::unique_ptr<Solver> solver) && {
    return std::make_unique<LinearModel>(problem_, std::move(scaling_), std::move(free_),
                                         std::move(solver), Requirements{},
                                         Evidence{rows_.trained(), {}, {}, {}});
  }

 private:
  Matrix products_with(const Indices& columns) const {
    return mean_products(problem_, rows_, scaling_.centre, columns);
  }

  // The free columns are few, so their own products are formed.
  void eliminate_free(const Matrix& responses) {
    const Indices& free = scaling_.free;
    const Index count = size_of(free);
    const Matrix columns =
        products_with(free) * select_rows(scaling_.divisor, free).cwiseInverse().asDiagonal();
    const Matrix& overlap = gram_->overlap =
        gather_scaled(columns, scaling_.penalised, scaling_.divisor);
    GramSystem own{Symmetric(count),
                   Matrix(count, overlap.rows() + responses.cols()),
                   Matrix(count, 0),
                   0,
                   true,
                   [&](const Matrix& z) {
                     return predicts_nothing(data_, scaling_, rows_.rows,
                                             slopes_on(free, scaling_, z));
                   }};
    own.matrix.lower() = gather_scaled(columns, free, scaling_.divisor);
    own.rhs.leftCols(overlap.rows()) = overlap.transpose();
    own.rhs.rightCols(responses.cols()) = gather_scaled(responses, free, scaling_.divisor);
    free_ = FreeColumns::eliminate(std::move(own), system_.rhs);
    gram_->regression = free_.regression.leftCols(overlap.rows());
  }

  // A factor's indicators sum to the intercept, if every row is in one that is penalised.
  void add_factor_nulls() {
    const Indices& penalised = scaling_.penalised;
    const auto position = [&](Index j) {
      return std::lower_bound(penalised.begin(), penalised.end(), j) - penalised.begin();
    };
    for (const Categorical& factor : data_.categoricals) {
      const auto is_penalised = [&](int row) {
        const Index j = factor.first_column + factor.codes[row] - 1;
        return factor.codes[row] > 0 && scaling_.divisor[j] > 0 && problem_.penalty_factor[j] > 0;
      };
      if (!problem_.intercept || !std::all_of(rows_.rows.begin(), rows_.rows.end(), is_penalised))
        continue;
      const Indices levels =
          index_range(position(factor.first_column), position(factor.first_column + factor.levels));
      const Vector divisors = select_rows(select_rows(scaling_.divisor, penalised), levels);
      gram_->nulls.push_back({levels[0], divisors.stableNormalized(), system_.typical});
    }
  }

  void find_border() {
    Indices positions;
    Indices columns;
    for (Index k = 0; k < system_.diagonal.size(); ++k) {
      if (system_.diagonal[k] <= kHugeVariance * system_.typical) continue;
      positions.push_back(k);
      columns.push_back(scaling_.penalised[k]);
    }
    if (columns.empty() || size_of(columns) > kMostHugeColumns) return;
    const Vector multipliers = select_rows(scaling_.divisor, columns).cwiseInverse();
    Matrix scaled(rows_.trained(), size_of(columns));
    RowReader(data_, rows_.training_rows()).read(columns, scaling_.centre, scaled);
    scaled = rows_.shares.cwiseSqrt().asDiagonal() * scaled * multipliers.asDiagonal();
    system_.border = {std::move(positions), truncated_svd(scaled).vectors};
  }

  // A column that only light rows use has a tiny SD, and standardising then divides the error of
  // its coefficient by that. Returns the least ratio of an SD to what equal weights would give.
  double finest_share() const {
    if (data_.weights == nullptr) return 1;
    DualRows equal = rows_;
    equal.shares.setConstant(1 / to_double(equal.trained()));
    const Scaling unweighted(problem_, measure(data_, equal));
    double least = 1;
    for (const Index j : scaling_.penalised) {
      if (!problem_.standardize[j]) continue;
      least = std::min(least, scaling_.spread[j] / unweighted.spread[j]);
    }
    return least;
  }

  const Problem& problem_;
  const Data& data_;
  DualRows rows_;
  Scaling scaling_;
  std::shared_ptr<ImplicitGram> gram_;
  FreeColumns free_;
  IterativeSystem system_{};
};

}  // namespace

std::vector<std::unique_ptr<Model>> train_iteratively(const Problem& problem,
                                                      const std::vector<RowSet>& trains,
                                                      const Grid& grid, bool wants_df) {
  std::vector<std::unique_ptr<IteratedSet>> sets(trains.size());
  parallel_for(size_of(sets),
               product_of(20, sets.size(), problem.data.rows, row_cost(problem.data)),
               [&](Index k) {
                 try {
                   sets[k] = std::make_unique<IteratedSet>(problem, trains[k].rows());
                 } catch (const Declined&) {
                   sets[k] = nullptr;
                 }
               });
  std::vector<std::shared_ptr<const ImplicitGram>> grams;
  std::vector<IterativeSystem> systems;
  for (Index k = 0; k < size_of(sets); ++k) {
    grams.push_back(sets[k] ? sets[k]->gram() : nullptr);
    if (!sets[k]) continue;
    systems.push_back(std::move(sets[k]->system()));
    systems.back().matrix = k;
    systems.back().wants_df = wants_df;
  }
  std::vector<std::unique_ptr<Model>> models(sets.size());
  if (systems.empty()) return models;
  const Multiplier multiply = joint_multiplier(problem.data, std::move(grams));
  for (IterativeSystem& system : systems) system.multiply = multiply;
  auto solvers = solve_iteratively(
      std::move(systems),
      {grid.lambda.unaryExpr([&](double lambda) { return problem.shift(lambda); }),
       problem.shift(grid.exact_from)});
  auto solver = solvers.begin();
  for (Index k = 0; k < size_of(sets); ++k) {
    if (sets[k]) models[k] = std::move(*sets[k]).model(std::move(*solver++));
  }
  return models;
}

}  // namespace ridgecv
