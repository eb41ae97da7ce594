#include "core/routes/row_residuals.h"

#include "core/data/combination.h"
#include "core/linalg/extended.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

constexpr Index kMostStripes = 32;

// The residuals of one set of slopes, seen from the rows.
class Residuals {
 public:
  Residuals(const Problem& problem, const Rows& rows, const Mean& centre, Index response)
      : data_(problem.data),
        centre_(centre),
        intercept_(problem.intercept),
        rows_(rows),
        columns_(index_range(0, data_.predictors)) {
    columns_.push_back(data_.predictors + response);
  }

  // Sets the mean of (x - centre) * residual, and returns the best intercept for these slopes.
  double evaluate(const Vector& slopes, Eigen::Ref<Vector> correlations) const {
    const Index d = data_.predictors;
    Vector combination(d + 1);
    combination << -slopes, 1;
    const Extended offset = combined_centre(combination);
    const ExtendedMatrix sums = sum_over_rows(combination, offset);
    const Vector means = (sums.high + sums.low) / sums.high(d + 1);
    const double mean_residual = intercept_ ? means[d] : 0;
    correlations = means.head(d) - mean_residual * centre_.high.head(d);
    return (offset + mean_residual).high;
  }

 private:
  Extended combined_centre(const Vector& combination) const {
    ExtendedMatrix centre(padded(combination.size()), 1);
    for (Index k = 0; k < size_of(columns_); ++k) {
      centre.set(k, 0, {centre_.high[columns_[k]], centre_.low[columns_[k]]});
    }
    Extended offset;
    simd::active().add_dot_extended(with_padding(combination).data(), centre.from(),
                                    {&offset.high, &offset.low}, centre.high.rows());
    return offset;
  }

  // Weighted sums of x * residual for each predictor, then of the residual, then of 1.
  ExtendedMatrix sum_over_rows(const Vector& combination, const Extended& offset) const {
    const Index block = rows_per_block(size_of(columns_));
    const Index stripe = block * ceil_div(ceil_div(size_of(rows_), block), kMostStripes);
    const Index count = data_.predictors + 2;
    std::vector<ExtendedMatrix> sums(ceil_div(size_of(rows_), stripe), ExtendedMatrix(count, 1));
    parallel_chunks(
        size_of(rows_), stripe, product_of(60, rows_.size(), count), [&](Index at, Index n) {
          for (Index first = at; first < at + n; first += block) {
            add_block(RowSpan(rows_).slice(first, block), combination, offset, sums[at / stripe]);
          }
        });
    for (Index k = 1; k < size_of(sums); ++k) sums[0].add(sums[k]);
    return sums[0];
  }

  void add_block(RowSpan rows, const Vector& combination, const Extended& offset,
                 ExtendedMatrix& sums) const {
    const simd::Routines& fast = simd::active();
    const Matrix x = RowReader(data_, rows).read_padded(columns_, uncentred_);
    const Index count = x.rows();
    ExtendedMatrix residual(count, 1);
    residual.high.setConstant(-offset.high);
    residual.low.setConstant(-offset.low);
    for (Index k = 0; k < x.cols(); ++k) {
      fast.add_scaled_extended(x.col(k).data(), combination[k], residual.from(), count);
    }
    const Mean tidy = Mean::of_sum(residual.high, residual.low);
    const Vector weights = with_padding(data_.weights_of(rows));
    residual.high = tidy.high.cwiseProduct(weights);
    residual.low = tidy.low.cwiseProduct(weights);
    for (Index i = 0; data_.weights != nullptr && i < rows.size; ++i) {
      residual.low(i) += two_product(tidy.high[i], weights[i]).low;
    }
    const Index d = data_.predictors;
    for (Index j = 0; j < d; ++j) {
      fast.add_dot_extended(x.col(j).data(), residual.from(), sums.from(j), count);
    }
    fast.add_dot_extended(Vector::Ones(count).eval().data(), residual.from(), sums.from(d), count);
    sums.high(d + 1) += weights.sum();
  }

  const Data& data_;
  const Mean& centre_;
  bool intercept_;
  const Rows& rows_;
  Indices columns_;
  Mean uncentred_ = Mean::zero(data_.width());
};

}  // namespace

Gradient gradient_on(const Problem& problem, const Rows& rows, const Mean& centre,
                     const Matrix& slopes, const Targets& targets) {
  Gradient gradient{Matrix(slopes.rows(), slopes.cols()), Vector(slopes.cols())};
  parallel_for(slopes.cols(), product_of(60, rows.size(), slopes.size()), [&](Index k) {
    gradient.intercept[k] = Residuals(problem, rows, centre, targets[k].response)
                                .evaluate(slopes.col(k), gradient.correlations.col(k));
  });
  return gradient;
}

Matrix residual_correlations(const Data& data, const Mean& centre, const Rows& rows,
                             const Matrix& slopes, const Targets& targets) {
  constexpr Index kBlock = 256;
  const Indices predictors = index_range(0, data.predictors);
  const Vector weights = data.weights_of(rows);
  Matrix sums = Matrix::Zero(slopes.rows() + 1, slopes.cols());
  for (Index first = 0; first < size_of(rows); first += kBlock) {
    const RowSpan block = RowSpan(rows).slice(first, kBlock);
    const RowReader reader(data, block);
    const Matrix x = reader.read_padded(predictors, centre);
    Matrix residuals(block.size, slopes.cols());
    for (Index k = 0; k < slopes.cols(); ++k) {
      reader.read(data.predictors + targets[k].response, centre, residuals.col(k).data());
    }
    add_product(residuals, -1, x.topRows(block.size), slopes);
    const Matrix weighted = weights.segment(first, block.size).asDiagonal() * residuals;
    add_product(sums.topRows(slopes.rows()), 1, transposed(x.topRows(block.size)), weighted);
    sums.bottomRows(1) += column_dots(weighted, residuals).transpose();
  }
  return sums / weights.sum();
}

bool predicts_nothing(const Data& data, const Scaling& scaling, const Rows& rows,
                      const Matrix& slopes) {
  const Combination combination(data, scaling.centre, slopes);
  const Vector weights = data.weights_of(rows);
  const Index block = rows_per_block(data.predictors);
  Matrix squares(slopes.cols(), ceil_div(size_of(rows), block));
  const double flops = product_of(8, rows.size(), row_cost(data), slopes.cols());
  parallel_chunks(size_of(rows), block, flops, [&](Index first, Index count) {
    const Matrix values = weights.segment(first, count).cwiseSqrt().asDiagonal() *
                          combination(RowSpan(rows).slice(first, count));
    squares.col(first / block) = column_dots(values, values);
  });
  return scaling.within_rounding(squares.rowwise().sum() / weights.sum(), slopes, size_of(rows));
}

Matrix combination_products(const Data& data, const Mean& centre, const Rows& rows,
                            const Matrix& slopes) {
  const Combination combination(data, centre, slopes);
  const Vector weights = data.weights_of(rows);
  const Index step = 4 * rows_per_block(data.predictors);
  Matrix sums = Matrix::Zero(slopes.cols(), slopes.cols());
  for (Index first = 0; first < size_of(rows); first += step) {
    checkpoint();
    const RowSpan block = RowSpan(rows).slice(first, step);
    Matrix values(block.size, slopes.cols());
    parallel_chunks(block.size, step / 4, product_of(2, values.size(), row_cost(data)),
                    [&](Index top, Index count) {
                      combination.assign(block.slice(top, count), values.middleRows(top, count));
                    });
    values.array().colwise() *= weights.segment(first, block.size).array().sqrt();
    add_product(sums, 1, transposed(values), values, Part::kLower);
  }
  sums.triangularView<Eigen::StrictlyUpper>() = sums.transpose();
  return sums / weights.sum();
}

}  // namespace ridgecv
