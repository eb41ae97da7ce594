// Measures the peak memory of each route, and fails unless the planner's estimate is within a
// factor of 2.
#include <cstdio>

#include "../jobs.h"
#include "heap.h"

namespace driver {
namespace {

void run() {
  bool close = true;
  for (Example& example : examples(kLarge)) {
    // The planner allows for Lanczos bases before it can know that a preconditioner replaces them.
    const bool may_take_less = example.name == "uneven levels";
    double estimate = 0;
    std::int64_t before = 0;
    example.has_memory = [&](double bytes) {
      if (estimate == 0) {  // Until now, the job has only made its inputs.
        heap::take_peak();
        before = heap::bytes_in_use();
      }
      estimate = std::max(estimate, bytes);
      return true;
    };
    for (const Job& job : jobs_for(example)) {
      estimate = 0;
      job.run(example);
      const double peak = to_double(heap::take_peak() - before);
      std::printf("%s: %s takes %.1f MB, %.2f times the estimate\n", example.name.c_str(),
                  job.name.c_str(), peak / 1e6, peak / estimate);
      std::fflush(stdout);
      close = close && peak < 2 * estimate && (may_take_less || estimate < 2 * peak);
    }
  }
  require(close, "every estimate is within a factor of 2");
}

}  // namespace
}  // namespace driver

int main() { return driver::run_program(driver::run); }
