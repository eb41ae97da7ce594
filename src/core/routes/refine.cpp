#include "core/routes/refine.h"

#include <cmath>

#include "core/data/combination.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

constexpr int kMostSteps = 8;
constexpr double kSettled = 1e-11;  // After a step this small, the next would be under rounding.
constexpr Index kMostStripes = 32;

// Numbers as unevaluated sums: column 0 is the high part and column 1 the low.
using Doubled = Eigen::Matrix<double, Eigen::Dynamic, 2>;

simd::Extended parts(Doubled& x, Index first = 0) { return {&x(first, 0), &x(first, 1)}; }

Vector pad(const Vector& x) {
  Vector out = Vector::Zero(padded(x.size()));
  out.head(x.size()) = x;
  return out;
}

// The residuals of one set of slopes, seen from the rows.
class Residuals {
 public:
  Residuals(const LinearModel& model, const Rows& rows, Index response)
      : data_(model.problem().data),
        centre_(model.scaling().centre),
        intercept_(model.problem().intercept),
        rows_(rows),
        columns_(index_range(0, data_.predictors)) {
    columns_.push_back(data_.predictors + response);
  }

  // Sets the mean of (x - centre) * residual, and returns the best intercept for these slopes.
  double evaluate(const Vector& slopes, Vector& correlations) const {
    const Index d = data_.predictors;
    Vector combination(d + 1);
    combination << -slopes, 1;
    const Doubled offset = combined_centre(combination);
    const Doubled sums = sum_over_rows(combination, offset);
    const Vector means = sums.rowwise().sum() / sums(d + 1, 0);
    const double mean_residual = intercept_ ? means[d] : 0;
    correlations = means.head(d) - mean_residual * centre_.high.head(d);
    return offset(0, 0) + (offset(0, 1) + mean_residual);
  }

 private:
  Doubled combined_centre(const Vector& combination) const {
    Doubled centre = Doubled::Zero(padded(combination.size()), 2);
    for (Index k = 0; k < size_of(columns_); ++k) {
      centre.row(k) << centre_.high[columns_[k]], centre_.low[columns_[k]];
    }
    Doubled offset = Doubled::Zero(1, 2);
    simd::active().add_dot_extended(pad(combination).data(), parts(centre), parts(offset),
                                    centre.rows());
    return offset;
  }

  // Weighted sums of x * residual for each predictor, then of the residual, then of 1.
  Doubled sum_over_rows(const Vector& combination, const Doubled& offset) const {
    const Index block = rows_per_block(size_of(columns_));
    const Index stripe = block * ceil_div(ceil_div(size_of(rows_), block), kMostStripes);
    const Index count = data_.predictors + 2;
    std::vector<Doubled> sums(ceil_div(size_of(rows_), stripe), Doubled::Zero(padded(count), 2));
    parallel_chunks(
        size_of(rows_), stripe, volume(60, rows_.size(), count), [&](Index at, Index n) {
          for (Index first = at; first < at + n; first += block) {
            add_block(RowSpan(rows_).slice(first, block), combination, offset, sums[at / stripe]);
          }
        });
    Doubled total = Doubled::Zero(padded(count), 2);
    for (const Doubled& sum : sums) {
      simd::active().add_scaled_extended(sum.data(), 1, parts(total), total.rows());
      total.col(1) += sum.col(1);
    }
    return total;
  }

  void add_block(RowSpan rows, const Vector& combination, const Doubled& offset,
                 Doubled& sums) const {
    const simd::Routines& fast = simd::active();
    const Matrix x = RowReader(data_, rows).read_padded(columns_, uncentred_);
    const Index count = x.rows();
    Doubled residual = (-offset).replicate(count, 1);
    for (Index k = 0; k < x.cols(); ++k) {
      fast.add_scaled_extended(x.col(k).data(), combination[k], parts(residual), count);
    }
    const Mean tidy = Mean::of_sum(residual.col(0), residual.col(1));
    const Vector weights = pad(data_.weights_of(rows));
    residual << tidy.high.cwiseProduct(weights), tidy.low.cwiseProduct(weights);
    for (Index i = 0; data_.weights != nullptr && i < rows.size; ++i) {
      residual(i, 1) += std::fma(tidy.high[i], weights[i], -residual(i, 0));
    }
    const Index d = data_.predictors;
    for (Index j = 0; j < d; ++j) {
      fast.add_dot_extended(x.col(j).data(), parts(residual), parts(sums, j), count);
    }
    fast.add_dot_extended(Vector::Ones(count).eval().data(), parts(residual), parts(sums, d),
                          count);
    sums(d + 1, 0) += weights.sum();
  }

  const Data& data_;
  const Mean& centre_;
  bool intercept_;
  const Rows& rows_;
  Indices columns_;
  Mean uncentred_ = Mean::zero(data_.width());
};

void refine_one(const LinearModel& model, const Rows& rows, Target target,
                Eigen::Ref<Vector> slopes, double& intercept) {
  const Residuals residuals(model, rows, target.response);
  const Scaling& scaling = model.scaling();
  Vector correlations;
  double previous = kInfinity;
  for (int count = 0; count < kMostSteps; ++count) {
    const double best_intercept = residuals.evaluate(slopes, correlations);
    const Vector step = model.newton_step(slopes, correlations, Vector::Constant(1, target.lambda));
    const double size = step.cwiseProduct(scaling.spread).norm();
    if (!(size < previous / 2)) return;
    // The step still has the digits that adding it to the slopes rounds away.
    intercept = best_intercept - step.dot(scaling.centre.high.head(step.size()));
    slopes += step;
    if (size <= kSettled * slopes.cwiseProduct(scaling.spread).norm()) return;
    previous = size;
  }
}

}  // namespace

Matrix residual_correlations(const Data& data, const Mean& centre, const Rows& rows,
                             const Matrix& slopes, const Targets& targets) {
  constexpr Index kBlock = 256;
  const Indices predictors = index_range(0, data.predictors);
  const Vector weights = data.weights_of(rows);
  Matrix sums = Matrix::Zero(slopes.rows(), slopes.cols());
  for (Index first = 0; first < size_of(rows); first += kBlock) {
    const RowSpan block = RowSpan(rows).slice(first, kBlock);
    const RowReader reader(data, block);
    const Matrix x = reader.read_padded(predictors, centre);
    Matrix residuals(block.size, slopes.cols());
    for (Index k = 0; k < slopes.cols(); ++k) {
      reader.read(data.predictors + targets[k].response, centre, residuals.col(k).data());
    }
    add_product(residuals, -1, x.topRows(block.size), slopes);
    residuals = weights.segment(first, block.size).asDiagonal() * residuals;
    add_product(sums, 1, transposed(x.topRows(block.size)), residuals);
  }
  return sums / weights.sum();
}

void refine(const LinearModel& model, const Rows& rows, const Targets& targets,
            const Indices& chosen, Coefficients& coefficients) {
  const double flops = volume(60, rows.size(), coefficients.weights.rows(), chosen.size());
  parallel_for(size_of(chosen), flops, [&](Index i) {
    const Index k = chosen[i];
    refine_one(model, rows, targets[k], coefficients.weights.col(k), coefficients.intercept[k]);
  });
}

}  // namespace ridgecv
