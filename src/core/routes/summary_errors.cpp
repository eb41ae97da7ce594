#include "core/routes/summary_errors.h"

#include "core/routes/moment_residuals.h"
#include "core/solvers/path_errors.h"

namespace ridgecv {
namespace {

// The square of the mean residual: what the test set's centred summary leaves out.
Vector squared_bias(const Model& model, const Marginals& test, const Matrix& slopes,
                    const Targets& targets) {
  const Vector gap = test.mean.minus(model.scaling().centre);
  Vector bias = product(transposed(slopes), gap.head(slopes.rows()));
  for (Index k = 0; k < bias.size(); ++k) bias[k] -= gap[slopes.rows() + targets[k].response];
  return bias.cwiseAbs2();
}

// x' S x for each column x, reading only the lower triangle of S.
Vector quadratic_forms(const Matrix& lower, const Matrix& x) {
  constexpr Index kBlock = 128;
  const Index size = x.rows();
  Vector forms = Vector::Zero(x.cols());
  for (Index first = 0; first < size; first += kBlock) {
    const Index width = std::min(kBlock, size - first);
    const Index rest = size - first - width;
    const Matrix tile = lower.block(first, first, width, width).selfadjointView<Eigen::Lower>();
    Matrix sums = product(tile, x.middleRows(first, width));
    add_product(sums, 2, transposed(lower.block(first + width, first, rest, width)),
                x.bottomRows(rest));
    forms += column_dots(sums, x.middleRows(first, width));
  }
  return forms;
}

Vector by_slopes(const LinearModel& model, const Moments& test, const Targets& targets) {
  const Matrix slopes = model.slopes(targets);
  const Index d = slopes.rows();
  const Vector forms = quadratic_forms(test.products, slopes);
  Vector errors = squared_bias(model, test, slopes, targets);
  Vector cross;
  for (Index k = 0; k < errors.size(); ++k) {
    const Index y = d + targets[k].response;
    if (k == 0 || targets[k].response != targets[k - 1].response) cross = test.products.row(y);
    errors[k] += (test.squares[y] - 2 * cross.dot(slopes.col(k)) + forms[k]) / test.weight;
    const double terms = test.squares[y] + slopes.col(k).cwiseAbs2().dot(test.squares.head(d));
    if (errors[k] < kLeastErrorShare * terms / test.weight) {
      errors[k] = kNaN;
    }
  }
  return errors;
}

Vector by_slopes(const LinearModel& model, const ExtendedMoments& test, const Targets& targets) {
  return mean_squares(test, model.scaling().centre, model.slopes(targets), targets);
}

template <class Summary>
Vector by_slopes(const LinearModel& model, const Summary& test, const Vector& lambda) {
  const Targets targets = all_targets(lambda, model.problem().data.responses());
  Vector errors(size_of(targets));
  in_batches(targets, [&](Index first, const Targets& batch) {
    errors.segment(first, size_of(batch)) = by_slopes(model, test, batch);
  });
  return errors;
}

// The test set's mean products about the training centre, for slopes `basis` * z.
QuadraticError in_basis(const Model& model, const Moments& test, const Matrix& basis) {
  const Index d = basis.rows();
  const Index responses = test.products.rows() - d;
  const Vector gap = test.mean.minus(model.scaling().centre);
  Matrix products(d + responses, d);
  products.topRows(d) = test.products.topRows(d).selfadjointView<Eigen::Lower>();
  products.bottomRows(responses) = test.products.bottomRows(responses);
  for (Index j = 0; j < d; ++j)
    products.col(j) = products.col(j) * (1 / test.weight) + gap[j] * gap;
  const Matrix half = product(products, basis);
  return {product(transposed(basis), half.topRows(d)), half.bottomRows(responses).transpose(),
          test.squares.tail(responses) / test.weight + gap.tail(responses).cwiseAbs2()};
}

}  // namespace

Vector squared_errors(const LinearModel& model, const Moments& test, const Vector& lambda) {
  // With far more targets than columns, it is cheaper to bring the test set to the solver once than
  // to bring each solution back.
  const Data& data = model.problem().data;
  const auto* path = dynamic_cast<const Reduction*>(&model.solver());
  if (path == nullptr || model.corrects() || !model.scaling().free.empty() ||
      lambda.size() * data.responses() < 2 * data.predictors) {
    return by_slopes(model, test, lambda);
  }
  const auto error_in = [&](const Matrix& basis) {
    return in_basis(model, test, model.slopes_of(basis));
  };
  return path_errors(*path, error_in, model.problem().shift(lambda));
}

Vector squared_errors(const LinearModel& model, const ExtendedMoments& test, const Vector& lambda) {
  return by_slopes(model, test, lambda);
}

}  // namespace ridgecv
