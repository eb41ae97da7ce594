#include "core/groups/level_elimination.h"

#include <cmath>
#include <utility>

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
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
      places_(problem.data.predictors, -1) {
  const Categorical* factor = dominant_factor(problem.data, problem.penalty_factor);
  if (factor == nullptr) throw Declined();
  place_columns(problem, *factor);
  add_own_products(problem.data);
  add_levels(problem.data, *factor);
  // Each factor adds no more than its largest square, and each other column its own.
  Vector squares = spread_rows(diagonal_, levels_, problem.data.predictors);
  for (Index k = free_rank_; k < rest_size(); ++k) squares[rest_[k]] = products_[k][0].value;
  for (const Categorical& each : problem.data.categoricals) {
    auto own = squares.segment(each.first_column, each.levels);
    largest_eigenvalue_ += own.maxCoeff();
    own.setZero();
  }
  largest_eigenvalue_ += squares.sum();
}

void LevelElimination::place_columns(const Problem& problem, const Categorical& factor) {
  const Index count = size_of(scaling_.free);
  Symmetric free(count);
  free.lower() =
      combination_products(problem.data, scaling_.centre, rows_.rows,
                           slopes_on(scaling_.free, scaling_, Matrix::Identity(count, count)));
  const Cholesky own(std::move(free));
  free_log_determinant_ = own.log_determinant();
  if (problem.intercept) rest_.push_back(-1);
  const Indices& dependent = own.dependent();
  for (Index k = 0; k < count; ++k) {
    if (!std::binary_search(dependent.begin(), dependent.end(), k))
      rest_.push_back(scaling_.free[k]);
  }
  free_rank_ = rest_size();
  for (const Index j : scaling_.penalised) {
    const bool is_level = j >= factor.first_column && j < factor.first_column + factor.levels;
    (is_level ? levels_ : rest_).push_back(j);
  }
  for (Index k = problem.intercept ? 1 : 0; k < rest_size(); ++k) places_[rest_[k]] = k;
}

// The sparse columns are not centred, which the intercept makes up for.
template <class Visit>
void LevelElimination::for_each_row(const Data& data, const Rows& rows, Visit visit) const {
  const SparseColumns& sparse = *data.sparse;
  const Indices& dense = sparse.dense_columns();
  const Index height = rows_per_block(size_of(dense));
  std::vector<Entry> entries;
  const auto add = [&](Index j, double x) {
    if (places_[j] >= 0) entries.push_back({places_[j], x / scaling_.divisor[j]});
  };
  for (Index first = 0; first < size_of(rows); first += height) {
    checkpoint();
    const RowSpan block = RowSpan(rows).slice(first, height);
    const Matrix values = RowReader(data, block).read_padded(dense, scaling_.centre);
    for (Index i = 0; i < block.size; ++i) {
      entries.clear();
      if (!rest_.empty() && rest_[0] < 0) entries.push_back({0, 1});
      for (Index k = 0; k < values.cols(); ++k) add(dense[k], values(i, k));
      sparse.for_each(block[i], [&](Index p, double x) { add(sparse.columns()[p], x); });
      std::sort(entries.begin(), entries.end(),
                [](const Entry& a, const Entry& b) { return a.place < b.place; });
      visit(rows_.shares[rows_.position[block[i]]], entries);
    }
  }
}

void LevelElimination::add_own_products(const Data& data) {
  Symmetric sums(rest_size());
  auto products = sums.lower();
  for_each_row(data, rows_.rows, [&](double share, const std::vector<Entry>& entries) {
    for (auto a = entries.begin(); a != entries.end(); ++a) {
      for (auto b = a; b != entries.end(); ++b)
        products(b->place, a->place) += share * a->value * b->value;
    }
  });
  products_.resize(rest_size());
  for (Index k = 0; k < rest_size(); ++k) {
    for (Index i = k; i < rest_size(); ++i) {
      if (i == k || products(i, k) != 0) products_[k].push_back({i, products(i, k)});
    }
  }
}

void LevelElimination::add_levels(const Data& data, const Categorical& factor) {
  std::vector<Rows> by_code(factor.levels + 1);
  for (const int row : rows_.rows) by_code[factor.codes[row]].push_back(row);
  diagonal_.setZero(size_of(levels_));
  stretches_.resize(rest_size());
  starts_ = {0};
  Vector sums = Vector::Zero(rest_size());
  for (Index level = 0; level < size_of(levels_); ++level) {
    const double divisor = scaling_.divisor[levels_[level]];
    Indices touched;
    for_each_row(data, by_code[levels_[level] - factor.first_column + 1],
                 [&](double share, const std::vector<Entry>& entries) {
                   diagonal_[level] += share / divisor / divisor;
                   for (const Entry& entry : entries) {
                     if (sums[entry.place] == 0) touched.push_back(entry.place);
                     sums[entry.place] += share * entry.value;
                   }
                 });
    std::sort(touched.begin(), touched.end());
    touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
    for (const Index place : touched) {
      stretches_[place].push_back({level, size_of(overlap_)});
      overlap_.push_back({place, std::exchange(sums[place], 0) / divisor});
    }
    starts_.push_back(size_of(overlap_));
  }
}

LevelElimination::Factorisation::Factorisation(const LevelElimination& system, Vector shifts)
    : system_(system),
      shifts_(std::move(shifts)),
      pivots_(system.diagonal_ + select_rows(shifts_, system.levels_)),
      rest_(complement()) {
  if (!rest_.dependent().empty()) throw Declined();
}

template <class Visit>
void LevelElimination::by_places(Visit visit) const {
  parallel_chunks(rest_size(), 32, product_of(100, overlap_.size()), [&](Index first, Index count) {
    for (Index place = first; place < first + count; ++place) {
      for (const auto [level, start] : stretches_[place]) {
        visit(place, level, overlap_.data() + start, overlap_.data() + starts_[level + 1]);
      }
    }
  });
}

Symmetric LevelElimination::Factorisation::complement() const {
  const LevelElimination& s = system_;
  Symmetric matrix(s.rest_size());
  auto lower = matrix.lower();
  for (Index k = 0; k < s.rest_size(); ++k) {
    for (const Entry& entry : s.products_[k]) lower(entry.place, k) = entry.value;
    if (k >= s.free_rank_) lower(k, k) += shifts_[s.rest_[k]];
  }
  s.by_places([&](Index place, Index level, const Entry* first, const Entry* end) {
    const double ratio = first->value / pivots_[level];
    double* column = &lower(0, place);
    for (const Entry* b = first; b != end; ++b) column[b->place] -= ratio * b->value;
  });
  return matrix;
}

double LevelElimination::Factorisation::log_determinant() const {
  const LevelElimination& s = system_;
  double sum = rest_.log_determinant() - s.free_log_determinant_;
  for (Index k = s.free_rank_; k < s.rest_size(); ++k) sum -= std::log(shifts_[s.rest_[k]]);
  for (Index l = 0; l < pivots_.size(); ++l)
    sum += std::log1p(s.diagonal_[l] / shifts_[s.levels_[l]]);
  return sum;
}

Matrix LevelElimination::Factorisation::solve(const Matrix& rhs) const {
  const LevelElimination& s = system_;
  Matrix x = Matrix::Zero(rhs.rows(), rhs.cols());
  Matrix rest = Matrix::NullaryExpr(s.rest_size(), rhs.cols(), [&](Index k, Index y) {
    return s.rest_[k] < 0 ? 0 : rhs(s.rest_[k], y);
  });
  for (Index l = 0; l < pivots_.size(); ++l) {
    auto own = x.row(s.levels_[l]) = rhs.row(s.levels_[l]) / pivots_[l];
    for (Index k = s.starts_[l]; k < s.starts_[l + 1]; ++k)
      rest.row(s.overlap_[k].place) -= s.overlap_[k].value * own;
  }
  rest_.solve(rest);
  for (Index l = 0; l < pivots_.size(); ++l) {
    for (Index k = s.starts_[l]; k < s.starts_[l + 1]; ++k) {
      x.row(s.levels_[l]) -= s.overlap_[k].value / pivots_[l] * rest.row(s.overlap_[k].place);
    }
  }
  for (Index k = 0; k < s.rest_size(); ++k) {
    if (s.rest_[k] >= 0) x.row(s.rest_[k]) = rest.row(k);
  }
  return x;
}

// One minus the shift times the diagonal of the inverse.
Vector LevelElimination::Factorisation::df() const {
  const LevelElimination& s = system_;
  const Matrix inverse = rest_.inverse();
  Vector df = Vector::Zero(shifts_.size());
  for (Index k = s.free_rank_; k < s.rest_size(); ++k)
    df[s.rest_[k]] = 1 - shifts_[s.rest_[k]] * inverse(k, k);
  Vector parts(size_of(s.overlap_));  // Of each level's quadratic form in the inverse.
  s.by_places([&](Index place, Index /*level*/, const Entry* first, const Entry* end) {
    const double* column = &inverse(0, place);
    double sum = 0;
    for (const Entry* b = first; b != end; ++b) sum += column[b->place] * b->value;
    parts[first - s.overlap_.data()] = first->value * (2 * sum - column[place] * first->value);
  });
  for (Index l = 0; l < pivots_.size(); ++l) {
    const double form = parts.segment(s.starts_[l], s.starts_[l + 1] - s.starts_[l]).sum();
    df[s.levels_[l]] = (s.diagonal_[l] - shifts_[s.levels_[l]] * form / pivots_[l]) / pivots_[l];
  }
  return df;
}

}  // namespace ridgecv
