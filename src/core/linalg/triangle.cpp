#include "core/linalg/triangle.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

constexpr Index kRowsAtOnce = 192;  // Two panels of this many rows fit the first-level cache.

}  // namespace

Triangle::Triangle(Index width, Index pivots)
    : width_(width),
      transposed_(Matrix::Zero(padded(width), padded(pivots))),
      leftover_(Vector::Zero(padded(width))) {}

void Triangle::absorb(Panels& panels, Index first, Index count) {
  const Index pivot_panels = transposed_.cols() / kPanel;
  const Index step = ceil_div(count, std::max<Index>(1, ceil_div(count, kRowsAtOnce)));
  for (Index row = first; row < first + count; row += step) {
    checkpoint();
    const Index rows = std::min(step, first + count - row);
    simd::active().absorb_rows({transposed_.data(), transposed_.rows(),
                                panels.panel(0) + row * kPanel, panels.step(), panels.count(),
                                pivot_panels, rows});
    for (Index p = pivot_panels; p < panels.count(); ++p) {
      const Eigen::Map<Matrix> remainder(panels.panel(p) + row * kPanel, kPanel, rows);
      leftover_.segment(p * kPanel, kPanel) += remainder.rowwise().squaredNorm();
    }
  }
}

void Triangle::absorb(const View& rows) {
  // In small bites, so that the zeros under another triangle's diagonal are skipped.
  constexpr Index kBite = 64;
  for (Index first = 0; first < rows.rows; first += kBite) {
    Panels panels(rows.transposed().middle_columns(first, std::min(kBite, rows.rows - first)));
    absorb(panels, 0, panels.depth());
  }
}

void Triangle::absorb(const Triangle& other) {
  absorb(transposed(other.transposed_.topRows(width_)));
  leftover_ += other.leftover_;
}

Matrix Triangle::rows() const {
  return transposed_.topLeftCorner(width_, std::min(width_, transposed_.cols())).transpose();
}

}  // namespace ridgecv
