// Data for each route of the core, the same to the last bit on every processor.
#pragma once

#include <string>

#include "core/planner/plan.h"

namespace driver {

using namespace ridgecv;

// Owns what a Specification only views.
struct Example {
  std::string name;
  std::string route;   // That the planner must end on.
  double digits = 12;  // How closely two processors must agree.
  Matrix x;
  Matrix y;
  Vector weights;
  std::vector<int> codes;  // Of one factor, if `levels` is positive.
  int levels = 0;
  bool standardize = true;
  bool for_families = false;  // For classes and counts, in place of numbers.
  bool bounded = false;
  std::optional<Kernel> kernel;
  Rows landmarks;  // The first rows.
  Vector lambda;   // Empty for the default search.
  std::function<bool(double)> has_memory = [](double) { return true; };

  Specification specification() const;
};

// Small examples can run thousands of times, medium ones reach every solver and share every loop
// among threads, and large ones spend their memory as real jobs do.
enum Size { kSmall, kMedium, kLarge };

std::vector<Example> examples(Size size);

}  // namespace driver
