// The one parallel-for. Work is always cut by the shape of the data, never by the number of
// threads, so results are bit-identical for every count.
#pragma once

#include <functional>
#include <memory>

#include "core/thresholds.h"
#include "core/types.h"

namespace ridgecv {

class Pool;

// Lends threads to parallel_for() for as long as it lives. None outlives it, so forking is safe.
class ThreadScope {
 public:
  // `poll` runs on this thread several times a second, and stops the job by throwing.
  ThreadScope(int threads, std::function<void()> poll);
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  std::unique_ptr<Pool> pool_;
  Pool* outer_pool_;
};

// Whether a loop of this size is run by run_loop(), which can share it and be interrupted.
inline bool worth_managing(double flops) { return flops >= kFlopsToManage; }
void run_loop(Index count, double flops, const std::function<void(Index)>& task);

// Runs task(0), ..., task(count - 1) and rethrows the first exception. A loop runs on the calling
// thread alone if it is inside another parallel loop, or its `flops` would not repay the hand-over.
template <class Task>
void parallel_for(Index count, double flops, const Task& task) {
  if (worth_managing(flops)) {
    run_loop(count, flops, std::cref(task));
    return;
  }
  for (Index i = 0; i < count; ++i) task(i);
}

// Runs task(first, size) over [0, count) in pieces of `step`.
template <class Task>
void parallel_chunks(Index count, Index step, double flops, const Task& task) {
  parallel_for(ceil_div(count, step), flops,
               [&](Index chunk) { task(chunk * step, std::min(step, count - chunk * step)); });
}

// How many threads a loop may get here.
Index thread_count();

// Long loops call this, so that an interrupt or another thread's failure stops them.
void checkpoint();

}  // namespace ridgecv
