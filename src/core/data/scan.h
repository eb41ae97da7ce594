// The one pass over the data.
#pragma once

#include "core/data/extended_moments.h"

namespace ridgecv {

// Rows, each in one of `count` groups. The pass is fastest when they rise. No group may be empty.
struct GroupedRows {
  Rows rows;
  std::vector<int> groups;
  Index count;

  static GroupedRows single(Rows rows) {
    std::vector<int> groups(rows.size(), 0);
    return {std::move(rows), std::move(groups), 1};
  }
};

// One Moments or ExtendedMoments per group.
template <class Summary>
std::vector<Summary> summarise(const Data& data, const GroupedRows& grouped);

}  // namespace ridgecv
