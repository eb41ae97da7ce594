// Summaries that stand in for rows which the fit will never see.
#pragma once

#include <cstdint>

#include "core/data/scan.h"

namespace ridgecv {

// One for each group. Sets the data's units, or throws NotFinite.
std::vector<ExtendedMoments> summarise_groups(Data& data, const GroupedRows& grouped);

// One term of a sum of summaries.
struct Addend {
  const ExtendedMoments* moments;
  const ColumnMap* map;  // Null if it has the sum's columns and unit of weight.
  double weight_factor;
};

std::vector<ExtendedMoments> add_up(const std::vector<std::vector<Addend>>& sums);

// The folds (from 0) of rows `first` onwards. Each run of `folds` rows is a random permutation that
// depends on the seed and its place alone, so the rows may arrive in chunks of any size.
std::vector<int> deal_rows(std::uint64_t seed, Index first, Index count, int folds);

}  // namespace ridgecv
