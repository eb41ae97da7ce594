// What the scan subtracts from each column before it multiplies: one row per column of `columns`,
// and one column per group.
#pragma once

#include "core/data/scan.h"

namespace ridgecv {

// The median of a few of each group's values: one outlier cannot move it, and because it is a value
// of the data, a constant column becomes exactly zero.
Matrix sample_origins(const Data& data, const Indices& columns, const GroupedRows& grouped);

// Zeroes the origins of the columns that subtracting them might round. Such a column is seldom far
// from zero, and extended precision has digits to spare for its mean.
void keep_exact_origins(const Data& data, const Indices& columns, const GroupedRows& grouped,
                        Matrix& origins);

}  // namespace ridgecv
