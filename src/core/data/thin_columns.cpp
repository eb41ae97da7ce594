#include "core/data/thin_columns.h"

#include <numeric>

#include "core/parallel.h"

namespace ridgecv {

ThinColumns::ThinColumns(const Data& data, double most_share)
    : entries_per_row_(volume(data.factors.size())) {
  for (const Factor& factor : data.factors) {
    factors_.push_back({factor.codes, count(), factor.levels});
    for (Index level = 0; level < factor.levels; ++level) {
      columns_.push_back(factor.first_column + level);
    }
  }
  const Index levels = count();
  for (Index j = 0; j < data.predictors; ++j) {
    const Column& column = data.columns[j];
    if (column.level > 0) continue;
    const bool thin = column.sparse_rows != nullptr &&
                      volume(column.sparse_count) <= most_share * volume(data.rows);
    (thin ? columns_ : dense_columns_).push_back(j);
  }
  if (count() > levels) index_by_row(data, levels);
}

void ThinColumns::index_by_row(const Data& data, Index first_position) {
  starts_.assign(data.rows + 1, 0);
  for (Index p = first_position; p < count(); ++p) {
    const Column& column = data.columns[columns_[p]];
    for (Index k = 0; k < column.sparse_count; ++k) ++starts_[column.sparse_rows[k] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  positions_.resize(starts_.back());
  values_.resize(starts_.back());
  entries_per_row_ += volume(starts_.back()) / volume(std::max<Index>(data.rows, 1));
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

void index_thin_columns(Data& data, double most_share) {
  if (!data.thin) data.thin = std::make_shared<const ThinColumns>(data, most_share);
}

void measure_thin_columns(const ThinColumns& thin, RowSpan rows, const Vector& shares,
                          Marginals& marginals) {
  struct Sums {
    double mean = 0;
    double share = 0;
    double squares = 0;
    Index count = 0;
  };
  std::vector<Sums> sums(thin.count());
  for (Index i = 0; i < rows.size; ++i) {
    thin.for_each(rows[i], [&](Index p, double value) {
      sums[p].mean += shares[i] * value;
      sums[p].share += shares[i];
      ++sums[p].count;
    });
  }
  std::vector<double> offsets(thin.count(), 0);  // What rounding left out of each mean.
  for (Index i = 0; i < rows.size; ++i) {
    thin.for_each(rows[i], [&](Index p, double value) {
      const double deviation = value - sums[p].mean;
      offsets[p] += shares[i] * deviation;
      sums[p].squares += shares[i] * deviation * deviation;
    });
  }
  for (Index p = 0; p < thin.count(); ++p) {
    const Sums& own = sums[p];
    const bool full = own.count == rows.size;
    const double offset = full ? offsets[p] : 0;
    const double zeros = full ? 0 : std::max(1 - own.share, 0.0) * own.mean * own.mean;
    const Index j = thin.columns()[p];
    marginals.mean.high[j] = own.mean;
    marginals.mean.low[j] = offset;
    marginals.squares[j] = std::max(own.squares - offset * offset, 0.0) + zeros;
  }
}

}  // namespace ridgecv
