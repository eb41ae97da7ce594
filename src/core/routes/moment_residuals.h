// What extended moments say about some slopes, one column of them per target. The answers are those
// that the rows would give.
#pragma once

#include "core/data/extended_moments.h"
#include "core/routes/row_residuals.h"

namespace ridgecv {

Gradient gradient_on(const ExtendedMoments& moments, bool intercept, const Matrix& slopes,
                     const Targets& targets);

// The mean square of (y - centre) - (x - centre) * slopes. With no targets there is no y.
Vector mean_squares(const ExtendedMoments& moments, const Mean& centre, const Matrix& slopes,
                    const Targets& targets = {});

}  // namespace ridgecv
