// Leave-one-out in closed form: a row's residual over 1 - leverage is its residual when left out.
#pragma once

#include "core/routes/trainer.h"
#include "core/tasks/score.h"

namespace ridgecv {

// What leave_one_out() needs of the model of all rows.
Demand leave_one_out_demand(Demand demand);

Score leave_one_out(const Model& model, const Knowledge& knowledge, const Vector& lambda,
                    const Scoring& scoring);

}  // namespace ridgecv
