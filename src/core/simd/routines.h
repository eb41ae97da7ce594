// The single source of every instruction set's routines. Each set's file includes this once, after
// it defines RIDGECV_LANES. All of it has internal linkage, and none of it uses the standard
// library.
#pragma once

#include "core/simd/entrywise.h"
#include "core/simd/extended.h"
#include "core/simd/likelihoods.h"
#include "core/simd/matrix_vector.h"
#include "core/simd/panels.h"
#include "core/simd/sparse.h"

namespace ridgecv::simd {
namespace {

constexpr Routines routines_named(const char* name) {
  return {name,
          multiply_panel,
          pack_rows,
          pack_panel,
          add_times_vector,
          transpose_times_vector,
          add_column_dots,
          add_symmetric_times_vector,
          add_sparse_product,
          add_sparse_transposed_product,
          add_gram_products,
          add_row_dots,
          solve_tridiagonal,
          dot,
          rotate,
          add_scaled,
          centre,
          read_together,
          multiply_entries,
          tally_losses,
          deleted_residuals,
          shifted_sums,
          add_scaled_extended,
          add_dot_extended,
          add_times_vector_extended,
          multiply_tile_extended,
          pair_rows,
          decay,
          binomial_terms,
          poisson_terms,
          multinomial_terms};
}

}  // namespace
}  // namespace ridgecv::simd
