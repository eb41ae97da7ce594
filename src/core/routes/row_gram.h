// The inner products between rows, as one training set centres and scales them.
#pragma once

#include "core/linalg/symmetric.h"
#include "core/routes/problem.h"

namespace ridgecv {

// The distinct rows of a split, training rows first.
struct DualRows {
  Rows rows;
  std::vector<int> position;  // By row; -1 if it is not in the split.
  Vector shares;              // Each training row's share of the weight.

  DualRows(const Data& data, const Rows& train, const Rows& test);
  Index trained() const { return shares.size(); }
  Index others() const { return size_of(rows) - trained(); }
  RowSpan training_rows() const { return RowSpan(rows).slice(0, trained()); }
};

// The training rows' marginals, with a total weight of 1.
Marginals measure(const Data& data, const DualRows& rows);

struct RowGram {
  Scaling scaling;
  Symmetric gram;  // Among the training rows, on the penalised columns.
  Matrix cross;    // The other rows by the training rows.
};

RowGram linear_gram(const Problem& problem, const DualRows& rows);

// (x - centre)' * v over the training rows, for every predictor.
Matrix centred_products(const Problem& problem, const DualRows& rows, const Mean& centre,
                        const Matrix& v);
// The same for these centred columns times the rows' shares.
Matrix mean_products(const Problem& problem, const DualRows& rows, const Mean& centre,
                     const Indices& columns);

}  // namespace ridgecv
