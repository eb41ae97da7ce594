#include "core/data/origins.h"

#include <array>

#include "core/parallel.h"

namespace ridgecv {
namespace {

// Two numbers within a factor of 2 have an exact difference. Most columns fail in their first rows.
bool subtracts_exactly(const Data& data, Index column, const GroupedRows& grouped,
                       const Vector& origins) {
  constexpr Index kBlock = 64;
  std::array<double, kBlock> values{};
  for (Index first = 0; first < size_of(grouped.rows); first += kBlock) {
    const RowSpan rows = RowSpan(grouped.rows).slice(first, kBlock);
    RowReader(data, rows).read(column, 0, 0, values.data());
    for (Index i = 0; i < rows.size; ++i) {
      const double origin = origins[grouped.groups[first + i]];
      if (std::abs(values[i] - origin) > std::min(std::abs(values[i]), std::abs(origin)))
        return false;
    }
  }
  return true;
}

}  // namespace

Matrix sample_origins(const Data& data, const Indices& columns, const GroupedRows& grouped) {
  constexpr Index kSample = 3;
  std::vector<Rows> samples(grouped.count);
  Index unfinished = grouped.count;
  for (Index i = 0; i < size_of(grouped.rows) && unfinished > 0; ++i) {
    Rows& sample = samples[grouped.groups[i]];
    if (size_of(sample) == kSample) continue;
    sample.push_back(grouped.rows[i]);
    if (size_of(sample) == kSample) --unfinished;
  }
  Rows rows;
  for (Rows& sample : samples) {
    sample.resize(kSample, Rows::value_type{sample[0]});
    rows.insert(rows.end(), sample.begin(), sample.end());
  }
  const Matrix values = RowReader(data, rows).read_padded(columns, Mean::zero(data.width()));
  Matrix origins(size_of(columns), grouped.count);
  for (Index a = 0; a < origins.rows(); ++a) {
    for (Index g = 0; g < grouped.count; ++g) {
      const double* x = &values(g * kSample, a);
      origins(a, g) = std::max(std::min(x[0], x[1]), std::min(std::max(x[0], x[1]), x[2]));
    }
  }
  return origins;
}

void keep_exact_origins(const Data& data, const Indices& columns, const GroupedRows& grouped,
                        Matrix& origins) {
  parallel_for(size_of(columns), product_of(grouped.rows.size(), columns.size()), [&](Index a) {
    if (!subtracts_exactly(data, columns[a], grouped, origins.row(a))) origins.row(a).setZero();
  });
}

}  // namespace ridgecv
