// What the rows say about some slopes, one column of them per target.
#pragma once

#include "core/routes/problem.h"

namespace ridgecv {

// The mean of (x - centre) * residual, and the best intercept.
struct Gradient {
  Matrix correlations;
  Vector intercept;
};

// In extended precision.
Gradient gradient_on(const Problem& problem, const Rows& rows, const Mean& centre,
                     const Matrix& slopes, const Targets& targets);

// Its correlations alone, in plain precision, which refine a solution to a QR's accuracy. A last
// row holds the mean squared residuals.
Matrix residual_correlations(const Data& data, const Mean& centre, const Rows& rows,
                             const Matrix& slopes, const Targets& targets);

// Whether each column of slopes predicts nothing on these rows, by the QR route's standard.
bool predicts_nothing(const Data& data, const Scaling& scaling, const Rows& rows,
                      const Matrix& slopes);

// The mean products among the combinations (x - centre) * slopes.
Matrix combination_products(const Data& data, const Mean& centre, const Rows& rows,
                            const Matrix& slopes);

}  // namespace ridgecv
