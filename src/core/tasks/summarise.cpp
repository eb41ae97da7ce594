#include "core/tasks/summarise.h"

#include "core/data/inspect.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// The finaliser of SplitMix64: consecutive inputs give unrelated outputs.
std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

// Enough to tell a column's size, and whether it is finite.
Marginals rough_sizes(const std::vector<ExtendedMoments>& groups) {
  Marginals sizes(0, 1, groups[0].width());
  for (const ExtendedMoments& group : groups) {
    sizes.mean.high += group.mean.high.cwiseAbs();
    sizes.squares += group.squares / group.weight;
  }
  return sizes;
}

}  // namespace

std::vector<ExtendedMoments> summarise_groups(Data& data, const GroupedRows& grouped) {
  std::vector<ExtendedMoments> groups;
  inspect_by_scanning(data, [&] {
    groups = summarise<ExtendedMoments>(data, grouped);
    return rough_sizes(groups);
  });
  return groups;
}

std::vector<ExtendedMoments> add_up(const std::vector<std::vector<Addend>>& sums) {
  std::vector<ExtendedMoments> totals(sums.size());
  const double flops =
      sums.empty() ? 0 : product_of(100, sums.size(), sums[0][0].moments->products.size());
  parallel_for(size_of(sums), flops, [&](Index k) {
    for (const auto& [moments, map, weight_factor] : sums[k]) {
      ExtendedMoments part = map == nullptr ? *moments : restate(*moments, *map, weight_factor);
      if (totals[k].count == 0) {
        totals[k] = std::move(part);
      } else {
        absorb(totals[k], part);
      }
    }
  });
  return totals;
}

std::vector<int> deal_rows(std::uint64_t seed, Index first, Index count, int folds) {
  const Index skipped = first % folds;
  std::vector<int> dealt(ceil_div(skipped + count, folds) * folds);
  const std::uint64_t start = scramble(seed) + static_cast<std::uint64_t>(first - skipped);
  for (Index run = 0; run < size_of(dealt); run += folds) {
    for (int i = 0; i < folds; ++i) {  // Fisher and Yates's shuffle, inside out.
      const std::uint64_t random = scramble((start + run + i) * 0x9e3779b97f4a7c15U) >> 32;
      const auto other = static_cast<Index>(random * (i + 1) >> 32);
      dealt[run + i] = dealt[run + other];
      dealt[run + other] = i;
    }
  }
  return {dealt.begin() + skipped, dealt.begin() + skipped + count};
}

}  // namespace ridgecv
