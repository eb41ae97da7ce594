// Good starting points for iteration on unscaled factors, whose levels differ greatly in size.
//
// A factor's own block of the Gram matrix is diagonal, so the largest is eliminated exactly at any
// shift. Conjugate gradients on the other columns then take half the steps, on far shorter vectors,
// and read a table of sums in place of the rows.
#pragma once

#include "core/routes/implicit_gram.h"

namespace ridgecv {

// The penalised columns at the positions in `border` get no shift, and 0 in the result. Returns
// none if the table would cost more than the rows.
Approximator eliminate_largest_factor(const Problem& problem, const ImplicitGram& implicit,
                                      const Scaling& scaling, const Indices& border);

}  // namespace ridgecv
