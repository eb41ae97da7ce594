#include "core/routes/moment_residuals.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

// Multiplies all columns of slopes by vectors in extended precision.
class Slopes {
 public:
  explicit Slopes(const Matrix& slopes)
      : transposed_(Matrix::Zero(padded(slopes.cols()), slopes.rows())) {
    transposed_.topRows(slopes.cols()) = slopes.transpose();
  }

  // Targets by `count` vectors, where entry(i, j) is entry j of vector i.
  template <class Entry>
  ExtendedMatrix times(Index count, Entry entry) const {
    ExtendedMatrix products(transposed_.rows(), count);
    parallel_chunks(count, 16, product_of(20, count, transposed_.size()),
                    [&](Index first, Index size) {
                      ExtendedMatrix factors(transposed_.cols() + 1, 1);
                      for (Index i = first; i < first + size; ++i) {
                        for (Index j = 0; j < transposed_.cols(); ++j)
                          factors.set(j, 0, entry(i, j));
                        simd::active().add_times_vector_extended(
                            View(transposed_).block(), factors.from(), products.from(0, i));
                      }
                    });
    return products;
  }

 private:
  Matrix transposed_;
};

// Targets by predictors: each one's centred product with the fitted values.
ExtendedMatrix products_with_fit(const ExtendedMoments& moments, const Slopes& slopes) {
  return slopes.times(moments.predictors(),
                      [&](Index i, Index j) { return moments.product(i, j); });
}

}  // namespace

Gradient gradient_on(const ExtendedMoments& moments, bool intercept, const Matrix& slopes,
                     const Targets& targets) {
  const Index d = slopes.rows();
  const Slopes fit(slopes);
  const ExtendedMatrix products = products_with_fit(moments, fit);
  const ExtendedMatrix means = fit.times(1, [&](Index, Index j) { return moments.mean_of(j); });
  Gradient gradient{Matrix(d, slopes.cols()), Vector::Zero(slopes.cols())};
  for (Index k = 0; k < slopes.cols(); ++k) {
    const Index y = d + targets[k].response;
    const Extended mean_residual = moments.mean_of(y) - means(k);
    const Extended residual_sum = mean_residual * moments.total_weight();
    if (intercept) gradient.intercept[k] = mean_residual.high;
    for (Index j = 0; j < d; ++j) {
      Extended sum = moments.product(y, j) - products(k, j);
      if (!intercept) sum = sum + residual_sum * moments.mean_of(j);
      gradient.correlations(j, k) = sum.high / moments.weight;
    }
  }
  return gradient;
}

Vector mean_squares(const ExtendedMoments& moments, const Mean& centre, const Matrix& slopes,
                    const Targets& targets) {
  const Index d = slopes.rows();
  const auto gap = [&](Index j) {
    return moments.mean_of(j) - Extended(centre.high[j], centre.low[j]);
  };
  const Slopes fit(slopes);
  const ExtendedMatrix products = products_with_fit(moments, fit);
  const ExtendedMatrix means = fit.times(1, [&](Index, Index j) { return gap(j); });
  Vector result(slopes.cols());
  for (Index k = 0; k < slopes.cols(); ++k) {
    Extended squares;
    Extended bias = means(k);
    for (Index j = 0; j < d; ++j) squares = squares + products(k, j) * slopes(j, k);
    if (!targets.empty()) {
      const Index y = d + targets[k].response;
      squares = squares + moments.product(y, y);
      for (Index j = 0; j < d; ++j) squares = squares - moments.product(y, j) * (2 * slopes(j, k));
      bias = bias - gap(y);
    }
    result[k] = std::max(squares.high, 0.0) / moments.weight + bias.high * bias.high;
  }
  return result;
}

}  // namespace ridgecv
