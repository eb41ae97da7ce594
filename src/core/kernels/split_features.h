// Explicit features of one split's rows, for a kernel that has a formula.
#pragma once

#include "core/data/layout.h"
#include "core/kernels/basis.h"
#include "core/kernels/feature_map.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

// The rows keep their numbers, and those that are in neither set hold zeros.
class SplitFeatures : public FeatureBasis {
 public:
  SplitFeatures(const Problem& problem, const Kernel& kernel, const Rows& train, DualRows rows);

  const Rows& training_rows() const { return training_rows_; }

  KernelExpansion restate(const Model& model, const Targets& targets,
                          Coefficients& coefficients) const override;

 private:
  Rows add_repeats(const Data& data, const Rows& train);
  Matrix dual_weights(const Model& model, const Targets& targets, const Matrix& slopes) const;

  DualRows rows_;
  std::unique_ptr<FeatureMap> map_;
  Matrix values_;  // The features, then the responses.
  Vector weights_;
  Rows training_rows_;
};

}  // namespace ridgecv
