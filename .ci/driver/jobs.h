// What R would ask of the core for an example. Each job throws if it takes another route.
#pragma once

#include "examples.h"

namespace driver {

struct Job {
  std::string name;
  Matrix (*run)(const Example&);
};

std::vector<Job> jobs_for(const Example& example);
// Each is many of those, and stops at a tolerance.
std::vector<Job> group_searches_for(const Example& example);

// Throws unless the claim holds.
void require(bool holds, const std::string& claim);

// Runs a program's body, and gives its exit status.
int run_program(void (*body)());

}  // namespace driver
