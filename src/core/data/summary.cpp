#include "core/data/summary.h"

#include <cmath>

#include "core/linalg/product.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// Sets `merged`, and returns each part's weighted deviation from the new mean, one per column.
Matrix merge_marginals(const std::vector<const Moments*>& parts, Marginals& merged) {
  const auto lighter = [](const Moments* a, const Moments* b) { return a->weight < b->weight; };
  const Mean& anchor = (*std::max_element(parts.begin(), parts.end(), lighter))->mean;
  Matrix deviations(anchor.high.size(), size_of(parts));
  Vector offset = Vector::Zero(deviations.rows());
  merged.squares = Vector::Zero(deviations.rows());
  for (Index k = 0; k < size_of(parts); ++k) {
    merged.count += parts[k]->count;
    merged.weight += parts[k]->weight;
    deviations.col(k) = parts[k]->mean.minus(anchor);
    offset += parts[k]->weight * deviations.col(k);
  }
  offset /= merged.weight;
  merged.mean = Mean::of_sum(anchor.high, anchor.low + offset);
  for (Index k = 0; k < size_of(parts); ++k) {
    deviations.col(k) = std::sqrt(parts[k]->weight) * (deviations.col(k) - offset);
    merged.squares += parts[k]->squares + deviations.col(k).cwiseAbs2();
  }
  return deviations;
}

}  // namespace

Moments merge(const std::vector<const Moments*>& parts) {
  Moments merged;
  const Matrix deviations = merge_marginals(parts, merged);
  Matrix& products = merged.products;
  products.resizeLike(parts[0]->products);
  const double flops = product_of(8, products.size(), parts.size());
  const auto add_scaled = simd::active().add_scaled;
  parallel_chunks(products.cols(), 64, flops, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      products.col(j).tail(products.rows() - j / kPanel * kPanel).setZero();
      for (const Moments* part : parts) {
        add_scaled(&part->products(j, j), 1, &products(j, j), products.rows() - j);
      }
    }
  });
  add_product(products, 1, deviations, transposed(deviations.topRows(products.cols())),
              Part::kLower);
  return merged;
}

void centre_in_place(Eigen::Ref<Vector> values, const Vector& shares, Vector& scratch, Index column,
                     Marginals& marginals) {
  const simd::Routines& fast = simd::active();
  double* x = values.data();
  const Index count = shares.size();
  const double high = fast.dot(x, shares.data(), count);
  fast.centre(x, values.size(), 1, high, 0, x);
  const double low = fast.dot(x, shares.data(), count);
  fast.centre(x, values.size(), 1, low, 0, x);
  scratch.resize(count);
  fast.multiply_entries(x, shares.data(), 1, scratch.data(), count);
  marginals.mean.high[column] = high;
  marginals.mean.low[column] = low;
  marginals.squares[column] = marginals.weight * fast.dot(x, scratch.data(), count);
}

}  // namespace ridgecv
