#pragma once

#include "core/linalg/product.h"

namespace ridgecv {

// The R of a QR factorisation that grows by rows. Only the first `pivots` columns are reduced; of
// the others it keeps the rows that face those columns, and the squares of what is left.
class Triangle {
 public:
  Triangle(Index width, Index pivots);

  // Takes rows [first, first + count) of the packed data, and destroys them.
  void absorb(Panels& panels, Index first, Index count);
  void absorb(const View& rows);
  void absorb(const Triangle& other);

  Matrix rows() const;
  auto leftover() const { return leftover_.head(width_); }

 private:
  Index width_;
  Matrix transposed_;
  Vector leftover_;
};

}  // namespace ridgecv
