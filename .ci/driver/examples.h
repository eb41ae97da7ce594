// Data for each route of the core, the same to the last bit on every processor.
#pragma once

#include <string>

#include "core/kernels/kernel.h"
#include "core/routes/problem.h"

namespace driver {

using namespace ridgecv;

// Owns what a Problem only views.
struct Example {
  std::string name;
  double digits = 12;  // How closely two processors must agree.
  Matrix x;
  Matrix y;
  Vector weights;
  std::vector<int> codes;  // Of one factor, if `levels` is positive.
  int levels = 0;
  Kernel kernel;
  Rows landmarks;  // The first rows.
  Vector lambda;   // Empty for the default grid.
  bool iterative = false;
  bool needs_stable_route = false;

  Problem problem() const;
};

std::vector<Example> examples();

}  // namespace driver
