// The vocabulary that the whole core shares.
#pragma once

#include <Eigen/Core>
#include <limits>
#include <vector>

namespace ridgecv {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Indices = std::vector<Index>;

// Row numbers are ints because R's are; every offset computed from one is an Index.
using Rows = std::vector<int>;

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
Index size_of(const std::vector<T>& items) {
  return static_cast<Index>(items.size());
}

inline Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }

// A rough count of operations or bytes, as a double so that it cannot overflow.
template <class... Sizes>
double volume(Sizes... sizes) {
  return (static_cast<double>(sizes) * ...);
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

// One solution that a caller wants.
struct Target {
  double lambda;
  Index response;
};
using Targets = std::vector<Target>;

}  // namespace ridgecv
