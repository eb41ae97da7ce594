// Matrix products on the vector routines and the thread pool.
#pragma once

#include "core/simd/simd.h"
#include "core/types.h"

namespace ridgecv {

using simd::kPanel;

inline Index padded(Index count) { return ceil_div(count, kPanel) * kPanel; }

inline Vector with_padding(const Vector& x) {
  Vector longer = Vector::Zero(padded(x.size()));
  longer.head(x.size()) = x;
  return longer;
}

// A read-only look at a matrix, a vector or a block of either.
struct View {
  const double* data;
  Index rows;
  Index columns;
  Index row_step;
  Index column_step;

  View(const double* first, Index height, Index width, Index down, Index across)
      : data(first), rows(height), columns(width), row_step(down), column_step(across) {}
  template <class Stored>
  View(const Eigen::DenseBase<Stored>& m)
      : View(m.derived().data(), m.rows(), m.cols(), m.derived().rowStride(),
             m.derived().colStride()) {}

  View transposed() const { return {data, columns, rows, column_step, row_step}; }
  View middle_columns(Index first, Index count) const {
    return {data + first * column_step, rows, count, row_step, column_step};
  }
  simd::Block block() const { return {data, column_step, rows, columns}; }
};

inline View transposed(const View& m) { return m.transposed(); }

using Output = Eigen::Ref<Matrix>;

// A matrix repacked for products: each kPanel of its rows is one panel.
class Panels {
 public:
  Panels(Index width, Index depth)
      : width_(width), depth_(depth), storage_(kPanel * depth, ceil_div(width, kPanel)) {}
  explicit Panels(const View& m);
  static Panels zero(Index width, Index depth);

  void add(const Panels& other) { storage_ += other.storage_; }
  void unpack_transposed(Output out) const;

  Index width() const { return width_; }
  Index depth() const { return depth_; }
  Index count() const { return storage_.cols(); }
  Index step() const { return storage_.rows(); }
  double* panel(Index p) { return storage_.data() + p * step(); }
  const double* panel(Index p) const { return storage_.data() + p * step(); }

 private:
  Index width_;
  Index depth_;
  Matrix storage_;
};

// kLower computes the lower triangle and the whole of each kPanel-square diagonal tile.
enum class Part { kAll, kLower };

// c += factor * a * b
void add_product(Output c, double factor, const View& a, const View& b, Part part = Part::kAll);

// c += a * b'
void add_outer_product(Output c, const Panels& a, const Panels& b, Part part = Part::kAll);

// c = a * b', for a column-major a with a padded number of rows. Saves packing a, and b is reused.
// With kLower, b is lower triangular.
void assign_outer_product(Output c, const View& a, const Panels& b, Part b_part = Part::kAll);

Matrix product(const View& a, const View& b);

// The dot product of each column of a with the same column of b.
Vector column_dots(const View& a, const View& b);

}  // namespace ridgecv
