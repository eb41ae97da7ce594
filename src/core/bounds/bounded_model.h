// Least squares within bounds. Each response follows its own path, from large penalties to small.
#pragma once

#include "core/bounds/faces.h"

namespace ridgecv {

// The scaling, rank and floor stay those of the `unbounded` model of the same rows, since no face
// is harder to solve than that. Trainers get penalties in the solvers' units, as in `needs`.
std::unique_ptr<Model> train_within_bounds(std::unique_ptr<Model> unbounded, RowSet train,
                                           RowSet test, std::vector<Trainer> trainers,
                                           const Requirements& needs);

}  // namespace ridgecv
