#include "core/routes/row_gram.h"

#include <numeric>

#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

constexpr Index kColumnsAtOnce = 256;

// Finds the training rows' marginals: the sparse columns' at once, the others' as they are read.
class Measurer {
 public:
  Measurer(const Data& data, const DualRows& rows)
      : rows_(rows), reader_(data, rows.rows), marginals_(rows.trained(), 1, data.width()) {
    measure_sparse_columns(*data.sparse, rows.training_rows(), rows.shares, marginals_);
    reader_.generated();
    measure(index_range(data.predictors, data.width()));
  }

  const Marginals& marginals() const { return marginals_; }

  // Reads one column for all of the split's rows, centred if asked.
  void read(Index j, bool centred, Eigen::Ref<Vector> values, Vector& scratch) {
    reader_.read(j, 0, 0, values.data());
    centre_in_place(values, rows_.shares, scratch, j, marginals_);
    if (!centred) reader_.read(j, 0, 0, values.data());
  }

  void measure(const Indices& columns) {
    const double flops = product_of(32, columns.size(), rows_.rows.size());
    parallel_chunks(size_of(columns), 8, flops, [&](Index first, Index count) {
      Vector values(size_of(rows_.rows));
      Vector scratch;
      for (Index k = first; k < first + count; ++k) read(columns[k], true, values, scratch);
    });
  }

 private:
  const DualRows& rows_;
  RowReader reader_;
  Marginals marginals_;
};

// What a column is multiplied by to be as the penalty sees it; 0 if it is free or excluded.
double multiplier_of(const Problem& problem, Index j, const Marginals& marginals) {
  const double divisor =
      problem.divisor(j, problem.spread(marginals.mean.high[j], marginals.variance(j)));
  return divisor > 0 && problem.penalty_factor[j] > 0 ? 1 / divisor : 0;
}

// Adds the sparse columns that few rows use, entry by entry, and returns the others. They need no
// centring, because the intercept is projected out later and their means are small.
Indices add_rare_columns(const Problem& problem, const DualRows& rows, const Marginals& marginals,
                         Symmetric& gram, Matrix& cross) {
  const SparseColumns& sparse = *problem.data.sparse;
  Indices starts(sparse.count() + 1, 0);
  for (const int row : rows.rows) sparse.for_each(row, [&](Index p, double) { ++starts[p + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::pair<Index, double>> entries(starts.back());
  Indices next = starts;
  for (Index i = 0; i < size_of(rows.rows); ++i) {
    sparse.for_each(rows.rows[i], [&](Index p, double value) { entries[next[p]++] = {i, value}; });
  }
  Indices common;
  auto lower = gram.lower();
  const Index n = rows.trained();
  for (Index p = 0; p < sparse.count(); ++p) {
    if (p % 256 == 0) checkpoint();
    const Index j = sparse.columns()[p];
    const double mean = marginals.mean.high[j];
    if (to_double(starts[p + 1] - starts[p]) > kSparseShare * to_double(n) ||
        mean * mean > marginals.variance(j)) {
      common.push_back(j);
      continue;
    }
    const double multiplier = multiplier_of(problem, j, marginals);
    for (Index a = starts[p]; a < starts[p + 1] && entries[a].first < n; ++a) {
      const Index column = entries[a].first;
      const double amount = entries[a].second * multiplier * multiplier;
      for (Index b = a; b < starts[p + 1]; ++b) {
        const auto [i, value] = entries[b];
        (i < n ? lower(i, column) : cross(i - n, column)) += amount * value;
      }
    }
  }
  return common;
}

// Reads the columns as the penalty sees them, and adds their products.
void add_dense_columns(const Problem& problem, const DualRows& rows, const Indices& columns,
                       Measurer& measurer, Progress& progress, Symmetric& gram, Matrix& cross) {
  const Index height = size_of(rows.rows);
  Matrix buffer(padded(height), std::min(kColumnsAtOnce, size_of(columns)));
  for (Index first = 0; first < size_of(columns); first += kColumnsAtOnce) {
    auto block = buffer.topLeftCorner(height, std::min(kColumnsAtOnce, size_of(columns) - first));
    progress.advance(to_double(block.cols()) / to_double(problem.data.predictors));
    parallel_chunks(block.cols(), 32, product_of(32, block.size()), [&](Index at, Index count) {
      Vector scratch;
      for (Index k = at; k < at + count; ++k) {
        const Index j = columns[first + k];
        measurer.read(j, problem.intercept, block.col(k), scratch);
        const double multiplier = multiplier_of(problem, j, measurer.marginals());
        simd::active().centre(&block(0, k), height, multiplier, 0, 0, &block(0, k));
      }
    });
    const Panels trained(block.topRows(rows.trained()));
    add_outer_product(gram.lower(), trained, trained, Part::kLower);
    add_outer_product(cross, Panels(block.bottomRows(rows.others())), trained);
  }
}

}  // namespace

RowGram linear_gram(const Problem& problem, const DualRows& rows) {
  const Index n = rows.trained();
  Progress progress(to_double(problem.data.predictors) /
                    to_double(problem.data.predictors + 8 * n));
  Measurer measurer(problem.data, rows);
  Symmetric gram(n);
  Matrix cross = Matrix::Zero(rows.others(), n);
  Indices columns = add_rare_columns(problem, rows, measurer.marginals(), gram, cross);
  const Indices& dense = problem.data.sparse->dense_columns();
  columns.insert(columns.end(), dense.begin(), dense.end());
  add_dense_columns(problem, rows, columns, measurer, progress, gram, cross);
  return {Scaling(problem, measurer.marginals()), std::move(gram), std::move(cross)};
}

DualRows::DualRows(const Data& data, const Rows& train, const Rows& test)
    : position(data.rows, -1) {
  Vector weights = Vector::Zero(data.rows);
  for (const int row : train) weights[row] += data.weight(row);
  const auto add = [&](int row) {
    position[row] = static_cast<int>(rows.size());
    rows.push_back(row);
  };
  for (int row = 0; row < data.rows; ++row) {
    if (weights[row] > 0) add(row);
  }
  shares.resize(size_of(rows));
  for (Index i = 0; i < shares.size(); ++i) shares[i] = weights[rows[i]];
  shares /= shares.sum();
  for (const int row : test) {
    if (position[row] < 0) add(row);
  }
}

Marginals measure(const Data& data, const DualRows& rows) {
  Measurer measurer(data, rows);
  measurer.measure(data.sparse->dense_columns());
  return measurer.marginals();
}

Matrix centred_products(const Problem& problem, const DualRows& rows, const Mean& centre,
                        const Matrix& v) {
  const RowReader reader(problem.data, rows.training_rows());
  reader.generated();
  const SparseColumns& sparse = *problem.data.sparse;
  const Indices& dense = sparse.dense_columns();
  Matrix products(problem.data.predictors, v.cols());
  const double flops = product_of(dense.size(), v.rows(), 2 * v.cols() + 32);
  parallel_chunks(size_of(dense), kColumnsAtOnce / 2, flops, [&](Index first, Index count) {
    const Indices columns(dense.begin() + first, dense.begin() + first + count);
    const Matrix part =
        product(transposed(reader.read_padded(columns, centre).topRows(v.rows())), v);
    for (Index k = 0; k < v.cols(); ++k) {
      for (Index a = 0; a < count; ++a) products(columns[a], k) = part(a, k);
    }
  });
  parallel_for(sparse.count() > 0 ? v.cols() : 0, product_of(8, v.size(), sparse.entries_per_row()),
               [&](Index k) {
                 Vector sums = Vector::Zero(sparse.count());
                 for (Index i = 0; i < v.rows(); ++i) {
                   sparse.for_each(rows.rows[i],
                                   [&](Index p, double x) { sums[p] += x * v(i, k); });
                 }
                 const double total = v.col(k).sum();
                 for (Index p = 0; p < sparse.count(); ++p) {
                   const Index j = sparse.columns()[p];
                   products(j, k) = sums[p] - total * (centre.high[j] + centre.low[j]);
                 }
               });
  return products;
}

Matrix mean_products(const Problem& problem, const DualRows& rows, const Mean& centre,
                     const Indices& columns) {
  Matrix products(problem.data.predictors, size_of(columns));
  for (Index first = 0; first < products.cols(); first += kPanel) {
    Matrix values(rows.trained(), std::min(kPanel, products.cols() - first));
    RowReader(problem.data, rows.training_rows())
        .read({&columns[first], &columns[first] + values.cols()}, centre, values);
    values.array().colwise() *= rows.shares.array();
    products.middleCols(first, values.cols()) = centred_products(problem, rows, centre, values);
  }
  return products;
}

}  // namespace ridgecv
