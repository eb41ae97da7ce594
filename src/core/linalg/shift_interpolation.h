// The shifts at which to solve (A + shift I) x = b, so that all others follow by rational
// interpolation. The nodes and poles are Zolotarev's points for the spectrum and the shifts
// (Beckermann and Townsend, 2017), so each node gains about 4 / log(largest / least) digits.
#pragma once

#include "core/types.h"

namespace ridgecv {

class ShiftInterpolation {
 public:
  // For shifts from `least` up, and eigenvalues from 0 to `largest`. Each eigenvalue's
  // 1 / (eigenvalue + shift) has at most this relative error, and so has any positive mixture.
  ShiftInterpolation(double least, double largest, double relative_error);

  // Any first few are well spread. The first is the least.
  const std::vector<double>& nodes() const { return nodes_; }
  // For the values at these nodes. The bound holds if they are all there.
  Vector weights(double shift, const Indices& used) const;
  Vector weights(double shift) const { return weights(shift, index_range(0, size_of(nodes_))); }

 private:
  std::vector<double> nodes_;
  std::vector<double> poles_;  // As eigenvalues, at which it is exact.
};

}  // namespace ridgecv
