#include <vector>

#include "core/simd/simd.h"

namespace ridgecv::simd {
namespace {

std::vector<const Routines*> detect() {
  std::vector<const Routines*> found;
#ifdef RIDGECV_HAS_AVX
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
#ifdef RIDGECV_HAS_AVX512
    if (__builtin_cpu_supports("avx512f")) found.push_back(&kAvx512);
#endif
    found.push_back(&kAvx2);
  }
#endif
  found.push_back(&kPortable);
  found.push_back(nullptr);
  return found;
}

const Routines*& chosen() {
  static const Routines* routines = supported()[0];
  return routines;
}

}  // namespace

const Routines* const* supported() {
  static const std::vector<const Routines*> found = detect();
  return found.data();
}

const Routines& active() { return *chosen(); }

void activate(const Routines& routines) { chosen() = &routines; }

}  // namespace ridgecv::simd
