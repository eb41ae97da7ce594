// Every validation scheme, in one form: an order of the rows in which each training and test set is
// a few ranges. Sets that share a range share its summary.
#pragma once

#include "core/types.h"

namespace ridgecv {

struct Range {
  Index begin;
  Index end;
};

// A range that is listed twice counts twice.
using Ranges = std::vector<Range>;

Index row_count(const Ranges& ranges);

struct Split {
  Ranges train;
  Ranges test;
};

struct Layout {
  Rows order;  // Every row of positive weight, once.
  std::vector<Split> splits;

  Split whole() const { return {{{0, size_of(order)}}, {{0, size_of(order)}}}; }
  Rows rows_in(const Ranges& ranges) const;
};

inline Split leave_out_cell(Index cell, Index cells) {
  return {{{0, cell}, {cell + 1, cells}}, {{cell, cell + 1}}};
}

// Sorts the present rows by their cell (from 0), and turns ranges of cells into ranges of rows.
Layout layout_of_cells(const Rows& present, const std::vector<int>& cell_of_present,
                       std::vector<Split> splits_of_cells);

struct ListedSplit {
  Rows train;
  Rows test;
};

// Packs consecutive splits into one layout for as long as they cut the rows into few cells.
std::vector<Layout> layouts_of_lists(const Rows& present, const std::vector<ListedSplit>& splits);

}  // namespace ridgecv
