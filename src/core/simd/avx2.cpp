#include "core/simd/simd.h"

#ifdef RIDGECV_HAS_AVX

#include <immintrin.h>

#include "core/simd/unaligned_moves.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define RIDGECV_LANES 4
#include "core/simd/routines.h"

const ridgecv::simd::Routines ridgecv::simd::kAvx2 = routines_named("avx2");

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
