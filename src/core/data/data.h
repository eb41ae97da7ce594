// A view of the caller's predictors, responses and weights. Nothing here copies or expands them.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "core/simd/simd.h"
#include "core/thresholds.h"

namespace ridgecv {

inline constexpr int kMissingInteger = std::numeric_limits<int>::min();

// Exactly one of `reals` and `integers` is set, unless the column is generated.
struct Column {
  const double* reals = nullptr;
  const int* integers = nullptr;
  int level = 0;                     // If positive, the column indicates integers == level.
  const int* sparse_rows = nullptr;  // If set, `reals` holds only the values of these rising rows.
  Index sparse_count = 0;

  bool dense_reals() const { return reals != nullptr && sparse_rows == nullptr; }
  bool generated() const { return reals == nullptr && integers == nullptr; }
};

using simd::Categorical;

// A mean as an unevaluated sum, so that a mean of 1e9 costs an SD of 1 none of its digits.
struct Mean {
  Vector high;
  Vector low;

  static Mean zero(Index size) { return {Vector::Zero(size), Vector::Zero(size)}; }
  static Mean of_sum(const Vector& a, const Vector& b);
  auto minus(const Mean& other) const { return (high - other.high) + (low - other.low); }
};

struct NotFinite : std::exception {
  Index row;
  Index column;

  NotFinite(Index bad_row, Index bad_column) : row(bad_row), column(bad_column) {}
  const char* what() const noexcept override { return "The data hold a value that is not finite."; }
};

class SparseColumns;

// Columns are numbered predictors first, then responses.
struct Data {
  Index rows = 0;
  Index predictors = 0;
  std::vector<Column> columns;
  std::vector<Categorical> categoricals;
  const double* weights = nullptr;  // Null if all are 1.
  // The core sees each column times this power of two, which keeps its squares in range.
  Vector units;
  // If set, computes all predictors for any rows, because they would be too many to store.
  std::function<Matrix(RowSpan)> generate;
  std::shared_ptr<const SparseColumns> sparse;  // See index_sparse_columns().

  Index width() const { return size_of(columns); }
  double response_unit(Index response) const { return units[predictors + response]; }
  Index responses() const { return width() - predictors; }
  double weight(int row) const { return weights == nullptr ? 1 : weights[row]; }
  Vector weights_of(RowSpan wanted) const;

  // The rows of positive weight.
  Rows present_rows() const;

  // Finds the column's first value that is not finite, or else sets its unit.
  std::optional<NotFinite> inspect(Index column, RowSpan present);
};

// Whether values of this size can be squared, and squared again, without leaving a double's range.
inline bool safe_magnitude(double size) { return size > kLeastSafeValue && size < kMostSafeValue; }

// Reads the same rows from many columns.
class RowReader {
 public:
  RowReader(const Data& data, RowSpan rows);

  // The rows' generated predictors, made on first use. Ask before a parallel loop reads them, so
  // that its threads share that work.
  const Matrix& generated() const;

  void read(Index column, double high, double low, double* out) const;
  void read(Index column, const Mean& centre, double* out) const {
    read(column, centre.high[column], centre.low[column], out);
  }
  // As many of these columns as `out` has, with zeros under them.
  void read(const Indices& columns, const Mean& centre, Eigen::Ref<Matrix> out) const;
  // The centred columns, with zero rows added to make a padded number.
  Matrix read_padded(const Indices& columns, const Mean& centre) const;
  Matrix responses(const Mean& centre) const;

 private:
  void read_sparse(const Column& source, double* out) const;

  const Data& data_;
  RowSpan rows_;
  bool consecutive_ = true;
  mutable std::once_flag generating_;
  mutable Matrix generated_;
};

}  // namespace ridgecv
