#include "core/data/layout.h"

#include <numeric>

#include "core/parallel.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

// How often a row, or each row of a cell, stands in the two sets of one split.
struct Membership {
  int train = 0;
  int test = 0;
};

// Rows that no split so far tells apart.
struct Cells {
  std::vector<int> of_present;
  std::vector<std::vector<Membership>> memberships;  // By cell, then by split.
};

Cells one_cell(const Rows& present) { return {std::vector<int>(present.size(), 0), {{}}}; }

Cells refine(const Cells& cells, const Rows& present, const ListedSplit& split) {
  std::vector<Membership> of_row(present.back() + 1);
  for (const int row : split.train) ++of_row[row].train;
  for (const int row : split.test) ++of_row[row].test;

  struct Child {
    Membership membership;
    int cell;
  };
  std::vector<std::vector<Child>> children(cells.memberships.size());
  Cells refined{std::vector<int>(present.size()), {}};
  for (Index i = 0; i < size_of(present); ++i) {
    const Membership own = of_row[present[i]];
    std::vector<Child>& siblings = children[cells.of_present[i]];
    auto child = std::find_if(siblings.begin(), siblings.end(), [&](const Child& other) {
      return other.membership.train == own.train && other.membership.test == own.test;
    });
    if (child == siblings.end()) {
      child = siblings.insert(child, {own, static_cast<int>(refined.memberships.size())});
      refined.memberships.push_back(cells.memberships[cells.of_present[i]]);
      refined.memberships.back().push_back(own);
    }
    refined.of_present[i] = child->cell;
  }
  return refined;
}

void append_cell(Ranges& ranges, Index cell, int times) {
  for (int copy = 0; copy < times; ++copy) {
    if (!ranges.empty() && ranges.back().end == cell) {
      ++ranges.back().end;
    } else {
      ranges.push_back({cell, cell + 1});
    }
  }
}

Layout layout_of(const Cells& cells, const Rows& present) {
  std::vector<Split> splits(cells.memberships[0].size());
  for (Index cell = 0; cell < size_of(cells.memberships); ++cell) {
    for (Index s = 0; s < size_of(splits); ++s) {
      append_cell(splits[s].train, cell, cells.memberships[cell][s].train);
      append_cell(splits[s].test, cell, cells.memberships[cell][s].test);
    }
  }
  return layout_of_cells(present, cells.of_present, std::move(splits));
}

// K-fold and rolling splits add a cell or two each. Random ones multiply the cells, and share
// nothing worth having.
bool few_enough(const Cells& cells) {
  const Index splits = size_of(cells.memberships[0]);
  return splits == 1 ||
         (splits <= kMostSplitsInLayout && size_of(cells.memberships) <= 3 * splits + 2);
}

}  // namespace

Index row_count(const Ranges& ranges) {
  Index count = 0;
  for (const Range& range : ranges) count += range.end - range.begin;
  return count;
}

Rows Layout::rows_in(const Ranges& ranges) const {
  Rows rows;
  rows.reserve(row_count(ranges));
  for (const Range& range : ranges) {
    rows.insert(rows.end(), order.begin() + range.begin, order.begin() + range.end);
  }
  return rows;
}

Layout layout_of_cells(const Rows& present, const std::vector<int>& cell_of_present,
                       std::vector<Split> splits_of_cells) {
  Indices starts(*std::max_element(cell_of_present.begin(), cell_of_present.end()) + 2, 0);
  for (const int cell : cell_of_present) ++starts[cell + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Layout layout{Rows(present.size()), std::move(splits_of_cells)};
  for (Split& split : layout.splits) {
    for (Ranges* ranges : {&split.train, &split.test}) {
      for (Range& range : *ranges) range = {starts[range.begin], starts[range.end]};
    }
  }
  for (Index i = 0; i < size_of(present); ++i) {
    layout.order[starts[cell_of_present[i]]++] = present[i];
  }
  return layout;
}

std::vector<Layout> layouts_of_lists(const Rows& present, const std::vector<ListedSplit>& splits) {
  std::vector<Layout> layouts;
  Cells cells = one_cell(present);
  for (const ListedSplit& split : splits) {
    checkpoint();
    Cells refined = refine(cells, present, split);
    if (!few_enough(refined)) {
      layouts.push_back(layout_of(cells, present));
      refined = refine(one_cell(present), present, split);
    }
    cells = std::move(refined);
  }
  layouts.push_back(layout_of(cells, present));
  return layouts;
}

}  // namespace ridgecv
