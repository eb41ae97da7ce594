#include "core/linalg/product.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

// One panel of b stays in the first-level cache while a block of a streams from the second.
constexpr Index kDepthBlock = 256;
constexpr Index kRowBlock = 192;
constexpr Index kColumnBlock = 128;

void add_packed(Output& c, double factor, const Panels& a, const Panels& b, Part part) {
  const Index row_blocks = ceil_div(c.rows(), kRowBlock);
  const Index tiles = row_blocks * ceil_div(c.cols(), kColumnBlock);
  parallel_for(tiles, product_of(2, c.size(), a.depth()), [&](Index tile) {
    const Index top = tile % row_blocks * kRowBlock;
    const Index bottom = std::min(top + kRowBlock, c.rows());
    const Index left = tile / row_blocks * kColumnBlock;
    for (Index j = left; j < std::min(left + kColumnBlock, c.cols()); j += kPanel) {
      const Index i = part == Part::kLower ? std::max(top, j) : top;
      if (i >= bottom) break;
      simd::active().multiply_panel({a.panel(i / kPanel), a.step(), kPanel, b.panel(j / kPanel),
                                     &c(i, j), c.outerStride(), bottom - i,
                                     std::min(kPanel, c.cols() - j), a.depth(), factor, true});
    }
  });
}

// Packing would cost more than the product itself.
void add_times_vector(Output& c, double factor, const View& a, const double* x) {
  if (a.row_step == 1) {
    simd::active().add_times_vector(a.block(), x, factor, c.data());
    return;
  }
  Vector dots(a.rows);
  simd::active().transpose_times_vector(a.transposed().block(), x, dots.data());
  c.col(0) += factor * dots;
}

// Small enough to pack on the stack, where setting up would otherwise cost more than multiplying.
constexpr Index kSmallDepth = 32;
constexpr Index kSmallRows = 32;

void add_small_product(Output& c, double factor, const View& a, const View& b, Part part) {
  const simd::Routines& fast = simd::active();
  alignas(64) double left[kSmallRows * kSmallDepth];
  alignas(64) double right[kPanel * kSmallDepth];
  const Index depth = a.columns;
  for (Index i = 0; i < a.rows; i += kPanel) {
    fast.pack_panel(a.data + i * a.row_step, a.row_step, a.column_step,
                    std::min(kPanel, a.rows - i), depth, left + i * depth);
  }
  for (Index j = 0; j < b.columns; j += kPanel) {
    const Index width = std::min(kPanel, b.columns - j);
    const Index i = part == Part::kLower ? j : 0;
    fast.pack_panel(b.data + j * b.column_step, b.column_step, b.row_step, width, depth, right);
    fast.multiply_panel({left + i * depth, kPanel * depth, kPanel, right, &c(i, j), c.outerStride(),
                         a.rows - i, width, depth, factor, true});
  }
}

}  // namespace

Panels::Panels(const View& m) : Panels(m.rows, m.columns) {
  parallel_chunks(width_, 8 * kPanel, product_of(16, width_, depth_), [&](Index first, Index size) {
    for (Index i = first; i < first + size; i += kPanel) {
      simd::active().pack_panel(m.data + i * m.row_step, m.row_step, m.column_step,
                                std::min(kPanel, width_ - i), depth_, panel(i / kPanel));
    }
  });
}

Panels Panels::zero(Index width, Index depth) {
  Panels panels(width, depth);
  panels.storage_.setZero();
  return panels;
}

void Panels::unpack_transposed(Output out) const {
  for (Index i = 0; i < width_; i += kPanel) {
    const Index count = std::min(kPanel, width_ - i);
    out.middleCols(i, count) =
        Matrix::Map(panel(i / kPanel), kPanel, depth_).topRows(count).transpose();
  }
}

void add_product(Output c, double factor, const View& a, const View& b, Part part) {
  if (c.size() == 0 || a.columns == 0) return;
  if (b.columns == 1 && b.row_step == 1) {
    add_times_vector(c, factor, a, b.data);
    return;
  }
  if (a.rows <= kSmallRows && a.columns <= kSmallDepth) {
    add_small_product(c, factor, a, b, part);
    return;
  }
  for (Index k = 0; k < a.columns; k += kDepthBlock) {
    const Index depth = std::min(kDepthBlock, a.columns - k);
    add_packed(c, factor, Panels(a.middle_columns(k, depth)),
               Panels(b.transposed().middle_columns(k, depth)), part);
  }
}

void add_outer_product(Output c, const Panels& a, const Panels& b, Part part) {
  add_packed(c, 1, a, b, part);
}

// A stretch of a stays in the second-level cache for all of b's panels.
void assign_outer_product(Output c, const View& a, const Panels& b, Part b_part) {
  constexpr Index kStretch = kDepthBlock / 2;
  for (Index k = 0; k == 0 || k < b.depth(); k += kStretch) {
    for (Index j = b_part == Part::kLower ? k : 0; j < c.cols(); j += kPanel) {
      const Index end = b_part == Part::kLower ? std::min(j + kPanel, b.depth()) : b.depth();
      simd::active().multiply_panel(
          {a.data + k * a.column_step, kPanel, a.column_step, b.panel(j / kPanel) + k * kPanel,
           c.data() + j * c.outerStride(), c.outerStride(), c.rows(),
           std::min(kPanel, c.cols() - j), std::min(kStretch, end - k), 1, k > 0});
    }
  }
}

Matrix product(const View& a, const View& b) {
  Matrix c = Matrix::Zero(a.rows, b.columns);
  add_product(c, 1, a, b);
  return c;
}

Vector column_dots(const View& a, const View& b) {
  Vector dots(a.columns);
  for (Index j = 0; j < a.columns; ++j) {
    dots[j] = simd::active().dot(a.data + j * a.column_step, b.data + j * b.column_step, a.rows);
  }
  return dots;
}

}  // namespace ridgecv
