#include "core/simd/simd.h"

#ifdef RIDGECV_HAS_AVX512

#include <immintrin.h>

#include "core/simd/unaligned_moves.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx2,fma")
#endif

#define RIDGECV_LANES 8
#include "core/simd/routines.h"

const ridgecv::simd::Routines ridgecv::simd::kAvx512 = routines_named("avx512");

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
