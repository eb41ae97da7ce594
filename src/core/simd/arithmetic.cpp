// Refuses to compile with options that change the rules of arithmetic. Error-free transformations
// need every operation done as it is written, and missing values are found by testing for NaN.
#include <cfloat>

#define RIDGECV_NEEDS_IEEE                                                                      \
  "ridgecv needs IEEE arithmetic, or it would give wrong results. Remove -ffast-math, -Ofast, " \
  "-funsafe-math-optimizations and their parts from the C++ flags in ~/.R/Makevars."

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
static_assert(false, RIDGECV_NEEDS_IEEE);
#endif

static_assert(FLT_EVAL_METHOD != 2,
              "ridgecv needs each operation rounded to a double, which the x87 unit does not do. "
              "Add -msse2 -mfpmath=sse to CXX17FLAGS in ~/.R/Makevars.");

// Clang and older versions of GCC define no macro for most parts of -ffast-math. So ask the
// optimiser whether it takes for granted what does not hold for every x.
#if __has_attribute(error)

namespace ridgecv::simd {

__attribute__((error(RIDGECV_NEEDS_IEEE))) void refuse_arithmetic();

void check_arithmetic(double x) {
  const double one = (x + 1) - x;
  const bool not_a_number = __builtin_isnan(x);
  const bool infinite = __builtin_fabs(x) == __builtin_inf();
  if (__builtin_constant_p(one) || __builtin_constant_p(not_a_number) ||
      __builtin_constant_p(infinite)) {
    refuse_arithmetic();
  }
}

}  // namespace ridgecv::simd

#endif
