// Two lanes, which every 64-bit processor has: SSE2 on x86-64 and NEON on Arm.
#define RIDGECV_LANES 2
#include "core/simd/routines.h"

const ridgecv::simd::Routines ridgecv::simd::kPortable = routines_named("portable");
