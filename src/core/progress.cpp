#include "core/progress.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

thread_local Progress* innermost = nullptr;

}  // namespace

Progress::Progress() : whole_(nullptr), outer_(innermost), share_(1) { innermost = this; }

Progress::Progress(double share)
    : whole_(innermost),
      outer_(innermost),
      share_(innermost == nullptr ? 0 : share * std::max(0.0, 1 - innermost->done())) {
  innermost = this;
}

Progress::Progress(Progress& whole, double share)
    : whole_(&whole), outer_(innermost), share_(share) {
  innermost = this;
}

Progress::~Progress() {
  add(1 - done());
  innermost = outer_;
}

void Progress::advance(double fraction) {
  add(fraction);
  checkpoint();
}

void Progress::add(double fraction) {
  for (Progress* part = this; part != nullptr; part = part->whole_) {
    double before = part->done_;
    while (!part->done_.compare_exchange_weak(before, before + fraction)) {
    }
    fraction *= part->share_;
  }
}

}  // namespace ridgecv
