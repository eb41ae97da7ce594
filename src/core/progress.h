// How much of the job is done. Each part claims a share of the part around it, so no one needs to
// know the whole.
#pragma once

#include <atomic>

namespace ridgecv {

class Progress {
 public:
  Progress();  // The whole job.
  // A share of what is left of the innermost part on this thread.
  explicit Progress(double share);
  // A share of all of `whole`, which may be another thread's.
  Progress(Progress& whole, double share);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Counts this fraction of the part as done, and is a checkpoint(). Any thread may call it.
  void advance(double fraction);
  double done() const { return done_; }

 private:
  void add(double fraction);

  Progress* whole_;
  Progress* outer_;  // The innermost part on this thread before this one.
  double share_;
  std::atomic<double> done_{0};
};

}  // namespace ridgecv
