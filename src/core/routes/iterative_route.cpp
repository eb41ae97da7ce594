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

// A null vector of the scaled, penalised columns, from the first of its entries that is not 0.
struct FactorNull {
  Index first;
  Vector entries;
};

// The mean products of the centred columns with a combination of them, on one training set.
class Products {
 public:
  Products(const Problem& problem, const Rows& train)
      : problem_(problem),
        data_(problem.data),
        sparse_(*data_.sparse),
        rows_(data_, train, {}),
        scaling_(problem, measure(data_, rows_)),
        sparse_means_(sparse_.filled()),
        places_(data_.predictors, -1) {
    const Indices& dense = sparse_.dense_columns();
    for (Index p = 0; p < sparse_.filled(); ++p) {
      sparse_means_[p] = scaling_.centre.high[sparse_.columns()[p]];
      places_[sparse_.columns()[p]] = p;
    }
    for (Index k = 0; k < size_of(dense); ++k) places_[dense[k]] = sparse_.filled() + k;
    for (const Index j : scaling_.penalised)
      penalised_.push_back({places_[j], 1 / scaling_.divisor[j]});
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

  // A factor's indicators sum to the intercept, if every row is in one that is penalised.
  std::vector<FactorNull> factor_nulls() const {
    const Indices& penalised = scaling_.penalised;
    const auto position = [&](Index j) {
      return std::lower_bound(penalised.begin(), penalised.end(), j) - penalised.begin();
    };
    std::vector<FactorNull> nulls;
    for (const Categorical& factor : data_.categoricals) {
      const auto is_penalised = [&](int row) {
        const Index j = factor.first_column + factor.codes[row] - 1;
        return factor.codes[row] > 0 && scaling_.divisor[j] > 0 && problem_.penalty_factor[j] > 0;
      };
      if (!problem_.intercept || !std::all_of(rows().begin(), rows().end(), is_penalised)) continue;
      const Index first = position(factor.first_column);
      const Indices levels(penalised.begin() + first,
                           penalised.begin() + position(factor.first_column + factor.levels));
      nulls.push_back({first, select_rows(scaling_.divisor, levels).stableNormalized()});
    }
    return nulls;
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
    Vector placed = Vector::Zero(width());
    for (Index j = 0; j < slopes.size(); ++j) {
      if (places_[j] >= 0) placed[places_[j]] = slopes[j];
    }
    placed = in_places(placed, response);
    return Vector::NullaryExpr(slopes.size(),
                               [&](Index j) { return places_[j] < 0 ? 0 : placed[places_[j]]; });
  }

  // The same among the scaled, penalised columns.
  void multiply(const Vector& x, Vector& y) const {
    Vector placed = Vector::Zero(width());
    for (Index k = 0; k < size_of(penalised_); ++k) {
      placed[penalised_[k].place] = x[k] * penalised_[k].multiplier;
    }
    placed = in_places(placed, -1);
    for (Index k = 0; k < size_of(penalised_); ++k) {
      y[k] = placed[penalised_[k].place] * penalised_[k].multiplier;
    }
  }

 private:
  struct Scaled {
    Index place;
    double multiplier;
  };

  Index width() const { return sparse_.filled() + size_of(sparse_.dense_columns()); }

  Vector in_places(const Vector& slopes, Index response) const {
    const double flops = product_of(4, rows_.trained(), row_cost(data_));
    const Index step = ceil_div(rows_.trained(), flops > 10 * kNegligibleWork ? 8 : 2);
    Matrix sums(width(), ceil_div(rows_.trained(), step));
    const double offset = -slopes.head(sparse_.filled()).dot(sparse_means_);
    parallel_chunks(rows_.trained(), step, flops, [&](Index first, Index count) {
      sum_rows(slopes, offset, response, first, count, sums.col(first / step).data());
    });
    return product(sums, Vector::Ones(sums.cols()).eval());
  }

  void sum_rows(const Vector& slopes, double offset, Index response, Index first, Index count,
                double* out) const {
    Eigen::Map<Vector> sums(out, width());
    sums.setZero();
    const Index step = rows_per_block(size_of(sparse_.dense_columns()));
    double total = 0;
    for (Index at = first; at < first + count; at += step) {
      const RowSpan block = RowSpan(rows()).slice(at, std::min(step, first + count - at));
      const RowReader reader(data_, block);
      const Matrix dense = reader.read_padded(sparse_.dense_columns(), scaling_.centre);
      Vector values = Vector::Zero(dense.rows());
      if (response >= 0) reader.read(data_.predictors + response, scaling_.centre, values.data());
      add_product(values, 1, dense, slopes.tail(dense.cols()));
      for (Index i = 0; i < block.size; ++i) {
        const double value =
            rows_.shares[at + i] * (values[i] + offset + sparse_.dot(block[i], slopes.data()));
        sparse_.for_each(block[i], [&](Index p, double x) { out[p] += x * value; });
        total += values[i] = value;
      }
      add_product(sums.tail(dense.cols()), 1, transposed(dense), values);
    }
    sums.head(sparse_.filled()) -= total * sparse_means_;
  }

  const Problem& problem_;
  const Data& data_;
  const SparseColumns& sparse_;
  DualRows rows_;
  Scaling scaling_;
  Vector sparse_means_;
  Indices places_;  // The sparse columns come first, then the dense. Empty ones have no place.
  std::vector<Scaled> penalised_;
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
  const Vector variances =
      gather_scaled(scaling.spread, scaling.penalised, scaling.divisor).cwiseAbs2();
  // Unless the nulls are deflated, a tiny penalty magnifies the rounding along them.
  Operator multiply = [products, size, overlap, regression, nulls = products->factor_nulls(),
                       typical = median(variances)](const Vector& x, Vector& y) {
    y.tail(y.size() - size).setZero();
    products->multiply(x, y);
    add_product(y.head(size), -1, overlap, product(regression, x.head(size)));
    for (const auto& [first, entries] : nulls) {
      y.segment(first, entries.size()) +=
          typical * entries.dot(x.segment(first, entries.size())) * entries;
    }
  };
  const Index rows = size_of(products->rows());
  const Index independent = rows - (problem.intercept ? 1 : 0);
  std::unique_ptr<Solver> solver = solve_bordered(
      {std::move(multiply), std::move(rhs), variances, independent, products->finest_share()},
      products->huge_columns(variances));
  return std::make_unique<LinearModel>(problem, scaling, std::move(free), std::move(solver),
                                       Requirements{}, Evidence{rows, {}, {}, {}});
}

}  // namespace ridgecv
