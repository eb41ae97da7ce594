#include "core/groups/level_elimination.h"

#include <cmath>
#include <utility>

#include "core/parallel.h"
#include "core/routes/row_residuals.h"

namespace ridgecv {

const Categorical* dominant_factor(const Data& data, const Vector& penalty_factor) {
  for (const Categorical& factor : data.categoricals) {
    const bool penalised =
        penalty_factor.segment(factor.first_column, factor.levels).minCoeff() > 0;
    if (penalised && 2 * factor.levels >= data.predictors) return &factor;
  }
  return nullptr;
}

bool can_eliminate_levels(const Specification& model) {
  const Categorical* factor = dominant_factor(model.data, model.objective.penalty_factor);
  return factor != nullptr &&
         model.data.predictors - factor->levels <= model.limits.most_sparse_direct_size / 2;
}

LevelElimination::LevelElimination(const Problem& problem, const Rows& train)
    : rows_(problem.data, train, {}),
      scaling_(problem, measure(problem.data, rows_)),
      gram_(place_columns(problem)),
      stretches_(gram_.others) {
  gram_.sum(problem, rows_, scaling_);
  const CompressedRows& cross = gram_.cross;
  for (const int level : cross.rows) {
    for (Index k = cross.starts[level]; k < cross.starts[level + 1]; ++k)
      stretches_[cross.positions[k]].push_back({level, k});
  }
  // Each factor adds no more than its largest square, and each other column its own.
  Vector squares = Vector::Zero(problem.data.predictors);
  for (Index k = free_rank_; k < gram_.diagonal.size(); ++k)
    squares[gram_.columns[k]] = gram_.diagonal[k];
  for (const Categorical& each : problem.data.categoricals) {
    auto own = squares.segment(each.first_column, each.levels);
    largest_eigenvalue_ += own.maxCoeff();
    own.setZero();
  }
  largest_eigenvalue_ += squares.sum();
}

FactorGram LevelElimination::place_columns(const Problem& problem) {
  const Categorical* factor = dominant_factor(problem.data, problem.penalty_factor);
  if (factor == nullptr) throw Declined();
  const Index count = size_of(scaling_.free);
  Symmetric free(count);
  free.lower() =
      combination_products(problem.data, scaling_.centre, rows_.rows,
                           slopes_on(scaling_.free, scaling_, Matrix::Identity(count, count)));
  const Cholesky own(std::move(free));
  free_log_determinant_ = own.log_determinant();
  const Indices& dependent = own.dependent();
  Indices used;
  for (Index k = 0; k < count; ++k) {
    if (!std::binary_search(dependent.begin(), dependent.end(), k))
      used.push_back(scaling_.free[k]);
  }
  free_rank_ = size_of(used) + (problem.intercept ? 1 : 0);
  used.insert(used.end(), scaling_.penalised.begin(), scaling_.penalised.end());
  return {problem, std::move(used), *factor};
}

LevelElimination::Factorisation::Factorisation(const LevelElimination& system, Vector shifts)
    : system_(system),
      shifts_(std::move(shifts)),
      pivots_(system.gram_.diagonal.tail(system.gram_.levels()) +
              Vector::NullaryExpr(system.gram_.levels(),
                                  [&](Index l) { return shifts_[system.level_column(l)]; })),
      rest_(complement()) {
  if (!rest_.dependent().empty()) throw Declined();
}

template <class Visit>
void LevelElimination::by_places(Visit visit) const {
  const CompressedRows& cross = gram_.cross;
  parallel_chunks(gram_.others, 32, product_of(100, cross.entries()),
                  [&](Index first, Index count) {
                    for (Index place = first; place < first + count; ++place) {
                      for (const auto [level, start] : stretches_[place])
                        visit(place, level, start, cross.starts[level + 1]);
                    }
                  });
}

Symmetric LevelElimination::Factorisation::complement() const {
  const FactorGram& gram = system_.gram_;
  Symmetric matrix(gram.others);
  auto lower = matrix.lower();
  for (const int k : gram.own.rows) {
    lower(k, k) = gram.diagonal[k] + (k < system_.free_rank_ ? 0 : shifts_[gram.columns[k]]);
    for (Index a = gram.own.starts[k]; a < gram.own.starts[k + 1]; ++a) {
      const auto [left, down] = std::minmax(k, gram.own.positions[a]);
      lower(down, left) = gram.own.values[a];
    }
  }
  const double* values = gram.cross.values.data();
  const int* places = gram.cross.positions.data();
  system_.by_places([&](Index place, Index level, Index first, Index end) {
    const double ratio = values[first] / pivots_[level];
    double* column = &lower(0, place);
    for (Index k = first; k < end; ++k) column[places[k]] -= ratio * values[k];
  });
  return matrix;
}

double LevelElimination::Factorisation::log_determinant() const {
  const FactorGram& gram = system_.gram_;
  double sum = rest_.log_determinant() - system_.free_log_determinant_;
  for (Index k = system_.free_rank_; k < gram.others; ++k)
    sum -= std::log(shifts_[gram.columns[k]]);
  for (Index k = gram.others; k < size_of(gram.columns); ++k)
    sum += std::log1p(gram.diagonal[k] / shifts_[gram.columns[k]]);
  return sum;
}

Matrix LevelElimination::Factorisation::solve(const Matrix& rhs) const {
  const FactorGram& gram = system_.gram_;
  const CompressedRows& cross = gram.cross;
  Matrix x = Matrix::Zero(rhs.rows(), rhs.cols());
  Matrix rest = Matrix::NullaryExpr(gram.others, rhs.cols(), [&](Index k, Index y) {
    return gram.columns[k] == kOnes ? 0 : rhs(gram.columns[k], y);
  });
  for (const int l : cross.rows) {
    auto own = x.row(system_.level_column(l)) = rhs.row(system_.level_column(l)) / pivots_[l];
    for (Index k = cross.starts[l]; k < cross.starts[l + 1]; ++k)
      rest.row(cross.positions[k]) -= cross.values[k] * own;
  }
  rest_.solve(rest);
  for (const int l : cross.rows) {
    for (Index k = cross.starts[l]; k < cross.starts[l + 1]; ++k)
      x.row(system_.level_column(l)) -= cross.values[k] / pivots_[l] * rest.row(cross.positions[k]);
  }
  for (Index k = 0; k < gram.others; ++k) {
    if (gram.columns[k] != kOnes) x.row(gram.columns[k]) = rest.row(k);
  }
  return x;
}

// One minus the shift times the diagonal of the inverse.
Vector LevelElimination::Factorisation::df() const {
  const FactorGram& gram = system_.gram_;
  const CompressedRows& cross = gram.cross;
  const Matrix inverse = rest_.inverse();
  Vector df = Vector::Zero(shifts_.size());
  for (Index k = system_.free_rank_; k < gram.others; ++k)
    df[gram.columns[k]] = 1 - shifts_[gram.columns[k]] * inverse(k, k);
  Vector parts(cross.entries());  // Of each level's quadratic form in the inverse.
  system_.by_places([&](Index place, Index /*level*/, Index first, Index end) {
    const double* column = &inverse(0, place);
    double sum = 0;
    for (Index k = first; k < end; ++k) sum += column[cross.positions[k]] * cross.values[k];
    parts[first] = cross.values[first] * (2 * sum - column[place] * cross.values[first]);
  });
  for (const int l : cross.rows) {
    const Index j = system_.level_column(l);
    const double form = parts.segment(cross.starts[l], cross.starts[l + 1] - cross.starts[l]).sum();
    df[j] = (gram.diagonal[gram.others + l] - shifts_[j] * form / pivots_[l]) / pivots_[l];
  }
  return df;
}

}  // namespace ridgecv
