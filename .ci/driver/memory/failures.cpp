// Refuses each allocation of each job in turn. The job must throw std::bad_alloc, which R gets as
// an error, or else cope and give its usual answer. Either way it must free all that it took.
#include <cstdio>

#include "../jobs.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "heap.h"

namespace driver {
namespace {

// `answers_well` runs the job. Returns how many allocations that makes.
template <class Attempt>
Index refuse_each(const std::string& name, bool for_good, Attempt answers_well) {
  for (Index granted = 0;; ++granted) {
    bool right = true;
    bool thrown = false;
    heap::refuse_after(granted, for_good);
    try {
      right = answers_well();
    } catch (const std::bad_alloc&) {
      thrown = true;
    }
    const bool refused = heap::relent();
    require(right && (refused || !thrown),
            name + " throws or answers as usual after " + std::to_string(granted) + " allocations");
    if (!refused) return granted;
  }
}

// So small a job would not start them by itself.
void start_threads() {
  parallel_for(thread_count(), kInfinity, [](Index) {});
}

// One thread loses a single allocation, so that a swallowed failure shows. Two lose all from there
// on, so that failures meet each other and the handling of the first.
Index sweep(int threads, const std::string& name, const Job& job, const Example& example) {
  const Matrix usual = job.run(example);
  const std::int64_t before = heap::bytes_in_use();
  Index count = 0;
  {
    const ThreadScope scope(threads, [] {});
    start_threads();
    count = refuse_each(name, threads > 1, [&] {
      const Progress progress;
      return job.run(example) == usual;
    });
  }
  const bool freed = heap::bytes_in_use() == before;
  require(freed, name + " frees its memory");
  return count;
}

void run() {
  refuse_each("starting threads", false, [] {
    const ThreadScope scope(3, [] {});
    start_threads();
    return true;
  });
  for (const Example& example : examples(kSmall)) {
    for (const Job& job : jobs_for(example)) {
      const std::string name = example.name + ": " + job.name;
      const Index alone = sweep(1, name, job, example);
      const Index shared = sweep(2, name, job, example);
      std::printf("%s survives %td failures, and %td on two threads\n", name.c_str(), alone,
                  shared);
      std::fflush(stdout);
      if (example.x.cols() > 100) break;  // It is this large for a solver that one job reaches.
    }
  }
}

}  // namespace
}  // namespace driver

int main() { return driver::run_program(driver::run); }
