#pragma once

#include <memory>

#include "core/data/layout.h"
#include "core/data/summary.h"

namespace ridgecv {

// Summarises a layout's rows once, in blocks cut where its splits begin and end, and keeps merged
// runs of blocks too. Any training or test set is then a handful of merges.
template <class Summary>
class SummaryTree {
 public:
  using Shared = std::shared_ptr<const Summary>;

  // `whole` is the summary of all rows if the caller has it, and may be null.
  SummaryTree(const Data& data, const Layout& layout, Shared whole);
  // For a layout whose positions are these summarised cells, and not rows.
  SummaryTree(const Data& data, const Layout& layout, std::vector<Shared> cells);

  Shared of(const Ranges& ranges) const;
  const Shared& whole() const { return whole_; }

 private:
  void summarise_blocks();
  void merge_levels();
  void cover(Range range, std::vector<Shared>& parts, Ranges& loose) const;

  const Data& data_;
  const Layout& layout_;
  Indices cuts_;
  std::vector<std::vector<Shared>> levels_;  // The blocks, then ever longer runs of them.
  Shared whole_;
};

// Roughly how many summaries of this shape a tree holds.
double most_summaries(const Layout& layout, double width, double predictors);

}  // namespace ridgecv
