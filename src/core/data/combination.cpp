#include "core/data/combination.h"

#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {

double row_cost(const Data& data) {
  return to_double(data.sparse->dense_columns().size()) + 8 * data.sparse->entries_per_row();
}

Combination::Combination(const Data& data, const Mean& centre, const Indices& columns,
                         const Matrix& slopes)
    : data_(data), centre_(centre), numeric_(data.sparse->dense_columns()) {
  Indices row_of(data.predictors, -1);
  for (Index k = 0; k < size_of(columns); ++k) row_of[columns[k]] = k;
  numeric_slopes_ = Matrix::NullaryExpr(size_of(numeric_), slopes.cols(), [&](Index k, Index t) {
    return row_of[numeric_[k]] < 0 ? 0 : slopes(row_of[numeric_[k]], t);
  });
  if (slopes.cols() > 1) packed_slopes_ = Panels(transposed(numeric_slopes_));
  if (data.sparse->count() > 0) set_sparse_slopes(row_of, slopes);
}

void Combination::set_sparse_slopes(const Indices& row_of, const Matrix& slopes) {
  Indices sloped;
  for (const Index j : data_.sparse->columns()) {
    if (row_of[j] >= 0) sloped.push_back(j);
    slots_.push_back(row_of[j] < 0 ? 0 : size_of(sloped));
  }
  sparse_slopes_.resize(slopes.cols(), 1 + size_of(sloped));
  sparse_slopes_.col(0).setZero();
  Vector means = Vector::Zero(sparse_slopes_.cols());
  parallel_chunks(size_of(sloped), 1024, product_of(16, slopes.size()),
                  [&](Index first, Index count) {
                    for (Index k = first; k < first + count; ++k) {
                      sparse_slopes_.col(1 + k) = slopes.row(row_of[sloped[k]]);
                      means[1 + k] = centre_.high[sloped[k]] + centre_.low[sloped[k]];
                    }
                  });
  sparse_offset_ = -product(sparse_slopes_, means);
}

Matrix Combination::operator()(RowSpan rows) const {
  Matrix out(rows.size, numeric_slopes_.cols());
  assign(rows, out);
  return out;
}

void Combination::assign(RowSpan rows, Output out) const {
  const RowReader reader(data_, rows);
  if (out.cols() > 1) {
    assign_outer_product(out, reader.read_padded(numeric_, centre_), packed_slopes_);
  } else {
    out.setZero();
    Vector column(rows.size);
    for (Index k = 0; k < numeric_slopes_.size(); ++k) {
      reader.read(numeric_[k], centre_, column.data());
      simd::active().add_scaled(column.data(), numeric_slopes_(k), out.data(), rows.size);
    }
  }
  if (sparse_slopes_.size() > 0) add_sparse(rows, out);
}

void Combination::add_sparse(RowSpan rows, Output& out) const {
  const auto add_scaled = simd::active().add_scaled;
  Vector sum(out.cols());
  for (Index i = 0; i < rows.size; ++i) {
    if (out.cols() == 1) {
      double dot = 0;
      data_.sparse->for_each(rows[i],
                             [&](Index p, double x) { dot += x * sparse_slopes_(slots_[p]); });
      out(i, 0) += sparse_offset_[0] + dot;
      continue;
    }
    sum = sparse_offset_;
    data_.sparse->for_each(rows[i], [&](Index p, double x) {
      add_scaled(&sparse_slopes_(0, slots_[p]), x, sum.data(), sum.size());
    });
    out.row(i) += sum;
  }
}

}  // namespace ridgecv
