#include "core/routes/factor_gram.h"

#include <utility>

#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// Sums the rows of [B C'] in turn (Gustavson, 1978).
class GramRows {
 public:
  GramRows(const Problem& problem, const DualRows& rows, const Scaling& scaling,
           const FactorGram& gram)
      : rows_(rows),
        scaling_(scaling),
        columns_(gram.columns),
        sparse_(*problem.data.sparse),
        is_sparse_(columns_.size()),
        sums_(Vector::Zero(size_of(columns_))) {
    Indices place_of(problem.data.predictors, -1);
    for (Index k = 0; k < size_of(columns_); ++k) {
      if (columns_[k] != kOnes) place_of[columns_[k]] = k;
    }
    for (const Index j : sparse_.columns()) {
      places_.push_back(place_of[j]);
      if (place_of[j] >= 0) is_sparse_[place_of[j]] = true;
    }
    Indices dense;
    for (Index k = problem.intercept ? 1 : 0; k < gram.others; ++k) {
      if (!is_sparse_[k]) dense.push_back(columns_[k]);
    }
    dense_products_ = mean_products(problem, rows, scaling.centre, dense);
    list_entries(gram.others);
  }

  double square(Index k) const {
    if (columns_[k] == kOnes) return 1;
    const double spread = scaling_.spread[columns_[k]] / divisor(k);
    return spread * spread + mean(k) * mean(k);
  }

  // Calls store(place, product) for the pairs that belong to column k. A dense column has its
  // products with all sparse ones, and otherwise the earlier of two has theirs.
  template <class Store>
  void visit(Index k, Store store) {
    if (is_sparse_[k]) {
      for (const Index other : sum_sparse(k))
        store(other, std::exchange(sums_[other], 0) / divisor(k) / divisor(other));
      return;
    }
    for (Index other = 0; other < size_of(columns_); ++other) {
      if (other <= k && !is_sparse_[other]) continue;
      store(other, columns_[k] == kOnes ? mean(other)
                                        : dense_products_(columns_[other], next_dense_) /
                                              divisor(k) / divisor(other));
    }
    if (columns_[k] != kOnes) ++next_dense_;
  }

 private:
  double divisor(Index k) const { return scaling_.divisor[columns_[k]]; }
  double mean(Index k) const {
    const Index j = columns_[k];
    return is_sparse_[k] ? (scaling_.centre.high[j] + scaling_.centre.low[j]) / divisor(k) : 0;
  }

  void list_entries(Index others) {
    CompressedRows by_row;
    for (Index i = 0; i < rows_.trained(); ++i) {
      sparse_.for_each(rows_.rows[i], [&](Index p, double x) {
        if (places_[p] >= 0 && places_[p] < others) by_row.add(places_[p], rows_.shares[i] * x);
      });
      by_row.end_row();
    }
    entries_ = by_row.transposed(others);
  }

  // Returns the places that it has added to.
  Indices sum_sparse(Index k) {
    Indices touched;
    for (Index a = entries_.starts[k]; a < entries_.starts[k + 1]; ++a) {
      sparse_.for_each(rows_.rows[entries_.positions[a]], [&](Index p, double x) {
        if (places_[p] <= k) return;
        if (sums_[places_[p]] == 0) touched.push_back(places_[p]);
        sums_[places_[p]] += entries_.values[a] * x;
      });
    }
    return touched;
  }

  const DualRows& rows_;
  const Scaling& scaling_;
  const Indices& columns_;
  const SparseColumns& sparse_;
  Indices places_;               // By sparse position, or -1.
  std::vector<bool> is_sparse_;  // By place.
  CompressedRows entries_;       // Of the other sparse columns, times their rows' shares.
  Matrix dense_products_;
  Index next_dense_ = 0;
  Vector sums_;
};

}  // namespace

FactorGram::FactorGram(const Problem& problem, Indices used, const Categorical& factor)
    : columns(std::move(used)) {
  if (problem.intercept) columns.insert(columns.begin(), kOnes);
  const auto is_other = [&](Index j) {
    return j < factor.first_column || j >= factor.first_column + factor.levels;
  };
  others = std::stable_partition(columns.begin(), columns.end(), is_other) - columns.begin();
}

// The processor can foresee the end of a row that is as long as the one before it.
void FactorGram::sort_levels(CompressedRows& with_levels) {
  Indices lengths(levels());
  for (const int level : with_levels.positions) ++lengths[level];
  Indices order = index_range(0, levels());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return lengths[a] < lengths[b]; });
  const Indices before(columns.begin() + others, columns.end());
  Rows moved_to(levels());
  for (Index k = 0; k < levels(); ++k) {
    columns[others + k] = before[order[k]];
    moved_to[order[k]] = static_cast<int>(k);
  }
  diagonal.tail(levels()) = select_rows(diagonal.tail(levels()), order);
  for (int& level : with_levels.positions) level = moved_to[level];
}

bool FactorGram::sum(const Problem& problem, const DualRows& rows, const Scaling& scaling,
                     double most) {
  GramRows sums(problem, rows, scaling, *this);
  diagonal = Vector::NullaryExpr(size_of(columns), [&](Index k) { return sums.square(k); });
  CompressedRows with_levels;
  for (Index k = 0; k < others; ++k) {
    checkpoint();
    sums.visit(k, [&](Index place, double product) {
      if (product == 0) return;
      place < others ? own.add(place, product) : with_levels.add(place - others, product);
    });
    own.end_row();
    with_levels.end_row();
    if (to_double(own.entries() + with_levels.entries()) > most) return false;
  }
  sort_levels(with_levels);
  cross = with_levels.transposed(levels());
  return true;
}

}  // namespace ridgecv
