#include "core/data/extended_moments.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

template <class Value>
Extended combine(const std::vector<ColumnMap::Source>& sources, Value value) {
  Extended sum;
  for (const auto [column, factor] : sources) sum = sum + value(column) * factor;
  return sum;
}

}  // namespace

ExtendedMoments::ExtendedMoments(Index width, Index predictors)
    : Moments(Marginals(0, 0, width), predictors),
      squares_low(width),
      products_low(width, predictors) {}

void ExtendedMoments::set_weight(Extended value) {
  weight = value.high;
  weight_low = value.low;
}

void ExtendedMoments::set_mean(Index j, Extended value) {
  mean.high[j] = value.high;
  mean.low[j] = value.low;
}

void ExtendedMoments::set_product(Index i, Index j, Extended value) {
  if (i == j) {
    squares[j] = value.high;
    squares_low[j] = value.low;
  }
  if (j >= predictors()) return;
  products(i, j) = value.high;
  products_low(i, j) = value.low;
}

// The products about the joint mean gain those of the gap between the two means.
void absorb(ExtendedMoments& total, const ExtendedMoments& part) {
  const Extended weight = total.total_weight() + part.total_weight();
  const Extended share = part.total_weight() / weight;
  const Extended gap_weight = total.total_weight() * share;
  std::vector<Extended> gaps(total.width());
  std::vector<Extended> weighted_gaps(total.width());
  for (Index j = 0; j < total.width(); ++j) {
    gaps[j] = part.mean_of(j) - total.mean_of(j);
    weighted_gaps[j] = gaps[j] * gap_weight;
    total.set_mean(j, total.mean_of(j) + gaps[j] * share);
  }
  total.for_each_pair([&](Index i, Index j) {
    total.set_product(i, j, total.product(i, j) + part.product(i, j) + gaps[i] * weighted_gaps[j]);
  });
  total.count += part.count;
  total.set_weight(weight);
}

ExtendedMoments merge(const std::vector<const ExtendedMoments*>& parts) {
  ExtendedMoments total = *parts[0];
  for (Index k = 1; k < size_of(parts); ++k) {
    checkpoint();
    absorb(total, *parts[k]);
  }
  return total;
}

ExtendedMoments restate(const ExtendedMoments& moments, const ColumnMap& map,
                        double weight_factor) {
  ExtendedMoments result(size_of(map.sources), map.predictors);
  result.count = moments.count;
  result.set_weight(moments.total_weight() * weight_factor);
  std::vector<Extended> with_column(moments.width());  // Each old column by the new column j.
  for (Index j = 0; j < result.width(); ++j) {
    checkpoint();
    const std::vector<ColumnMap::Source>& own = map.sources[j];
    result.set_mean(j, combine(own, [&](Index b) { return moments.mean_of(b); }));
    const auto fill = [&](Index a) {
      with_column[a] = combine(own, [&](Index b) { return moments.product(a, b); }) * weight_factor;
    };
    if (j < map.predictors) {
      for (Index a = 0; a < moments.width(); ++a) fill(a);
    } else {
      for (const ColumnMap::Source source : own) fill(source.column);
    }
    for (Index i = j; i < (j < map.predictors ? result.width() : j + 1); ++i) {
      result.set_product(i, j, combine(map.sources[i], [&](Index a) { return with_column[a]; }));
    }
  }
  return result;
}

}  // namespace ridgecv
