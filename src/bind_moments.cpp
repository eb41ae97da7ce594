#include <deque>

#include "convert.h"
#include "core/tasks/fit.h"
#include "core/tasks/summarise.h"

using namespace ridgecv;
using Rcpp::Named;

namespace {

Rcpp::List all_to_r(const std::vector<ExtendedMoments>& summaries) {
  Rcpp::List list(summaries.size());
  for (Index k = 0; k < size_of(summaries); ++k) list[k] = to_r(summaries[k]);
  return list;
}

// The new column `to` takes `factor` times the old column `from`.
ColumnMap as_column_map(const Rcpp::List& list, Index old_width) {
  ColumnMap map{{}, Rcpp::as<int>(list["predictors"])};
  map.sources.resize(Rcpp::as<int>(list["width"]));
  const std::vector<int> from = from_zero(list["from"], old_width);
  const std::vector<int> to = from_zero(list["to"], size_of(map.sources));
  const Rcpp::NumericVector factor = list["factor"];
  expect(to.size() == from.size() && factor.size() == size_of(from) && map.predictors >= 0 &&
         map.predictors <= size_of(map.sources));
  for (Index k = 0; k < size_of(from); ++k) map.sources[to[k]].push_back({from[k], factor[k]});
  return map;
}

}  // namespace

// `cell` numbers the group of each row of positive weight, and leaves no number out.
// [[Rcpp::export(rng = false)]]
SEXP core_summarise(const Rcpp::List& rows, const Rcpp::IntegerVector& cell, int cells,
                    int threads) {
  return run_core(threads, [&] {
    Data data = as_training_data(rows);
    const Rows present = data.present_rows();
    const std::vector<int> labels = from_zero(cell, cells);
    std::vector<bool> used(cells, false);
    for (const int label : labels) used[label] = true;
    expect(labels.size() == present.size() && std::count(used.begin(), used.end(), false) == 0);
    const Rcpp::List groups = all_to_r(summarise_groups(data, {present, labels, cells}));
    return Rcpp::List::create(Named("cells") = groups, Named("units") = to_r(data.units));
  });
}

// Each part has `cells` of its own `width` and `predictors`, the total that each goes `into`, and a
// `map` unless its columns and weights are the totals'.
// [[Rcpp::export(rng = false)]]
SEXP core_add_moments(const Rcpp::List& parts, int totals, int threads) {
  return run_core(threads, [&] {
    std::deque<ExtendedMoments> moments;  // A deque never moves what it holds.
    std::deque<ColumnMap> maps;
    std::vector<std::vector<Addend>> sums(totals);
    std::optional<std::pair<Index, Index>> shape;  // The totals' width and predictors.
    for (const Rcpp::List part : parts) {
      Addend addend{nullptr, nullptr, part["weight_factor"]};
      const Index width = Rcpp::as<int>(part["width"]);
      const Index predictors = Rcpp::as<int>(part["predictors"]);
      expect(predictors >= 0 && predictors <= width);
      if (SEXP map = part["map"]; !Rf_isNull(map)) {
        addend.map = &maps.emplace_back(as_column_map(map, width));
      }
      const Rcpp::List cells = part["cells"];
      const std::vector<int> into = from_zero(part["into"], totals);
      for (Index k = 0; k < size_of(into); ++k) {
        addend.moments = &moments.emplace_back(as_extended_moments(cells.at(k), width, predictors));
        sums[into[k]].push_back(addend);
      }
      const std::pair<Index, Index> own =
          addend.map == nullptr ? std::pair(width, predictors)
                                : std::pair(size_of(addend.map->sources), addend.map->predictors);
      expect(shape.value_or(own) == own);
      shape = own;
    }
    for (const std::vector<Addend>& sum : sums) expect(!sum.empty());
    return all_to_r(add_up(sums));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_deal_rows(double seed, double first, int count, int folds) {
  return run_core(1, [&] {
    expect(seed >= 0 && seed < 1e19 && first >= 0 && first < 1e18 && count >= 0 && folds > 0);
    return to_r_positions(
        deal_rows(static_cast<std::uint64_t>(seed), static_cast<Index>(first), count, folds));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_residual_sizes(const Rcpp::List& problem, SEXP slopes, int threads) {
  return run_core(threads, [&] {
    const Specification model = as_specification(problem);
    return to_r(residual_sizes(model, as_matrix(slopes, model.data.predictors)));
  });
}
