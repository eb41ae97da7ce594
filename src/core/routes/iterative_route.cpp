#include "core/routes/iterative_route.h"

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/linalg/jacobi.h"
#include "core/parallel.h"
#include "core/routes/row_gram.h"
#include "core/routes/row_residuals.h"
#include "core/solvers/bordered_solver.h"

namespace ridgecv {
namespace {

// The mean products of the centred columns with a combination of them, on one training set.
class Products {
 public:
  Products(const Problem& problem, const Rows& train)
      : problem_(problem),
        data_(problem.data),
        sparse_(*data_.sparse),
        rows_(data_, train, {}),
        scaling_(problem, measure(data_, rows_)),
        sparse_means_(sparse_.count()) {
    for (Index p = 0; p < sparse_.count(); ++p)
      sparse_means_[p] = scaling_.centre.high[sparse_.columns()[p]];
  }

  const Scaling& scaling() const { return scaling_; }
  const Rows& rows() const { return rows_.rows; }

  // The penalised columns whose variance dwarfs the others', as the solver numbers them.
  Border huge_columns(const Vector& variances) const {
    const double limit = kHugeVariance * median(variances);
    Indices huge = index_range(0, variances.size());
    huge.erase(
        std::remove_if(huge.begin(), huge.end(), [&](Index k) { return variances[k] <= limit; }),
        huge.end());
    if (huge.empty() || size_of(huge) > kMostHugeColumns) return {};
    const RowReader reader(data_, rows());
    Matrix columns(rows_.trained(), size_of(huge));
    for (Index k = 0; k < columns.cols(); ++k) {
      const Index j = scaling_.penalised[huge[k]];
      reader.read(j, scaling_.centre, columns.col(k).data());
      columns.col(k).array() *= rows_.shares.array().sqrt() / scaling_.divisor[j];
    }
    return {std::move(huge), truncated_svd(columns).vectors};
  }

  // A column that only light rows use has a tiny SD, and standardising then divides the error of
  // its coefficient by that. Returns the least ratio of an SD to what equal weights would give.
  double finest_share() const {
    if (data_.weights == nullptr) return 1;
    DualRows equal = rows_;
    equal.shares.setConstant(1 / to_double(equal.trained()));
    const Scaling unweighted(problem_, measure(data_, equal));
    double least = 1;
    for (const Index j : scaling_.penalised) {
      if (!problem_.standardize[j]) continue;
      least = std::min(least, scaling_.spread[j] / unweighted.spread[j]);
    }
    return least;
  }

  // X'W (X slopes + response), where a negative `response` stands for none.
  Vector with(const Vector& slopes, Index response = -1) const {
    Combined combined{select_rows(slopes, sparse_.columns()),
                      select_rows(slopes, sparse_.dense_columns()), 0, response};
    combined.offset = -combined.sparse.dot(sparse_means_);
    const double flops = product_of(4, rows_.trained(), row_cost(data_));
    const Index step = ceil_div(rows_.trained(), flops > 10 * kNegligibleWork ? 8 : 2);
    Matrix sums(data_.predictors, ceil_div(rows_.trained(), step));
    parallel_chunks(rows_.trained(), step, flops, [&](Index first, Index count) {
      sum_rows(combined, first, count, sums.col(first / step).data());
    });
    const Vector total = product(sums, Vector::Ones(sums.cols()).eval());
    Vector products(data_.predictors);
    for (Index p = 0; p < sparse_.count(); ++p) products[sparse_.columns()[p]] = total[p];
    for (Index k = 0; k < combined.dense.size(); ++k) {
      products[sparse_.dense_columns()[k]] = total[sparse_.count() + k];
    }
    return products;
  }

 private:
  struct Combined {
    Vector sparse;
    Vector dense;
    double offset;
    Index response;
  };

  // `out` takes the sparse columns' sums, then the dense ones'.
  void sum_rows(const Combined& combined, Index first, Index count, double* out) const {
    Eigen::Map<Vector> sums(out, data_.predictors);
    sums.setZero();
    const double* slopes = combined.sparse.data();
    const Index step = rows_per_block(combined.dense.size());
    double total = 0;
    for (Index at = first; at < first + count; at += step) {
      const RowSpan block = RowSpan(rows()).slice(at, std::min(step, first + count - at));
      const RowReader reader(data_, block);
      const Matrix dense = reader.read_padded(sparse_.dense_columns(), scaling_.centre);
      Vector values = Vector::Zero(dense.rows());
      if (combined.response >= 0)
        reader.read(data_.predictors + combined.response, scaling_.centre, values.data());
      add_product(values, 1, dense, combined.dense);
      for (Index i = 0; i < block.size; ++i) {
        const double value =
            rows_.shares[at + i] * (values[i] + combined.offset + sparse_.dot(block[i], slopes));
        sparse_.for_each(block[i], [&](Index p, double x) { out[p] += x * value; });
        total += values[i] = value;
      }
      add_product(sums.tail(dense.cols()), 1, transposed(dense), values);
    }
    sums.head(sparse_.count()) -= total * sparse_means_;
  }

  const Problem& problem_;
  const Data& data_;
  const SparseColumns& sparse_;
  DualRows rows_;
  Scaling scaling_;
  Vector sparse_means_;
};

// The free columns are few, so their own products are formed. `overlap` gets those with the
// penalised columns.
FreeColumns eliminate_free(const Problem& problem, const Products& products,
                           const Matrix& responses, Matrix& rhs, Matrix& overlap) {
  const Scaling& scaling = products.scaling();
  const Index count = size_of(scaling.free);
  Matrix columns = slopes_on(scaling.free, scaling, Matrix::Identity(count, count));
  for (Index k = 0; k < count; ++k) columns.col(k) = products.with(columns.col(k));
  overlap = gather_scaled(columns, scaling.penalised, scaling.divisor);
  GramSystem system{Symmetric(count),
                    Matrix(count, overlap.rows() + responses.cols()),
                    Matrix(count, 0),
                    0,
                    true,
                    [&](const Matrix& z) {
                      return predicts_nothing(problem.data, scaling, products.rows(),
                                              slopes_on(scaling.free, scaling, z));
                    }};
  system.matrix.lower() = gather_scaled(columns, scaling.free, scaling.divisor);
  system.rhs << overlap.transpose(), gather_scaled(responses, scaling.free, scaling.divisor);
  return FreeColumns::eliminate(std::move(system), rhs);
}

}  // namespace

std::unique_ptr<LinearModel> train_iteratively(const Problem& problem, const Rows& train) {
  const auto products = std::make_shared<const Products>(problem, train);
  const Scaling& scaling = products->scaling();
  const Index size = size_of(scaling.penalised);
  Matrix responses(problem.data.predictors, problem.data.responses());
  for (Index y = 0; y < responses.cols(); ++y) {
    responses.col(y) = products->with(Vector::Zero(responses.rows()), y);
  }
  Matrix rhs = gather_scaled(responses, scaling.penalised, scaling.divisor);
  FreeColumns free;
  Matrix overlap(size, 0);
  Matrix regression(0, size);
  if (!scaling.free.empty()) {
    free = eliminate_free(problem, *products, responses, rhs, overlap);
    regression = free.regression.leftCols(size);
  }
  Operator multiply = [products, size, overlap, regression](const Vector& x, Vector& y) {
    const Scaling& own = products->scaling();
    const Matrix image = products->with(slopes_on(own.penalised, own, x.head(size)));
    y.setZero();
    y.head(size) = gather_scaled(image, own.penalised, own.divisor);
    add_product(y.head(size), -1, overlap, product(regression, x.head(size)));
  };
  const Vector variances =
      gather_scaled(scaling.spread, scaling.penalised, scaling.divisor).cwiseAbs2();
  const Index rows = size_of(products->rows());
  const Index independent = rows - (problem.intercept ? 1 : 0);
  std::unique_ptr<Solver> solver = solve_bordered(
      {std::move(multiply), std::move(rhs), variances, independent, products->finest_share()},
      products->huge_columns(variances));
  return std::make_unique<LinearModel>(problem, scaling, std::move(free), std::move(solver),
                                       Requirements{}, Evidence{rows, {}, {}, {}});
}

}  // namespace ridgecv
