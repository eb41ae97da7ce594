// The Nystrom approximation (Williams and Seeger, 2001): kernel ridge on the functions that a few
// rows, the landmarks, span. With K = L L' among the landmarks, it is plain ridge on the features
// L^-1 k(landmarks, x), which are computed a block of rows at a time and never stored.
#pragma once

#include "core/kernels/basis.h"
#include "core/kernels/feature_map.h"

namespace ridgecv {

class Landmarks : public FeatureBasis {
 public:
  // `precise` features are found in extended precision, and need a kernel with a formula.
  Landmarks(const Problem& problem, const Kernel& kernel, const Rows& rows, bool precise);

  KernelExpansion restate(const Model& model, const Targets& targets,
                          Coefficients& coefficients) const override;

 private:
  PenaltyFloor factor(const Matrix& points);
  Matrix features(RowSpan rows) const;

  const Data& inputs_;
  const Kernel& kernel_;
  Index count_;
  std::unique_ptr<FeatureMap> precise_;
  // Without it:
  Indices kept_;  // The landmarks that add something to those before them.
  Matrix points_;
  Matrix inverse_root_;
  Panels packed_inverse_root_{0, 0};
};

}  // namespace ridgecv
