// Error-free transformations: a sum or a product as its rounded value and its exact error.
// Ogita, Rump and Oishi (2005), "Accurate sum and dot product".
//
// `Number` is a double or a vector register of them. The functions have internal linkage, so that
// each instruction set compiles a copy of its own.
#pragma once

// Whether the processor multiplies and adds with one rounding. Without that, fma() is a library
// routine, which is slow, and on Windows not exact.
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__aarch64__) || RIDGECV_LANES > 2
#define RIDGECV_HAS_FMA 1
#endif

namespace ridgecv::simd {

template <class Number>
struct ErrorFree {
  Number value;
  Number error;
};

// Hides where x came from, so that the compiler cannot fuse a product into a later sum.
template <class Number>
static inline Number rounded(Number x) {
#if defined(__SSE2__)
  asm("" : "+x"(x));
#elif defined(__aarch64__)
  asm("" : "+w"(x));
#else
  asm("" : "+m"(x));
#endif
  return x;
}

template <class Number>
static inline ErrorFree<Number> two_sum(Number a, Number b) {
  a = rounded(a);
  b = rounded(b);
  const Number sum = a + b;
  const Number added = sum - a;
  return {sum, (a - (sum - added)) + (b - added)};
}

#ifdef RIDGECV_HAS_FMA

// a * b + c, rounded once.
template <class Number>
static inline Number fused(Number a, Number b, Number c) {
  if constexpr (sizeof(Number) == sizeof(double)) {
    return __builtin_fma(a, b, c);
  } else {
#if RIDGECV_LANES == 8
    return _mm512_fmadd_pd(a, b, c);
#elif RIDGECV_LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#else
    return Number{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
  }
}

template <class Number>
static inline ErrorFree<Number> two_product(Number a, Number b) {
  const Number product = rounded(a * b);
  return {product, fused(a, b, -product)};
}

#else

// x rounded to 26 bits. Veltkamp's way, by a multiplication, would overflow above 1e300.
template <class Number>
static inline Number upper_half(Number x) {
  typedef unsigned long long Bits __attribute__((vector_size(sizeof(Number))));
  Bits bits;
  __builtin_memcpy(&bits, &x, sizeof x);
  bits = (bits + (1ULL << 26)) & (~0ULL << 27);
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

// Dekker's method. The halves multiply exactly, so it is right whether or not the sums are fused.
template <class Number>
static inline ErrorFree<Number> two_product(Number a, Number b) {
  const Number product = rounded(a * b);
  const Number a_upper = upper_half(a);
  const Number b_upper = upper_half(b);
  const Number a_lower = a - a_upper;
  const Number b_lower = b - b_upper;
  const Number leading = (a_upper * b_upper - product) + a_upper * b_lower + a_lower * b_upper;
  return {product, leading + a_lower * b_lower};
}

#endif

}  // namespace ridgecv::simd
