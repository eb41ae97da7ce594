#include "core/data/summary_tree.h"

#include <type_traits>

#include "core/data/scan.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// Plain moments merge many at a time for little more than two.
template <class Summary>
constexpr Index kFanOut = std::is_same_v<Summary, Moments> ? 12 : 3;

// With more blocks than this the summaries would outweigh the data, so neighbours are joined and
// the odd rows are read again when a set needs them.
Index most_blocks(const Layout& layout, double width, double predictors) {
  const double affordable = std::clamp(kMostKeptBytes / (8 * width * (predictors + 1)), 1.0, 32.0);
  return static_cast<Index>(
      std::max(affordable, to_double(layout.order.size()) / std::max(predictors, 16.0)));
}

Indices choose_cuts(const Data& data, const Layout& layout) {
  const Index rows = size_of(layout.order);
  Indices edges{0, rows};
  for (const Split& split : layout.splits) {
    for (const Ranges* ranges : {&split.train, &split.test}) {
      for (const Range& range : *ranges) edges.insert(edges.end(), {range.begin, range.end});
    }
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  const Index most = most_blocks(layout, to_double(data.width()), to_double(data.predictors));
  if (size_of(edges) - 1 <= most) return edges;
  Indices cuts{0};
  for (const Index edge : edges) {
    if (edge - cuts.back() >= ceil_div(rows, most) || edge == rows) cuts.push_back(edge);
  }
  return cuts;
}

template <class Summary>
std::shared_ptr<const Summary> merge_shared(const std::shared_ptr<const Summary>* parts,
                                            Index count) {
  if (count == 1) return parts[0];
  std::vector<const Summary*> pointers(count);
  for (Index k = 0; k < count; ++k) pointers[k] = parts[k].get();
  return std::make_shared<const Summary>(merge(pointers));
}

}  // namespace

double most_summaries(const Layout& layout, double width, double predictors) {
  return to_double(1 + std::min(size_of(layout.splits), most_blocks(layout, width, predictors)));
}

template <class Summary>
SummaryTree<Summary>::SummaryTree(const Data& data, const Layout& layout, Shared whole)
    : data_(data), layout_(layout), cuts_(choose_cuts(data, layout)), whole_(std::move(whole)) {
  if (whole_ && layout.splits.empty()) {
    levels_ = {{whole_}};
    return;
  }
  summarise_blocks();
  merge_levels();
}

template <class Summary>
SummaryTree<Summary>::SummaryTree(const Data& data, const Layout& layout, std::vector<Shared> cells)
    : data_(data), layout_(layout), cuts_(index_range(0, size_of(cells) + 1)) {
  levels_.push_back(std::move(cells));
  merge_levels();
}

template <class Summary>
void SummaryTree<Summary>::summarise_blocks() {
  GroupedRows grouped{Rows(layout_.order.size()), std::vector<int>(data_.rows, -1),
                      size_of(cuts_) - 1};
  for (int block = 0; block < grouped.count; ++block) {
    for (Index i = cuts_[block]; i < cuts_[block + 1]; ++i)
      grouped.groups[layout_.order[i]] = block;
  }
  Index kept = 0;
  for (int row = 0; row < data_.rows; ++row) {
    if (grouped.groups[row] < 0) continue;
    grouped.rows[kept] = row;
    grouped.groups[kept++] = grouped.groups[row];
  }
  grouped.groups.resize(kept);
  levels_.emplace_back();
  for (Summary& block : summarise<Summary>(data_, grouped)) {
    levels_[0].push_back(std::make_shared<const Summary>(std::move(block)));
  }
}

template <class Summary>
void SummaryTree<Summary>::merge_levels() {
  while (size_of(levels_.back()) > kFanOut<Summary>) {
    const std::vector<Shared>& below = levels_.back();
    std::vector<Shared> above(ceil_div(size_of(below), kFanOut<Summary>));
    const double flops = product_of(16, below.size(), data_.width(), data_.width());
    parallel_chunks(size_of(below), kFanOut<Summary>, flops, [&](Index first, Index count) {
      above[first / kFanOut<Summary>] = merge_shared(&below[first], count);
    });
    levels_.push_back(std::move(above));
  }
  if (!whole_) whole_ = merge_shared(levels_.back().data(), size_of(levels_.back()));
}

template <class Summary>
void SummaryTree<Summary>::cover(Range range, std::vector<Shared>& parts, Ranges& loose) const {
  Index block = std::lower_bound(cuts_.begin(), cuts_.end(), range.begin) - cuts_.begin();
  const Index end = std::upper_bound(cuts_.begin(), cuts_.end(), range.end) - cuts_.begin() - 1;
  if (block >= end) {
    loose.push_back(range);
    return;
  }
  loose.insert(loose.end(), {{range.begin, cuts_[block]}, {cuts_[end], range.end}});
  const bool to_last_block = end == size_of(cuts_) - 1;
  while (block < end) {
    Index level = 0;
    Index span = 1;
    while (level + 1 < size_of(levels_) && block % (span * kFanOut<Summary>) == 0 &&
           (to_last_block || block + span * kFanOut<Summary> <= end)) {
      ++level;
      span *= kFanOut<Summary>;
    }
    parts.push_back(levels_[level][block / span]);
    block += span;
  }
}

template <class Summary>
typename SummaryTree<Summary>::Shared SummaryTree<Summary>::of(const Ranges& ranges) const {
  if (size_of(ranges) == 1 && row_count(ranges) == cuts_.back()) return whole_;
  std::vector<Shared> parts;
  Ranges loose;
  parts.reserve(2 * kFanOut<Summary>);
  loose.reserve(2 * ranges.size());
  for (const Range& range : ranges) cover(range, parts, loose);
  if (row_count(loose) > 0) {
    const GroupedRows rows = GroupedRows::single(layout_.rows_in(loose));
    parts.push_back(std::make_shared<const Summary>(std::move(summarise<Summary>(data_, rows)[0])));
  }
  return merge_shared(parts.data(), size_of(parts));
}

template class SummaryTree<Moments>;
template class SummaryTree<ExtendedMoments>;

}  // namespace ridgecv
