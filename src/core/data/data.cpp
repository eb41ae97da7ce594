#include "core/data/data.h"

#include <cmath>
#include <numeric>

#include "core/linalg/product.h"

namespace ridgecv {
namespace {

double stored_value(const Column& column, int row) {
  if (column.reals != nullptr) return column.reals[row];
  const int value = column.integers[row];
  if (value == kMissingInteger) return kNaN;
  return column.level > 0 ? static_cast<double>(value == column.level) : value;
}

}  // namespace

Mean Mean::of_sum(const Vector& a, const Vector& b) {
  const Vector sum = a + b;
  const Vector added = sum - a;
  return {sum, (a - (sum - added)) + (b - added)};
}

Vector Data::weights_of(RowSpan wanted) const {
  Vector found(wanted.size);
  for (Index i = 0; i < wanted.size; ++i) found[i] = weight(wanted[i]);
  return found;
}

Rows Data::present_rows() const {
  Rows present(rows);
  std::iota(present.begin(), present.end(), 0);
  if (weights == nullptr) return present;
  const auto absent = [&](int row) { return weights[row] == 0; };
  present.erase(std::remove_if(present.begin(), present.end(), absent), present.end());
  return present;
}

Indices Data::numeric_predictors() const {
  Indices numeric;
  for (Index j = 0; j < predictors; ++j) {
    if (columns[j].level == 0) numeric.push_back(j);
  }
  return numeric;
}

Index Data::stored_per_row() const {
  Index count = predictors;
  for (const Factor& factor : factors) count += 8 - factor.levels;
  return count;
}

double Data::value(Index column, int row) const {
  return stored_value(columns[column], row) * units[column];
}

std::optional<NotFinite> Data::inspect(Index column, RowSpan present) {
  double largest = 0;
  for (Index i = 0; i < present.size; ++i) {
    const double size = std::abs(stored_value(columns[column], present[i]));
    if (!(size < kInfinity)) return NotFinite(present[i], column);
    largest = std::max(largest, size);
  }
  if (largest > 0 && !safe_magnitude(largest)) {
    units[column] = std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));
  }
  return std::nullopt;
}

RowReader::RowReader(const Data& data, RowSpan rows) : data_(data), rows_(rows) {
  for (Index i = 1; i < rows.size && consecutive_; ++i) consecutive_ = rows[i] == rows[i - 1] + 1;
}

void RowReader::read(Index column, double high, double low, double* out) const {
  if (rows_.size == 0) return;
  const Column source = data_.columns[column];
  const double* values = out;
  if (source.reals == nullptr) {
    for (Index i = 0; i < rows_.size; ++i) out[i] = stored_value(source, rows_[i]);
  } else if (consecutive_) {
    values = source.reals + rows_[0];
  } else {
    for (Index i = 0; i < rows_.size; ++i) out[i] = source.reals[rows_[i]];
  }
  simd::active().centre(values, rows_.size, data_.units[column], high, low, out);
}

Matrix RowReader::read_padded(const Indices& columns, const Mean& centre) const {
  Matrix block(padded(rows_.size), size_of(columns));
  block.bottomRows(block.rows() - rows_.size).setZero();
  for (Index k = 0; k < block.cols(); ++k) read(columns[k], centre, block.col(k).data());
  return block;
}

Indices index_range(Index first, Index end) {
  Indices indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

}  // namespace ridgecv
