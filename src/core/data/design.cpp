#include "core/data/design.h"

#include "core/data/inspect.h"
#include "core/data/sparse_columns.h"

namespace ridgecv {

Design::Design(Data data, Summaries known, const SharedLayout& scanned, double sparse_share)
    : data_(std::move(data)), summaries_(std::move(known)) {
  if (summaries_.units.size() > 0) {
    data_.units = summaries_.units;
  } else if (scanned) {
    inspect_by_scanning(data_, [&]() -> Marginals {
      plain_ = {};
      summaries_.moments = nullptr;
      summarise(scanned, Precision::kDouble);
      return *summaries_.moments;
    });
  } else {
    inspect_columns(data_, index_range(0, data_.width()));
  }
  summaries_.units = data_.units;
  index_sparse_columns(data_, sparse_share);
}

Precision Design::available(Precision wanted) const {
  if (data_.rows > 0) return wanted;
  if (summaries_.extended || !summaries_.cells.empty()) return Precision::kExtended;
  if (wanted == Precision::kDouble && summaries_.moments) return wanted;
  throw RowsNeeded();
}

void Design::summarise(const SharedLayout& layout, Precision precision) {
  precision = available(precision);
  if (precision == Precision::kDouble && plain_.layout != layout) {
    plain_ = {};
    plain_ = {layout, std::make_shared<SummaryTree<Moments>>(data_, *layout, summaries_.moments)};
    summaries_.moments = plain_.tree->whole();
  } else if (precision == Precision::kExtended && extended_.layout != layout) {
    using Tree = SummaryTree<ExtendedMoments>;
    extended_ = {};
    extended_ = {layout, summaries_.cells.empty()
                             ? std::make_shared<Tree>(data_, *layout, summaries_.extended)
                             : std::make_shared<Tree>(data_, *layout, summaries_.cells)};
    summaries_.extended = extended_.tree->whole();
  }
}

RowSet Design::listed(const SharedLayout& layout, const Ranges& ranges) const {
  RowSet set;
  set.count = row_count(ranges);
  set.rows = [layout, ranges, has_rows = data_.rows > 0] {
    if (!has_rows) throw RowsNeeded();
    return layout->rows_in(ranges);
  };
  return set;
}

RowSet Design::all_rows(const SharedLayout& layout, Precision precision) {
  RowSet set = listed(layout, layout->whole().train);
  if (data_.rows > 0) set.rows = [this] { return data_.present_rows(); };
  precision = available(precision);
  if (precision == Precision::kDouble) {
    if (!summaries_.moments) summarise(layout, precision);
    set.moments = [whole = summaries_.moments] { return whole; };
  } else if (precision == Precision::kExtended) {
    if (!summaries_.extended) summarise(layout, precision);
    set.moments = set.extended = [whole = summaries_.extended] { return whole; };
  }
  return set;
}

RowSet Design::subset(const SharedLayout& layout, const Ranges& ranges, Precision precision) const {
  RowSet set = listed(layout, ranges);
  precision = available(precision);
  if (precision == Precision::kDouble) {
    set.moments = [tree = plain_.tree.get(), &ranges] { return tree->of(ranges); };
  } else if (precision == Precision::kExtended) {
    set.moments =
        set.extended = [tree = extended_.tree.get(), &ranges] { return tree->of(ranges); };
  }
  return set;
}

}  // namespace ridgecv
