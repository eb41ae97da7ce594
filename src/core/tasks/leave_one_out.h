// Leave-one-out in closed form: a row's residual over 1 - leverage is its residual when left out.
#pragma once

#include "core/tasks/score.h"

namespace ridgecv {

// What leave_one_out() needs of the model of all rows.
Requirements for_leave_one_out(Requirements needs);

Score leave_one_out(const Planner& planner, const Trained& all_rows, const Grid& grid,
                    const Scoring& scoring);

}  // namespace ridgecv
