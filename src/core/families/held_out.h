// How a training set's fits do on other rows.
#pragma once

#include "core/families/path.h"
#include "core/tasks/score.h"

namespace ridgecv {

// Here a score's predictions are on the scale of the response, with every row for the first class,
// then for the second. Rows whose class the training set lacks have predictions but do not count.
// With no row that counts, the errors are NaN.
Score score_fits(const Likelihood& likelihood, const std::vector<const Iterate*>& fits, Rows rows,
                 bool keep);

// The same for each training row, from the fit without it: by one Newton step (Rahnama Rad and
// Maleki, 2020), or by a refit where that step is too long to trust. The coordinates must be
// stored.
Score score_left_out(const Likelihood& likelihood, const std::vector<const Iterate*>& fits,
                     bool keep);

}  // namespace ridgecv
