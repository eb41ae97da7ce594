#include "core/data/combination.h"

#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {

double row_cost(const Data& data) {
  return to_double(data.sparse->dense_columns().size()) + 8 * data.sparse->entries_per_row();
}

Combination::Combination(const Data& data, const Mean& centre, const Matrix& slopes)
    : data_(data),
      centre_(centre),
      numeric_(data.sparse->dense_columns()),
      numeric_slopes_(select_rows(slopes, numeric_)),
      packed_slopes_(slopes.cols() > 1 ? Panels(transposed(numeric_slopes_)) : Panels(0, 0)) {
  const Indices& sparse = data.sparse->columns();
  if (sparse.empty()) return;
  sparse_slopes_.resize(slopes.cols(), size_of(sparse));
  Vector means(size_of(sparse));
  parallel_chunks(size_of(sparse), 1024, product_of(16, slopes.size()),
                  [&](Index first, Index count) {
                    for (Index p = first; p < first + count; ++p) {
                      sparse_slopes_.col(p) = slopes.row(sparse[p]);
                      means[p] = centre.high[sparse[p]] + centre.low[sparse[p]];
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
      out(i, 0) += sparse_offset_[0] + data_.sparse->dot(rows[i], sparse_slopes_.data());
      continue;
    }
    sum = sparse_offset_;
    data_.sparse->for_each(rows[i], [&](Index p, double x) {
      add_scaled(&sparse_slopes_(0, p), x, sum.data(), sum.size());
    });
    out.row(i) += sum;
  }
}

}  // namespace ridgecv
