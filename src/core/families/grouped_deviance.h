// The held-out deviance as a function of the groups' penalties. Each answer refits every split, on
// the planner's routes, with the penalties as factors.
#pragma once

#include "core/families/family.h"
#include "core/groups/group_search.h"

namespace ridgecv {

// `shares` are the splits', and 0 for those that have no score.
std::unique_ptr<GroupedError> grouped_deviance(const Planner& planner, const Outcome& outcome,
                                               const Validation& validation, const Groups& groups,
                                               const Vector& shares);

}  // namespace ridgecv
