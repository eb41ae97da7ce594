// A kernel's explicit features, on which kernel ridge is plain ridge, and the way back from their
// slopes to a kernel fit.
#pragma once

#include "core/kernels/scaling.h"
#include "core/kernels/terms.h"
#include "core/routes/model.h"

namespace ridgecv {

// It lends its features to a design, and so must outlive it.
class FeatureBasis {
 public:
  explicit FeatureBasis(KernelScaling scaling) : scaling_(std::move(scaling)) {}
  FeatureBasis(const FeatureBasis&) = delete;
  FeatureBasis& operator=(const FeatureBasis&) = delete;
  virtual ~FeatureBasis() = default;

  const KernelScaling& scaling() const { return scaling_; }
  const Data& data() const { return data_; }
  const Objective& objective() const { return objective_; }

  // Turns the model's slopes into dual weights. Where those would cancel beyond a double's digits,
  // it also returns the fitted function in a form that does not.
  virtual KernelExpansion restate(const Model& model, const Targets& targets,
                                  Coefficients& coefficients) const = 0;

 protected:
  // Leaves the features for the caller to set or generate.
  void describe(const Problem& source, Index features, PenaltyFloor floor);

  Data data_;
  Objective objective_;

 private:
  KernelScaling scaling_;
};

}  // namespace ridgecv
