// The vocabulary that the whole core shares.
#pragma once

#include <Eigen/Core>
#include <limits>
#include <numeric>
#include <vector>

namespace ridgecv {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Indices = std::vector<Index>;

// Row numbers are ints because R's are; every offset computed from one is an Index.
using Rows = std::vector<int>;

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
Index size_of(const std::vector<T>& items) {
  return static_cast<Index>(items.size());
}

inline Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }

template <class Size>
double to_double(Size size) {
  return static_cast<double>(size);
}

// For counts of operations or bytes: in doubles, so that it cannot overflow.
template <class... Sizes>
double product_of(Sizes... sizes) {
  return (to_double(sizes) * ...);
}

// Consecutive entries of someone else's list of rows.
struct RowSpan {
  const int* rows;
  Index size;

  RowSpan(const int* first, Index count) : rows(first), size(count) {}
  RowSpan(const Rows& all) : RowSpan(all.data(), size_of(all)) {}
  int operator[](Index i) const { return rows[i]; }
  RowSpan slice(Index first, Index most) const {
    return {rows + first, std::min(most, size - first)};
  }
};

// Penalties to solve for. Answers under `exact_from` are estimates, which are good for a few digits
// and cost nothing extra.
struct Grid {
  Vector lambda;
  double exact_from = 0;

  Index size() const { return lambda.size(); }
};

// One solution that a caller wants.
struct Target {
  double lambda;
  Index response;
  bool exact = true;
};
using Targets = std::vector<Target>;

// The core's one order: every penalty for the first response, then for the second, and so on.
inline Target target_at(const Grid& grid, Index position) {
  const double lambda = grid.lambda[position % grid.size()];
  return {lambda, position / grid.size(), lambda >= grid.exact_from};
}

inline Targets all_targets(const Grid& grid, Index responses) {
  Targets targets(grid.size() * responses);
  for (Index k = 0; k < size_of(targets); ++k) targets[k] = target_at(grid, k);
  return targets;
}

// The first penalty for the first response, the second for the second, and so on.
inline Targets paired_targets(const Vector& lambda) {
  Targets targets(lambda.size());
  for (Index k = 0; k < lambda.size(); ++k) targets[k] = {lambda[k], k};
  return targets;
}

inline Vector penalties_of(const Targets& targets) {
  return Vector::NullaryExpr(size_of(targets), [&](Index k) { return targets[k].lambda; });
}

inline Targets select_targets(const Targets& targets, const Indices& chosen) {
  Targets selected;
  for (const Index k : chosen) selected.push_back(targets[k]);
  return selected;
}

inline Matrix select_rows(const Matrix& x, const Indices& chosen) {
  return Matrix::NullaryExpr(size_of(chosen), x.cols(),
                             [&](Index i, Index k) { return x(chosen[i], k); });
}

// The reverse: the other rows are zero.
inline Matrix spread_rows(const Matrix& x, const Indices& chosen, Index rows) {
  Matrix spread = Matrix::Zero(rows, x.cols());
  for (Index i = 0; i < x.rows(); ++i) spread.row(chosen[i]) = x.row(i);
  return spread;
}

inline Matrix one_above_other(const Matrix& top, const Matrix& bottom) {
  Matrix both(top.rows() + bottom.rows(), top.cols());
  both << top, bottom;  // Nothing may throw in the middle of this.
  return both;
}

inline Matrix select_columns(const Matrix& x, const Indices& chosen) {
  Matrix selected(x.rows(), size_of(chosen));
  for (Index k = 0; k < selected.cols(); ++k) selected.col(k) = x.col(chosen[k]);
  return selected;
}

inline Indices index_range(Index first, Index end) {
  Indices indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

inline Vector to_vector(const std::vector<double>& values) {
  return Vector::Map(values.data(), size_of(values));
}

// Calls visit(first, batch) on a few hundred targets at a time, which bounds the memory.
template <class Visit>
void in_batches(const Targets& targets, Visit visit) {
  constexpr Index kBatch = 400;
  for (Index first = 0; first < size_of(targets); first += kBatch) {
    const auto begin = targets.begin() + first;
    visit(first, Targets(begin, begin + std::min(kBatch, size_of(targets) - first)));
  }
}

}  // namespace ridgecv
