#include "core/data/data.h"

#include <cmath>
#include <numeric>

#include "core/linalg/extended.h"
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
  Mean sum{a + b, Vector(a.size())};
  for (Index i = 0; i < a.size(); ++i) sum.low[i] = two_sum(a[i], b[i]).low;
  return sum;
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

std::optional<NotFinite> Data::inspect(Index column, RowSpan present) {
  const Column& source = columns[column];
  if (source.generated() || source.level > 0) return std::nullopt;
  if (source.dense_reals() && present.size == rows) {  // The usual column passes in one quick look.
    const double squares = simd::active().dot(source.reals, source.reals, rows);
    if (safe_magnitude(squares)) return std::nullopt;
  }
  const bool sparse = source.sparse_rows != nullptr;
  const RowSpan stored = sparse ? RowSpan(source.sparse_rows, source.sparse_count) : present;
  double largest = 0;
  for (Index i = 0; i < stored.size; ++i) {
    if (sparse && weight(stored[i]) == 0) continue;
    const double size = std::abs(sparse ? source.reals[i] : stored_value(source, stored[i]));
    if (!(size < kInfinity)) return NotFinite(stored[i], column);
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

const Matrix& RowReader::generated() const {
  if (data_.generate) std::call_once(generating_, [&] { generated_ = data_.generate(rows_); });
  return generated_;
}

void RowReader::read_sparse(const Column& source, double* out) const {
  const int* begin = source.sparse_rows;
  const int* end = begin + source.sparse_count;
  std::fill_n(out, rows_.size, 0.0);
  const int* at = std::lower_bound(begin, end, rows_[0]);
  if (consecutive_) {
    for (; at < end && *at <= rows_[rows_.size - 1]; ++at)
      out[*at - rows_[0]] = source.reals[at - begin];
    return;
  }
  for (Index i = 0; i < rows_.size; ++i) {
    if (i > 0 && rows_[i] < rows_[i - 1]) at = std::lower_bound(begin, at, rows_[i]);
    while (at < end && *at < rows_[i]) ++at;
    if (at < end && *at == rows_[i]) out[i] = source.reals[at - begin];
  }
}

void RowReader::read(Index column, double high, double low, double* out) const {
  if (rows_.size == 0) return;
  const Column source = data_.columns[column];
  const double* values = out;
  if (source.generated()) {
    values = generated().col(column).data();
  } else if (source.sparse_rows != nullptr) {
    read_sparse(source, out);
  } else if (source.reals == nullptr) {
    for (Index i = 0; i < rows_.size; ++i) out[i] = stored_value(source, rows_[i]);
  } else if (consecutive_) {
    values = source.reals + rows_[0];
  } else {
    for (Index i = 0; i < rows_.size; ++i) out[i] = source.reals[rows_[i]];
  }
  simd::active().centre(values, rows_.size, data_.units[column], high, low, out);
}

// A block's stretch of each column is too short for the processor to fetch ahead by itself.
void RowReader::read(const Indices& columns, const Mean& centre, Eigen::Ref<Matrix> out) const {
  using simd::kReadTogether;
  out.bottomRows(out.rows() - rows_.size).setZero();
  const auto is_dense = [&](Index k) {
    return k < out.cols() && data_.columns[columns[k]].dense_reals();
  };
  for (Index first = 0; first < out.cols();) {
    simd::ColumnRead reads[kReadTogether];
    Index count = 0;
    for (Index k = first; count < kReadTogether && is_dense(k); ++k) {
      const Index j = columns[k];
      const Index later = is_dense(k + 2 * kReadTogether) ? columns[k + 2 * kReadTogether] : j;
      reads[count++] = {data_.columns[j].reals, data_.columns[later].reals,
                        data_.units[j],         centre.high[j],
                        centre.low[j],          out.col(k).data()};
    }
    if (count == kReadTogether) {
      simd::active().read_together(reads, rows_.rows, rows_.size, consecutive_);
      first += count;
    } else {
      read(columns[first], centre, out.col(first).data());
      ++first;
    }
  }
}

Matrix RowReader::read_padded(const Indices& columns, const Mean& centre) const {
  Matrix block(padded(rows_.size), size_of(columns));
  read(columns, centre, block);
  return block;
}

Matrix RowReader::responses(const Mean& centre) const {
  Matrix block(rows_.size, data_.responses());
  read(index_range(data_.predictors, data_.width()), centre, block);
  return block;
}

}  // namespace ridgecv
