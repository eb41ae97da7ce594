#include "core/resources.h"

#include <cstdint>
#include <cstdlib>
#include <exception>

#include "core/thresholds.h"

namespace ridgecv {
namespace {

// The C library allocates a thread's own variables on first use, and ends the process if it cannot.
// So a thread starts only with room to spare, and uses them at once.
void claim_thread_variables() {
  static thread_local volatile int ours = 0;
  ours = ours + std::uncaught_exceptions();  // The second term claims those that throwing needs.
}

}  // namespace

bool has_room(double bytes) {
  if (!(bytes < kImpossibleBytes && bytes < static_cast<double>(SIZE_MAX))) return false;
  void* volatile trial = std::malloc(static_cast<std::size_t>(bytes));
  const bool granted = trial != nullptr;
  std::free(trial);
  return granted;
}

std::thread try_thread(std::function<void()> work) {
  if (!has_room(kRoomForThread)) return {};
  try {
    return std::thread([work = std::move(work)] {
      claim_thread_variables();
      work();
    });
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace ridgecv
