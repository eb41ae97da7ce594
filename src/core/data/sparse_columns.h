// The columns that are mostly zero: the levels of factors, and the sparser columns of a sparse
// matrix. They are visited a row at a time and never expanded. All others are read as dense.
#pragma once

#include "core/data/summary.h"
#include "core/linalg/product.h"

namespace ridgecv {

class SparseColumns {
 public:
  // A column of a sparse matrix belongs here if it stores at most `most_share` of its rows.
  SparseColumns(const Data& data, double most_share);

  // The predictor at each sparse position, and the predictors that are not sparse.
  const Indices& columns() const { return columns_; }
  const Indices& dense_columns() const { return dense_columns_; }
  Index count() const { return size_of(columns_); }
  Index filled() const { return filled_; }  // The columns with no entry come after so many.
  double entries_per_row() const { return entries_per_row_; }

  // Calls visit(position, value) for the row's entries, by rising position.
  template <class Visit>
  void for_each(int row, Visit visit) const {
    for (const Categorical& variable : categoricals_) {
      const int code = variable.codes[row];
      if (code > 0) visit(variable.first_column + code - 1, 1.0);
      if (code == kMissingInteger) visit(variable.first_column, kNaN);
    }
    if (starts_.empty()) return;
    const Index end = starts_[row + 1];
    for (Index k = starts_[row]; k < end; ++k) visit(Index{positions_[k]}, values_[k]);
  }

  simd::SparseRows view(RowSpan rows) const {
    return {categoricals_.data(),
            size_of(categoricals_),
            starts_.empty() ? nullptr : starts_.data(),
            positions_.data(),
            values_.data(),
            rows.rows,
            rows.size};
  }

  // out += these rows * slopes, and sums += these rows' * values. The columns of the slopes and of
  // the sums are the rows of panels.
  void add_product(RowSpan rows, const Panels& slopes, Output out) const;
  void add_transposed_product(RowSpan rows, const View& values, Panels& sums) const;

 private:
  void index_by_row(const Data& data, Index first_position);

  Indices columns_;
  Indices dense_columns_;
  std::vector<Categorical> categoricals_;  // Their `first_column` is a sparse position.
  Indices starts_;
  std::vector<int> positions_;
  Vector values_;
  double entries_per_row_;
  Index filled_ = 0;
};

// Sets data.sparse. The sparse columns' units must be final.
void index_sparse_columns(Data& data, double most_share = kSparseShare);

// Sets the means and squares of the sparse columns, for rows with these shares (which sum to 1).
void measure_sparse_columns(const SparseColumns& sparse, RowSpan rows, const Vector& shares,
                            Marginals& marginals);

}  // namespace ridgecv
