// The innermost loops, compiled once per instruction set and chosen at run time.
//
// Only plain pointers cross this boundary, and this header defines no function: an inline function
// shared with the rest of the package could carry AVX code to a processor without it.
//
// A "panel" is kPanel columns of a matrix stored row by row, so that one row is one cache line.
// A "padded" length is a multiple of kPanel.
#pragma once

#include <cstddef>

#ifdef __x86_64__
#define RIDGECV_HAS_AVX 1
// Rtools 40's GCC 8 writes unwind tables for AVX-512 that do not assemble (GCC bug 65782).
#if !defined(_WIN32) || defined(__clang__) || __GNUC__ >= 10
#define RIDGECV_HAS_AVX512 1
#endif
#endif

namespace ridgecv::simd {

using Size = std::ptrdiff_t;
inline constexpr Size kPanel = 8;

// c (+)= factor * a * b, for one panel of b.
struct PanelProduct {
  const double* a;    // a(i, k) = a[i / kPanel * a_panel_step + i % kPanel + k * a_depth_step]
  Size a_panel_step;  // a must be readable to its padded number of rows
  Size a_depth_step;
  const double* b;  // b(k, j) = b[k * kPanel + j]
  double* c;        // column-major
  Size c_step;
  Size rows;
  Size columns;
  Size depth;
  double factor;
  bool accumulate;
};

// panel[slots[i]] = (columns[.][rows[i]] * units - shifts[groups[i]]) * root_weights[i]
struct RowPacking {
  const double* const* columns;
  const double* units;
  const int* rows;
  const int* slots;
  const int* groups;
  const double* shifts;
  const double* root_weights;
  Size count;
  double* panel;
};

// out = (values[rows] * unit - high) - low. Meanwhile the same rows of `later` are fetched.
struct ColumnRead {
  const double* values;
  const double* later;
  double unit;
  double high;
  double low;
  double* out;
};
// The processor can wait for memory in so many columns at once.
inline constexpr Size kReadTogether = 4;

// A column-major matrix.
struct Block {
  const double* data;
  Size step;
  Size rows;
  Size columns;
};

// A factor's indicator columns. Its codes count from 1; 0 is no level, and a negative one is
// missing.
struct Categorical {
  const int* codes;
  Size first_column;
  Size levels;
};

// Some rows of a sparse matrix: its factors, and then its other entries by row, if it has any.
struct SparseRows {
  const Categorical* factors;
  Size factor_count;
  const Size* starts;
  const int* positions;
  const double* values;
  const int* rows;
  Size count;
};

// How many vectors one pass over sparse rows multiplies. A column's slopes and sums for all of them
// share a cache line.
inline constexpr Size kTogether = kPanel / 2;

// sums += X' diag(shares) (X slopes + offsets) for these rows, with one lane for each vector. The
// dense columns are centred lane by lane.
struct GramPass {
  SparseRows sparse;
  Block dense;
  const double* centres;            // For each dense column, the high parts and then the low.
  const double* shares[kTogether];  // By row of the data.
  const double* offsets;
  double* sparse_table;  // For each column, the slopes and then the sums.
  double* dense_table;
  double* totals;  // The sums for a column of ones.
};

// Vectors of unevaluated sums high + low, which hold about 32 digits.
struct ExtendedSpan {
  double* high;
  double* low;
};

// c += a' * diag(weights) * b for two panels, to about 30 digits of the product of the two columns'
// lengths.
struct ExtendedTile {
  const double* a;
  const double* b;
  const double* weights;  // Null if all are 1.
  const double* a_lengths;
  const double* b_lengths;
  Size depth;
  ExtendedSpan c;  // column-major
  Size c_step;
};

// What a likelihood makes of each row's linear predictor. The rows are padded. `eta`, `mean` and
// `residual` have a column for each class of a multinomial, and one otherwise.
struct RowTerms {
  Size rows;
  Size columns;
  const double* y;
  const double* eta;
  double* mean;
  double* residual;  // mean - y, which is the gradient of half the deviance.
  double* deviance;
  double* curvature;        // Of half the deviance: its mean over directions,
  double* least_curvature;  // and a lower bound in all of them.
};

enum class Pairing { kProduct, kSquaredDistance, kAbsoluteDistance };

struct Routines {
  const char* name;

  void (*multiply_panel)(const PanelProduct&);
  void (*pack_rows)(const RowPacking&);
  // Copies source[i * width_step + k * depth_step], i < width, to a panel that it pads with zeros.
  void (*pack_panel)(const double* source, Size width_step, Size depth_step, Size width, Size depth,
                     double* panel);

  // y += factor * a * x
  void (*add_times_vector)(const Block& a, const double* x, double factor, double* y);
  // y = a' * x
  void (*transpose_times_vector)(const Block& a, const double* x, double* y);
  // c += a' * b, for a column-major c. The rows are padded.
  void (*add_column_dots)(const Block& a, const Block& b, double* c, Size c_step);
  // y += s * x, for the part of a symmetric s that these columns of its lower triangle stand for.
  // The block starts on the diagonal, is padded both ways, and has full diagonal tiles.
  void (*add_symmetric_times_vector)(const Block& lower, const double* x, double* y);

  // c += a * the first columns of a panel, and panel += a' * b.
  void (*add_sparse_product)(const SparseRows& a, const double* panel, double* c, Size c_step,
                             Size columns);
  void (*add_sparse_transposed_product)(const SparseRows& a, const Block& b, double* panel);

  void (*add_gram_products)(const GramPass&);

  // out[i] += row i of a . row i of b, which has a's shape and step. The rows are padded.
  void (*add_row_dots)(const Block& a, const double* b, double* out);
  // Replaces row i of x by (T + shifts[i] I)^-1 times it. `scratch` holds a panel as deep as T.
  void (*solve_tridiagonal)(const double* diagonal, const double* off_diagonal, Size size,
                            const double* shifts, double* x, Size padded_rows, double* scratch);

  double (*dot)(const double* x, const double* y, Size count);
  // (x, y) = (cosine * x - sine * y, sine * x + cosine * y); count is padded.
  void (*rotate)(double* x, double* y, Size count, double cosine, double sine);
  // y += factor * x
  void (*add_scaled)(const double* x, double factor, double* y, Size count);
  // out = (x * unit - high) - low
  void (*centre)(const double* x, Size count, double unit, double high, double low, double* out);
  void (*read_together)(const ColumnRead* columns, const int* rows, Size count, bool consecutive);
  // out = x * y * factor
  void (*multiply_entries)(const double* x, const double* y, double factor, double* out,
                           Size count);

  // out[0] += sum(w * loss) and out[1] += sum(w * loss^2), where loss is r^2 or |r|.
  void (*tally_losses)(const double* r, const double* w, Size count, bool absolute, double* out);
  // slack = base - share * leverage; least = min(least, slack); fit = (y - fit) / slack.
  // count is padded.
  void (*deleted_residuals)(const double* y, const double* base, const double* share,
                            const double* leverage, double* fit, double* least, Size count);
  // With q = scores(i, k) / (values[k] + shifts[i]): fit[i] = sum(q * rhs[k]) and
  // leverage[i] = sum(q * scores(i, k)). The rows are padded.
  void (*shifted_sums)(const Block& scores, const double* values, const double* rhs,
                       const double* shifts, double* fit, double* leverage);

  // sum += factor * x, and sum += x . y into one entry, in extended precision; count is padded.
  void (*add_scaled_extended)(const double* x, double factor, ExtendedSpan sum, Size count);
  void (*add_dot_extended)(const double* x, ExtendedSpan y, ExtendedSpan sum, Size count);
  // sum += a * x, in extended precision; the rows are padded.
  void (*add_times_vector_extended)(const Block& a, ExtendedSpan x, ExtendedSpan sum);
  void (*multiply_tile_extended)(const ExtendedTile&);

  // out[i] = the pairing of row i of x (padded) with z.
  void (*pair_rows)(const Block& x, const double* z, Pairing pairing, double* out);
  // x = exp(-rate * x), for rate * x >= 0; count is padded.
  void (*decay)(double* x, double rate, Size count);

  void (*binomial_terms)(const RowTerms&);
  void (*poisson_terms)(const RowTerms&);
  void (*multinomial_terms)(const RowTerms&);
};

extern const Routines kPortable;
extern const Routines kAvx2;    // Only with RIDGECV_HAS_AVX.
extern const Routines kAvx512;  // Only with RIDGECV_HAS_AVX512.

// The sets that this processor can run, fastest first, ending in a null pointer.
const Routines* const* supported();

// The set in use: the fastest, unless a test has chosen another.
const Routines& active();
void activate(const Routines& routines);

}  // namespace ridgecv::simd
