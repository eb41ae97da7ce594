#pragma once

#include "core/groups/group_search.h"

namespace ridgecv {

// From the planner's summaries, or one Gram matrix for each group. `shares` are the splits'.
std::unique_ptr<GroupedError> grouped_squared_error(Planner& planner, const Validation& validation,
                                                    const Groups& groups, const Vector& shares);

}  // namespace ridgecv
