#include "core/data/sparse_columns.h"

#include <numeric>

#include "core/parallel.h"

namespace ridgecv {

SparseColumns::SparseColumns(const Data& data, double most_share)
    : entries_per_row_(to_double(data.categoricals.size())) {
  for (const Categorical& variable : data.categoricals) {
    categoricals_.push_back({variable.codes, count(), variable.levels});
    for (Index level = 0; level < variable.levels; ++level) {
      columns_.push_back(variable.first_column + level);
    }
  }
  const Index levels = count();
  for (Index j = 0; j < data.predictors; ++j) {
    const Column& column = data.columns[j];
    if (column.level > 0) continue;
    const bool sparse = column.sparse_rows != nullptr &&
                        to_double(column.sparse_count) <= most_share * to_double(data.rows);
    (sparse ? columns_ : dense_columns_).push_back(j);
  }
  const auto has_entries = [&](Index j) { return data.columns[j].sparse_count > 0; };
  filled_ = std::stable_partition(columns_.begin() + levels, columns_.end(), has_entries) -
            columns_.begin();
  if (count() > levels) index_by_row(data, levels);
}

void SparseColumns::index_by_row(const Data& data, Index first_position) {
  starts_.assign(data.rows + 1, 0);
  for (Index p = first_position; p < count(); ++p) {
    const Column& column = data.columns[columns_[p]];
    for (Index k = 0; k < column.sparse_count; ++k) ++starts_[column.sparse_rows[k] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  positions_.resize(starts_.back());
  values_.resize(starts_.back());
  entries_per_row_ += to_double(starts_.back()) / to_double(std::max<Index>(data.rows, 1));
  Indices next = starts_;
  for (Index p = first_position; p < count(); ++p) {
    if (p % 256 == 0) checkpoint();
    const Column& column = data.columns[columns_[p]];
    for (Index k = 0; k < column.sparse_count; ++k) {
      const Index at = next[column.sparse_rows[k]]++;
      positions_[at] = static_cast<int>(p);
      values_[at] = column.reals[k] * data.units[columns_[p]];
    }
  }
}

void SparseColumns::add_product(RowSpan rows, const Panels& slopes, Output out) const {
  for (Index k = 0; k < out.cols(); k += kPanel) {
    simd::active().add_sparse_product(view(rows), slopes.panel(k / kPanel), &out(0, k),
                                      out.outerStride(), std::min(kPanel, out.cols() - k));
  }
}

void SparseColumns::add_transposed_product(RowSpan rows, const View& values, Panels& sums) const {
  for (Index k = 0; k < values.columns; k += kPanel) {
    simd::active().add_sparse_transposed_product(
        view(rows), values.middle_columns(k, std::min(kPanel, values.columns - k)).block(),
        sums.panel(k / kPanel));
  }
}

void index_sparse_columns(Data& data, double most_share) {
  if (!data.sparse) data.sparse = std::make_shared<const SparseColumns>(data, most_share);
}

void measure_sparse_columns(const SparseColumns& sparse, RowSpan rows, const Vector& shares,
                            Marginals& marginals) {
  struct Sums {
    double mean = 0;
    double share = 0;
    double squares = 0;
    Index count = 0;
  };
  std::vector<Sums> sums(sparse.count());
  for (Index i = 0; i < rows.size; ++i) {
    sparse.for_each(rows[i], [&](Index p, double value) {
      sums[p].mean += shares[i] * value;
      sums[p].share += shares[i];
      ++sums[p].count;
    });
  }
  std::vector<double> offsets(sparse.count(), 0);  // What rounding left out of each mean.
  for (Index i = 0; i < rows.size; ++i) {
    sparse.for_each(rows[i], [&](Index p, double value) {
      const double deviation = value - sums[p].mean;
      offsets[p] += shares[i] * deviation;
      sums[p].squares += shares[i] * deviation * deviation;
    });
  }
  for (Index p = 0; p < sparse.count(); ++p) {
    const Sums& own = sums[p];
    const bool full = own.count == rows.size;
    const double offset = full ? offsets[p] : 0;
    const double zeros = full ? 0 : std::max(1 - own.share, 0.0) * own.mean * own.mean;
    const Index j = sparse.columns()[p];
    marginals.mean.high[j] = own.mean;
    marginals.mean.low[j] = offset;
    marginals.squares[j] = std::max(own.squares - offset * offset, 0.0) + zeros;
  }
}

}  // namespace ridgecv
