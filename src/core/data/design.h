// The data, inspected once and then fixed, and the summaries of their rows. Nothing here knows of a
// penalty, so one design serves any number of objectives.
#pragma once

#include "core/data/extended_moments.h"
#include "core/data/summary_tree.h"

namespace ridgecv {

using SharedLayout = std::shared_ptr<const Layout>;

// What is known of all rows together. A fit keeps it, so that a new penalty needs no new pass.
struct Summaries {
  Vector units;  // Empty until the values are known to be finite.
  std::shared_ptr<const Moments> moments;
  std::shared_ptr<const ExtendedMoments> extended;
  // If there are no rows, these may stand in for them. A layout then orders cells, and not rows.
  std::vector<std::shared_ptr<const ExtendedMoments>> cells;
  Matrix null_slopes;  // Combinations of the columns that are constant.
};

struct RowsNeeded : std::exception {
  const char* what() const noexcept override { return "This needs the training rows."; }
};

enum class Precision { kNone, kDouble, kExtended };  // Of the summaries that a route reads.

// A training or test set. Each view of it is made on demand, and may be missing.
struct RowSet {
  Index count = 0;
  std::function<Rows()> rows;
  std::function<std::shared_ptr<const Moments>()> moments;
  std::function<std::shared_ptr<const ExtendedMoments>()> extended;
};

class Design {
 public:
  // Throws NotFinite. If a layout is to be `scanned` anyway, that pass inspects the values too.
  Design(Data data, Summaries known, const SharedLayout& scanned, double sparse_share);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  const Data& data() const { return data_; }
  const Summaries& summaries() const { return summaries_; }
  void remember_nulls(Matrix slopes) { summaries_.null_slopes = std::move(slopes); }

  // These two make a pass over the rows, unless an earlier one will do. All rows come in their own
  // order, and not the layout's.
  RowSet all_rows(const SharedLayout& layout, Precision precision);
  void summarise(const SharedLayout& layout, Precision precision);

  // After summarise(), on any thread.
  RowSet subset(const SharedLayout& layout, const Ranges& ranges, Precision precision) const;

 private:
  template <class Summary>
  struct Summarised {
    SharedLayout layout;
    std::shared_ptr<const SummaryTree<Summary>> tree;
  };

  // Extended summaries stand in for the rows, if there are none.
  Precision available(Precision wanted) const;
  RowSet listed(const SharedLayout& layout, const Ranges& ranges) const;

  Data data_;
  Summaries summaries_;
  Summarised<Moments> plain_;
  Summarised<ExtendedMoments> extended_;
};

}  // namespace ridgecv
